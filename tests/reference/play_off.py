"""A game that ends in a play-off. The play-off's positions are solved when they are first needed."""

from functools import cache

from .game import Game
from .onward import Onward, out_of_reach, passed_back, shares
from .seats import Seat

SETTLED = 1e-12  # the largest change in a round that counts as none
MOST_ROUNDS = 200


class PlayOffGame(Game):
    """Positions, `solve`, `turn` and `moves` are those of `Game`, but `to_move` is not used.

    In the play-off the leader is the first other seat with the highest score, since a tie takes no lead. The seats
    before the leader have a turn to come, and those after have had theirs.
    """

    ENDINGS = ("play-off",)

    def __init__(self, written, players):
        super().__init__(written, players)
        # Between two, a chaser has one turn. A third player gets more while the other two overtake each other.
        self.hopeless = out_of_reach(self._reach, self._secure_points, self.players - 1)[-1]
        self._table, self._unsettled = {}, []
        self._simplest = cache(self._find_simplest)

    def _situation(self, position, values, to_move):
        return self._ending(position, values, self._settled)

    def _ending(self, position, values, in_play_off):
        """The mover and the ending, given the chances at the start of a turn before the play-off and during it."""
        mover, *others = (Seat(*seat) for seat in position[: self.players])
        next_place = ((position[-1] + 1) % self.players,) if self._seat_matters else ()
        highest = max(seat.score for seat in others)
        begun = highest >= self.rules["target"]

        def ended(seat):
            following = (*others, seat, *next_place)
            if not begun and seat.score < self.rules["target"]:
                return passed_back(values(following))
            if begun and others[0].score == highest and seat.score <= highest:  # the dice are back with the leader
                return shares((seat, *others))
            return passed_back(in_play_off(self._simplest(following)))

        return mover, Onward(ended, self.players, highest if begun else None)

    def _find_simplest(self, position):
        """A position of the play-off with the same chances, chosen so that there are only so many."""
        seats, penalty = position[: self.players], self.rules["penalty"]
        lead = max(seat.score for seat in seats)
        # All scores may fall alike, as long as the floor stays where it is hopeless to be.
        new_lead = min(lead, max(self.rules["target"], penalty["floor"] + self.hopeless if penalty else 0))
        seats = [seat._replace(score=new_lead - min(lead - seat.score, self.hopeless)) for seat in seats]
        return (*seats, *position[self.players :])

    def _guess(self, position):
        if position not in self._table:
            self._table[position] = shares(position[: self.players])
            self._unsettled.append(position)
        return self._table[position]

    def _settled(self, position):
        """Replay a new position, and the new ones that it leads to, until a round of them all changes nothing."""
        if position in self._table:
            return self._table[position]
        self._guess(position)
        for _ in range(MOST_ROUNDS):
            moving = [each for each in self._unsettled if self._replay(each) > SETTLED]  # the list grows meanwhile
            if not moving:
                self._unsettled.clear()
                return self._table[position]
            for _ in range(MOST_ROUNDS):  # few positions keep moving for long, so this saves most of the work
                moving = [each for each in moving if self._replay(each) > SETTLED]
        raise ValueError("the play-off does not settle")

    def _replay(self, position):
        """Play one turn from a position, and say by how much its chances changed."""
        mover, ending = self._ending(position, None, self._guess)
        chances = self._play(mover, ending, place=self._place(position))[0]
        change = abs(chances - self._table[position]).max()
        self._table[position] = ending.per_seat(chances)
        return change
