"""Estimate the chances of any number of seats from what two-player games give. docs/estimate.md explains it.

The chances that go in are numbers, or arrays that broadcast together. When a whole line of positions is
estimated, only the pairs that include the mover are long arrays, so the work grows with the seats and not the pairs.
"""

from collections.abc import Mapping, Sequence
from math import prod
from typing import Any

import numpy as np

FINAL_ROUND_ERROR = 1e-9
"""A last turn is not played out if that could change a chance by less than about this."""

ROUGH_FINAL_ROUND_ERROR = 1.0
"""The same for the strategy `estimate`. It takes the chasers one at a time, which is a hundred times faster than
working out what each possible lead is worth; docs/estimate.md gives what it costs."""

LEAST_CHANCE = 1e-12
"""A two-player chance is kept this far from 0 and from 1, so that its odds are finite."""

Pairs = Mapping[tuple[int, int], Any]
"""For seats i < j: the chance that i beats j in a game of their own, when i moves first."""


def chances_from_pairs(earlier_wins: Pairs, finishing: Sequence[Any]) -> list[Any]:
    """Estimate each seat's chance from the two-player game of each pair of seats.

    finishing: for each seat, the chance, below 1, that it wins in its next turn if it gets one.

    A seat wins in the next lap if it finishes and all before it fail to. If every seat fails, the odds are added.
    """
    if not any(np.any(chance) for chance in finishing):
        return by_adding_odds(earlier_wins, len(finishing))
    failing = [1 - chance for chance in finishing]
    # A pair's chance is made up in the same way, so it tells how the pair stands once both have failed.
    later = {(i, j): (wins - finishing[i]) / (failing[i] * failing[j]) for (i, j), wins in earlier_wins.items()}
    all_failed = prod(failing)
    return [
        finishing[seat] * prod(failing[:seat]) + all_failed * chance
        for seat, chance in enumerate(by_adding_odds(later, len(finishing)))
    ]


def chances_under_equal_turns(earlier_wins: Pairs, finishing: Sequence[Any], in_round: int) -> list[Any]:
    """Estimate each seat's chance where the game stops at the end of the round in which the target is reached.

    finishing: for each seat, the chance, below 1, of reaching the target in its next turn. The first `in_round`
    seats are still to play in this round. If any of them reaches the target, one of them wins.
    """
    all_failed = prod(1 - chance for chance in finishing[:in_round])
    # Against a seat that has had its turn in this round, to reach the target is to win.
    later = {
        (i, j): (wins - finishing[i]) / (1 - finishing[i]) if i < in_round <= j else wins
        for (i, j), wins in earlier_wins.items()
    }
    chances = [all_failed * chance for chance in by_adding_odds(later, len(finishing))]
    for seat, chance in enumerate(by_adding_odds(earlier_wins, in_round)):
        chances[seat] = chances[seat] + (1 - all_failed) * chance
    return chances


def by_adding_odds(earlier_wins: Pairs, seats: int) -> list[Any]:
    """Estimate the first so many seats' chances, by taking the odds against each to be the sum of its pairs'."""
    one_in: list[Any] = [1.0] * seats  # 1 plus the odds against the seat
    for j in range(seats):
        for i in range(j):
            wins = np.minimum(np.maximum(earlier_wins[i, j], LEAST_CHANCE), 1 - LEAST_CHANCE)
            against_earlier = (1 - wins) / wins
            one_in[i], one_in[j] = one_in[i] + against_earlier, one_in[j] + 1 / against_earlier
    chances = [1 / odds for odds in one_in]
    whole = sum(chances)
    return [chance / whole for chance in chances]
