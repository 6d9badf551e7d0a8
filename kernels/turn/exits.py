"""Where a turn leads when the mover banks or farkles. A *row* is a score that the mover can end on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import FARKLE, Rules, Seat, Steps, ending_of, seat_after, to_steps
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored

RowOf = Callable[[Seat], int]


class LayerExits(NamedTuple):
    """The rows that a turn can end on from one layer."""

    base: int  # banking a total of t leads to row base + t, with no farkles counted
    earliest: Steps  # the least total that may be banked
    latest: Steps  # where the total stops growing; it binds only on a score below 0
    limit: Steps  # as in `Ending`
    farkle_row: int
    farkle_count: int


def exits_of(rules: Rules, mover: Seat, row_of: RowOf, after_lift: bool, lead: int | None) -> LayerExits:
    """Tabulate `seat_after` for one layer. Banks lead to a run of rows, so the least of them places them all."""
    ending, least = ending_of(rules), mover.least_bank(rules, after_lift=after_lift, lead=lead)
    banked, farkled = seat_after(ending, mover, least), seat_after(ending, mover, FARKLE)
    base = row_of(banked) - to_steps(banked.score - mover.score)
    limit = ending.limit(mover.score)
    return LayerExits(base, to_steps(least), to_steps(ending.cap), limit, row_of(farkled), farkled.farkles)


def layer_exits(
    rules: Rules, mover: Seat, row_of: RowOf, *, after_lift: bool = False, lead: int | None = None
) -> list[LayerExits]:
    """List the exits of each of a turn's layers."""
    return [
        exits_of(rules, seat, row_of, after_lift or lifts > 0, lead) for lifts, seat in enumerate(mover.layers(rules))
    ]


def bank_array(by_row: Stored, base: int | Integers, earliest: int, latest: int, totals: int) -> Chances:
    """Look up what banking each total leads to: [total, column, seat], from `by_row`, [row, column, seat].

    The arguments are as in `LayerExits`. With an array of bases, the result has an axis of turns before those.
    """
    rows = np.add.outer(base, np.minimum(np.arange(totals), latest))
    bank: Chances = by_row.take(rows, axis=0, mode="clip").astype(np.float64, copy=False)
    bank[..., :earliest, :, 1:] = 0
    bank[..., :earliest, :, 0] = FORBIDDEN
    return bank


def rows_past_target(final_round: Stored, seats: int) -> Stored:
    """Make the rows that end a line, [..., row, seat], from the chances of the final round that the mover would begin.

    final_round: [..., leading score, chance], for each chaser and then the mover. With no chasers it is all 1.
    """
    if final_round.shape[-1] == seats:
        return final_round
    rows = np.zeros((*final_round.shape[:-1], seats), final_round.dtype)
    rows[..., : final_round.shape[-1] - 1], rows[..., -1] = final_round[..., :-1], final_round[..., -1]
    return rows
