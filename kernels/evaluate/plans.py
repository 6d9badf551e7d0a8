"""A way to play one turn, good or bad, as arrays over the turn total and the dice left."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.rules import STEP, Rules, Seat
from farkle.kernels.game.scoring import DICE

NEVER = 1 << 30
"""A turn total, in steps, that is not reached."""

ALWAYS_TAKEN = 1e30
"""A worth above any other but a sure win's."""


class Sight(IntEnum):
    """How much of the opponents a player's plans depend on. In the final round, all see the score to beat."""

    NONE = 0
    LEADER = 1  # the highest of their scores
    ALL = 2


class Plan(NamedTuple):
    """Row t is a turn total of t steps with the hold, and the last row holds for higher totals.

    The mover takes the hold of most worth; of equals, one that banks, then more points, then more dice.
    """

    worth: NDArray[np.float64]  # [total, dice left - 1], on any scale
    bank: NDArray[np.bool_]  # [total, dice left - 1]: whether to bank there, if the rules allow it
    straight: NDArray[np.float64] | None = None  # [total before it]: a secure straight's worth; None takes it
    richest_on_banking: bool = False  # having decided to bank, change to the hold with the most points
    rolls_until_ahead: bool = True  # in the final round
    otherwise: "tuple[float, Plan] | None" = None  # play the whole turn by that plan instead, with that chance

    def straight_worths(self) -> NDArray[np.float64]:
        return np.full(len(self.worth), ALWAYS_TAKEN) if self.straight is None else self.straight


class Limits(NamedTuple):
    """What binds every plan. All are turn totals, in steps."""

    earliest: int  # the least that may be banked
    winning: int  # banking this much wins for certain, so it is done
    latest: int  # where the total stops growing


def limits_of(rules: Rules, mover: Seat, lead: int | None, *, last: bool, chases: bool, after_straight: bool) -> Limits:
    """`last`: nobody moves after this turn of the final round. `chases`: see `Plan.rolls_until_ahead`."""
    earliest = rules.least_bank(mover, after_straight=after_straight, lead=lead)
    cap = rules.capped(NEVER * STEP)
    goal = None if rules.has_final_round else rules.target
    if lead is not None:
        ahead = rules.capped(lead + STEP)  # a leader at the cap can only be joined
        earliest = max(earliest, min(ahead - mover.score, cap) if chases else 0)
        goal = ahead if last and ahead > lead else None
    winning = NEVER * STEP if goal is None else max(goal - mover.score, earliest)
    return Limits(earliest // STEP if earliest <= cap else NEVER, winning // STEP, cap // STEP)


def judge(
    worth: NDArray[np.floating], bank: NDArray[np.bool_], limits: Limits, forced: bool, total: int, dice: int
) -> tuple[float, bool]:
    """The worth of standing at this total with these dice, and whether the mover then banks.

    `forced`: hot dice must be rolled. Games call this as it is, and the kernels compiled.
    """
    total = min(total, limits.latest)
    may_bank = total >= limits.earliest and not (forced and dice == DICE)
    if may_bank and total >= limits.winning:
        return np.inf, True
    row = min(total, len(worth) - 1)
    return worth[row, dice - 1], may_bank and bank[row, dice - 1]
