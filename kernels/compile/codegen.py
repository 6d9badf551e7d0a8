"""Write the backward pass over one turn as LLVM IR, for one set of scoring rules.

The pass runs several turns at once, one to a vector lane:

    void turn_pass(top, rising_from, bank, secured, farkle, needed, value)

    top          banking is taken as best from this turn total (in steps) upward
    rising_from  from this total upward, the mover's chance on banking never falls, in any lane
    bank         [total, seat, lane]: the chances after banking, mover first; the mover's is -inf
                 where banking is not allowed; filled up to top + the largest gain
    secured      [total, seat, lane]: the chances after holding a secure straight, under that rule
    farkle       [lane]: the mover's chance after a farkle
    needed       [total, hand - 1]: whether to work that entry out
    value        out, [total, hand - 1, component, lane]: the better of banking and rolling

Component 0 is the mover's chance, farkles included. A full pass adds each other seat's chance
through banking alone, and last the chance that the turn ends in a farkle.

With `offers`, for piggybacking, `bank` is [total, hand - 1, seat, lane]. There are no secure straights then, and
`secured` is an output, laid out like `value`: what rolling gives, whether or not banking is better.

Under an exact target, the mover's chance in `bank` is 1 at the total that hits it, and OVERSHOT above. A hold
that passes the target is then played as a farkle. That never changes a choice: a mover with a legal hold
does at least as well as a farkle by taking it and never banking.

Shortcuts. Going down from the top, small hands are banked for a long while. As long as
they have been, and the bank values rise with the total, a hold that leads to banking is no better
than a richer hold, and most choices shrink to a single option. The pass is therefore a chain of
loops, each assuming less than the one before; a loop checks its assumption on every total and
hands over to the next when it fails. The last loop assumes nothing.
"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce
from itertools import count

from llvmlite import ir

from farkle.kernels.game import SECURED, WON, Choice, Hands, Option, extensions

PASS_NAME = "turn_pass"

OVERSHOT = -1.0
"""Stands in `bank` for the mover's chance at a total that has passed an exact target."""

_BANKED = 0  # stands for the hand left in an option that is known to end in banking
_SHORTCUTS = (6, 5, 4, 3, 0)  # per loop: hands of up to this size are banked
_RUNNING_SUMS = 4  # kept side by side, so that one multiply-add need not wait for the one before
_INDEX = ir.IntType(64)
_LANE_INDEX = ir.IntType(32)
_FLAG = ir.IntType(8)

Vectors = list[ir.Value]  # one per component


@dataclass(frozen=True)
class PassSpec:
    """Everything that a generated pass depends on."""

    hands: Hands
    seats: int
    itemsize: int  # bytes in a float: 8 or 4
    lanes: int
    full: bool  # False: the mover's chance alone
    shortcuts: bool
    offers: bool = False

    @property
    def components(self) -> int:
        return self.seats + 1 if self.full else 1


def _undominated(choice: Choice, banked: int, bankable: int) -> Choice:
    """Keep the options that can be best when values rise with the total and hands of up to `banked` are banked."""
    richest = {left if left > banked else _BANKED: gain for gain, left in choice}
    if any(gain >= richest.get(_BANKED, 0) for left, gain in richest.items() if _BANKED < left <= bankable):
        richest.pop(_BANKED, None)
    return tuple(sorted((gain, left) for left, gain in richest.items()))


def _program(hands: Hands, hand: int, banked: int | None) -> dict[Choice, float]:
    """Give the chance of each choice, shortened for one loop. `banked` is None in the loop that assumes nothing."""
    ways_by_choice = Counter[Choice]({(): 0})
    for choice, ways in hands.choices(hand):
        ways_by_choice[choice if banked is None else _undominated(choice, banked, hands.bankable)] += ways
    return {choice: ways / hands.throws(hand) for choice, ways in ways_by_choice.items()}


def _index(number: int) -> ir.Value:
    return ir.Constant(_INDEX, number)


