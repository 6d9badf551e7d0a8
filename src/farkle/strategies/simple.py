"""The computer players that need no table. docs/play.md defines them."""

from functools import cache

import numpy as np

from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import MAX_TURN_STEPS, STEP, Rules, Situation, distinct_rolls, hands_of, legal_holds
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.strategies.strategy import Strategy

_TOTALS = STEP * np.arange(MAX_TURN_STEPS, dtype=float)[:, None]  # a column, in points


class ScoreBlind(Strategy):
    sight = Sight.NONE

    def __init__(self, name: str, plans: list[Plan]) -> None:
        """One plan, or one for each number of farkles in a row."""
        self.name, self._plans = name, plans

    def plan(self, situation: Situation) -> Plan:
        return self._plans[situation.seats[0].farkles % len(self._plans)]


def threshold(rules: Rules, points: int) -> Strategy:
    straight = _TOTALS[:, 0] + hands_of(rules).straight * STEP
    totals = _TOTALS.repeat(rules.dice, axis=1)
    return ScoreBlind(f"threshold:{points}", [Plan(totals, totals >= points, straight)])


def max_points(rules: Rules) -> Strategy:
    return ScoreBlind("max-points", best_solitaire(rules).plans)


def _mean_best_hold(rules: Rules, hand: int) -> float:
    """Average the points of the best hold over all throws of a hand. A farkle counts 0."""
    rolls = distinct_rolls(hand)
    summed = sum(ways * max((hold.points for hold in legal_holds(rules, roll)), default=0) for roll, ways in rolls)
    return summed / hands_of(rules).throws(hand)


@cache
def one_roll(rules: Rules) -> Strategy:
    hands = hands_of(rules)
    mean = np.array([_mean_best_hold(rules, hand) for hand in hands.every])
    farkle = np.array([hands.farkle_chance(hand) for hand in hands.every])
    banks = (1 - farkle) * (_TOTALS + mean) < _TOTALS
    return ScoreBlind("one-roll", [Plan(_TOTALS + mean, banks, richest_on_banking=True)])
