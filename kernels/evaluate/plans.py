"""Describe a way to play one turn, good or bad, as arrays over the turn total and the state."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import NEVER, Situation, Steps, graph_with_uses, to_steps

ALWAYS_TAKEN = 1e30
"""A worth above any other but a sure win's."""

ROUNDING = 1e-10
"""The share of a chance within which perfect play takes two chances as equal. It allows for a pass's horizon."""

_LEAST_WORTH = -1e300  # of a legal hold, so that it is always preferred to one that overshoots


class Sight(IntEnum):
    """How much of the opponents a player's plans depend on. In the final round, all see the score to beat."""

    NONE = 0
    LEADER = 1  # the highest of their scores
    ALL = 2


class Plan(NamedTuple):
    """A way to play one turn. Row t is a total of t steps with the hold; the last row stands for higher totals.

    The mover takes the hold of most worth; of equals, one that banks, then more points, then more dice.
    """

    worth: NDArray[np.float64]  # [total, state - 1], on any scale
    bank: NDArray[np.bool_]  # [total, state - 1]: whether to bank there, if the rules allow it
    straight: NDArray[np.float64] | None = None  # [total before it]: a secure straight's worth; None takes it
    richest_on_banking: bool = False  # having decided to bank, change to the hold with the most points
    rolls_until_ahead: bool = True  # in the final round
    otherwise: "tuple[float, Plan] | None" = None  # play the whole turn by that plan instead, with that chance
    offers: NDArray[np.bool_] | None = None  # [total, state - 1]: whether to take that offer; None goes by points

    def lift_worths(self) -> NDArray[np.float64]:
        return np.full(len(self.worth), ALWAYS_TAKEN) if self.straight is None else self.straight


# The columns of `PlanSet.plans`
FIRST_ROW, STOP_ROW, FIRST_OFFER, STOP_OFFER, RICHEST_ON_BANKING, ROLLS_UNTIL_AHEAD = range(6)


class PlanSet(NamedTuple):
    """Many plans for compiled code: the arrays of `Plan`, with one plan's rows after another's. None is mixed."""

    worth: NDArray[np.float64]
    bank: NDArray[np.bool_]
    straight: NDArray[np.float64]
    offers: NDArray[np.bool_]
    plans: NDArray[np.int64]  # [plan, column]


def plan_set(plans: Sequence[Plan], default_offers: NDArray[np.bool_] | None = None) -> PlanSet:
    """Copy plans into a set. Those that are one object share their rows. `default_offers` is for those with none."""
    distinct = {id(plan): plan for plan in plans}
    offers = [np.zeros((1, plans[0].bank.shape[1]), bool) if default_offers is None else default_offers]
    columns, row, offer = {}, 0, len(offers[0])
    for key, plan in distinct.items():
        offer_rows = 0, len(offers[0])
        if plan.offers is not None:
            offers.append(plan.offers)
            offer_rows = offer, offer + len(plan.offers)
            offer += len(plan.offers)
        columns[key] = row, row + len(plan.worth), *offer_rows, plan.richest_on_banking, plan.rolls_until_ahead
        row += len(plan.worth)
    return PlanSet(
        worth=np.concatenate([plan.worth for plan in distinct.values()]),
        bank=np.concatenate([plan.bank for plan in distinct.values()]),
        straight=np.concatenate([plan.lift_worths() for plan in distinct.values()]),
        offers=np.concatenate(offers),
        plans=np.array([columns[id(plan)] for plan in plans], np.int64),
    )


class Limits(NamedTuple):
    """What the rules impose on every plan in one turn."""

    earliest: Steps  # the least total that may be banked
    winning: Steps  # banking this much wins for certain, so it is done
    latest: Steps  # where the total stops growing
    bankable: NDArray[np.bool_]  # [state - 1]
    to_hit: Steps  # under an exact target, this total wins and no hold may pass it


def limits_for(plan: Plan, situation: Situation, *, after_lift: bool = False) -> Limits:
    return limits_in(situation, rolls_until_ahead=plan.rolls_until_ahead, after_lift=after_lift)


def limits_in(situation: Situation, *, rolls_until_ahead: bool, after_lift: bool) -> Limits:
    rules, ending, mover, scores = situation.rules, situation.ending, situation.seats[0], situation.scores
    lead, goal = ending.lead(scores), ending.sure_win(scores, situation.mover)
    earliest = mover.least_bank(rules, after_lift=after_lift, lead=lead)
    if (to_pass := situation.score_to_pass) is not None and rolls_until_ahead:
        earliest = max(earliest, rules.capped(to_pass - mover.score))
    if rules.rounds:
        goal = None if situation.later_seats else to_pass
    return Limits(
        earliest=to_steps(earliest) if earliest <= ending.cap else NEVER,
        winning=NEVER if goal is None else to_steps(max(goal - mover.score, earliest)),
        latest=to_steps(ending.cap),
        bankable=graph_with_uses(situation.own_rules).bank_mask,
        to_hit=ending.limit(mover.score),
    )


def rank(worth: Any, banks: bool, option: Any) -> tuple[Any, bool, Any]:
    """Give the key by which moves are ordered, the best highest: by worth, then banking, then `option`.

    `option` must rise with the hold's points, and then with its state.
    """
    return worth, banks, option


def judge(
    worth: NDArray[np.floating], bank: NDArray[np.bool_], limits: Limits, total: int, state: int
) -> tuple[float, bool]:
    """Give the worth of standing at this total in this state, and whether the mover then banks.

    The game calls this as it is, and the kernels call it compiled.
    """
    if total >= limits.to_hit:
        return (np.inf, True) if total == limits.to_hit else (-np.inf, False)
    if total > limits.latest:  # from Python, `min` and `max` would take half of this function's time
        total = limits.latest
    may_bank = total >= limits.earliest and limits.bankable[state - 1]
    if may_bank and total >= limits.winning:
        return np.inf, True
    row = total if total < len(worth) else len(worth) - 1
    found = worth[row, state - 1]
    return found if found > _LEAST_WORTH else _LEAST_WORTH, may_bank and bank[row, state - 1]
