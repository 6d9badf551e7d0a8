"""Write the pass of `passes` as a loop over the `Instructions` of a graph.

Mixed dice have up to a hundred times the choices of fair ones, and change from game to game, so straight-line code
would cost more to compile than it saves. This code serves any graph. It finds the instructions through a global
variable.

Shortcuts. A program may have a second *version* of its instructions, which leaves out the holds that `dominance` takes
for dominated. The pass uses it from the top down for as long as the values pass its checks. Those checks also show that
the values rise with the total, so rolling a state gives no more than it did at a higher total. While banking is worth
at least that much, the state is not rolled at all.
"""

from collections.abc import Iterable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numpy.typing import NDArray

from farkle.kernels.compile.dominance import ROUNDING, Compiler, shortcuts_of
from farkle.kernels.compile.instructions import FARKLE_SLOT, LIFTED_SLOT, OPTION_SLOTS, WON_SLOT, instructions_of
from farkle.kernels.compile.passes import FLAG, INDEX, PassSpec, PassWriter, Vectors, index, repeat
from farkle.kernels.game import least_risks

PROGRAM_NAME = "program"

LOOPED_BYTES = 64
"""The best width for its vectors: a cache line, over which each instruction's bookkeeping is shared."""

_OFFSET = ir.IntType(32)
_TRUTH = ir.IntType(1)


class Program(NamedTuple):
    """What the pass reads of its graph. The global variable has these in order, each array as its address."""

    padding: int  # the places on an axis of states that come before those that are played
    stop: int  # the place after those
    width: int  # of that axis
    checked_from: int  # the first place that has checks
    largest_gain: int
    shortcut_version: int  # the version for totals from `rising_from`: 1, or 0 if there is only one
    skips_rolls: int  # 1 if a state need not be rolled where banking is sure to be better, else 0
    forced_gain: int  # see `risks`. With 0 the values are too low, if anything; with the largest gain they rise.
    slot_bytes: int  # of all slots
    bankable: Any  # [place on the axis of states]
    # [place on the axis of states]: its least chance of a farkle before the mover may bank. From `top` on, a state
    # with a risk is taken to farkle that often, and otherwise to bank `forced_gain` steps more. Any other is banked.
    risks: Any
    check_starts: Any  # [place on the axis of states, and one more]: its first check
    checks: Any  # [check]: the entry that must be worth at least as much, as an offset like those of `options`
    # The rest are those of `Instructions`, for each version in turn.
    option_starts: Any
    options: Any  # [option]: its offset from the present row of `value`, in vectors
    starts: Any
    slots: Any  # as offsets in bytes
    chances: Any  # these two are from `Instructions.chances`
    chances_from_gain: Any


def program_of(spec: PassSpec, compiler: Compiler) -> Program:
    """Lay out a graph for the pass. The compiler is used only to find shortcuts."""
    graph, versions, checks = (
        spec.graph.last_layer,
        [instructions_of(spec.graph.last_layer)],
        np.empty((0, 3), np.int64),
    )
    risks = np.zeros(graph.size)
    if spec.shortcuts and not graph.has_limit and not spec.bank_by_state:
        (shortened, checks), risks = shortcuts_of(spec.graph, compiler), least_risks(spec.graph)
        versions.append(shortened)
    stop, one_slot = spec.padding + graph.size, spec.components * spec.lanes * spec.itemsize
    width, played = stop + spec.trailing, slice(graph.first, None)

    def offsets(gains: NDArray[np.int64], states: NDArray[np.int64]) -> NDArray[np.uint32]:
        return ((gains * width + spec.padding + states - 1) * spec.components).astype(np.uint32)

    def joined(arrays: Iterable[NDArray[Any]], dtype: Any = np.uint32) -> NDArray[Any]:
        return np.concatenate(list(arrays)).astype(dtype)

    worse, better, steps = checks.T
    slots = np.concatenate([version.slots for version in versions])
    chances, chances_from_gain = zip(*(version.chances(graph.chances) for version in versions), strict=True)
    return Program(
        spec.padding + graph.first,
        stop,
        width,
        spec.padding + int(worse.min(initial=graph.size)) - 1,
        graph.largest_gain,
        len(versions) - 1,
        int(not spec.keeps_rolled and not graph.lift),  # no check shows that the next layer's values rise
        graph.largest_gain,
        max(int(slots.max()) + 1, OPTION_SLOTS + len(versions[0].options)) * one_slot,
        np.pad(graph.bank_mask, (spec.padding, 0)).astype(np.uint32),
        np.pad(risks, (spec.padding, 0)).astype(f"f{spec.itemsize}"),
        (worse + spec.padding - 1).searchsorted(np.arange(width + 1)).astype(np.uint32),
        offsets(steps, better),
        joined(version.option_starts for version in versions),
        offsets(*versions[0].options.T),
        joined(version.starts[played] + number * len(versions[0].slots) for number, version in enumerate(versions)),
        (slots * one_slot).astype(np.uint32),
        joined(chances, f"f{spec.itemsize}"),
        joined((by_state[played] for by_state in chances_from_gain), f"f{spec.itemsize}"),
    )


