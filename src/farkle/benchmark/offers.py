"""Find the least offers that are worth taking under piggybacking, in a two-player game."""

from typing import NamedTuple

from farkle.kernels.game import STEP, Seat, Situation
from farkle.pipeline.store import StoredTable
from farkle.strategies.optimal import Optimal

_SHARES_OF_TARGET = ((0.3, 0.3), (0.3, 0.7), (0.7, 0.3), (0.9, 0.9))


class LeastOffers(NamedTuple):
    scores: tuple[int, ...]
    totals: list[int | None]  # [hand - 1]: the least offer that perfect play takes, if any


def least_offers(table: StoredTable) -> list[LeastOffers]:
    rules, found = table.layout.rules, []
    for shares in _SHARES_OF_TARGET:
        scores = tuple(int(share * rules.target) // STEP * STEP for share in shares)
        offers = Optimal(table).plan(Situation(rules, tuple(map(Seat, scores)))).offers
        assert offers is not None
        totals = [STEP * (1 + int(takes.argmax())) if takes.any() else None for takes in offers[1:].T]
        found.append(LeastOffers(scores, totals))
    return found
