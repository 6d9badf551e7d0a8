"""Follow a strategy's turns in a two-player game, and lay them out as the rows of a Markov chain."""

from array import array
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.kernels.evaluate.follow import Follower, WholeTurn
from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import STEP, Lattice, Rules, Seat, Situation, ending_of, newcomer, turn_graph
from farkle.kernels.turn import Chances
from farkle.strategies.strategy import Strategy


class ChainRow(NamedTuple):
    """A turn as the chain holds it."""

    band: tuple[int, int, int]
    farkle_chances: list[float]
    farkle_seats: list[int]
    won: float
    beyond: Chances  # [steps past the target]: the chance of ending there
    reached: float  # the sum of those


_Layer = tuple[Plan, Situation]


class TurnFollower:
    """Follows one strategy's turns, from one seat if that matters."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover = rules, strategy, mover
        self._ending, self.follower = ending_of(rules), Follower(turn_graph(rules.for_seat(mover)))
        self._seats_of = cache(partial(Seat.layers, rules=rules))
        self.most_layers = len(self._seats_of(newcomer(rules)))
        self._other, self._layers = newcomer(rules), dict[Seat, _Layer]()  # against `_other`, by mover
        self._last_turns: dict[object, float] = {}
        self.rows: dict[object, tuple[list[_Layer], ChainRow]] = {}  # by the ids of the plans, which it keeps alive

    def layers(self, mover: Seat, other: Seat) -> list[_Layer]:
        """Plan each layer of a turn, for as long as the game goes on."""
        if other != self._other or self.most_layers == 1:
            self._other, self._layers = other, {}
        seats = [seat for seat in self._seats_of(mover) if not self._ending.wins_at_once(seat.score)]
        for seat in seats:
            if seat not in self._layers:
                situation = Situation(self.rules, (seat, other), mover=self.mover)
                self._layers[seat] = self.strategy.plan(situation), situation
        return [self._layers[seat] for seat in seats]

    def last_turn(self, mover: Seat, lead: int) -> float:
        """The mover's share of the win in the game's last turn."""
        rules = self.rules
        by_difference = self.strategy.built_in and rules.score_cap is None
        key = (lead - mover.score, mover.farkles) if by_difference else (mover, lead)
        if key not in self._last_turns:
            turn = self.follower.whole_turn(self.layers(mover, Seat(lead)))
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

    def __init__(self, rules: Rules, layers: int) -> None:
        self.rules, self.lattice, self.counts = rules, Lattice(rules, 2, 1), rules.farkle_counts
        self.layers = layers
        # A player who is not on the board has no count, so those seats repeat the newcomer's.
        seats = (self.lattice.seat_at(*place) for place in product(range(self.lattice.size), range(self.counts)))
        self.seats = [seat if seat.on_board else newcomer(rules) for seat in seats]
        self.bands = array("d")  # unlike a NumPy array, it grows without being copied

    def number_of(self, seat: Seat) -> int:
        return self.lattice.index_of(seat) * self.counts + seat.farkles

    def _row_of(self, mover: Seat, turn: WholeTurn) -> ChainRow:
        target, layers = self.rules.target, self.layers
        lowest, needed = max(mover.score + STEP, self.lattice.lowest_on_board), (target - mover.score) // STEP
        band, beyond = turn.banked[(lowest - mover.score) // STEP : needed], turn.banked[needed:]
        start = len(self.bands)
        self.bands.frombytes(band.tobytes())
        chances, seats = [0.0] * layers, [0] * layers
        for lifts, (seat, chance) in enumerate(turn.farkles):
            if seat.score < target:
                chances[lifts], seats[lifts] = chance, self.number_of(seat)
            elif chance:
                past = (seat.score - target) // STEP
                beyond = np.concatenate([beyond, np.zeros(max(past + 1 - len(beyond), 0))])
                beyond[past] += chance
        place = start, len(band), self.lattice.index_of(Seat(lowest))
        return ChainRow(place, chances, seats, turn.won, beyond, float(beyond.sum()))

    def row(self, player: TurnFollower, mover: Seat, other: Seat) -> ChainRow:
        layers = player.layers(mover, other)
        if player.strategy.sight == Sight.ALL:
            return self._row_of(mover, player.follower.whole_turn(layers))
        key = (mover, *[id(plan) for plan, _ in layers])
        if key not in player.rows:
            player.rows[key] = layers, self._row_of(mover, player.follower.whole_turn(layers))
        return player.rows[key][1]
