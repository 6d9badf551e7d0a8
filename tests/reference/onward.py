"""What the play-off and the game of rounds share: an ending made from a function, and how far behind is hopeless."""

import numpy as np

from .horizon import NEGLIGIBLE
from .rolls import STEP
from .seats import Seat


class Onward:
    """An ending, as in `endings`, where `ended(seat)` gives every seat's chance with the mover first."""

    def __init__(self, ended, players, lead=None):
        self.ended, self.players, self.lead = ended, players, lead

    def banked(self, scores):
        chances = [self.ended(Seat(score, 0, True)) for score in scores.tolist()]
        return np.array(chances).reshape(len(scores), self.players)

    def per_seat(self, chances):
        return tuple(map(float, chances))


def out_of_reach(reaches, secure_points, turns):
    """List, for 0 to `turns` turns, points that no seat gains in so many, by any play, but for a negligible chance."""
    at_least = np.zeros(max(reach.shape[1] + len(reach) * secure_points // STEP for reach in reaches) + 1)
    for reach in reaches:
        own = np.zeros_like(at_least)
        for straights, row in enumerate(reach):
            secured = straights * secure_points // STEP
            own[:secured] += row[0]
            own[secured : secured + len(row)] += row
        at_least = np.maximum(at_least, own.clip(max=1))
    one_turn, gained, found = -np.diff(at_least, append=0), np.ones(1), []
    for _ in range(turns + 1):
        found.append(STEP * int((gained[::-1].cumsum() >= NEGLIGIBLE).sum()))
        gained = np.convolve(gained, one_turn)
    return found


def shares(seats):
    """Each seat's share of the win when the game is over."""
    scores = [seat.score for seat in seats]
    return tuple((score == max(scores)) / scores.count(max(scores)) for score in scores)


def passed_back(chances):
    """Turn chances that have the next mover first into chances that have the last mover first."""
    return chances[-1], *chances[:-1]
