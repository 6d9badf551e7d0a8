"""Feed turns to the generated pass from compiled code: what the solvers and the certificate share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import call_pass, subroutine
from farkle.kernels.game.hands import choices_of, largest_gain, reachable_dice
from farkle.kernels.game.lattice import Lattice
from farkle.kernels.game.rules import STEP, Seat
from farkle.kernels.game.scoring import DICE
from farkle.kernels.turn.plain import (
    FORBIDDEN,
    Chances,
    Stage,
    Stored,
    Turn,
    banking_is_sure,
    further_totals,
    stages_of,
    turn_along,
)

Integers = NDArray[np.int64]

BASE, EARLIEST, LATEST, FARKLE_ROW, FARKLE_COUNT = range(len(Stage._fields))

_banking_is_sure = subroutine(banking_is_sure)


class Columns(NamedTuple):
    """The positions that the turns of some blocks lead to, one *slot* to a block.

    A *line* is one set of opponents, each a cell and a farkle count, the next to play first. Its rows
    are the scores that the mover can end on, running past the target. The mover's seat is last.
    """

    chances: Stored  # [slot, line, row, mover's farkle count, seat]
    first_row: Integers  # [slot]: the row of the block's cell 0; a penalty needs rows below it
    last_row: Integers  # [slot]: it holds for every row after it
    stages: Integers  # [slot, mover's cell, mover's farkle count, straights held, field of `Stage`]
    # [slot, line, mover's farkle count, straights held]: how far `_first_sure_bank` got last time:
    # for which chance after a farkle, the row, and the best bank from there on
    scans: Chances


def blank_columns(
    lattice: Lattice, blocks: list[tuple[int, ...]], edges: tuple[int, ...], rows_past_target: int, dtype: Any
) -> Columns:
    """With room for `edges` cells of each opponent, and the chances yet to be filled in."""
    counts = lattice.rules.farkle_counts
    spans = [lattice.span(block[0]) for block in blocks]
    lowest = [lowest_index(lattice, block[0]) for block in blocks]
    last_row = lattice.size + rows_past_target - 1 - np.array(lowest)
    stages = [_stages_in_block(lattice, block[0]) for block in blocks]
    lines = int(np.prod(edges)) * counts ** len(edges)
    return Columns(
        chances=np.empty((len(blocks), lines, last_row.max() + 1, counts, lattice.players), dtype),
        first_row=np.array([span.start for span in spans]) - lowest,
        last_row=last_row,
        stages=np.array(stages, np.int64),
        scans=np.full((len(blocks), lines, counts, len(stages[0][0][0]), 3), -1.0),
    )


def _stages_in_block(lattice: Lattice, block_number: int) -> list[list[list[Stage]]]:
    """[cell][farkle count][straights held]. Cells past the target repeat the last."""
    first, lowest = lattice.span(block_number).start, lowest_index(lattice, block_number)
    indices = (min(first + cell, lattice.size - 1) for cell in range(lattice.block_size))
    counts = range(lattice.rules.farkle_counts)

    def row_of(seat: Seat) -> int:
        return lattice.index_of(seat) - lowest

    return [[stages_of(lattice.rules, lattice.seat_at(index, count), row_of) for count in counts] for index in indices]


def lowest_index(lattice: Lattice, block_number: int) -> int:
    """The lowest score that a turn of this block's movers can end on."""
    penalty = lattice.rules.penalty
    return max(lattice.span(block_number).start - (penalty.points // STEP if penalty else 0), 0)


def plain_turn(lattice: Lattice, columns: Columns, slot: int, line: int, cell: int) -> Turn:
    """One turn of a mover with no farkles counted, for the plain pass."""
    stages = [Stage(*fields) for fields in columns.stages[slot, cell, 0].tolist()]
    return turn_along(choices_of(lattice.rules), stages, columns.chances[slot, line, : columns.last_row[slot] + 1])


class Dice(NamedTuple):
    needed: NDArray[np.uint8]  # [total]: the dice counts that a turn can have there; as long as any `bank`
    largest_gain: int
    least_farkle: float
    instant_win: float
    roll_hot_dice: bool
    overrun: int


def dice_for(lattice: Lattice, rows_past_target: int) -> Dice:
    rules = lattice.rules
    choices = choices_of(rules)
    further = further_totals(rules)
    top = max((rules.target - rules.lowest_score) // STEP + rows_past_target, rules.least_bank(rules.newcomer) // STEP)
    gain = largest_gain(choices)
    needed = reachable_dice(choices, top + further + gain)
    return Dice(needed, gain, choices.least_farkle, choices.instant_win, rules.roll_hot_dice, further)


class Lanes(NamedTuple):
    """Some groups of turns, a turn to a lane, and room to run the pass on them."""

    turns: Integers  # [group, lane]: the line, the mover's cell and the mover's farkle count
    bank: Stored  # [group, total, seat, lane]
    secured: Stored  # [group, total, seat, lane]
    farkle: Stored  # [group, lane]: the mover's chance after a farkle
    top: Integers  # [group]
    rising_from: Integers  # [group]
    value: Stored  # [total, dice - 1, component, lane], flattened
    # Only the certificate uses these: the mover is made to care this much for that seat's chance.
    steered_seat: Integers  # [1]
    steering: Stored  # [lane]


def lanes_for(groups: int, lanes: int, seats: int, dice: Dice, dtype: Any) -> Lanes:
    totals = len(dice.needed)
    return Lanes(
        turns=np.zeros((groups, lanes, 3), np.int64),
        bank=np.zeros((groups, totals, seats, lanes), dtype),
        secured=np.zeros((groups, totals, seats, lanes), dtype),
        farkle=np.zeros((groups, lanes), dtype),
        top=np.zeros(groups, np.int64),
        rising_from=np.zeros(groups, np.int64),
        value=np.zeros(totals * DICE * (seats + 1) * lanes, dtype),
        steered_seat=np.ones(1, np.int64),
        steering=np.zeros(lanes, dtype),
    )


@subroutine
def after_farkle(columns: Columns, slot: int, turn: Integers, straights: int, seat: int) -> float:
    """One seat's chance after a farkle; the mover's seat is 0."""
    stage = columns.stages[slot, turn[1], turn[2], straights]
    row = min(stage[FARKLE_ROW], columns.last_row[slot])
    return float(columns.chances[slot, turn[0], row, stage[FARKLE_COUNT], seat - 1])


@subroutine
def _first_sure_bank(columns: Columns, slot: int, turn: Integers, straights: int, farkle: float, dice: Dice) -> int:
    """The total from which banking is best for good, if the chance after a farkle is at most `farkle`.

    Rows that are sure for one such chance are sure for any lower one, so a scan resumes where the last ended.
    """
    line, scan = columns.chances[slot, turn[0]], columns.scans[slot, turn[0], turn[2], straights]
    stage = columns.stages[slot, turn[1], turn[2], straights]
    row = min(columns.last_row[slot], stage[BASE] + stage[LATEST])
    whole_line = row == columns.last_row[slot]
    best = float(line[row, 0, -1])
    sure = _banking_is_sure(best, best, farkle, dice.least_farkle, dice.instant_win)
    # Where the turn total stops short of the cap, as from below 0, a secure straight leads past this turn's best bank.
    sure &= whole_line or columns.stages.shape[3] == 1
    if sure:
        if whole_line and farkle <= scan[0]:
            row, best = int(scan[1]), scan[2]
        while row > stage[BASE] + stage[EARLIEST]:
            banked = line[row - 1, 0, -1]
            best = max(best, banked)
            if not _banking_is_sure(banked, best, farkle, dice.least_farkle, dice.instant_win):
                break
            row -= 1
        if whole_line:
            scan[0], scan[1], scan[2] = farkle, row, best
    further = 0 if sure and not dice.roll_hot_dice else dice.overrun
    return int(max(row - stage[BASE], stage[EARLIEST], 1) + further)


@subroutine
def _fill_bank(columns: Columns, slot: int, lanes: Lanes, group: int, lane: int, straights: int, totals: int) -> int:
    """Fill one lane of a group's `bank`; return the total from which the mover's chance only rises."""
    turn, bank = lanes.turns[group, lane], lanes.bank[group]
    line, stage = columns.chances[slot, turn[0]], columns.stages[slot, turn[1], turn[2], straights]
    base, earliest, seats = stage[BASE], stage[EARLIEST], line.shape[2]
    last_row = min(columns.last_row[slot], base + stage[LATEST])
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
def run_pass(address: int, lanes: Lanes, group: int, dice: Dice) -> None:
    arrays = (lanes.bank[group], lanes.secured[group], lanes.farkle[group], dice.needed, lanes.value)
    call_pass(address, lanes.top[group], lanes.rising_from[group], arrays)


@subroutine
def played(lanes: Lanes, lane: int, total: int, seat: int, farkled: float) -> float:
    """One seat's whole chance with six dice at some total, after a full pass."""
    seats, width = lanes.bank.shape[2:]
    start = (total * DICE + DICE - 1) * (seats + 1) * width + lane
    through_farkle = lanes.value[start + seats * width] * farkled if seat else 0.0
    return float(lanes.value[start + seat * width] + through_farkle)


@subroutine
def load_turns(
    columns: Columns, slot: int, lanes: Lanes, group: int, highest: Chances, dice: Dice, full_pass: int
) -> None:
    """Ready a group for a pass at any chance after a farkle up to `highest`, [lane].

    It leaves `farkle` at the stored chance. The turns after secure straights are played here, since
    they lead only to positions that are known.
    """
    seats, width = lanes.bank.shape[2:]
    deepest = columns.stages.shape[3] - 1
    top = 0
    for lane in range(width):
        turn = lanes.turns[group, lane]
        for straights in range(deepest + 1):
            farkle = after_farkle(columns, slot, turn, straights, 0) if straights else highest[lane]
            top = max(top, _first_sure_bank(columns, slot, turn, straights, farkle, dice))
    lanes.top[group], lanes.rising_from[group] = top, 0
    for straights in range(deepest, -1, -1):
        for lane in range(width):
            rises = _fill_bank(columns, slot, lanes, group, lane, straights, top + dice.largest_gain)
            lanes.rising_from[group] = max(lanes.rising_from[group], rises)
            turn = lanes.turns[group, lane]
            steered = lanes.steering[lane] * after_farkle(columns, slot, turn, straights, lanes.steered_seat[0])
            lanes.farkle[group, lane] = after_farkle(columns, slot, turn, straights, 0) + steered
            for seat in range(seats if straights == deepest > 0 else 0):  # one more is too rare to matter
                farkled = after_farkle(columns, slot, turn, straights, seat)
                for total in range(top):
                    lanes.secured[group, total, seat, lane] = farkled
        if straights:
            run_pass(full_pass, lanes, group, dice)
            for lane in range(width):
                for seat in range(seats):
                    farkled = after_farkle(columns, slot, lanes.turns[group, lane], straights, seat)
                    for total in range(top):
                        lanes.secured[group, total, seat, lane] = played(lanes, lane, total, seat, farkled)


@subroutine
def place_of(cells: Integers, first: int, count: int, edge: int) -> int:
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
def group_end(cycles: Integers, start: int, lanes: int) -> int:
    """Where the cycles from `start` that can share a pass end: those of one depth are independent."""
    stop = start + 1
    while stop < min(start + lanes, len(cycles)):
        deeper = 0
        for player in range(cycles.shape[1]):
            deeper += cycles[start, player] - cycles[stop, player]
        if deeper:
            break
        stop += 1
    return stop
