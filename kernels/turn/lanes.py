"""Feed turns to the generated pass from compiled code, several at a time. The sweep and `verify` share this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import call_pass, subroutine
from farkle.kernels.game import (
    STEP,
    Hands,
    Lattice,
    Seat,
    Steps,
    every_hands,
    further_totals,
    newcomer,
    reachable,
    to_steps,
)
from farkle.kernels.turn.exits import TurnExits, exits_by_straights
from farkle.kernels.turn.plain import TurnValues, banking_is_sure, turn_values
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored

BASE, EARLIEST, LATEST, FARKLE_ROW, FARKLE_COUNT = range(len(TurnExits._fields))

_banking_is_sure = subroutine(banking_is_sure)


class SuccessorValues(NamedTuple):
    """The values of the positions that a block's turns lead to, for each rotation of the block.

    A *line* is one set of opponents, each a cell and a farkle count, the next to play first. Its rows
    are the scores that the mover can end on, running past the target. The mover's seat is last.
    """

    chances: Stored  # [rotation, line, row, mover's farkle count, seat]
    first_row: Integers  # [rotation]: the row of the block's cell 0; a penalty needs rows below it
    last_row: Integers  # [rotation]: it holds for every row after it
    exits: Integers  # [rotation, mover's cell, mover's farkle count, straights held, field of `TurnExits`]
    # [rotation, line, mover's farkle count, straights held]: how far `first_sure_bank` got last time:
    # for which chance after a farkle, the row, and the best bank from there on
    scans: Chances


def blank_successors(
    lattice: Lattice, blocks: list[tuple[int, ...]], edges: tuple[int, ...], rows_past_target: int, dtype: Any
) -> SuccessorValues:
    """Allocate `SuccessorValues` for `edges` cells of each opponent. The chances are left to be filled in."""
    counts = lattice.rules.farkle_counts
    spans = [lattice.span(block[0]) for block in blocks]
    lowest = [lowest_index(lattice, block[0]) for block in blocks]
    last_row = lattice.size + rows_past_target - 1 - np.array(lowest)
    exits = [_exits_in_block(lattice, block[0]) for block in blocks]
    lines = int(np.prod(edges)) * counts ** len(edges)
    return SuccessorValues(
        chances=np.empty((len(blocks), lines, last_row.max() + 1, counts, lattice.players), dtype),
        first_row=np.array([span.start for span in spans]) - lowest,
        last_row=last_row,
        exits=np.array(exits, np.int64),
        scans=np.full((len(blocks), lines, counts, len(exits[0][0][0]), 3), -1.0),
    )


def _exits_in_block(lattice: Lattice, block_number: int) -> list[list[list[TurnExits]]]:
    """List the exits of a block's movers: [cell][farkle count][straights held]. Cells past the target repeat."""
    first, lowest = lattice.span(block_number).start, lowest_index(lattice, block_number)
    indices = (min(first + cell, lattice.size - 1) for cell in range(lattice.block_size))
    counts = range(lattice.rules.farkle_counts)

    def row_of(seat: Seat) -> int:
        return lattice.index_of(seat) - lowest

    return [
        [exits_by_straights(lattice.rules, lattice.seat_at(index, count), row_of) for count in counts]
        for index in indices
    ]


