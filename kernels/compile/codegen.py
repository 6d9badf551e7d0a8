"""Write the pass of `passes` as straight-line LLVM IR, for one set of scoring rules and fair dice.

Shortcuts. Going down from the top, small hands are banked for a long while. As long as
they have been, and the bank values rise with the total, a hold that leads to banking is no better
than a richer hold, and most choices shrink to a single option. The pass is therefore a chain of
loops, each assuming less than the one before; a loop checks its assumption on every total and
hands over to the next when it fails. The last loop assumes nothing.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial, reduce
from itertools import count

from llvmlite import ir

from farkle.kernels.compile.passes import FLAG, INDEX, PassSpec, PassWriter, Vectors, index, repeat
from farkle.kernels.game import SECURED, WON, Choice, Hands, Option, extensions

BANKED = 0  # stands for the hand left in an option that is known to end in banking
_SHORTCUTS = (6, 5, 4, 3, 0)  # per loop: hands of up to this size are banked
_TRUTH = ir.IntType(1)
_UNKNOWN = 2.0  # a bound on a chance that says nothing
_RUNNING_SUMS = 4  # kept side by side, so that one multiply-add need not wait for the one before


def _undominated(choice: Choice, banked: int, bankable: int) -> Choice:
    """Keep the options that can be best when values rise with the total and hands of up to `banked` are banked."""
    richest = {left if left > banked else BANKED: gain for gain, left in choice}
    if any(gain >= richest.get(BANKED, 0) for left, gain in richest.items() if BANKED < left <= bankable):
        richest.pop(BANKED, None)
    return tuple(sorted((gain, left) for left, gain in richest.items()))


def _program(hands: Hands, hand: int, banked: int | None) -> dict[Choice, float]:
    """Give the chance of each choice, shortened for one loop. `banked` is None in the loop that assumes nothing."""
    ways_by_choice = defaultdict[Choice, float](float, {(): 0})
    for choice, ways in hands.choices(hand):
        ways_by_choice[choice if banked is None else _undominated(choice, banked, hands.bankable)] += ways
    return {choice: ways / hands.throws(hand) for choice, ways in ways_by_choice.items()}


class Unrolled(PassWriter):
    def __init__(self, spec: PassSpec) -> None:
        super().__init__(spec)
        self.hands = spec.hands
        # The full hand's entries are written for every total where they are forced, or read by another turn.
        most_banked = min(self.hands.bankable, self.hands.full - bool(self.hands.straight))
        shortcuts = _SHORTCUTS if spec.shortcuts and not self.hands.can_overshoot else ()
        # Otherwise the values at `top` may be cut short, and then those below it are higher.
        self._top_is_exact = most_banked == self.hands.full and not self.hands.instant_win
        self.loops = [*(banked for banked in shortcuts if banked <= most_banked), None]
        self.programs = {
            (hand, banked): _program(self.hands, hand, banked) for hand in self.hands.every for banked in self.loops
        }
        # A table that LLVM cannot see to be constant: it would otherwise rebuild each chance from
        # integer pieces at every use, or hoist them all out of the loop and spill them.
        self.chances = sorted({chance for program in self.programs.values() for chance in program.values()})
        table_type = ir.ArrayType(self.scalar, len(self.chances))
        self.chance_table = ir.GlobalVariable(self.module, table_type, "chances")
        self.chance_table.linkage = "internal"
        self.chance_table.initializer = ir.Constant(table_type, self.chances)

    def write_loops(self) -> list[ir.Value]:
        """Write the chain of loops. Returns, for each, the first total that it left undone."""
        totals = [self.code.sub(self.top, index(1))]
        banked_before = self.hands.full
        for banked in self.loops:
            self._fill_banked(totals[-1], range((banked or 0) + 1, banked_before + 1))
            totals.append(self._loop(totals[-1], banked))
            banked_before = banked or 0
        return totals[1:]

    def _loop(self, first_total: ir.Value, banked: int | None) -> ir.Value:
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
        needed = code.gep(self.needed, [code.mul(total, index(self.hands.full))])
        bound = earlier_bound
        if banked:
            bound = self._check_banked(banked, needed, earlier_bound, after)
        code.branch(body)

        code.position_at_end(body)
        for hand in range((banked or 0) + 1, self.hands.full + 1):
            with code.if_then(self._is_needed(needed, hand)):
                rolled = self._roll(hand, banked, self.spec.components)
                if self.spec.offers:
                    self._store(self.secured_row, hand, rolled)
                banked_here = self._banked(hand)
                if self.hands.may_bank(hand):
                    rolled = self.better(banked_here, rolled)
                self._store(self.value_row, hand, self.minding_the_target(banked_here, rolled))
        total.add_incoming(code.sub(total, index(1)), code.block)
        earlier_bound.add_incoming(bound, code.block)
        code.branch(head)

        code.position_at_end(after)
        return total

    def _is_needed(self, needed: ir.Value, hand: int) -> ir.Value:
        return self.code.icmp_unsigned("!=", self.code.load(self.code.gep(needed, [index(hand - 1)])), FLAG(0))

    def _check_banked(self, banked: int, needed: ir.Value, earlier_bound: ir.Value, otherwise: ir.Block) -> ir.Value:
        """Go to `otherwise` unless hands of up to `banked` are banked here. Returns a bound on what rolling them gives.

        Rolling gives no more at a lower total, so a bound from a higher one serves until banking falls below it.
        """
        code, (on_banking,), with_earlier = self.code, self.option((0, BANKED), 1), self.code.block
        measure, passed = code.append_basic_block(), code.append_basic_block()
        code.cbranch(self.in_any_lane(code.fcmp_ordered(">", earlier_bound, on_banking)), measure, passed)

        code.position_at_end(measure)
        hands = range(1, banked + 1)
        (best_roll,) = reduce(self.better, (self._roll(hand, banked, components=1) for hand in hands))
        # An entry that no turn can reach is worked out from others that were never written.
        is_sound = reduce(code.and_, (self._is_needed(needed, hand) for hand in hands), _TRUTH(self._top_is_exact))
        measured = code.select(is_sound, best_roll, self.everywhere(_UNKNOWN))
        code.cbranch(self.in_any_lane(code.fcmp_ordered(">", best_roll, on_banking)), otherwise, passed)

        code.position_at_end(passed)
        bound = code.phi(self.vector)
        bound.add_incoming(earlier_bound, with_earlier)
        bound.add_incoming(measured, measure)
        return bound

    def _fill_banked(self, total: ir.Value, banked_hands: Iterable[int]) -> None:
        """Write out the entries above this total that were known to be banked, as far as holds reach."""
        options = set().union(*map(self.hands.options, self.hands.every))

        def fill(hand: int, gain: ir.Value) -> None:
            self.point_at(self.code.add(total, gain))
            self._store(self.value_row, hand, self.stopped(self._banked(hand)))

        for hand in banked_hands:
            if reach := max((gain for gain, left in options if left == hand), default=0):
                repeat(self.code, index(1), index(reach + 1), partial(fill, hand))

    def _banked(self, hand: int) -> Vectors:
        """Load what banking at this total leads to. With offers, each hand has a row of `bank` to itself."""
        return self.option((hand - 1 if self.spec.offers else 0, BANKED), self.spec.components)

    def _roll(self, hand: int, banked: int | None, components: int) -> Vectors:
        """Write the mean, over all rolls of a hand, of the best option."""
        program = self.programs[hand, banked]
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
        bank_row = code.mul(total, index(spec.seats * (self.hands.full if spec.offers else 1)))
        value_row = code.mul(total, index(self.hands.full * spec.components))
        self.bank_row, self.value_row = code.gep(self.bank, [bank_row]), code.gep(self.value, [value_row])
        self.secured_row = code.gep(self.secured, [value_row if spec.offers else bank_row])

    def _value_offset(self, option: Option) -> int:
        gain, left = option
        return (gain * self.hands.full + left - 1) * self.spec.components

    def option(self, option: Option, components: int) -> Vectors:
        gain, left = option
        if left in self.hands.every:
            return [self.load(self.value_row, self._value_offset(option) + k) for k in range(components)]
        if left == WON:
            return self.won(components)
        if left == SECURED:
            return self.by_seat(self.secured_row, 0, components)
        return self.by_seat(self.bank_row, gain * self.spec.seats, components)

    def _store(self, row: ir.Value, hand: int, vectors: Vectors) -> None:
        self.store(row, self._value_offset((0, hand)), vectors)

    def chance(self, chance: float) -> ir.Value:
        entry = self.code.gep(self.chance_table, [index(0), index(self.chances.index(chance))])
        return self.spread(self.code.load(entry))


def unrolled_source(spec: PassSpec) -> str:
    writer = Unrolled(spec)
    writer.write_loops()
    writer.code.ret_void()
    return str(writer.module)
