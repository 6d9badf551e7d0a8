"""The computer players that need no table. docs/play.md defines them."""

import numpy as np

from farkle.game.turn_state import Situation
from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game.hands import DICE_COUNTS, MAX_TURN_STEPS, choices_of
from farkle.kernels.game.rules import STEP, Rules
from farkle.kernels.game.scoring import DICE, distinct_rolls, legal_holds
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.strategies.strategy import Strategy

_TOTALS = STEP * np.arange(MAX_TURN_STEPS, dtype=float)[:, None] + np.zeros(DICE)  # [total, dice - 1], in points


class ScoreBlind(Strategy):
    sight = Sight.NONE

    def __init__(self, name: str, plans: list[Plan]) -> None:
        """One plan, or one for each number of farkles in a row."""
        self.name, self._plans = name, plans

    def plan(self, situation: Situation) -> Plan:
        return self._plans[situation.seats[0].farkles % len(self._plans)]


def threshold(rules: Rules, points: int) -> Strategy:
    straight = _TOTALS[:, 0] + choices_of(rules).straight * STEP
    return ScoreBlind(f"threshold:{points}", [Plan(_TOTALS, points <= _TOTALS, straight)])


def max_points(rules: Rules) -> Strategy:
    return ScoreBlind("max-points", best_solitaire(rules).plans)


def _summed_best_holds(rules: Rules, dice: int) -> int:
    """Over all the throws of that many dice."""
    rolls = distinct_rolls(dice)
    return sum(ways * max((hold.points for hold in legal_holds(rules, roll)), default=0) for roll, ways in rolls)


def one_roll(rules: Rules) -> Strategy:
    mean = np.array([_summed_best_holds(rules, dice) / 6**dice for dice in DICE_COUNTS])
    farkle = np.array([choices_of(rules).farkle_chance(dice) for dice in DICE_COUNTS])
    banks = (1 - farkle) * (_TOTALS + mean) < _TOTALS
    return ScoreBlind("one-roll", [Plan(_TOTALS + mean, banks, richest_on_banking=True)])
