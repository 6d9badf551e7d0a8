"""The computer players that need no table. docs/play.md defines them."""

from collections.abc import Callable
from functools import cache

import numpy as np

from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import MAX_TURN_STEPS, STEP, Memory, Rules, Situation, by_faces, rolls_of, step, turn_graph
from farkle.kernels.solve.solitaire import best_solitaire
from farkle.strategies.strategy import Strategy

_TOTALS = STEP * np.arange(MAX_TURN_STEPS, dtype=float)[:, None]  # a column, in points


class ScoreBlind(Strategy):
    sight = Sight.NONE

    def __init__(self, name: str, rules: Rules, plans_for: Callable[[Rules], list[Plan]]) -> None:
        """`plans_for` takes the rules with one dice set. It gives one plan, or one for each count of farkles."""
        self.name, self._plans = name, list(map(plans_for, rules.by_seat))

    def plan(self, situation: Situation) -> Plan:
        plans = self._plans[situation.mover % len(self._plans)]
        return plans[situation.seats[0].farkles % len(plans)]


def threshold(rules: Rules, points: int) -> Strategy:
    def plans_for(rules: Rules) -> list[Plan]:
        totals = _TOTALS.repeat(turn_graph(rules).size, axis=1)
        return [Plan(totals, totals >= points, _TOTALS[:, 0] + turn_graph(rules).lift * STEP)]

    return ScoreBlind(f"threshold:{points}", rules, plans_for)


def max_points(rules: Rules) -> Strategy:
    return ScoreBlind("max-points", rules, lambda rules: best_solitaire(rules).plans)


def _mean_best_hold(rules: Rules, hand: int, memory: Memory) -> float:
    """Average the points of the best hold over all throws of a hand. A farkle counts 0."""
    rolls = rolls_of(rules.dice_set, hand)
    distinct, places = by_faces(rolls)
    best = np.array([max((edge.points for edge in step(rules, memory, faces)), default=0) for faces in distinct])
    return float(best[places] @ rolls.ways / rolls.ways.sum())


@cache
def _one_roll_plans(rules: Rules) -> list[Plan]:
    graph = turn_graph(rules)
    mean = np.array([_mean_best_hold(rules, *state) for state in graph.states])
    farkle = np.array([graph.farkle_chance(state) for state in graph.every])
    banks = (1 - farkle) * (_TOTALS + mean) < _TOTALS
    return [Plan(_TOTALS + mean, banks, richest_on_banking=True)]


def one_roll(rules: Rules) -> Strategy:
    return ScoreBlind("one-roll", rules, _one_roll_plans)