def lowest_index(lattice: Lattice, block_number: int) -> int:
    """The lowest score that a turn of this block's movers can end on."""
    penalty = lattice.rules.penalty
    return max(lattice.span(block_number).start - (penalty.points // STEP if penalty else 0), 0)


def plain_turn(hands: Hands, successors: SuccessorValues, rotation: int, line: int, cell: int) -> TurnValues:
    """Gather one turn for the plain pass. Its mover has no farkles counted."""
    exits = [TurnExits(*fields) for fields in successors.exits[rotation, cell, 0].tolist()]
    return turn_values(hands, exits, successors.chances[rotation, line, : successors.last_row[rotation] + 1])


class PassConstants(NamedTuple):
    """What the compiled code needs to know of the hands. With unlike dice, it holds for both sets."""

    needed: NDArray[np.bool_]  # [total, hand - 1]: whether a turn can come there; as long as any `bank`
    largest_gain: Steps
    least_farkle: float
    instant_win: float
    may_bank_hot_dice: bool
    can_overshoot: bool
    overrun: Steps


def pass_constants(lattice: Lattice, rows_past_target: int) -> PassConstants:
    rules, sets, further = lattice.rules, every_hands(lattice.rules), further_totals(lattice.rules)
    top = to_steps(rules.target - rules.lowest_score) + rows_past_target
    top = max(top, to_steps(newcomer(rules).least_bank(rules)))
    largest_gain = max(hands.largest_gain for hands in sets)
    needed = np.zeros((top + further + largest_gain, max(hands.full for hands in sets)), bool)
    for hands in sets:
        needed[:, -hands.full :] |= reachable(hands, len(needed))
    odds = min(hands.least_farkle for hands in sets), max(hands.instant_win for hands in sets)
    return PassConstants(needed, largest_gain, *odds, not rules.roll_hot_dice, sets[0].can_overshoot, further)


def padding_for(hands: Hands, constants: PassConstants) -> int:
    return int(constants.needed.shape[1]) - hands.full


class Lanes(NamedTuple):
    """The arrays on which the pass runs, for some groups of turns. Each turn of a group has a lane."""

    turns: Integers  # [group, lane]: the line, the mover's cell and the mover's farkle count
    bank: Stored  # [group, total, seat, lane]
    secured: Stored  # [group, total, seat, lane]
    farkle: Stored  # [group, lane]: the mover's chance after a farkle
    top: Integers  # [group]
    rising_from: Integers  # [group]
    value: Stored  # [total, hand - 1, component, lane], flattened
    constants: PassConstants
    # Only the certificate uses these: the mover is made to care this much for that seat's chance.
    steered_seat: Integers  # [1]
    steering: Stored  # [lane]


def lanes_for(groups: int, lanes: int, seats: int, constants: PassConstants, dtype: Any) -> Lanes:
    totals, hands = constants.needed.shape
    return Lanes(
        turns=np.zeros((groups, lanes, 3), np.int64),
        bank=np.zeros((groups, totals, seats, lanes), dtype),
        secured=np.zeros((groups, totals, seats, lanes), dtype),
        farkle=np.zeros((groups, lanes), dtype),
        top=np.zeros(groups, np.int64),
        rising_from=np.zeros(groups, np.int64),
        value=np.zeros(totals * hands * (seats + 1) * lanes, dtype),
        constants=constants,
        steered_seat=np.ones(1, np.int64),
        steering=np.zeros(lanes, dtype),
    )


@subroutine
def after_farkle(successors: SuccessorValues, rotation: int, turn: Integers, straights: int, seat: int) -> float:
    """Look up one seat's chance after a farkle. The mover's seat is 0."""
    link = successors.exits[rotation, turn[1], turn[2], straights]
    row = min(link[FARKLE_ROW], successors.last_row[rotation])
    return float(successors.chances[rotation, turn[0], row, link[FARKLE_COUNT], seat - 1])


@subroutine
def first_sure_bank(
    successors: SuccessorValues, rotation: int, turn: Integers, straights: int, farkle: float, constants: PassConstants
) -> int:
    """Find the total from which banking is best for good, if the chance after a farkle is at most `farkle`.

    Rows that are sure for one such chance are sure for any lower one, so a scan resumes where the last ended.
    """
    line, scan = successors.chances[rotation, turn[0]], successors.scans[rotation, turn[0], turn[2], straights]
    link = successors.exits[rotation, turn[1], turn[2], straights]
    row = min(successors.last_row[rotation], link[BASE] + link[LATEST])
    if constants.can_overshoot:
        return int(row - link[BASE])
    whole_line = row == successors.last_row[rotation]
    best = float(line[row, 0, -1])
    sure = _banking_is_sure(best, best, farkle, constants.least_farkle, constants.instant_win)
    # Where the turn total stops short of the cap, as from below 0, a secure straight leads past this turn's best bank.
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
    further = 0 if sure and constants.may_bank_hot_dice else constants.overrun
    return int(max(row - link[BASE], link[EARLIEST], 1) + further)


@subroutine
def _fill_bank(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, lane: int, straights: int, totals: int
) -> int:
    """Fill one lane of a group's `bank`; return the total from which the mover's chance only rises."""
    turn, bank = lanes.turns[group, lane], lanes.bank[group]
    line, link = successors.chances[rotation, turn[0]], successors.exits[rotation, turn[1], turn[2], straights]
    base, earliest, seats = link[BASE], link[EARLIEST], line.shape[2]
    last_row = min(successors.last_row[rotation], base + link[LATEST])
    steering, steered = lanes.steering[lane], lanes.steered_seat[0] - 1
    for total in range(earliest):
        bank[total, 0, lane] = FORBIDDEN
    rising_from = 0
    previous = FORBIDDEN
    for total in range(np.uint64(earliest), np.uint64(totals)):  # unsigned indices need no wrapping
        chances = line[np.uint64(min(base + np.int64(total), last_row)), 0]
        own = chances[np.uint64(seats - 1)] + steering * chances[np.uint64(steered)]
        if own < previous:
            rising_from = np.int64(total) - 1  # type: ignore[assignment]  # a turn sees only the totals above its own
        previous = own
        entry = bank[total]
        entry[0, np.uint64(lane)] = own
        for seat in range(np.uint64(seats - 1)):
            entry[seat + np.uint64(1), np.uint64(lane)] = chances[seat]
    return rising_from


@subroutine
def run_pass(address: int, lanes: Lanes, group: int) -> None:
    arrays = (lanes.bank[group], lanes.secured[group], lanes.farkle[group], lanes.constants.needed, lanes.value)
    call_pass(address, (lanes.top[group], lanes.rising_from[group]), arrays)


@subroutine
def own_chance(lanes: Lanes, lane: int) -> float:
    """Read the mover's chance at the start of the turn, after a pass of that chance alone."""
    return float(lanes.value[(lanes.constants.needed.shape[1] - 1) * lanes.bank.shape[3] + lane])


@subroutine
def played(lanes: Lanes, lane: int, total: int, seat: int, farkled: float) -> float:
    """Read one seat's whole chance with the full hand at some total, after a full pass."""
    seats, width = lanes.bank.shape[2:]
    start = ((total + 1) * lanes.constants.needed.shape[1] - 1) * (seats + 1) * width + lane
    through_farkle = lanes.value[start + seats * width] * farkled if seat else 0.0
    return float(lanes.value[start + seat * width] + through_farkle)


@subroutine
def load_turns(
    successors: SuccessorValues, rotation: int, lanes: Lanes, group: int, highest: Chances, full_pass: int
) -> None:
    """Fill a group's arrays for a pass at any chance after a farkle up to `highest`, [lane].

    It leaves `farkle` at the stored chance. The turns after secure straights are played here, since
    they lead only to positions that are known.
    """
    seats, width = lanes.bank.shape[2:]
    constants, deepest = lanes.constants, successors.exits.shape[3] - 1
    top = 0
    for lane in range(width):
        turn = lanes.turns[group, lane]
        for straights in range(deepest + 1):
            farkle = after_farkle(successors, rotation, turn, straights, 0) if straights else highest[lane]
            top = max(top, first_sure_bank(successors, rotation, turn, straights, farkle, constants))
    lanes.top[group], lanes.rising_from[group] = top, 0
    for straights in range(deepest, -1, -1):
        for lane in range(width):
            rises = _fill_bank(successors, rotation, lanes, group, lane, straights, top + constants.largest_gain)
            lanes.rising_from[group] = max(lanes.rising_from[group], rises)
            turn = lanes.turns[group, lane]
            steered = lanes.steering[lane] * after_farkle(successors, rotation, turn, straights, lanes.steered_seat[0])
            lanes.farkle[group, lane] = after_farkle(successors, rotation, turn, straights, 0) + steered
            if straights == deepest > 0:  # one more straight is too rare to matter, and counts as a farkle
                for seat in range(seats):
                    farkled = after_farkle(successors, rotation, turn, straights, seat)
                    for total in range(top):
                        lanes.secured[group, total, seat, lane] = farkled
        if straights:
            run_pass(full_pass, lanes, group)
            for lane in range(width):
                for seat in range(seats):
                    farkled = after_farkle(successors, rotation, lanes.turns[group, lane], straights, seat)
                    for total in range(top):
                        lanes.secured[group, total, seat, lane] = played(lanes, lane, total, seat, farkled)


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
