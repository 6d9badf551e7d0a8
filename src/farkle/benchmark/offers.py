"""Measure what piggybacking changes in a two-player game."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from farkle.analysis.compare import compare_each
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import STEP, Seat, Situation
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import StoredTable
from farkle.strategies.optimal import Optimal
from farkle.strategies.strategy import Strategy

_SHARES_OF_TARGET = ((0.3, 0.3), (0.3, 0.7), (0.7, 0.3), (0.9, 0.9))


class LeastOffers(NamedTuple):
    scores: tuple[int, ...]
    totals: list[int | None]  # [hand - 1]: the least offer that perfect play takes, if any


class _AsWithoutTheRule(Strategy):
    """Holds and banks as is perfect without piggybacking. It refuses every offer, or else takes them by points."""

    def __init__(self, name: str, plain_table: StoredTable, *, refuses: bool) -> None:
        self.name, self._rules, self._optimal = name, plain_table.layout.rules, Optimal(plain_table)
        self._offers = np.zeros((1, self._rules.dice), bool) if refuses else None

    def plan(self, situation: Situation) -> Plan:
        return self._optimal.plan(replace(situation, rules=self._rules))._replace(offers=self._offers)


def least_offers(table: StoredTable) -> list[LeastOffers]:
    rules, found = table.layout.rules, []
    for shares in _SHARES_OF_TARGET:
        scores = tuple(int(share * rules.target) // STEP * STEP for share in shares)
        offers = Optimal(table).plan(Situation(rules, tuple(map(Seat, scores)))).offers
        assert offers is not None
        totals = [STEP * (1 + int(takes.argmax())) if takes.any() else None for takes in offers[1:].T]
        found.append(LeastOffers(scores, totals))
    return found


def wins_ignoring_offers(table: StoredTable, plain_table: StoredTable, watcher: Watcher) -> dict[str, float]:
    """Give the chances against perfect play, over both seats, of players who go by the table without the rule."""
    players = [
        _AsWithoutTheRule("never takes an offer", plain_table, refuses=True),
        _AsWithoutTheRule("takes those that make more points", plain_table, refuses=False),
    ]
    found = compare_each(table.layout.rules, players, Optimal(table), watcher)
    return {player.name: comparison.win for player, comparison in zip(players, found, strict=True)}
