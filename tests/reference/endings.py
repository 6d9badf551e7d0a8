"""What it is worth to end a turn with a given score, before the final round and during it.

Both classes offer `lead`, `ended(seat)` for the mover's state once the turn is over, and `banked(scores)`, which is
`ended` for a whole array of newly banked scores.
"""

import numpy as np

from .seats import Seat


class BeforeFinalRound:
    """Chances are one per seat, mover first."""

    lead = None

    def __init__(self, rules, final_round, others, values, mover):
        self.rules, self.final_round, self.others, self.values = rules, final_round, others, values
        self.next_mover = () if mover is None else ((mover + 1) % (len(others) + 1),)
        self.waiting = {"final-round": others, "equal-turns": others[: len(others) - (mover or 0)]}.get(
            rules["ending"], ()
        )

    def ended(self, seat):
        if seat.score >= self.rules["target"]:
            return self._reached_target(np.array([seat.score]))[0]
        *others, mover = self.values((*self.others, seat, *self.next_mover))
        return (mover, *others)

    def banked(self, scores):
        chances = np.empty((len(scores), 1 + len(self.others)))
        reached = scores >= self.rules["target"]
        chances[reached] = self._reached_target(scores[reached])
        for score in set(scores[~reached].tolist()):
            chances[scores == score] = self.ended(Seat(score, 0, True))
        return chances

    def _reached_target(self, scores):
        chances = np.zeros((len(scores), 1 + len(self.others)))
        chances[:, : 1 + len(self.waiting)] = self.final_round.leading(scores, self.waiting) if self.waiting else 1
        return chances

    def per_seat(self, chances):
        return tuple(map(float, chances))


class InFinalRound:
    """Chances are the mover's, then each waiting seat's, then that of any one leader among the finished seats."""

    def __init__(self, final_round, waiting, finished_scores):
        self.final_round, self.waiting, self.finished_scores = final_round, waiting, finished_scores
        self.lead = max(finished_scores)
        self.leaders = finished_scores.count(self.lead)

    def ended(self, seat):
        return self.banked(np.array([seat.score]))[0]

    def banked(self, scores):
        chances = np.zeros((len(scores), len(self.waiting) + 2))
        behind, level, ahead = scores < self.lead, scores == self.lead, scores > self.lead
        if behind.any():
            chances[behind, 1:] = self.final_round.chances(self.waiting, self.lead, self.leaders)
        if level.any():
            rest = self.final_round.chances(self.waiting, self.lead, self.leaders + 1)
            chances[level] = (rest[-1], *rest)
        if ahead.any():
            chances[ahead, :-1] = self.final_round.leading(scores[ahead], self.waiting)
        return chances

    def per_seat(self, chances):
        *moving, leader = map(float, chances)
        return (*moving, *(leader if score == self.lead else 0.0 for score in self.finished_scores))
