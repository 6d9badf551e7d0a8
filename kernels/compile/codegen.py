"""Write the pass of `passes` as straight-line LLVM IR, for one small graph.

Shortcuts. Going down from the top, states with few dice are banked for a long while. As long as
they have been, and the bank values rise with the total, a hold that leads to banking is no better
than a richer hold, and most choices shrink to a single option. The pass is therefore a chain of
loops, each assuming less than the one before; a loop checks its assumption on every total and
hands over to the next when it fails. The last loop assumes nothing.

Most of the choices that are left are no contest either: a single 1 is seldom kept in place of three 6s. So a roll
first checks that each such *poor hold* is worth no more than banking what the richer holds score. If so it leaves the
poor holds out, and otherwise that one roll compares them all.

With a bank for each state, values need not rise, but from some total on the banks stop changing. A state is then worth
the same at all higher totals, so the first loop counts every hold as one step. That leaves few distinct choices, and
it follows a turn for more rolls before `top` cuts it short.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial, reduce
from itertools import count

from llvmlite import ir

from farkle.kernels.compile.passes import FLAG, INDEX, PassSpec, PassWriter, Vectors, index, repeat
from farkle.kernels.game import LIFTED, NEVER, WON, Choice, Option, Steps, TurnGraph, extensions, least_risks

BANKED = 0  # stands for the next state in an option that is known to end in banking
_SHORTCUTS = (6, 5, 4, 3)  # per loop: states with up to so many dice are banked, if they may be
# [the most dice that a loop banks][the dice that a hold leaves]: it is poor if another scores this many steps more.
# Rolling on is seldom worth more than that. The numbers bear only on the speed.
_POOR_BY = {4: {5: 4}, 3: {4: 3, 5: 6}, 0: {1: 2, 2: 2, 3: 3, 4: 4, 5: 7}}
_TRUTH = ir.IntType(1)
_UNKNOWN = 2.0  # a bound on a chance that says nothing
_RUNNING_SUMS = 4  # kept side by side, so that one multiply-add need not wait for the one before

Banked = tuple[int, ...] | None
"""The states that one loop assumes to be banked; None in the loop that does not even assume rising values."""

Program = dict[Choice, float]
"""The chance of each choice that a state's roll can offer."""


def _undominated(graph: TurnGraph, choice: Choice, banked: tuple[int, ...]) -> Choice:
    """Keep the options that can be best when values rise with the total and some states are banked."""
    richest = {BANKED if onward in banked else onward: gain for gain, onward in choice}
    bankable_gains = (gain for onward, gain in richest.items() if onward in graph.every and graph.may_bank(onward))
    if any(gain >= richest.get(BANKED, 0) for gain in bankable_gains):
        richest.pop(BANKED, None)
    return tuple(sorted((gain, onward) for onward, gain in richest.items()))


def _shortened(spec: PassSpec, choice: Choice, banked: Banked) -> Choice:
    if banked is None:
        return choice
    if spec.bank_by_state:
        return tuple(sorted({(min(gain, Steps(1)), onward) for gain, onward in choice}))
    return _undominated(spec.graph, choice, banked)


def _program(spec: PassSpec, state: int, banked: Banked) -> Program:
    """Give the chance of each choice, shortened for one loop."""
    graph, ways_by_choice = spec.graph, defaultdict[Choice, float](float, {(): 0})
    for choice, ways in graph.choices(state):
        ways_by_choice[_shortened(spec, choice, banked)] += ways
    return {choice: ways / graph.throws(state) for choice, ways in ways_by_choice.items()}


