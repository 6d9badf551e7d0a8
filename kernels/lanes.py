"""Feed turns to the generated pass from compiled code: what the solver and the certificate share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.choices import choices_of, largest_gain, reachable_dice
from farkle.kernels.jit import subroutine
from farkle.kernels.lattice import Lattice
from farkle.kernels.rules import STEP
from farkle.kernels.scoring import DICE
from farkle.kernels.turn import FORBIDDEN, Chances, Stored

Integers = NDArray[np.int64]


class Movers(NamedTuple):
    """What the rules say about the movers of a column: the positions that a block's turns can bank to.

    A column is [line, row, seat]. A line is one set of opponents' scores; its rows are the mover's
    score after banking, from the block's lowest to past the target; the mover's seat is last.
    """

    base: Integers  # [cell]: banking t steps leads to row base + t
    earliest: Integers  # [cell]: the least t that may be banked
    last_row: int  # holds for every row after it


class Dice(NamedTuple):
    needed: NDArray[np.uint8]  # [total]: the dice counts that a turn can have there
    largest_gain: int
    least_farkle: float  # the lowest chance of a farkle with any number of dice


def movers_of(lattice: Lattice, block_number: int, rows: int) -> Movers:
    span = lattice.span(block_number)
    scores = lattice.scores[span].tolist()
    return Movers(
        base=np.array([lattice.bank_base(score) - span.start for score in scores]),
        earliest=np.array([lattice.rules.least_bank(score) // STEP for score in scores]),
        last_row=rows - 1,
    )


def dice_for(lattice: Lattice, rows_past_target: int) -> Dice:
    """`needed` is as long as the longest `bank` that any turn of the game fills."""
    rules = lattice.rules
    choices = choices_of(rules)
    top = max(rules.target // STEP + rows_past_target, rules.least_bank(0) // STEP)
    gain = largest_gain(choices)
    return Dice(reachable_dice(choices, top + gain), gain, min(map(choices.farkle_chance, range(1, DICE + 1))))


def fresh_scans(*shape: int) -> Chances:
    """Per line, how far `first_sure_bank` got: for which chance after a farkle, the row, the best bank."""
    return np.full((*shape, 3), -1.0)


@subroutine
def first_sure_bank(line: Stored, scan: Chances, movers: Movers, cell: int, after_farkle: float, dice: Dice) -> int:
    """The total from which banking is best for good.

    A roll farkles with a chance of at least q and otherwise gains no more than the best bank still
    to come, so it is worth at most q x (after a farkle) + (1 - q) x that. Rows that passed this test
    for one chance after a farkle pass it for any lower one, so a scan resumes where the last ended.
    """
    base, earliest = movers.base[cell], movers.earliest[cell]
    if after_farkle <= scan[0]:
        row, best = int(scan[1]), scan[2]
    else:
        row, best = movers.last_row, float(line[movers.last_row, -1])
    while row > base + earliest:
        banked = line[row - 1, -1]
        best = max(best, banked)
        if dice.least_farkle * (banked - after_farkle) < (1 - dice.least_farkle) * (best - banked):
            break
        row -= 1
    scan[0], scan[1], scan[2] = after_farkle, row, best
    return int(max(row - base, earliest))


@subroutine
def fill_lane(bank: Stored, lane: int, line: Stored, movers: Movers, cell: int, totals: int) -> int:
    """Fill one lane of a pass's `bank`; return the total from which the mover's chance only rises."""
    base, earliest = movers.base[cell], movers.earliest[cell]
    seats = line.shape[1]
    bank[0, 0, lane] = FORBIDDEN
    for total in range(1, earliest):
        bank[total, 0, lane] = FORBIDDEN
    rising_from = 0
    previous = FORBIDDEN
    for total in range(earliest, totals):
        row = min(base + total, movers.last_row)
        own = line[row, seats - 1]
        if own < previous:
            rising_from = total - 1  # a turn at this total sees only the totals above it
        previous = own
        bank[total, 0, lane] = own
        for seat in range(1, seats):
            bank[total, seat, lane] = line[row, seat - 1]
    return rising_from
