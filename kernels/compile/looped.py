"""Write the pass of `passes` as a loop over the `Instructions` of a graph.

Mixed dice have up to a hundred times the choices of fair ones, and change from game to game, so straight-line code
would cost more to compile than it saves. This code serves any graph. It finds the instructions through a global
variable.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from farkle.kernels.compile.instructions import FARKLE_SLOT, LIFTED_SLOT, OPTION_SLOTS, WON_SLOT, instructions_of
from farkle.kernels.compile.passes import FLAG, INDEX, PassSpec, PassWriter, Vectors, index, repeat
from farkle.kernels.game import richest_only

PROGRAM_NAME = "program"

LOOPED_BYTES = 64
"""The best width for its vectors: a cache line, over which each instruction's bookkeeping is shared."""

_OFFSET = ir.IntType(32)


class Program(NamedTuple):
    """What the pass reads of its graph. The global variable has these in order, each array as its address."""

    padding: int
    width: int  # of an axis of states, with the padding
    largest_gain: int
    shortcuts_from: int  # the row of `starts` where the states for totals from `rising_from` begin
    slot_bytes: int  # of all slots
    bankable: Any  # [place on the axis of states]
    starts: Any  # as in `Instructions`
    options: Any  # [option]: its offset from the present row of `value`, in vectors
    slots: Any  # as in `Instructions`, but as offsets in bytes
    chances: Any  # these two are from `Instructions.chances`
    chances_from_gain: Any


def program_of(spec: PassSpec) -> Program:
    graph = spec.graph
    versions = [graph, richest_only(graph)] if spec.shortcuts and not graph.has_limit else [graph]
    instructions = instructions_of(*versions)
    width, one_slot = spec.padding + graph.size, spec.components * spec.lanes * spec.itemsize
    gains, onwards = instructions.options.T
    by_choice = [
        ways / graph.throws(state) for each in versions for state in graph.every for _, ways in each.choices(state)
    ]
    slots = max(instructions.slots.max() + 1, OPTION_SLOTS + np.ptp(instructions.starts[..., 0], axis=1).max())
    return Program(
        spec.padding,
        width,
        graph.largest_gain,
        (len(versions) - 1) * graph.size,
        int(slots) * one_slot,
        np.pad(graph.bank_mask, (spec.padding, 0)).astype(np.uint32),
        instructions.starts.astype(np.uint32),
        ((gains * width + spec.padding + onwards - 1) * spec.components).astype(np.uint32),
        (instructions.slots * one_slot).astype(np.uint32),
        *(np.ascontiguousarray(chances, f"f{spec.itemsize}") for chances in instructions.chances(np.array(by_choice))),
    )


def as_words(program: Program) -> NDArray[np.int64]:
    return np.array([field.ctypes.data if isinstance(field, np.ndarray) else field for field in program], np.int64)


def looped_key(spec: PassSpec) -> object:
    """List all that the code depends on."""
    return vars(spec) | {"graph": (spec.graph.has_limit, spec.graph.lift > 0), "shortcuts": None, "padding": None}


