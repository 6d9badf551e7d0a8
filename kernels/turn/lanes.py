"""Feed turns to the generated pass from compiled code, several at a time. The sweep and `verify` share this."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import call_pass, subroutine
from farkle.kernels.game import (
    CUT_ERROR,
    STEP,
    Lattice,
    Rules,
    Seat,
    Steps,
    TurnGraph,
    every_graph,
    forced_run,
    further_totals,
    graph_with_uses,
    lift_chance,
    newcomer,
    reach_chances,
    reachable,
    to_steps,
)
from farkle.kernels.turn.batch import TurnValues, turn_values
from farkle.kernels.turn.exits import LayerExits, layer_exits
from farkle.kernels.turn.offer_lanes import Offers
from farkle.kernels.turn.offers import totals_that_differ
from farkle.kernels.turn.plain import banking_is_sure
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored

BASE, EARLIEST, LATEST, LIMIT, FARKLE_ROW, FARKLE_COUNT = range(len(LayerExits._fields))

LEAST_BY_SUBTRACTION = 1e-6
"""A smaller chance would keep under ten digits if it were found as 1 minus the others."""

_STRIDE = 8  # totals

_banking_is_sure = subroutine(banking_is_sure)


class SuccessorValues(NamedTuple):
    """The values of the positions that a block's turns lead to, for each rotation of the block.

    A *line* is one set of opponents, each a cell and a counter, the next to play first. Its rows
    are the scores that the mover can end on, running past the target. The mover's seat is last.
    """

    chances: Stored  # [rotation, line, row, mover's counter, seat]
    first_row: Integers  # [rotation]: the row of the block's cell 0; a penalty needs rows below it
    last_row: Integers  # [rotation]: it holds for every row after it
    exits: Integers  # [rotation, mover's cell, mover's farkle count, layer, field of `LayerExits`]
    # [rotation, line, mover's farkle count, layer]: how far `first_sure_bank` got last time:
    # for which chance after a farkle, the row, and the best bank from there on
    scans: Chances
    offers: Offers | None = None  # under piggybacking


def blank_successors(
    lattice: Lattice, blocks: list[tuple[int, ...]], edges: tuple[int, ...], rows_past_target: int, dtype: Any
) -> SuccessorValues:
    """Allocate `SuccessorValues` for `edges` cells of each opponent. The chances are left to be filled in."""
    counts = lattice.rules.counter_values
    spans = [lattice.span(block[0]) for block in blocks]
    lowest = [lowest_index(lattice, block[0]) for block in blocks]
    last_row = lattice.size + rows_past_target - 1 - np.array(lowest)
    exits = [exits_in_block(lattice, block[0]) for block in blocks]
    lines = int(np.prod(edges)) * counts ** len(edges)
    return SuccessorValues(
        chances=np.empty((len(blocks), lines, last_row.max() + 1, counts, lattice.players), dtype),
        first_row=np.array([span.start for span in spans]) - lowest,
        last_row=last_row,
        exits=np.array(exits),
        scans=np.full((len(blocks), lines, counts, exits[0].shape[2], 3), -1.0),
    )


@lru_cache(256)
def exits_in_block(lattice: Lattice, block_number: int) -> Integers:
    """List the exits of a block's movers: [cell, farkle count, layer, field]. Cells past the target repeat."""
    first, lowest = lattice.span(block_number).start, lowest_index(lattice, block_number)
    indices = (min(first + cell, lattice.size - 1) for cell in range(lattice.block_size))
    counts = range(lattice.rules.farkle_counts)

    def row_of(seat: Seat) -> int:
        return lattice.index_of(seat) - lowest

    seats = [[lattice.seat_at(index, count) for count in counts] for index in indices]
    return np.array([[layer_exits(lattice.rules, seat, row_of) for seat in by_count] for by_count in seats], np.int64)