def as_words(program: Program) -> NDArray[np.int64]:
    return np.array([field.ctypes.data if isinstance(field, np.ndarray) else field for field in program], np.int64)


def looped_key(spec: PassSpec) -> object:
    """List all that the code depends on."""
    return (
        vars(spec)
        | {"graph": (spec.graph.has_limit, spec.graph.lift > 0)}
        | dict.fromkeys(["shortcuts", "padding", "trailing"])
    )


class _Looped(PassWriter):
    def __init__(self, spec: PassSpec) -> None:
        super().__init__(spec)
        code, words = self.code, ir.ArrayType(INDEX, len(Program._fields))
        variable = ir.GlobalVariable(self.module, words, PROGRAM_NAME)
        variable.initializer = ir.Constant(words, None)
        self.program = Program(*(code.load(code.gep(variable, [index(0), index(k)])) for k in range(words.count)))
        # Each call has slots of its own, since threads share the pass. They are too large for a thread's stack.
        malloc = ir.Function(self.module, ir.FunctionType(INDEX, [INDEX]), "malloc")
        bound_bytes = code.mul(self.program.width, index(spec.lanes * spec.itemsize))
        self.memory = code.call(malloc, [code.add(code.add(self.program.slot_bytes, bound_bytes), index(LOOPED_BYTES))])
        self.slots = code.and_(code.add(self.memory, index(LOOPED_BYTES)), index(-LOOPED_BYTES))
        # [place on the axis of states]: what rolling gave the mover when the state was last rolled
        self.bounds = self._slot_at(self.program.slot_bytes)
        self.gains = code.add(self.program.largest_gain, index(2))  # along an axis of gains

    def write(self) -> ir.Module:
        code, program = self.code, self.program
        self.store(self._slot(FARKLE_SLOT), 0, self.farkled())
        self.store(self._slot(WON_SLOT), 0, self.won(self.spec.components))
        last = code.add(self.top, program.largest_gain)
        (self.wins_from,) = repeat(code, self.top, last, self._bank_everything, self.top)
        (has_risks,) = repeat(code, program.padding, program.stop, partial(self._write_forced, last), _TRUTH(0))
        self.wins_from = code.select(has_risks, last, self.wins_from)
        unknown = [self.everywhere(float("inf"))]
        repeat(
            code, program.padding, program.stop, lambda place: self.store(self._row(self.bounds, place, 1), 0, unknown)
        )
        has_shortcuts = code.icmp_signed("!=", program.shortcut_version, index(0))
        repeat(code, index(0), self.top, self._play_total, has_shortcuts)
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
        repeat(code, self.program.padding, self.program.stop, bank)
        if self.spec.bank_by_state or self.spec.graph.has_limit:  # one look at `bank` then proves no win
            return [code.add(total, index(1))]
        in_doubt = code.fcmp_ordered("!=", self._banked(total, index(0))[0], self.everywhere(1.0))
        return [code.select(self.in_any_lane(in_doubt), code.add(total, index(1)), wins_from)]

    def _write_forced(self, stop: ir.Value, place: ir.Value, any_so_far: ir.Value) -> list[ir.Value]:
        """Write a state's values from `top` on anew, if it has a risk. Returns whether it or an earlier state has."""
        code, risk = self.code, self._read(self.program.risks, self.scalar, place)
        has_risk = code.fcmp_ordered(">", risk, self.scalar(0))
        with code.if_then(has_risk):
            risks, safe = self.spread(risk), self.spread(code.fsub(self.scalar(1), risk))

            def write(total: ir.Value) -> None:
                higher, last = code.add(total, self.program.forced_gain), code.sub(stop, index(1))
                banked = self._banked(code.select(code.icmp_signed("<", higher, last), higher, last), place)
                ends = zip(self.farkled(), banked, strict=True)
                worth = [code.fadd(code.fmul(farkle, risks), code.fmul(bank, safe)) for farkle, bank in ends]
                self.store(self._row(self.value, self._entry(total, place), self.spec.components), 0, worth)

            repeat(code, self.top, stop, write)
        return [code.or_(any_so_far, has_risk)]

    def _play_total(self, done: ir.Value, checks_held: ir.Value) -> list[ir.Value]:
        """Write the work on one total, after so many higher ones. Returns whether the checks have held for it too."""
        code, spec, program = self.code, self.spec, self.program
        total = code.sub(code.sub(self.top, index(1)), done)
        if spec.graph.lift:
            lifted = self.by_seat(self.seat_rows(self.lifted, total), 0, spec.components)
            self.store(self._slot(LIFTED_SLOT), 0, lifted)
        takes_shortcuts = code.and_(checks_held, code.icmp_signed(">=", total, self.rising_from))
        # A roll that can gain this much is sure to win. The last place on an axis of gains stands for all higher ones.
        too_much, to_win = code.sub(self.gains, index(1)), code.sub(self.wins_from, total)
        winning = code.select(code.icmp_signed("<", to_win, too_much), to_win, too_much)
        row = self._row(self.value, self._entry(total, index(0)), spec.components)
        self._copy_options(row, code.zext(takes_shortcuts, INDEX), winning)

        def play(place: ir.Value) -> None:
            value = self._row(row, place, spec.components)
            with code.if_else(self._is_needed(total, place)) as (needed, unneeded):
                with needed:
                    self.store(value, 0, self.apply_limit(total, self._best(total, place, takes_shortcuts, winning)))
                with unneeded, code.if_then(takes_shortcuts):
                    # A check may read this entry, and what it stands for is the next higher one that is needed.
                    self.store(value, 0, [self.load(self._row(value, program.width, spec.components), 0)])

        repeat(code, program.padding, program.stop, play)
        has_checks = code.icmp_signed("!=", self._read(program.check_starts, _OFFSET, program.width), index(0))
        last_checked = code.select(code.and_(takes_shortcuts, has_checks), program.stop, index(0))
        return repeat(code, program.checked_from, last_checked, partial(self._check, total, row), takes_shortcuts)

    def _is_needed(self, total: ir.Value, place: ir.Value) -> ir.Value:
        flag = self.code.load(self.code.gep(self.needed, [self._entry(total, place)]))
        return self.code.icmp_unsigned("!=", flag, FLAG(0))

    def _copy_options(self, row: ir.Value, version: ir.Value, winning: ir.Value) -> None:
        """Copy the values of the options that gain less than `winning` into their slots."""
        code, program, components = self.code, self.program, self.spec.components
        gain_0 = code.mul(version, self.gains)
        first, stop = (self._read(program.option_starts, _OFFSET, at) for at in (gain_0, code.add(gain_0, winning)))

        def copy(option: ir.Value) -> None:
            slot = self._row(self._slot(OPTION_SLOTS), code.sub(option, first), components)
            self.store(slot, 0, self._whole(code.gep(row, [self._read(program.options, _OFFSET, option)])))

        repeat(code, first, stop, copy)

    def _check(self, total: ir.Value, row: ir.Value, place: ir.Value, held: ir.Value) -> list[ir.Value]:
        """Write one state's checks at one total. Returns whether they hold, and those before them did."""
        code, program = self.code, self.program

        def lower(check: ir.Value, ceiling: ir.Value) -> Vectors:
            return [self.lower(ceiling, self.load(code.gep(row, [self._read(program.checks, _OFFSET, check)]), 0))]

        first, stop = (self._read(program.check_starts, _OFFSET, place, following) for following in range(2))
        stop = code.select(self._is_needed(total, place), stop, first)
        own = self.load(self._row(row, place, self.spec.components), 0)
        (ceiling,) = repeat(code, first, stop, lower, own)
        fails = code.fcmp_ordered(">", own, code.fmul(ceiling, self.everywhere(1 + ROUNDING)))
        return [code.and_(held, code.not_(code.and_(code.icmp_signed("<", first, stop), self.in_any_lane(fails))))]

    def _best(self, total: ir.Value, place: ir.Value, takes_shortcuts: ir.Value, winning: ir.Value) -> Vectors:
        """Write the better of banking and rolling, for one state at one total."""
        code, spec, program = self.code, self.spec, self.program
        banked, bound = self._banked(total, place), self._row(self.bounds, place, 1)
        may_bank = code.icmp_unsigned("!=", self._read(program.bankable, _OFFSET, place), index(0))
        may_skip = code.and_(takes_shortcuts, code.icmp_signed("!=", program.skips_rolls, index(0)))
        in_doubt = self.in_any_lane(code.fcmp_ordered(">", self.load(bound, 0), banked[0]))
        is_banked = code.and_(code.and_(may_skip, may_bank), code.not_(in_doubt))
        before = code.block
        with code.if_then(code.not_(is_banked)):
            skipped = code.select(takes_shortcuts, code.sub(program.stop, program.padding), index(0))
            rolled = self._roll(code.add(skipped, code.sub(place, program.padding)), winning)
            self.store(bound, 0, rolled[:1])
            if spec.keeps_rolled:
                self.store(self._row(self.rolled, self._entry(total, place), spec.components), 0, rolled)
            after_rolling, rolling_ends = self.where(may_bank, self.better(banked, rolled), rolled), code.block
        best = [code.phi(self.vector) for _ in banked]
        for either, without_a_roll, with_a_roll in zip(best, banked, after_rolling, strict=True):
            either.add_incoming(without_a_roll, before)
            either.add_incoming(with_a_roll, rolling_ends)
        return best

    def _roll(self, row_of_starts: ir.Value, winning: ir.Value) -> Vectors:
        """Write the mean, over all rolls of a state, of the best option."""
        code, program, components = self.code, self.program, self.spec.components
        gain_0 = code.mul(row_of_starts, self.gains)
        first, stop = (self._read(program.starts, _OFFSET, at) for at in (gain_0, code.add(gain_0, winning)))
        wins = self.spread(self._read(program.chances_from_gain, self.scalar, code.add(gain_0, winning)))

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

        return repeat(code, first, stop, take, wins, *[self.zero] * (components - 1))


def looped_source(spec: PassSpec) -> str:
    return str(_Looped(spec).write())
