"""The final round, turn by turn, with what has been worked out remembered."""

import numpy as np

from .endings import InFinalRound
from .rolls import STEP


class FinalRound:
    def __init__(self, rules, play):
        """`play(seat, ending)` gives the chances of one whole turn."""
        self.rules, self.play = rules, play
        self._chances, self._leading = {}, {}

    def chances(self, waiting, lead, leaders):
        """The chance of each seat still to move, in order, then of any one of the `leaders` finished on `lead`."""
        if not waiting:
            return (1 / leaders,)
        # Moving every score and the cap by the same amount changes nothing. A penalty matters only if it can undo a
        # secure straight, for any other farkle leaves its player behind; the floor is behind in any case.
        cap, secure = self.rules["score_cap"], self.rules["secure_straight"]
        seats = tuple((lead - seat.score, seat.farkles if secure else 0, seat.on_board) for seat in waiting)
        # The cap on the turn total does not move with the scores, and a seat below zero meets that one first.
        caps = (cap - lead, *(min(seat.score, 0) for seat in waiting)) if cap else None
        key = (seats, leaders, caps)
        if key not in self._chances:
            self._chances[key] = self.play(waiting[0], InFinalRound(self, waiting[1:], [lead] * leaders))
        return self._chances[key]

    def leading(self, scores, waiting):
        """For each score, from the target up: the chance of its sole holder, then of each waiting seat."""
        target = self.rules["target"]
        known = self._leading.get(waiting, np.empty((0, 1 + len(waiting))))
        if missing := range(target + STEP * len(known), scores.max(initial=0) + 1, STEP):
            more = np.roll([self.chances(waiting, score, 1) for score in missing], 1, axis=1)
            known = self._leading[waiting] = np.concatenate([known, more])
        return known[(scores - target) // STEP]
