"""Where a turn leads when the mover banks or farkles. A *row* is a score that the mover can end on."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import FARKLE, STEP, Rules, Seat, Steps, ending_of, seat_after, to_steps
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored, first_totals

RowOf = Callable[[Seat], int]


class LayerExits(NamedTuple):
    """The rows that a turn can end on from one layer."""

    base: int  # banking a total of t leads to row base + t, with no farkles counted
    earliest: Steps  # the least total that may be banked
    latest: Steps  # where the total stops growing; it binds only on a score below 0
    limit: Steps  # as in `Ending`
    farkle_row: int
    farkle_count: int


def layer_exits(
    rules: Rules, mover: Seat, row_of: RowOf, *, after_lift: bool = False, lead: int | None = None
) -> list[LayerExits]:
    """Tabulate `seat_after` for each of a turn's layers. Banks lead to a run of rows, so the least places them all."""
    ending, exits = ending_of(rules), []
    for lifts, seat in enumerate(mover.layers(rules)):
        least = seat.least_bank(rules, after_lift=after_lift or lifts > 0, lead=lead)
        banked, farkled = seat_after(ending, seat, least), seat_after(ending, seat, FARKLE)
        base, limit = row_of(banked) - to_steps(banked.score - seat.score), ending.limit(seat.score)
        exits.append(
            LayerExits(base, to_steps(least), to_steps(ending.cap), limit, row_of(farkled), farkled.standing(rules))
        )
    return exits


def shifted(exits: list[LayerExits], rows: Integers) -> Integers:
    """Give the exits of turns that start so many rows higher: [turn, layer, field]."""
    is_row = np.isin(LayerExits._fields, ["base", "farkle_row"])
    return np.asarray(np.array(exits) + rows[:, None, None] * is_row)


def last_turn_rows(lead: int) -> RowOf:
    """Number the rows of a last turn's line against this score."""
    return lambda seat: (seat.score - lead) // STEP + 1


def bank_array(by_total: Chances, earliest: Steps, totals: int) -> Chances:
    """Make a bank of so many totals from the mover's chances, [total, column, 1], and forbid the totals too low."""
    bank = first_totals(by_total, totals)
    bank[:earliest] = FORBIDDEN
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
