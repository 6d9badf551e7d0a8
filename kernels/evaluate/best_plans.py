"""Plan many turns of a two-player game perfectly, several at a time in the lanes of the generated pass."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.compile.native import native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.evaluate import plans as column
from farkle.kernels.evaluate.plans import ROUNDING, PlanSet
from farkle.kernels.game import Lattice, Rules, Seat, turn_graph
from farkle.kernels.turn import Chances, Integers, layer_exits
from farkle.kernels.turn.lanes import (
    Lanes,
    SuccessorValues,
    after_farkle,
    lanes_for,
    own_chance,
    pass_constants,
    run_pass,
    with_room_for,
)
from farkle.kernels.turn.layers import LayerPasses, full_only, load_turns
from farkle.kernels.turn.offer_lanes import Offers
from farkle.kernels.turn.offers import totals_past_banks


class OwnTurns(NamedTuple):
    """What the lanes need to play turns for the mover's chance alone. A turn is a line and a mover's number."""

    successors: SuccessorValues  # of one rotation, with each mover as a cell
    lanes: Lanes  # of one group
    highest: Chances  # [lane]: the most that the chance after a farkle will be
    layers: LayerPasses | None


def lattice_exits(rules: Rules, movers: Sequence[Seat], *, after_lift: bool = False) -> Integers:
    """List where some movers' turns end, in rows that are the lattice's scores: [mover, layer, field]."""
    row_of = Lattice(rules, 2, 1).index_of
    return np.array([layer_exits(rules, seat, row_of, after_lift=after_lift) for seat in movers], np.int64)


def own_turns(rules: Rules, exits: Integers, lines: Chances, offers: Offers | None = None) -> OwnTurns:
    """Prepare the turns of the movers who have these exits, under one seat's rules.

    lines: [line, row, mover's farkle count], the mover's chance as the turn ends. The array is not copied.
    `offers` are those of the whole game, as one block.
    """
    lattice, width = Lattice(rules, 2, 1), native_lanes(8, turn_graph(rules).is_small)
    successors = SuccessorValues(
        chances=lines[None, ..., None],
        first_row=np.zeros(1, np.int64),
        last_row=np.array([lines.shape[1] - 1]),
        exits=exits[None, :, None],
        scans=np.full((1, len(lines), 1, exits.shape[1], 3), -1.0),
        offers=offers,
    )
    constants = pass_constants(lattice, lines.shape[1] - lattice.size)
    constants = with_room_for(rules, totals_past_banks(rules), constants) if rules.piggyback else constants
    lanes = lanes_for(1, width, 1, constants, np.float64, by_state=rules.piggyback)
    layers = full_only(own_pass(rules, full=True)) if turn_graph(rules).lift else None
    return OwnTurns(successors, lanes, np.zeros(width), layers)


def forget_lines(turns: OwnTurns) -> None:
    """Forget what was found out about the lines, after their chances have changed."""
    turns.successors.scans[...] = -1


def own_pass(rules: Rules, *, full: bool, shortcuts: bool = True) -> int:
    """Give the address of the pass for `OwnTurns`. A full one adds the chance of a farkle."""
    graph, by_state = turn_graph(rules), rules.piggyback
    width = native_lanes(8, graph.is_small)
    # With offers, shortcuts would break some ties between holds otherwise than a game's own plans do.
    spec = PassSpec(graph, 1, 8, width, full, shortcuts and not by_state, by_state, keeps_rolled=by_state)
    return native_pass(spec).address


@subroutine
def _load(turns: OwnTurns, wanted: Integers) -> None:
    """Load the first of some turns, [turn][line, mover], into the lanes. Spare lanes repeat the last turn."""
    for lane in range(len(turns.highest)):
        turn, number = turns.lanes.turns[0, lane], min(lane, len(wanted) - 1)
        turn[0], turn[1] = wanted[number, 0], wanted[number, 1]
        turns.highest[lane] = after_farkle(turns.successors, 0, turn, 0, 0)
    load_turns(turns.successors, 0, turns.lanes, 0, turns.highest, turns.layers)


@kernel
def _play(turns: OwnTurns, wanted: Integers, own: int, chances: Chances) -> None:
    for first in range(0, len(wanted), len(turns.highest)):
        _load(turns, wanted[first:])
        run_pass(own, turns.lanes, 0, ())
        for lane in range(min(len(turns.highest), len(wanted) - first)):
            chances[first + lane] = own_chance(turns.lanes, lane)


def best_chances(rules: Rules, exits: Integers, line: Chances, *, shortcuts: bool) -> Chances:
    """Find each mover's chance with best play, on one line. It is quickest if their chances fall."""
    chances, address = np.empty(len(exits)), own_pass(rules, full=False, shortcuts=shortcuts)
    _play(own_turns(rules, exits, line[None]), np.indices((1, len(exits)))[:, 0].T.copy(), address, chances)
    return chances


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
            value, place = lanes.value[0, place], place + width
            bank[state] = banks = total >= top or (value <= banked and bankable[state])
            worth[state] = banked if banks else value
    return int(stop_row)


@subroutine
def _copy_plan_with_offers(lanes: Lanes, lane: int, offered: int, plans: PlanSet, plan: int, first_row: int) -> int:
    """Make the plan that `best_plan` would, for offers of up to so many steps, and return the row after it."""
    bank, rolled, value = lanes.bank[0, 0], lanes.rolled[0], lanes.value[0]
    states, width = rolled.shape[1:]
    place = lanes.top[0] * states - 1
    while place >= states and bank[place, lane] == bank[place - states, lane]:
        place -= 1
    last = place // states  # from this total on, the banks do not change
    for total in range(last + 1):
        worths, banks = plans.worth[first_row + total], plans.bank[first_row + total]
        for state in range(states):
            place = total * states + state
            worth, at_last = value[place * width + lane], value[(last * states + state) * width + lane]
            banks[state] = worth <= bank[place, lane] + ROUNDING * worth
            worths[state] = at_last if abs(worth - at_last) <= ROUNDING * worth else worth
    first_offer = plans.plans[plan, column.FIRST_OFFER]
    plans.plans[plan, column.STOP_OFFER] = first_offer + offered + 1
    for total in range(offered + 1):
        for state in range(states):
            plans.offers[first_offer + total, state] = rolled[total, state, lane] > rolled[0, states - 1, lane]
    return int(first_row + last + 1)


@kernel
def _plan(
    turns: OwnTurns, offers: Offers | None, wanted: Integers, bankable: NDArray[np.bool_], own: int, plans: PlanSet
) -> int:
    """Plan the wanted turns, [plan][line, mover], and return how many rows the plans take."""
    lanes, count, width, row = turns.lanes, len(wanted), len(turns.highest), 0
    for first in range(0, count, width):
        _load(turns, wanted[first:])
        for place in range(np.uint64(lanes.top[0] * len(bankable) * width)):
            lanes.value[0, place] = 0
        run_pass(own, lanes, 0, ())
        for plan in range(first, min(first + width, count)):
            plans.plans[plan, column.FIRST_ROW] = row
            if offers is None:
                row = _copy_plan(lanes, plan - first, bankable, plans, row)
            else:
                row = _copy_plan_with_offers(lanes, plan - first, offers.steps[wanted[plan, 0]], plans, plan, row)
            plans.plans[plan, column.STOP_ROW] = row
    return row


class LinePlanner:
    """Plans the turns of some movers on some lines. One object serves one thread."""

    def __init__(self, rules: Rules, exits: Integers, lines: Chances, offers: Offers | None = None) -> None:
        """The arguments are as in `own_turns`. With offers, the movers and the lines are by the lattice's seats."""
        graph, self._turns = turn_graph(rules), own_turns(rules, exits, lines, offers)
        self._pass, self._bankable, self._most = own_pass(rules, full=False), graph.bank_mask, len(exits)
        rows, self._offer_rows = len(exits) * len(self._turns.lanes.constants.needed), offers.target if offers else 0
        self._rows = np.empty((rows, graph.size)), np.empty((rows, graph.size), bool), np.empty(rows)

    def plans(self, wanted: Integers) -> PlanSet:
        """Plan some turns, [plan][line, mover], on the lines as they are now. The next call overwrites the result."""
        assert len(wanted) <= self._most, "there is room for as many plans as there are movers"
        forget_lines(self._turns)
        takes = np.zeros((len(wanted) * self._offer_rows + 1, len(self._bankable)), bool)
        plans = PlanSet(*self._rows, takes, np.zeros((len(wanted), column.ROLLS_UNTIL_AHEAD + 1), np.int64))
        plans.plans[:, column.FIRST_OFFER] = self._offer_rows * np.arange(len(wanted))
        plans.plans[:, column.STOP_OFFER] = 1
        used = _plan(self._turns, self._turns.successors.offers, wanted, self._bankable, self._pass, plans)
        return plans._replace(worth=plans.worth[:used], bank=plans.bank[:used], straight=plans.straight[:used])