def lowest_index(lattice: Lattice, block_number: int) -> int:
    """The lowest score that a turn of this block's movers can end on."""
    penalty = lattice.rules.penalty
    return max(lattice.span(block_number).start - (penalty.points // STEP if penalty else 0), 0)


def plain_turn(graph: TurnGraph, successors: SuccessorValues, rotation: int, line: int, cell: int) -> TurnValues:
    """Gather one turn for the plain pass. Its mover's counter is 0."""
    exits = [LayerExits(*fields) for fields in successors.exits[rotation, cell, 0].tolist()]
    return turn_values(graph, exits, successors.chances[rotation, line, : successors.last_row[rotation] + 1])


class PassConstants(NamedTuple):
    """What the compiled code needs to know of the states. With unlike dice, it holds for both sets."""

    needed: NDArray[np.bool_]  # [total, state - 1]: whether a turn can come there; as long as any `bank`
    largest_gain: Steps
    least_farkle: float
    instant_win: float
    has_limit: bool
    after_lift: int  # the index of that state, counted back from the end of the axis
    lift_chance: float  # the most that a layer can have of leading to the next
    forced_run: Steps
    overrun: Steps
    # [total]: the most chance that a turn has of coming so far; the last holds for all higher totals.
    # It is empty unless a pass may be cut short, as `first_sure_bank` explains.
    reach: Chances
    cut_error: float  # the most that such a cut may change a turn, as a share of the chances to win and to lose


def pass_constants(
    lattice: Lattice, rows_past_target: int, *, shortcuts: bool = False, cut_error: float = CUT_ERROR
) -> PassConstants:
    """Gather the constants of a game. `shortcuts` promises that every pass that is given them takes shortcuts.

    A larger `cut_error` is for first guesses, which later passes replace.
    """
    rules, sets, further = lattice.rules, every_graph(lattice.rules), further_totals(lattice.rules)
    top = to_steps(rules.target - rules.lowest_score) + rows_past_target
    top = max(top, to_steps(newcomer(rules).least_bank(rules)))
    largest_gain = max(graph.largest_gain for graph in sets)
    needed = np.zeros((top + further + largest_gain, max(graph.size for graph in sets)), bool)
    for graph in sets:
        needed[:, -graph.size :] |= reachable(graph, len(needed))
    if rules.most_uses:
        with_uses = list(map(graph_with_uses, rules.by_seat))
        largest_gain = max(graph.largest_gain for graph in with_uses)
        needed = np.ones((top + further + largest_gain, max(graph.size for graph in with_uses)), bool)
    forced, reach = max(map(forced_run, sets)), np.zeros(0)
    if cut_error > CUT_ERROR or (shortcuts and forced and not sets[0].lift):
        by_set = list(map(reach_chances, sets))
        reach = np.max([chances.take(range(max(map(len, by_set))), mode="clip") for chances in by_set], axis=0)
    return PassConstants(
        needed=needed,
        largest_gain=largest_gain,
        least_farkle=min(graph.least_farkle for graph in sets),
        instant_win=max(graph.instant_win for graph in sets),
        has_limit=sets[0].has_limit,
        after_lift=sets[0].after_lift - 1 - sets[0].size,
        lift_chance=max(map(lift_chance, sets)) if sets[0].lift else 0.0,
        forced_run=forced,
        overrun=further,
        reach=reach,
        cut_error=cut_error,
    )


def with_room_for(rules: Rules, further: int, constants: PassConstants) -> PassConstants:
    """Widen a game's constants for its offers, with which a turn can begin at any total and in any state."""
    totals, states = constants.needed.shape
    totals = max(totals, totals_that_differ(rules, 0)) + further + constants.largest_gain + 2
    return constants._replace(needed=np.ones((totals, states), bool))


def padding_for(graph: TurnGraph, constants: PassConstants) -> int:
    return int(constants.needed.shape[1]) - graph.size


class Lanes(NamedTuple):
    """The arrays on which the pass runs, for some groups of turns. Each turn of a group has a lane."""

    turns: Integers  # [group, lane]: the line, the mover's cell and the mover's farkle count
    bank: Stored  # [group, seat, total, lane]; with banks by state, each total has a row for each state
    lifted: Stored  # like `bank`
    farkle: Stored  # [group, seat, lane]
    limit: Stored  # [group, lane]
    top: Integers  # [group]
    rising_from: Integers  # [group]
    # [sheet]: [total, state - 1, component, lane], flattened. All groups share one sheet, or else each has its own,
    # so that the values of its lower layers last from one pass to the next.
    value: Stored
    rolled: Stored  # [group, total, state - 1, lane]: from an own pass; it has no totals unless banks are by state
    constants: PassConstants
    # Only the certificate uses these: the mover is made to care this much for that seat's chance.
    steered_seat: Integers  # [1]
    steering: Stored  # [lane]


def lanes_for(
    groups: int,
    lanes: int,
    seats: int,
    constants: PassConstants,
    dtype: Any,
    *,
    by_state: bool = False,
    sheets: int = 1,
) -> Lanes:
    totals, states = constants.needed.shape
    bank = np.zeros((groups, seats, totals * states if by_state else totals, lanes), dtype)
    return Lanes(
        turns=np.zeros((groups, lanes, 3), np.int64),
        bank=bank,
        lifted=np.zeros_like(bank),
        farkle=np.zeros((groups, seats, lanes), dtype),
        limit=np.zeros((groups, lanes), dtype),
        top=np.zeros(groups, np.int64),
        rising_from=np.zeros(groups, np.int64),
        value=np.zeros((sheets, totals * states * (seats + 1) * lanes), dtype),
        rolled=np.zeros((groups, totals if by_state else 0, states, lanes), dtype),
        constants=constants,
        steered_seat=np.ones(1, np.int64),
        steering=np.zeros(lanes, dtype),
    )


@subroutine
def after_farkle(
    successors: SuccessorValues, rotation: int, turn: Integers, lifts: int, seat: int, spent: int = 0
) -> float:
    """Look up one seat's chance after a farkle. The mover's seat is 0."""
    link = successors.exits[rotation, turn[1], turn[2], lifts]
    row = min(link[FARKLE_ROW], successors.last_row[rotation])
    return float(successors.chances[rotation, turn[0], row, link[FARKLE_COUNT] + spent, seat - 1])


@subroutine
def first_sure_bank(
    successors: SuccessorValues, rotation: int, turn: Integers, lifts: int, farkle: float, constants: PassConstants
) -> int:
    """Find the total from which banking is best for good, if the chance after a farkle is at most `farkle`.

    Rows that are sure for one such chance are sure for any lower one, so a scan resumes where the last ended.
    """
    line, scan = successors.chances[rotation, turn[0]], successors.scans[rotation, turn[0], turn[2], lifts]
    link = successors.exits[rotation, turn[1], turn[2], lifts]
    if constants.has_limit:
        return int(link[LIMIT])
    row = min(successors.last_row[rotation], link[BASE] + link[LATEST])
    whole_line = row == successors.last_row[rotation]
    best = float(line[row, 0, -1])
    sure = _banking_is_sure(best, best, farkle, constants.least_farkle, constants.instant_win)
    # Where the turn total stops short of the cap, as from below 0, a later layer leads past this one's best bank.
    sure &= whole_line or successors.exits.shape[3] == 1
    if sure:
        if whole_line and farkle <= scan[0]:
            row, best = int(scan[1]), scan[2]
        while row > link[BASE] + link[EARLIEST]:
            banked = line[row - 1, 0, -1]
            best = max(best, banked)
            if not _banking_is_sure(banked, best, farkle, constants.least_farkle, constants.instant_win):
                break
            row -= 1
        if whole_line:
            scan[0], scan[1], scan[2] = farkle, row, best
    total = max(row - link[BASE], link[EARLIEST], 1)
    if not sure:
        return int(total + constants.overrun)
    top, reach = total + constants.forced_run, constants.reach
    # A pass with shortcuts values a forced roll at its top to within 1 - (the chance on banking there). So the top can
    # come down for as long as that, times the chance of coming so far, is a negligible share of the mover's chance.
    least = total if constants.cut_error == CUT_ERROR else max(link[EARLIEST], 1)
    while len(reach) and top > least:
        lower = max(top - _STRIDE, least)
        banked = line[min(link[BASE] + min(lower, link[LATEST]), successors.last_row[rotation]), 0, -1]
        if reach[min(lower, len(reach) - 1)] * (1 - banked) > constants.cut_error * farkle * (1 - farkle):
            break
        top = lower
    return int(top)


@subroutine
def _copy_banks(chances: Stored, bank: Stored) -> int:
    """Copy one seat's chances by total, the last as often as it takes. Returns the last total that is a fall, or 0."""
    rows, last_fall, chance = np.uint64(min(len(chances), len(bank))), np.uint64(0), chances[0]
    for total in range(rows):  # unsigned indices need no wrapping
        last_fall = total if chances[total] < chance else last_fall  # type: ignore[assignment]
        chance = bank[total] = chances[total]
    for total in range(rows, np.uint64(len(bank))):
        bank[total] = chance
    return int(np.int64(last_fall))


@subroutine
def load_layer(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, lifts: int, spent: int = 0
) -> None:
    """Fill in the exits of one layer of a group's turns, for as many seats as the lanes have. `top` must be set.

    The layer is that after so many lifts, or after so many uses have been spent.
    """
    banks, totals, rising_from = lanes.bank[group], lanes.top[group] + lanes.constants.largest_gain, 0
    for lane in range(len(lanes.steering)):
        turn = lanes.turns[group, lane]
        line, link = successors.chances[rotation, turn[0]], successors.exits[rotation, turn[1], turn[2], lifts]
        earliest, last_row = link[EARLIEST], min(successors.last_row[rotation], link[BASE] + link[LATEST])
        rows = line[min(link[BASE] + earliest, last_row) : last_row + 1, spent]
        for seat in range(len(banks)):
            for total in range(earliest):
                banks[seat, total, lane] = 0 if seat else FORBIDDEN
            last_fall = _copy_banks(rows[:, seat - 1], banks[seat, earliest:totals, lane])  # a line has the mover last
            if last_fall and not seat:
                rising_from = max(rising_from, earliest + last_fall - 1)  # a turn sees only the totals above its own
            lanes.farkle[group, seat, lane] = after_farkle(successors, rotation, turn, lifts, seat, spent)
        lanes.limit[group, lane] = link[LIMIT]
        steering, steered = lanes.steering[lane], lanes.steered_seat[0]
        if steering != 0:
            lanes.farkle[group, 0, lane] += steering * lanes.farkle[group, steered, lane]
            for total in range(totals):
                banks[0, total, lane] += steering * banks[steered, total, lane]
            rising_from = lanes.top[group]
    lanes.rising_from[group] = rising_from


@subroutine
def run_pass(address: int, lanes: Lanes, group: int, further: tuple[Stored, ...]) -> None:
    """Call a pass on a group. `further` has the arrays that it takes after the usual ones, if any."""
    sheet = lanes.value[min(group, len(lanes.value) - 1)]
    exits = (lanes.bank[group], lanes.lifted[group], lanes.farkle[group], lanes.limit[group])
    arrays = exits + (lanes.constants.needed, sheet, lanes.rolled[group]) + further  # noqa: RUF005  (for numba)
    call_pass(address, (lanes.top[group], lanes.rising_from[group], lanes.bank.shape[2]), arrays)


@subroutine
def at_start(lanes: Lanes, lane: int, component: int, components: int, sheet: int = 0) -> float:
    """Read one component at the start of the turn, after a pass that has so many."""
    start = (lanes.constants.needed.shape[1] - 1) * components
    return float(lanes.value[sheet, (start + component) * len(lanes.steering) + lane])


@subroutine
def own_chance(lanes: Lanes, lane: int) -> float:
    """Read the mover's chance at the start of the turn, after a pass of that chance alone."""
    return at_start(lanes, lane, 0, 1)


@subroutine
def played(lanes: Lanes, group: int, lane: int, total: int, state_index: int, seat: int) -> float:
    """Read one seat's whole chance after a full pass. The state's index is counted back from the end, as START is."""
    seats, width = lanes.farkle.shape[1:]
    start = ((total + 1) * lanes.constants.needed.shape[1] + state_index) * (seats + 1) * width + lane
    through_farkle = lanes.value[0, start + seats * width] * lanes.farkle[group, seat, lane] if seat else 0.0
    return float(lanes.value[0, start + seat * width] + through_farkle)


@subroutine
def flat_index(cells: Integers, first: int, count: int, edge: int) -> int:
    """The flat index of `count` players' cells, from player `first` on, in a cube with this edge."""
    flat = 0
    player = first
    for _ in range(count):
        if player == len(cells):
            player = 0
        flat = flat * edge + cells[player]
        player += 1
    return flat


@subroutine
def height_of(cells: Integers) -> int:
    """Add up a cycle's cells. A block is solved from the greatest height down."""
    height = 0
    for player in range(len(cells)):
        height += cells[player]
    return height


@subroutine
def group_end(cycles: Integers, start: int, lanes: int) -> int:
    """Find the end of the cycles from `start` that can share a pass, which are those of one height."""
    stop, height = start + 1, height_of(cycles[start])
    while stop < min(start + lanes, len(cycles)) and height_of(cycles[stop]) == height:
        stop += 1
    return stop
