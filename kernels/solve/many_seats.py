"""Work out chances for any number of seats from what two-player games give. docs/estimate.md explains both parts.

Before the final round the result is an estimate. The final round itself is exact.
"""

import numpy as np

from farkle.kernels.game import Rules
from farkle.kernels.solve.final_round import ByTies, Chaser, Leads, last_turns
from farkle.kernels.turn import Chances

FINAL_ROUND_ERROR = 1e-9
"""A last turn is not played out if that could change a chance by less than about this."""

LEAST_CHANCE = 1e-12
"""A two-player chance is kept this far from 0 and from 1, so that its odds are finite."""


def chances_from_pairs(earlier_wins: Chances, finishing: Chances) -> Chances:
    """Estimate each seat's chance, [..., seat], from the two-player game of each pair of seats.

    earlier_wins: [..., seat i, seat j], for i < j: the chance that i beats j when i moves first.
    finishing: [..., seat]: the chance, below 1, that the seat wins in its next turn if it gets one.

    A seat wins in the next lap if it finishes and all before it fail to. If every seat fails, the odds are added.
    """
    failing = 1 - finishing
    all_failed = failing.cumprod(axis=-1)  # up to and including each seat
    in_next_lap = finishing * all_failed / failing
    # A pair's chance is made up in the same way, so it tells how the pair stands once both have failed.
    both_failed = failing[..., :, None] * failing[..., None, :]
    earlier_wins_later = (earlier_wins - finishing[..., :, None]) / both_failed
    return np.asarray(in_next_lap + all_failed[..., -1:] * _by_adding_odds(earlier_wins_later))


def chances_under_equal_turns(earlier_wins: Chances, finishing: Chances) -> Chances:
    """Estimate each seat's chance where the game stops at the end of the round in which the target is reached.

    earlier_wins is as in `chances_from_pairs`. finishing: [..., seat], only for the seats that are still to play
    in this round: the chance, below 1, of reaching the target. If any of them does, one of them wins.
    """
    in_round = finishing.shape[-1]
    all_failed = (1 - finishing).prod(axis=-1, keepdims=True)
    # Against a seat that has had its turn in this round, to reach the target is to win.
    earlier_wins_later = earlier_wins.copy()
    earlier_wins_later[..., :in_round, in_round:] -= finishing[..., None]
    earlier_wins_later[..., :in_round, in_round:] /= 1 - finishing[..., None]
    chances = all_failed * _by_adding_odds(earlier_wins_later)
    chances[..., :in_round] += (1 - all_failed) * _by_adding_odds(earlier_wins[..., :in_round, :in_round])
    return np.asarray(chances)


def _by_adding_odds(earlier_wins: Chances) -> Chances:
    """Estimate each seat's chance by taking the odds against it to be the sum of those in each of its pairs."""
    earlier_wins = np.clip(earlier_wins, LEAST_CHANCE, 1 - LEAST_CHANCE)
    against_earlier = (1 - earlier_wins) / earlier_wins
    pairs = np.triu(np.ones(earlier_wins.shape[-2:]), 1)
    against = (against_earlier * pairs).sum(axis=-1) + (pairs / against_earlier).sum(axis=-2)
    chances = 1 / (1 + against)
    return np.asarray(chances / chances.sum(axis=-1, keepdims=True))


def long_final_round(
    rules: Rules, players: int, leads: Leads, chasers: tuple[Chaser, ...], alone: Chances, standing: int, error: float
) -> ByTies:
    """Work out the final round after the mover's turn, as `chances_on_demand` does, but fast enough for eight.

    alone: [seat, leading score]: the chance that the mover gets that far, and then each chaser's chance
    of winning if nobody came after them. `standing` players hold the first leading score already.

    A chaser's turn is played out only for the leading scores and ties that are likely enough to matter.
    For a higher score they play as if they were last, and a further tie changes nothing.
    """
    after: ByTies = leads.nobody_left
    for seat in range(len(chasers), 0, -1):
        (score, at_risk), wins = chasers[seat - 1], alone[seat]
        # [ties - 1, leading score]: the chance that so many earlier players get there, and this one too
        matters = np.sort(alone[:seat], axis=0)[::-1].cumprod(axis=0) * wins
        matters[0] *= np.minimum(alone[seat + 1 :].sum(axis=0), 1)
        counts = [*np.count_nonzero(matters > error, axis=1).tolist(), *[0] * standing]
        chances, by_ties = np.column_stack([wins, (1 - wins)[:, None] * after(1)]), {}
        for ties, count in enumerate(counts, 1):
            if played := leads.scores[: max(count, 0 < standing <= ties)]:
                (found,) = last_turns(rules, players, leads, after, ties, played, range(score, score + 1), at_risk)
                chances = np.concatenate([found, chances[len(played) :]])
            by_ties[ties] = chances
        after = by_ties.__getitem__
    return after
