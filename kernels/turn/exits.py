"""Where a turn leads when the mover banks or farkles. A *row* is a score that the mover can end on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.passes import OVERSHOT
from farkle.kernels.game import STEP, Ending, Rules, Seat, Steps, to_steps
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored

RowOf = Callable[[Seat], int]


class TurnExits(NamedTuple):
    """The rows that a turn can end on, for a mover who has held some number of secure straights."""

    base: int  # banking a total of t leads to row base + t, with no farkles counted
    earliest: Steps  # the least total that may be banked
    latest: Steps  # where the total stops growing; it binds only on a score below 0
    farkle_row: int
    farkle_count: int


def exits_of(rules: Rules, mover: Seat, row_of: RowOf, after_straight: bool, lead: int | None) -> TurnExits:
    earliest = to_steps(mover.least_bank(rules, after_straight=after_straight, lead=lead))
    farkled = mover.after_farkle(rules)
    base = row_of(Seat(mover.score + earliest * STEP)) - earliest
    return TurnExits(base, earliest, to_steps(rules.cap), row_of(farkled), farkled.farkles)


def exits_by_straights(
    rules: Rules, mover: Seat, row_of: RowOf, *, after_straight: bool = False, lead: int | None = None
) -> list[TurnExits]:
    """List the turn's exits as it stands, then after one more secure straight, and so on."""
    chain = enumerate(mover.straight_chain(rules))
    return [exits_of(rules, seat, row_of, after_straight or straights > 0, lead) for straights, seat in chain]


def bank_array(by_row: Stored, base: int | Integers, earliest: int, latest: int, totals: int) -> Chances:
    """Look up what banking each total leads to: [total, seat], from `by_row`, [row, seat].

    The arguments are as in `TurnExits`. With an array of bases, the result is [turn, total, seat].
    """
    rows = np.add.outer(base, np.minimum(np.arange(totals), latest))
    bank: Chances = by_row.take(rows, axis=0, mode="clip").astype(np.float64, copy=False)
    bank[..., :earliest, :] = 0
    bank[..., :earliest, 0] = FORBIDDEN
    return bank


def rows_past_target(ending: Ending, final_round: Stored, seats: int) -> Stored:
    """Make the rows that end a line, [..., row, seat], from the chances of the final round that the mover would begin.

    final_round: [..., leading score, chance], for each chaser and then the mover. With no chasers it is all 1.
    """
    if final_round.shape[-1] == seats and not ending.is_exact:
        return final_round
    rows = np.zeros((*final_round.shape[:-2], final_round.shape[-2] + ending.is_exact, seats), final_round.dtype)
    reached = rows[..., : final_round.shape[-2], :]
    reached[..., : final_round.shape[-1] - 1], reached[..., -1] = final_round[..., :-1], final_round[..., -1]
    if ending.is_exact:
        rows[..., -1, -1] = OVERSHOT
    return rows