class _Looped(PassWriter):
    def __init__(self, spec: PassSpec) -> None:
        super().__init__(spec)
        code, words = self.code, ir.ArrayType(INDEX, len(Program._fields))
        variable = ir.GlobalVariable(self.module, words, PROGRAM_NAME)
        variable.initializer = ir.Constant(words, None)
        self.program = Program(*(code.load(code.gep(variable, [index(0), index(k)])) for k in range(words.count)))
        # Each call has slots of its own, since threads share the pass. They are too large for a thread's stack.
        malloc = ir.Function(self.module, ir.FunctionType(INDEX, [INDEX]), "malloc")
        self.memory = code.call(malloc, [code.add(self.program.slot_bytes, index(LOOPED_BYTES))])
        self.slots = code.and_(code.add(self.memory, index(LOOPED_BYTES)), index(-LOOPED_BYTES))

    def write(self) -> ir.Module:
        code, program = self.code, self.program
        self.store(self._slot(FARKLE_SLOT), 0, self.farkled())
        self.store(self._slot(WON_SLOT), 0, self.won(self.spec.components))
        last = code.add(self.top, program.largest_gain)
        (self.wins_from,) = repeat(code, self.top, last, self._bank_everything, self.top)
        repeat(code, index(0), self.top, lambda done: self._play_total(code.sub(code.sub(self.top, index(1)), done)))
        code.call(ir.Function(self.module, ir.FunctionType(ir.VoidType(), [INDEX]), "free"), [self.memory])
        code.ret_void()
        return self.module

    def _read(self, array: ir.Value, kind: ir.Type, row: ir.Value, column: int = 0, columns: int = 1) -> ir.Value:
        code = self.code
        place = code.add(code.mul(row, index(columns)), index(column))
        number = code.load(code.gep(code.inttoptr(array, kind.as_pointer()), [place]))
        return code.zext(number, INDEX) if kind is _OFFSET else number

    def _slot_at(self, offset: ir.Value) -> ir.Value:
        return self.code.inttoptr(self.code.add(self.slots, offset), self.vector.as_pointer())

    def _slot(self, number: int) -> ir.Value:
        return self._slot_at(index(number * self.spec.components * self.spec.lanes * self.spec.itemsize))

    def _row(self, array: ir.Value, number: ir.Value, vectors: int) -> ir.Value:
        return self.code.gep(array, [self.code.mul(number, index(vectors))])

    def _whole(self, entry: ir.Value) -> Vectors:
        return [self.load(entry, component) for component in range(self.spec.components)]

    def _entry(self, total: ir.Value, place: ir.Value) -> ir.Value:
        """Number an entry of [total, place on the axis of states]."""
        return self.code.add(self.code.mul(total, self.program.width), place)

    def _banked(self, total: ir.Value, place: ir.Value) -> Vectors:
        entry = self._entry(total, place) if self.spec.bank_by_state else total
        return self.by_seat(self.seat_rows(self.bank, entry), 0, self.spec.components)

    def _bank_everything(self, total: ir.Value, wins_from: ir.Value) -> Vectors:
        """Write out a total from `top` on. Returns the least from which all so far are sure wins in every lane."""

        def bank(place: ir.Value) -> None:
            entry = self._row(self.value, self._entry(total, place), self.spec.components)
            self.store(entry, 0, self.apply_limit(total, self._banked(total, place)))

        code = self.code
        repeat(code, self.program.padding, self.program.width, bank)
        if self.spec.bank_by_state or self.spec.graph.has_limit:  # one look at `bank` then proves no win
            return [code.add(total, index(1))]
        in_doubt = code.fcmp_ordered("!=", self._banked(total, index(0))[0], self.everywhere(1.0))
        return [code.select(self.in_any_lane(in_doubt), code.add(total, index(1)), wins_from)]

    def _play_total(self, total: ir.Value) -> None:
        code, spec, program = self.code, self.spec, self.program
        if spec.graph.lift:
            lifted = self.by_seat(self.seat_rows(self.lifted, total), 0, spec.components)
            self.store(self._slot(LIFTED_SLOT), 0, lifted)

        rises = code.icmp_signed(">=", total, self.rising_from)
        to_state_index = code.sub(code.select(rises, program.shortcuts_from, index(0)), program.padding)

        def play(place: ir.Value) -> None:
            entry = self._entry(total, place)
            with code.if_then(code.icmp_unsigned("!=", code.load(code.gep(self.needed, [entry])), FLAG(0))):
                rolled, banked = self._roll(total, code.add(place, to_state_index)), self._banked(total, place)
                if spec.keeps_rolled:
                    self.store(self._row(self.rolled, entry, spec.components), 0, rolled)
                may_bank = code.icmp_unsigned("!=", self._read(program.bankable, _OFFSET, place), index(0))
                best = self.where(may_bank, self.better(banked, rolled), rolled)
                self.store(self._row(self.value, entry, spec.components), 0, self.apply_limit(total, best))

        repeat(code, program.padding, program.width, play)

    def _roll(self, total: ir.Value, state_index: ir.Value) -> Vectors:
        """Write the mean, over all rolls of a state, of the best option."""
        code, program, components = self.code, self.program, self.spec.components
        too_much, winning = code.add(program.largest_gain, index(1)), code.sub(self.wins_from, total)
        first = code.mul(state_index, code.add(too_much, index(1)))
        stop = code.add(first, code.select(code.icmp_signed("<", winning, too_much), winning, too_much))
        first_option, first_instruction, stop_option, stop_instruction = (
            self._read(program.starts, _OFFSET, start, column, 2) for start in (first, stop) for column in range(2)
        )
        wins = self.spread(self._read(program.chances_from_gain, self.scalar, stop))
        row = self._row(self.value, self._entry(total, index(0)), components)

        def load(option: ir.Value) -> None:
            slot = self._row(self._slot(OPTION_SLOTS), code.sub(option, first_option), components)
            self.store(slot, 0, self._whole(code.gep(row, [self._read(program.options, _OFFSET, option)])))

        def take(instruction: ir.Value, *sums: ir.Value) -> Vectors:
            a, b, kept = (
                self._slot_at(self._read(program.slots, _OFFSET, instruction, column, 3)) for column in range(3)
            )
            chance = self.spread(self._read(program.chances, self.scalar, instruction))
            best = self.better(self._whole(a), self._whole(b))
            self.store(kept, 0, best)
            return [
                code.call(self.multiply_add, [term, chance, so_far]) for term, so_far in zip(best, sums, strict=True)
            ]

        repeat(code, first_option, stop_option, load)
        return repeat(code, first_instruction, stop_instruction, take, wins, *[self.zero] * (components - 1))


def looped_source(spec: PassSpec) -> str:
    return str(_Looped(spec).write())
