"""What the backward pass over one layer of a turn takes and gives, and the LLVM IR that both its forms share.

A small graph gets straight-line code (`codegen`), which `forward` extends. Any other gets a loop over a list of
instructions (`looped`). The pass runs several turns at once, one to a vector lane:

    void turn_pass(top, rising_from, rows, bank, lifted, farkle, limit, needed, value, rolled)

    top          banking is taken as best from this turn total (in steps) upward
    rising_from  from this total upward, the mover's chance on banking never falls, in any lane; with
                 `bank_by_state`, it never changes
    rows         how many vectors each seat has in `bank` and in `lifted`
    bank         [seat, total, column, lane]: the chances after banking, mover first; the mover's is -inf where the
                 total may not be banked; filled up to top + the largest gain. There is one column, or with
                 `bank_by_state` one for each state
    lifted       [seat, total, lane]: the chances on entering the next layer, if the graph has one
    farkle       [seat, lane]: the chances after a farkle; a full pass reads only the mover's
    limit        [lane]: the total that wins at once and may not be passed, if the graph has one
    needed       [total, state - 1]: whether to work that entry out
    value        out, [total, state - 1, component, lane]: the better of banking and rolling
    rolled       out, with `keeps_rolled`; laid out like `value`: what rolling gives, even where banking is better

Component 0 is the mover's chance, farkles included. A *full pass* adds each other seat's chance through banking
alone, and last the chance that the turn ends in a farkle. Any other pass has the whole chances of its seats,
which in an *own pass* is the mover alone.

In a graph with a badge's uses, the pass plays only the last layer. `value` must hold the lower layers' values already.

A hold that passes the limit is played as a farkle. That never changes a choice: a mover with a legal hold does
at least as well as a farkle by taking it and never banking.
"""

from collections.abc import Callable
from dataclasses import dataclass

from llvmlite import ir

from farkle.kernels.game import TurnGraph

PASS_NAME = "turn_pass"

INDEX = ir.IntType(64)
FLAG = ir.IntType(8)
_LANE_INDEX = ir.IntType(32)

Vectors = list[ir.Value]  # one per component


@dataclass(frozen=True)
class PassSpec:
    """Everything that a generated pass depends on."""

    graph: TurnGraph
    seats: int
    itemsize: int  # bytes in a float: 8 or 4
    lanes: int
    full: bool
    shortcuts: bool
    bank_by_state: bool = False
    keeps_rolled: bool = False
    padding: int = 0  # unused entries at the start of each axis of states, so that unlike dice can share arrays
    trailing: int = 0  # likewise at the end, where the states of higher layers lie
    weighs_seats: int = 0  # if not 0, the pass is that of `forward`, and its `weigh` is for so many seats

    @property
    def is_unrolled(self) -> bool:
        return self.graph.is_small and not self.padding and not self.trailing

    @property
    def components(self) -> int:
        return self.seats + 1 if self.full else self.seats


def index(number: int) -> ir.Value:
    return ir.Constant(INDEX, number)


def repeat(
    code: ir.IRBuilder, first: ir.Value, stop: ir.Value, body: Callable[..., Vectors | None], *sums: ir.Value
) -> Vectors:
    """Write a loop. `body` gets the count and the running sums, and returns their new values."""
    before = code.block
    head, inside, after = (code.append_basic_block() for _ in range(3))
    code.branch(head)
    code.position_at_end(head)
    count, *running = phis = [code.phi(start.type) for start in (first, *sums)]
    code.cbranch(code.icmp_signed("<", count, stop), inside, after)
    code.position_at_end(inside)
    following = body(count, *running) or []
    for phi, start, then in zip(phis, (first, *sums), (code.add(count, index(1)), *following), strict=True):
        phi.add_incoming(start, before)
        phi.add_incoming(then, code.block)
    code.branch(head)
    code.position_at_end(after)
    return running


