"""Plan many turns of a two-player game perfectly, several at a time in the lanes of the generated pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.compile.native import native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.evaluate import plans as column
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.game import Lattice, Rules, Seat, turn_graph
from farkle.kernels.turn import Chances, Stored, layer_exits
from farkle.kernels.turn.lanes import Lanes, SuccessorValues, after_farkle, lanes_for, pass_constants, run_pass
from farkle.kernels.turn.layers import LayerPasses, full_only, load_turns


class OwnTurns(NamedTuple):
    """What the lanes need to play turns for the mover's chance alone. A turn is a line and a mover's number."""

    successors: SuccessorValues  # of one rotation, with each mover as a cell
    lanes: Lanes  # of one group
    highest: Chances  # [lane]: the most that the chance after a farkle will be
    layers: LayerPasses | None


def own_turns(rules: Rules, movers: Sequence[Seat], lines: Chances, *, after_lift: bool = False) -> OwnTurns:
    """Prepare the turns of these movers, under rules with one dice set.

    lines: [line, row, mover's farkle count], the mover's chance as the turn ends. The rows are the lattice's
    scores, and run on past the target. The array is not copied.
    """
    lattice, width = Lattice(rules, 2, 1), native_lanes(8, turn_graph(rules).is_small)
    exits = np.array([layer_exits(rules, seat, lattice.index_of, after_lift=after_lift) for seat in movers], np.int64)
    successors = SuccessorValues(
        chances=lines[None, ..., None],
        first_row=np.zeros(1, np.int64),
        last_row=np.array([lines.shape[1] - 1]),
        exits=exits[None, :, None],
        scans=np.full((1, len(lines), 1, exits.shape[1], 3), -1.0),
    )
    constants = pass_constants(lattice, lines.shape[1] - lattice.size)
    layers = full_only(own_pass(rules, full=True)) if turn_graph(rules).lift else None
    return OwnTurns(successors, lanes_for(1, width, 1, constants, np.float64), np.zeros(width), layers)


def forget_lines(turns: OwnTurns) -> None:
    """Forget what was found out about the lines, after their chances have changed."""
    turns.successors.scans[...] = -1


def own_pass(rules: Rules, *, full: bool) -> int:
    """Give the address of the pass for `OwnTurns`. A full one adds the chance of a farkle."""
    graph = turn_graph(rules)
    return native_pass(PassSpec(graph, 1, 8, native_lanes(8, graph.is_small), full, shortcuts=True)).address


@subroutine
def _copy_plan(lanes: Lanes, lane: int, bankable: NDArray[np.bool_], plans: PlanSet, first_row: int) -> int:
    """Copy one lane's values into a plan's rows, and return the row after them."""
    top, width, states = lanes.top[0], np.uint64(len(lanes.steering)), np.uint64(len(bankable))
    stop_row, place = first_row + top + lanes.constants.largest_gain, np.uint64(lane)
    for row in range(first_row, stop_row):
        total, worth, bank = row - first_row, plans.worth[row], plans.bank[row]
        banked, plans.straight[row] = lanes.bank[0, 0, total, lane], lanes.lifted[0, 0, min(total, top - 1), lane]
        for state in range(states):
            # The pass need not write an entry that it knows to be banked.
            value, place = lanes.value[place], place + width
            bank[state] = banks = total >= top or (value <= banked and bankable[state])
            worth[state] = banked if banks else value
    return int(stop_row)


@kernel
def _plan_line(turns: OwnTurns, bankable: NDArray[np.bool_], own: int, plans: PlanSet) -> None:
    lanes, count, width, row = turns.lanes, len(plans.plans), len(turns.highest), 0
    for first in range(0, count, width):
        for lane in range(width):
            lanes.turns[0, lane, 1] = min(first + lane, count - 1)  # spare lanes repeat the last turn
            turns.highest[lane] = after_farkle(turns.successors, 0, lanes.turns[0, lane], 0, 0)
        load_turns(turns.successors, 0, lanes, 0, turns.highest, turns.layers)
        for place in range(np.uint64(lanes.top[0] * len(bankable) * width)):
            lanes.value[place] = 0
        run_pass(own, lanes, 0, ())
        for lane in range(min(width, count - first)):
            plans.plans[first + lane, column.FIRST_ROW] = row
            row = plans.plans[first + lane, column.STOP_ROW] = _copy_plan(lanes, lane, bankable, plans, row)


class LinePlanner:
    """Plans the turns of some movers against one opponent after another. One object serves one thread."""

    def __init__(self, rules: Rules, movers: Sequence[Seat], line_shape: tuple[int, ...]) -> None:
        graph, self._line = turn_graph(rules), np.empty((1, *line_shape))
        # A total of 0 can only be banked after a lift, so one plan serves as a first layer and as a later one.
        self._turns = own_turns(rules, movers, self._line, after_lift=graph.lift > 0)
        self._pass = own_pass(rules, full=False)
        self._bankable, self._count = graph.bank_mask, len(movers)
        rows = len(movers) * len(self._turns.lanes.constants.needed)
        self._rows = np.empty((rows, graph.size)), np.empty((rows, graph.size), bool), np.empty(rows)

    def plans(self, line: Stored) -> PlanSet:
        """Plan each mover's turn on a line, as in `own_turns`. The next call overwrites the result."""
        self._line[0] = line
        forget_lines(self._turns)
        no_offers = np.zeros((1, len(self._bankable)), bool)
        plans = PlanSet(*self._rows, no_offers, np.zeros((self._count, column.ROLLS_UNTIL_AHEAD + 1), np.int64))
        plans.plans[:, column.STOP_OFFER] = 1
        _plan_line(self._turns, self._bankable, self._pass, plans)
        return plans
