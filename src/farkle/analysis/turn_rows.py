"""Follow a strategy's turns in a two-player game, and lay them out as the rows of a Markov chain."""

from array import array
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.kernels.evaluate.follow import Follower, TurnEnds
from farkle.kernels.evaluate.plans import Plan, Sight, limits_for
from farkle.kernels.game import STEP, Lattice, Rules, Seat, Situation, ending_of, hands_of, newcomer
from farkle.kernels.turn import Chances
from farkle.strategies.strategy import Strategy


class WholeTurn(NamedTuple):
    """How a whole turn ends, secure straights included."""

    banked: Chances  # [steps gained]
    farkles: list[tuple[Seat, float]]  # the mover's seat afterwards, by the straights before it
    won: float


class ChainRow(NamedTuple):
    """A turn as the chain holds it."""

    band: tuple[int, int, int]
    farkle_chances: list[float]
    farkle_seats: list[int]
    won: float
    beyond: Chances  # [steps past the target]: the chance of ending there
    reached: float  # the sum of those


_Link = tuple[Seat, Plan, Situation]


class TurnFollower:
    """Follows one strategy's turns, from one seat if that matters."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover = rules, strategy, mover
        self._ending, self._follower = ending_of(rules), Follower(hands_of(rules.for_seat(mover)))
        self._chain_of = cache(partial(Seat.straight_chain, rules=rules))
        self.most_links = len(self._chain_of(newcomer(rules)))
        self._other, self._links = newcomer(rules), dict[Seat, _Link]()  # against `_other`, by mover
        self._last_turns: dict[object, float] = {}
        self.rows: dict[object, tuple[list[_Link], ChainRow]] = {}  # by the ids of the plans, which it keeps alive

    def links(self, mover: Seat, other: Seat) -> list[_Link]:
        """Plan the turn as it starts, then after one secure straight, and so on for as long as the game goes on."""
        if other != self._other or self.most_links == 1:
            self._other, self._links = other, {}
        seats = [seat for seat in self._chain_of(mover) if not self._ending.wins_at_once(seat.score)]
        for seat in seats:
            if seat not in self._links:
                situation = Situation(self.rules, (seat, other), mover=self.mover)
                self._links[seat] = seat, self.strategy.plan(situation), situation
        return [self._links[seat] for seat in seats]

    def follow(self, links: list[_Link]) -> WholeTurn:
        followed: list[TurnEnds] = []
        for _, plan, situation in links:
            limits = limits_for(plan, situation, after_straight=bool(followed))
            followed.append(self._follower.follow(plan, limits, *(ends.secured for ends in followed[-1:])))
        farkles = [(seat.after_farkle(self.rules), e.farkled) for (seat, _, _), e in zip(links, followed, strict=True)]
        if self.most_links == 1:
            return WholeTurn(followed[0].banked, farkles, followed[0].won)
        lifts = [(seat.score - links[0][0].score) // STEP for seat, _, _ in links]
        banked = np.zeros(lifts[-1] + max(len(ends.banked) for ends in followed))
        for lift, ends in zip(lifts, followed, strict=True):
            banked[lift : lift + len(ends.banked)] += ends.banked
        # One more straight either wins at once or is too rare to matter.
        return WholeTurn(banked, farkles, sum(ends.won for ends in followed) + float(followed[-1].secured.sum()))

    def last_turn(self, mover: Seat, lead: int) -> float:
        """The mover's share of the win in the game's last turn."""
        rules = self.rules
        by_difference = self.strategy.built_in and rules.score_cap is None
        key = (lead - mover.score, mover.farkles) if by_difference else (mover, lead)
        if key not in self._last_turns:
            turn = self.follow(self.links(mover, Seat(lead)))
            banked = np.minimum(mover.score + STEP * np.arange(len(turn.banked)), rules.cap)
            scores = np.append(banked, [seat.score for seat, _ in turn.farkles])
            shares = self._ending.shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, 0]
            self._last_turns[key] = turn.won + float(shares @ np.append(turn.banked, [c for _, c in turn.farkles]))
        return self._last_turns[key]

    def overtaking(self, mover: Seat, leads: int) -> Chances:
        """List `last_turn` against each of so many leading scores, from the target up."""
        rules = self.rules
        return np.array([self.last_turn(mover, rules.capped(rules.target + steps * STEP)) for steps in range(leads)])


class ChainRows:
    """Turns players' turns into rows of a chain, and keeps the bands of all of them."""

    def __init__(self, rules: Rules, links: int) -> None:
        self.rules, self.lattice, self.counts = rules, Lattice(rules, 2, 1), rules.farkle_counts
        self.links = links
        # A player who is not on the board has no count, so those seats repeat the newcomer's.
        seats = (self.lattice.seat_at(*place) for place in product(range(self.lattice.size), range(self.counts)))
        self.seats = [seat if seat.on_board else newcomer(rules) for seat in seats]
        self.bands = array("d")  # unlike a NumPy array, it grows without being copied

    def number_of(self, seat: Seat) -> int:
        return self.lattice.index_of(seat) * self.counts + seat.farkles

    def _row_of(self, mover: Seat, turn: WholeTurn) -> ChainRow:
        target, links = self.rules.target, self.links
        lowest, needed = max(mover.score + STEP, self.lattice.lowest_on_board), (target - mover.score) // STEP
        band, beyond = turn.banked[(lowest - mover.score) // STEP : needed], turn.banked[needed:]
        start = len(self.bands)
        self.bands.frombytes(band.tobytes())
        chances, seats = [0.0] * links, [0] * links
        for straights, (seat, chance) in enumerate(turn.farkles):
            if seat.score < target:
                chances[straights], seats[straights] = chance, self.number_of(seat)
            elif chance:
                past = (seat.score - target) // STEP
                beyond = np.concatenate([beyond, np.zeros(max(past + 1 - len(beyond), 0))])
                beyond[past] += chance
        place = start, len(band), self.lattice.index_of(Seat(lowest))
        return ChainRow(place, chances, seats, turn.won, beyond, float(beyond.sum()))

    def row(self, player: TurnFollower, mover: Seat, other: Seat) -> ChainRow:
        links = player.links(mover, other)
        if player.strategy.sight == Sight.ALL:
            return self._row_of(mover, player.follow(links))
        key = (mover, *[id(plan) for _, plan, _ in links])
        if key not in player.rows:
            player.rows[key] = links, self._row_of(mover, player.follow(links))
        return player.rows[key][1]
