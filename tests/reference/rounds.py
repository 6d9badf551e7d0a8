"""A game of a fixed number of rounds. A position is solved when it is first asked about."""

from functools import cache

from .game import Game
from .onward import Onward, out_of_reach, passed_back, shares
from .seats import Seat


class RoundsGame(Game):
    """A position is the seats with the mover first, then the round from 1, then the mover's seat from 0.

    `turn` and `moves` are those of `Game`. They make no use of `values`, and there is no need to `solve`.
    """

    ENDINGS = ("rounds",)

    def __init__(self, written, players):
        super().__init__(written, players)
        self._seat_matters = True
        self._out_of_reach = out_of_reach(self._reach, self._secure_points, self.rules["rounds"])
        self._ended, self._start = cache(self._solve_ended), cache(self._solve_start)

    def _situation(self, position, values, to_move):
        mover, *others = (Seat(*seat) for seat in position[:-2])
        return mover, Onward(lambda seat: self._ended((*others, seat), *position[-2:]), self.players)

    def _solve_ended(self, seats, round_, place):
        """The chances once the last of `seats`, who sits at `place`, has had their turn of this round."""
        round_, place = round_ + (place + 1) // self.players, (place + 1) % self.players
        if round_ <= self.rules["rounds"]:
            return passed_back(self._start((*self._simplest(seats, round_, place), round_, place)))
        if self.players == 1:
            return (float(seats[0].score >= self.rules["target"]),)
        return passed_back(shares(seats))

    def _solve_start(self, position):
        return self.turn(position, None)

    def _simplest(self, seats, round_, place):
        """Seats with the same chances, chosen so that there are few positions to solve."""
        penalty = self.rules["penalty"] or {"farkles": 1, "points": 0, "floor": 0}
        turns = [self.rules["rounds"] - round_ + (place + i < self.players) for i in range(self.players)]
        losses = [
            penalty["points"] * ((seat.farkles + left) // penalty["farkles"]) if left else 0
            for seat, left in zip(seats, turns, strict=True)
        ]
        if self.players == 1:
            return (seats[0]._replace(score=min(seats[0].score, self.rules["target"] + losses[0])),)

        # Somebody is sure to end on this much, and it is all the same how far beyond reach of it a seat is.
        sure = max(seat.score - loss for seat, loss in zip(seats, losses, strict=True))
        scores = [max(seat.score, sure - self._out_of_reach[left]) for seat, left in zip(seats, turns, strict=True)]
        # All scores may fall alike, as long as that brings nobody within reach of the floor.
        fall = min(score - loss - penalty["floor"] for score, loss in zip(scores, losses, strict=True))
        if any(losses):
            fall = max(fall, 0)
        return tuple(
            seat._replace(score=score - fall) if left else Seat(score - fall, 0, True)
            for seat, score, left in zip(seats, scores, turns, strict=True)
        )