class PassWriter:
    """Declares the pass, and writes operations on its vectors."""

    def __init__(self, spec: PassSpec) -> None:
        self.spec, self.module = spec, ir.Module()
        self.scalar = ir.DoubleType() if spec.itemsize == 8 else ir.FloatType()
        self.vector = ir.VectorType(self.scalar, spec.lanes)
        self.zero = ir.Constant(self.vector, None)
        floats = self.vector.as_pointer()
        arguments = [*[INDEX] * 3, *[floats] * 4, FLAG.as_pointer(), floats, floats]
        if spec.weighs_seats:
            arguments += [floats] * 4  # those that `forward` adds
        function = ir.Function(self.module, ir.FunctionType(ir.VoidType(), arguments), PASS_NAME)
        function.attributes.add("nounwind")
        self.top, self.rising_from, self.rows, self.bank, self.lifted, self.farkle = function.args[:6]
        self.limit, self.needed, self.value, self.rolled = function.args[6:10]
        self.code = ir.IRBuilder(function.append_basic_block())
        self.multiply_add = ir.Function(
            self.module,
            ir.FunctionType(self.vector, [self.vector] * 3),
            f"llvm.fmuladd.v{spec.lanes}f{8 * spec.itemsize}",
        )

    def everywhere(self, number: float) -> ir.Value:
        return ir.Constant(self.vector, [number] * self.spec.lanes)

    def spread(self, scalar: ir.Value) -> ir.Value:
        """Copy a number to every lane."""
        first_lane = self.code.insert_element(self.zero, scalar, _LANE_INDEX(0))
        return self.code.shuffle_vector(
            first_lane, self.zero, ir.Constant(ir.VectorType(_LANE_INDEX, self.spec.lanes), None)
        )

    def load(self, row: ir.Value, offset: int) -> ir.Value:
        return self.code.load(self.code.gep(row, [index(offset)]), align=self.spec.itemsize)

    def store(self, row: ir.Value, first_offset: int, vectors: Vectors) -> None:
        for offset, vector in enumerate(vectors, first_offset):
            self.code.store(vector, self.code.gep(row, [index(offset)]), align=self.spec.itemsize)

    def seat_rows(self, array: ir.Value, entry: ir.Value) -> list[ir.Value]:
        """Point at one entry of `bank` or `lifted`, for each seat."""
        code = self.code
        return [code.gep(array, [code.add(entry, code.mul(self.rows, index(k)))]) for k in range(self.spec.seats)]

    def by_seat(self, rows: list[ir.Value], offset: int, components: int) -> Vectors:
        """Load an entry of `bank` or `lifted`, which has no chance of a farkle."""
        return [self.load(rows[k], offset) if k < len(rows) else self.zero for k in range(components)]

    def won(self, components: int) -> Vectors:
        return [self.everywhere(1.0), *[self.zero] * (components - 1)]

    def farkled(self) -> Vectors:
        if self.spec.full:
            return [self.load(self.farkle, 0), *[self.zero] * (self.spec.seats - 1), self.everywhere(1.0)]
        return [self.load(self.farkle, seat) for seat in range(self.spec.seats)]

    def better(self, incumbent: Vectors, rival: Vectors) -> Vectors:
        """Select, lane by lane, whichever gives the mover more. The incumbent wins a tie."""
        wins = self.code.fcmp_ordered(">", rival[0], incumbent[0], flags=("nnan", "nsz"))
        return self.where(wins, rival, incumbent)

    def lower(self, one: ir.Value, other: ir.Value) -> ir.Value:
        return self.where(self.code.fcmp_ordered("<", other, one, flags=("nnan", "nsz")), [other], [one])[0]

    def where(self, lanes: ir.Value, then: Vectors, otherwise: Vectors) -> Vectors:
        return [self.code.select(lanes, *pair, flags=("nnan", "nsz")) for pair in zip(then, otherwise, strict=True)]

    def in_any_lane(self, lanes: ir.Value) -> ir.Value:
        bits = self.code.bitcast(lanes, ir.IntType(self.spec.lanes))
        return self.code.icmp_unsigned("!=", bits, bits.type(0))

    def against_limit(self, total: ir.Value, comparison: str) -> ir.Value:
        """Compare a total with each lane's limit."""
        spread = self.spread(self.code.sitofp(total, self.scalar))
        return self.code.fcmp_ordered(comparison, spread, self.load(self.limit, 0))

    def apply_limit(self, total: ir.Value, best: Vectors) -> Vectors:
        """End the turn in the lanes that have hit or passed their limit."""
        if not self.spec.graph.has_limit:
            return best
        best = self.where(self.against_limit(total, "=="), self.won(len(best)), best)
        return self.where(self.against_limit(total, ">"), self.farkled(), best)