def _without_poor_holds(spec: PassSpec, program: Program, banked: Banked) -> tuple[Program, set[tuple[int, Option]]]:
    """Leave the poor holds out of a program. Also returns each of them with each gain that it was left out for."""
    graph, shorter, left_out = spec.graph, defaultdict[Choice, float](float), set[tuple[int, Option]]()
    if not spec.shortcuts or spec.bank_by_state or graph.has_limit:
        return program, left_out
    poor_by, bankable = _POOR_BY.get(max(banked or [0]), {}), [BANKED, *filter(graph.may_bank, graph.every)]
    for choice, chance in program.items():
        richest = max((gain for gain, onward in choice if onward in bankable), default=0)
        poor = [(gain, onward) for gain, onward in choice if gain + poor_by.get(onward, NEVER) <= richest]
        left_out.update((richest, option) for option in poor)
        shorter[tuple(option for option in choice if option not in poor)] += chance
    return shorter, left_out


class Unrolled(PassWriter):
    def __init__(self, spec: PassSpec) -> None:
        super().__init__(spec)
        self.graph = graph = spec.graph
        skippable = [state for state in graph.every if graph.may_bank(state)]
        shortcuts = _SHORTCUTS if spec.shortcuts and not graph.has_limit else ()
        self.risks = least_risks(graph) if shortcuts else [0.0] * graph.size  # by state; see `_at_top`
        if spec.bank_by_state:  # no state is known to be banked
            skippable, self.risks = [], [0.0] * graph.size
        # Rolling gives no more at a lower total, unless a forced roll can lead to a later layer's larger banks.
        self._rolling_rises = all(graph.bankable) or not graph.lift
        self.loops: list[Banked] = [
            *dict.fromkeys(tuple(s for s in skippable if s <= most) for most in shortcuts),
            None,
        ]
        self.programs = {
            (state, banked): _program(spec, state, banked) for state in graph.every for banked in self.loops
        }
        self._usual = {key: _without_poor_holds(spec, program, key[1]) for key, program in self.programs.items()}
        programs = [*self.programs.values(), *(shorter for shorter, _ in self._usual.values())]
        # A table that LLVM cannot see to be constant: it would otherwise rebuild each chance from
        # integer pieces at every use, or hoist them all out of the loop and spill them.
        self.chances = sorted({chance for program in programs for chance in program.values()})
        table_type = ir.ArrayType(self.scalar, len(self.chances))
        self.chance_table = ir.GlobalVariable(self.module, table_type, "chances")
        self.chance_table.linkage = "internal"
        self.chance_table.initializer = ir.Constant(table_type, self.chances)

    def write_loops(self) -> list[ir.Value]:
        """Write the chain of loops. Returns, for each, the first total that it left undone."""
        totals = [self.code.sub(self.top, index(1))]
        rolled_before: list[int] = []
        for banked in self.loops:
            self._fill_above(totals[-1], [state for state in self.rolled_in(banked) if state not in rolled_before])
            totals.append(self._loop(totals[-1], banked))
            rolled_before = self.rolled_in(banked)
        return totals[1:]

    def rolled_in(self, banked: Banked) -> list[int]:
        """List the states that a loop works out."""
        return [state for state in self.graph.every if state not in (banked or ())]

    def _loop(self, first_total: ir.Value, banked: Banked) -> ir.Value:
        """Work down from a total for as long as the loop's assumption holds; return the next total."""
        code = self.code
        before = code.block
        head, check, body, after = (code.append_basic_block() for _ in range(4))
        code.branch(head)

        code.position_at_end(head)
        total = code.phi(INDEX)
        total.add_incoming(first_total, before)
        earlier_bound = code.phi(self.vector)
        earlier_bound.add_incoming(self.everywhere(_UNKNOWN), before)
        lowest = index(0) if banked is None else self.rising_from
        code.cbranch(code.icmp_signed(">=", total, lowest), check, after)

        code.position_at_end(check)
        self.point_at(total)
        needed = code.gep(self.needed, [code.mul(total, index(self.graph.size))])
        bound = earlier_bound
        if banked:
            bound = self._check_banked(banked, needed, earlier_bound, after)
        code.branch(body)

        code.position_at_end(body)
        if self.graph.lift and self.graph.after_lift in (banked or ()):  # the layer before reads it at every total
            self._store(self.value_row, self.graph.after_lift, self._banked(self.graph.after_lift))
        for state in self.rolled_in(banked):
            with code.if_then(self._is_needed(needed, state)):
                self.with_program(state, banked, partial(self._play, total, state))
        total.add_incoming(code.sub(total, index(1)), code.block)
        earlier_bound.add_incoming(bound, code.block)
        code.branch(head)

        code.position_at_end(after)
        return total

    def with_program(self, state: int, banked: Banked, write: Callable[[Program], None]) -> None:
        """Write a roll's code twice: without the state's poor holds, and for when one of them may be the best."""
        code, (shorter, left_out) = self.code, self._usual[state, banked]
        if not left_out:
            write(shorter)
            return
        least_gains = {poor: gain for gain, poor in sorted(left_out, reverse=True)}
        too_good, lowest = [], None  # the lowest bank of this gain and the higher ones
        for gain in sorted({gain for gain, _ in left_out}, reverse=True):
            (bank,) = self.option((gain, BANKED), 1)
            lowest = self.lower(lowest, bank) if lowest and banked is None else bank
            if worths := [self.option(poor, 1) for poor, least in least_gains.items() if least == gain]:
                too_good.append(code.fcmp_ordered(">", *reduce(self.better, worths), lowest))
        needs_all = self.in_any_lane(reduce(code.or_, too_good))
        with code.if_else(needs_all, likely=False) as (all_holds, usual_holds):
            with all_holds:
                write(self.programs[state, banked])
            with usual_holds:
                write(shorter)

    def _play(self, total: ir.Value, state: int, program: Program) -> None:
        """Write out one state's value at a total."""
        best = self._roll(program, self.spec.components)
        if self.spec.keeps_rolled:
            self._store(self.rolled_row, state, best)
        if self.graph.may_bank(state):
            best = self.better(self._banked(state), best)
        self._store(self.value_row, state, self.apply_limit(total, best))

    def _is_needed(self, needed: ir.Value, state: int) -> ir.Value:
        return self.code.icmp_unsigned("!=", self.code.load(self.code.gep(needed, [index(state - 1)])), FLAG(0))

    def _check_banked(
        self, banked: tuple[int, ...], needed: ir.Value, earlier_bound: ir.Value, otherwise: ir.Block
    ) -> ir.Value:
        """Go to `otherwise` unless these states are banked here. Returns a bound on what rolling them gives.

        Rolling gives no more at a lower total, so a bound from a higher one serves until banking falls below it.
        """
        code, (on_banking,), with_earlier = self.code, self.option((0, BANKED), 1), self.code.block
        measure, passed = code.append_basic_block(), code.append_basic_block()
        code.cbranch(self.in_any_lane(code.fcmp_ordered(">", earlier_bound, on_banking)), measure, passed)

        code.position_at_end(measure)
        (best_roll,) = reduce(self.better, (self._roll(self.programs[state, banked], 1) for state in banked))
        # An entry that no turn can reach is worked out from others that were never written.
        is_sound = reduce(code.and_, (self._is_needed(needed, state) for state in banked), _TRUTH(self._rolling_rises))
        bound = best_roll
        if self.graph.instant_win:  # `top` may cut short a turn that is rolled on and on for the chance of one
            share = self.everywhere(self.graph.instant_win / max(self.graph.least_farkle, self.graph.instant_win))
            bound = code.call(self.multiply_add, [share, code.fsub(self.everywhere(1.0), on_banking), best_roll])
        measured = code.select(is_sound, bound, self.everywhere(_UNKNOWN))
        code.cbranch(self.in_any_lane(code.fcmp_ordered(">", best_roll, on_banking)), otherwise, passed)

        code.position_at_end(passed)
        bound = code.phi(self.vector)
        bound.add_incoming(earlier_bound, with_earlier)
        bound.add_incoming(measured, measure)
        return bound

    def _fill_above(self, total: ir.Value, states: Iterable[int]) -> None:
        """Write out the entries above this total that no loop has worked out, as far as holds reach."""
        options = set().union(*map(self.graph.options, self.graph.every))

        def fill(state: int, known: Vectors | None, gain: ir.Value) -> None:
            self.point_at(higher := self.code.add(total, gain))
            self._store(self.value_row, state, self.apply_limit(higher, known or self._banked(state)))

        for state in states:
            if reach := max((gain for gain, onward in options if onward == state), default=0):
                known = self._at_top(state) if self.risks[state - 1] else None
                repeat(self.code, index(1), index(reach + 1), partial(fill, state, known))

    def _at_top(self, state: int) -> Vectors:
        """Value a state that may not be banked, from `top` on: its least risk of a farkle, and else the last bank."""
        code, risk = self.code, self.risks[state - 1]
        self.point_at(code.add(self.top, index(self.graph.largest_gain - 1)))
        return [
            code.fadd(code.fmul(farkled, self.everywhere(risk)), code.fmul(banked, self.everywhere(1 - risk)))
            for farkled, banked in zip(self.farkled(), self._banked(state), strict=True)
        ]

    def _banked(self, state: int) -> Vectors:
        """Load what banking at this total leads to."""
        return self.by_seat(self.bank_rows, state - 1 if self.spec.bank_by_state else 0, self.spec.components)

    def _roll(self, program: Program, components: int) -> Vectors:
        """Write the mean, over all rolls of a state, of the best option."""
        farkle_chance = self.chance(program[()])
        first = [self._add_product(None, term, farkle_chance) for term in self.farkled()[:components]]
        sums = [first, *([None] * components for _ in range(_RUNNING_SUMS // components - 1))]
        numbers = count()
        tree = extensions([choice for choice in program if choice])

        def visit(parent: Choice, parent_best: list[Vectors]) -> None:
            for choice in tree[parent]:
                added = [self.option(option, components) for option in choice[::-1] if option not in parent]
                best = reduce(self.better, parent_best + added)
                running = sums[next(numbers) % len(sums)]
                chance = self.chance(program[choice])
                running[:] = [self._add_product(*pair, chance) for pair in zip(running, best, strict=True)]
                visit(choice, [best])

        visit((), [])
        terms = ([term for term in column if term is not None] for column in zip(*sums, strict=True))
        return [reduce(self.code.fadd, column) if column else self.zero for column in terms]

    def _add_product(self, running: ir.Value | None, term: ir.Value, chance: ir.Value) -> ir.Value | None:
        if term is self.zero:
            return running
        if running is None:
            return self.code.fmul(term, chance)
        return self.code.call(self.multiply_add, [term, chance, running])

    def point_at(self, total: ir.Value) -> None:
        code, spec = self.code, self.spec
        self.bank_rows = self.seat_rows(self.bank, code.mul(total, index(self.graph.size if spec.bank_by_state else 1)))
        self.lifted_rows = self.seat_rows(self.lifted, total)
        entry = code.mul(total, index(self.graph.size * spec.components))
        self.value_row, self.rolled_row = code.gep(self.value, [entry]), code.gep(self.rolled, [entry])

    def _value_offset(self, option: Option) -> int:
        gain, onward = option
        return (gain * self.graph.size + onward - 1) * self.spec.components

    def option(self, option: Option, components: int) -> Vectors:
        gain, onward = option
        if onward in self.graph.every:
            return [self.load(self.value_row, self._value_offset(option) + k) for k in range(components)]
        if onward == WON:
            return self.won(components)
        if onward == LIFTED:
            return self.by_seat(self.lifted_rows, 0, components)
        return self.by_seat(self.bank_rows, gain, components)

    def _store(self, row: ir.Value, state: int, vectors: Vectors) -> None:
        self.store(row, self._value_offset((0, state)), vectors)

    def chance(self, chance: float) -> ir.Value:
        entry = self.code.gep(self.chance_table, [index(0), index(self.chances.index(chance))])
        return self.spread(self.code.load(entry))


def unrolled_source(spec: PassSpec) -> str:
    writer = Unrolled(spec)
    writer.write_loops()
    writer.code.ret_void()
    return str(writer.module)