class _PassWriter:
    def __init__(self, spec: PassSpec) -> None:
        self.spec, self.hands = spec, spec.hands
        # The full hand's entries are written for every total where they are forced, or read by another turn.
        most_banked = min(self.hands.bankable, self.hands.full - bool(self.hands.straight))
        shortcuts = _SHORTCUTS if spec.shortcuts and not self.hands.can_overshoot else ()
        self.loops = [*(banked for banked in shortcuts if banked <= most_banked), None]
        self.programs = {
            (hand, banked): _program(self.hands, hand, banked) for hand in self.hands.every for banked in self.loops
        }
        self.module = ir.Module()
        scalar = ir.DoubleType() if spec.itemsize == 8 else ir.FloatType()
        self.vector = ir.VectorType(scalar, spec.lanes)
        self.zero = ir.Constant(self.vector, None)
        floats = self.vector.as_pointer()
        arguments = [_INDEX, _INDEX, floats, floats, floats, _FLAG.as_pointer(), floats]
        function = ir.Function(self.module, ir.FunctionType(ir.VoidType(), arguments), PASS_NAME)
        function.attributes.add("nounwind")
        self.top, self.rising_from, self.bank, self.secured, self.farkle, self.needed, self.value = function.args
        self.code = ir.IRBuilder(function.append_basic_block())
        self.multiply_add = ir.Function(
            self.module,
            ir.FunctionType(self.vector, [self.vector] * 3),
            f"llvm.fmuladd.v{spec.lanes}f{8 * spec.itemsize}",
        )
        # A table that LLVM cannot see to be constant: it would otherwise rebuild each chance from
        # integer pieces at every use, or hoist them all out of the loop and spill them.
        self.chances = sorted({chance for program in self.programs.values() for chance in program.values()})
        table_type = ir.ArrayType(scalar, len(self.chances))
        self.chance_table = ir.GlobalVariable(self.module, table_type, "chances")
        self.chance_table.linkage = "internal"
        self.chance_table.initializer = ir.Constant(table_type, self.chances)

    def write(self) -> ir.Module:
        total = self.code.sub(self.top, _index(1))
        banked_before = self.hands.full
        for banked in self.loops:
            self._fill_banked(total, range((banked or 0) + 1, banked_before + 1))
            total = self._loop(total, banked)
            banked_before = banked or 0
        self.code.ret_void()
        return self.module

    def _loop(self, first_total: ir.Value, banked: int | None) -> ir.Value:
        """Work down from a total for as long as the loop's assumption holds; return the next total."""
        code = self.code
        before = code.block
        head, check, body, after = (code.append_basic_block() for _ in range(4))
        code.branch(head)

        code.position_at_end(head)
        total = code.phi(_INDEX)
        total.add_incoming(first_total, before)
        lowest = _index(0) if banked is None else self.rising_from
        code.cbranch(code.icmp_signed(">=", total, lowest), check, after)

        code.position_at_end(check)
        self._point_at(total)
        if banked:
            rolls = [self._roll(hand, banked, components=1)[0] for hand in range(1, banked + 1)]
            best_roll = reduce(lambda a, b: self._better([a], [b])[0], rolls)
            lanes_rolling = code.fcmp_ordered(">", best_roll, self._option((0, _BANKED), 1)[0])
            lane_bits = code.bitcast(lanes_rolling, ir.IntType(self.spec.lanes))
            code.cbranch(code.icmp_unsigned("!=", lane_bits, lane_bits.type(0)), after, body)
        else:
            code.branch(body)

        code.position_at_end(body)
        needed = code.gep(self.needed, [code.mul(total, _index(self.hands.full))])
        for hand in range((banked or 0) + 1, self.hands.full + 1):
            with code.if_then(code.icmp_unsigned("!=", code.load(code.gep(needed, [_index(hand - 1)])), _FLAG(0))):
                rolled = self._roll(hand, banked, self.spec.components)
                if self.spec.offers:
                    self._store(self.secured_row, hand, rolled)
                banked_here = self._banked(hand)
                if self.hands.may_bank(hand):
                    rolled = self._better(banked_here, rolled)
                if self.hands.can_overshoot:
                    for mark, instead in ((1.0, banked_here), (OVERSHOT, self._farkled())):
                        is_marked = code.fcmp_ordered("==", banked_here[0], self._everywhere(mark))
                        rolled = self._where(is_marked, instead, rolled)
                self._store(self.value_row, hand, rolled)
        total.add_incoming(code.sub(total, _index(1)), code.block)
        code.branch(head)

        code.position_at_end(after)
        return total

    def _fill_banked(self, total: ir.Value, banked_hands: Iterable[int]) -> None:
        """Write out the entries above this total that were known to be banked, as far as holds reach."""
        options = set().union(*map(self.hands.options, self.hands.every))
        code = self.code
        for hand in banked_hands:
            reach = max((gain for gain, left in options if left == hand), default=0)
            if not reach:
                continue
            before = code.block
            body, after = code.append_basic_block(), code.append_basic_block()
            code.branch(body)
            code.position_at_end(body)
            gain = code.phi(_INDEX)
            gain.add_incoming(_index(1), before)
            self._point_at(code.add(total, gain))
            ended = self._banked(hand)
            self._store(
                self.value_row, hand, self._better(ended, self._farkled()) if self.hands.can_overshoot else ended
            )
            gain.add_incoming(code.add(gain, _index(1)), body)
            code.cbranch(code.icmp_signed("<", gain, _index(reach)), body, after)
            code.position_at_end(after)

    def _banked(self, hand: int) -> Vectors:
        """Load what banking at this total leads to. With offers, each hand has a row of `bank` to itself."""
        return self._option((hand - 1 if self.spec.offers else 0, _BANKED), self.spec.components)

    def _everywhere(self, number: float) -> ir.Value:
        return ir.Constant(self.vector, [number] * self.spec.lanes)

    def _farkled(self) -> Vectors:
        others = [*[self.zero] * (self.spec.seats - 1), self._everywhere(1.0)] if self.spec.full else []
        return [self._load(self.farkle, 0), *others]

    def _roll(self, hand: int, banked: int | None, components: int) -> Vectors:
        """Write the mean, over all rolls of a hand, of the best option."""
        program = self.programs[hand, banked]
        farkle_chance = self._chance(program[()])
        first = [self.code.fmul(farkle_chance, self._load(self.farkle, 0)), *[None] * (components - 1)]
        if components > 1:
            first[-1] = farkle_chance
        sums = [first, *([None] * components for _ in range(_RUNNING_SUMS // components - 1))]
        numbers = count()
        tree = extensions([choice for choice in program if choice])

        def visit(parent: Choice, parent_best: list[Vectors]) -> None:
            for choice in tree[parent]:
                added = [self._option(option, components) for option in choice[::-1] if option not in parent]
                best = reduce(self._better, parent_best + added)
                running = sums[next(numbers) % len(sums)]
                chance = self._chance(program[choice])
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

    def _better(self, incumbent: Vectors, rival: Vectors) -> Vectors:
        """Select, lane by lane, whichever gives the mover more. The incumbent wins a tie."""
        wins = self.code.fcmp_ordered(">", rival[0], incumbent[0], flags=("nnan", "nsz"))
        return self._where(wins, rival, incumbent)

    def _where(self, lanes: ir.Value, then: Vectors, otherwise: Vectors) -> Vectors:
        return [self.code.select(lanes, *pair, flags=("nnan", "nsz")) for pair in zip(then, otherwise, strict=True)]

    def _point_at(self, total: ir.Value) -> None:
        code, spec = self.code, self.spec
        bank_row = code.mul(total, _index(spec.seats * (self.hands.full if spec.offers else 1)))
        value_row = code.mul(total, _index(self.hands.full * spec.components))
        self.bank_row, self.value_row = code.gep(self.bank, [bank_row]), code.gep(self.value, [value_row])
        self.secured_row = code.gep(self.secured, [value_row if spec.offers else bank_row])

    def _value_offset(self, option: Option) -> int:
        gain, left = option
        return (gain * self.hands.full + left - 1) * self.spec.components

    def _option(self, option: Option, components: int) -> Vectors:
        gain, left = option
        if left in self.hands.every:
            return [self._load(self.value_row, self._value_offset(option) + k) for k in range(components)]
        if left == WON:
            return [self._everywhere(1.0), *[self.zero] * (components - 1)]
        seats = self.spec.seats
        row, start = (self.secured_row, 0) if left == SECURED else (self.bank_row, gain * seats)
        return [self._load(row, start + k) if k < seats else self.zero for k in range(components)]

    def _load(self, row: ir.Value, offset: int) -> ir.Value:
        return self.code.load(self.code.gep(row, [_index(offset)]), align=self.spec.itemsize)

    def _store(self, row: ir.Value, hand: int, vectors: Vectors) -> None:
        for offset, vector in enumerate(vectors, self._value_offset((0, hand))):
            self.code.store(vector, self.code.gep(row, [_index(offset)]), align=self.spec.itemsize)

    def _chance(self, chance: float) -> ir.Value:
        entry = self.code.gep(self.chance_table, [_index(0), _index(self.chances.index(chance))])
        first_lane = self.code.insert_element(self.zero, self.code.load(entry), _LANE_INDEX(0))
        everywhere = ir.Constant(ir.VectorType(_LANE_INDEX, self.spec.lanes), None)
        return self.code.shuffle_vector(first_lane, self.zero, everywhere)


def pass_source(spec: PassSpec) -> str:
    return str(_PassWriter(spec).write())
