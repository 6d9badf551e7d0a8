"""Write the dot product of a policy with a line, for all seats at once.

    void weigh(count, weights, rows, sums)

gives sums[seat] = the sum, over n below `count`, of weights[n] x rows[n, seat].
"""

from functools import reduce

from llvmlite import ir

from farkle.kernels.compile.passes import INDEX, PassWriter, Vectors, index, repeat

WEIGH_NAME = "weigh"

WEIGHED_AT_ONCE = 4
"""Rows. The `count` must be a multiple of this."""

_PLACE = ir.IntType(32)


def write_weigh(writer: PassWriter, seats: int) -> None:
    """Add the function to a pass's module."""
    scalar, itemsize = writer.scalar, writer.spec.itemsize
    kind = ir.FunctionType(ir.VoidType(), [INDEX, *[scalar.as_pointer()] * 3])
    function = ir.Function(writer.module, kind, WEIGH_NAME)
    count, weights, rows, sums = function.args
    code = ir.IRBuilder(function.append_basic_block())
    zero = ir.Constant(ir.VectorType(scalar, WEIGHED_AT_ONCE), None)

    def load(array: ir.Value, first: ir.Value) -> ir.Value:
        return code.load(code.bitcast(code.gep(array, [first]), zero.type.as_pointer()), align=itemsize)

    def add_rows(done: ir.Value, *running: ir.Value) -> Vectors:
        # From the highest total down, so that the many small terms are not lost against the few large ones.
        first = code.sub(count, code.mul(code.add(done, index(1)), index(WEIGHED_AT_ONCE)))
        by_row, added = load(weights, first), []
        for vector, so_far in enumerate(running):  # the rows, one after another, fill a vector for each seat
            entries = range(vector * WEIGHED_AT_ONCE, (vector + 1) * WEIGHED_AT_ONCE)
            their_rows = ir.Constant(ir.VectorType(_PLACE, WEIGHED_AT_ONCE), [entry // seats for entry in entries])
            chances = load(rows, code.add(code.mul(first, index(seats)), index(entries.start)))
            term = code.fmul(code.shuffle_vector(by_row, zero, their_rows), chances, flags=("contract",))
            added.append(code.fadd(so_far, term, flags=("contract",)))
        return added

    vectors = repeat(code, index(0), code.udiv(count, index(WEIGHED_AT_ONCE)), add_rows, *[zero] * seats)
    flat = [code.extract_element(vector, _PLACE(place)) for vector in vectors for place in range(WEIGHED_AT_ONCE)]
    for seat in range(seats):
        code.store(reduce(code.fadd, flat[seat::seats]), code.gep(sums, [index(seat)]))
    code.ret_void()
