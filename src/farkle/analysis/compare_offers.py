"""Work out the exact result of one strategy against another under piggybacking.

A turn can begin at any offer, so there are too many states for `compare`'s chain. This works back from the
end of the game instead, as the solver does. A *value* is the mover's chance and the mean number of turns to come.
"""

from collections.abc import Iterator

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.backward import evaluator_for, work_back
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.turn_set import Layers, Position, turn_set
from farkle.kernels.game import (
    ENDLESS,
    START,
    STEP,
    Lattice,
    Rules,
    Seat,
    ending_of,
    newcomer,
    safe_lead,
    to_steps,
    turn_graph,
)
from farkle.kernels.turn import Chances
from farkle.kernels.turn.cycle import close_cycle_from_python
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy


class EndlessGameError(FarkleError):
    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")


class SlowGameError(FarkleError):
    code = "too-long"

    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"some games between {first.name} and {second.name} last too long to work out exactly")


def floats_needed(rules: Rules) -> int:
    """Count the numbers that a comparison holds: one side's values at every offer, and its last turns."""
    size = Lattice(rules, 2, 1).size
    return size**2 * rules.dice_set.full * (2 * size + safe_lead(rules, 2) * ending_of(rules).has_final_round)


class Side:
    """One strategy in one seat, with its value at each offer that has been worked out. Scores are by their indices."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover, self.seats = rules, strategy, mover, Lattice(rules, 2, 1).numbered_seats
        self._evaluator, self._further = evaluator_for(turn_graph(rules)), safe_lead(rules, 2)
        self._steps, self._states = np.array([to_steps(seat.score) for seat in self.seats]), turn_graph(rules).size
        self._gives_last_turn = ending_of(rules).final_turns(2, mover) > 0
        # Below the target, a turn's limits are the same against any opponent.
        self._layers = turn_set(rules, mover, [(seat, newcomer(rules)) for seat in self.seats]).layers
        self._target = to_steps(rules.target)
        # [the score after banking, in steps, state - 1, value]. Past the target, one turn is to come or none.
        self._ends = np.ones((self._target + (self._further if self._gives_last_turn else 1), self._states, 2))
        self._ends[..., 1] = self._gives_last_turn
        self._last_turn_by_deficit: dict[tuple[int, bool], Chances] = {}
        # By own score: [the rival's score before their bank, and after it, state - 1, the rival's value]
        self._offered: dict[int, Chances] = {}
        self._last_turns: dict[int, Chances] = {}

    def forget(self, own: int) -> None:
        """Free what is kept for one score of this side's."""
        self._offered.pop(own, None)
        self._last_turns.pop(own, None)

    def plans(self, positions: list[Position]) -> PlanSet:
        return self.strategy.plan_many(self.rules, self.mover, positions)

    def _work_back(
        self, seat: Seat, plans: PlanSet, layers: Layers, turn: int, ends: Chances, top: int, offers: int
    ) -> Chances:
        """Call `work_back` for offers of up to so many steps, and return its `begun`."""
        begun = np.empty((offers + 1 if seat.may_piggyback(self.rules) else 1, self._states, 3))
        work_back(self._evaluator, plans, layers, turn, ends, top, begun)
        return begun

    def _last_turn(self, seat: Seat, lead: int) -> Chances:
        """Find the share of the win in the game's last turn, by the offer: [total, state - 1].

        The totals begin at the deficit less the target, since the leader was below the target before the bank.
        """
        rules, key = self.rules, (lead - seat.score, seat.on_board)
        if key in self._last_turn_by_deficit:
            return self._last_turn_by_deficit[key]
        turn, totals = turn_set(rules, self.mover, [(seat, Seat(lead))]), to_steps(key[0] + rules.target) + 2
        scores = np.minimum(seat.score + STEP * np.arange(totals), rules.cap)
        ends = np.zeros((totals, self._states, 2))
        ends[..., 0] = ending_of(rules).shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, :1]
        plans = self.plans(turn.positions)
        begun = self._work_back(seat, plans, turn.layers, 0, ends, totals + self._further, totals - 1)
        least = min(max(to_steps(key[0]) - self._target, 0), len(begun) - 1)
        shares = begun[least:, :, 0].copy()
        if self.strategy.built_in and rules.score_cap is None:
            self._last_turn_by_deficit[key] = shares
        return shares

    def last_turns(self, own: int) -> Chances:
        """Tabulate the last turn of one score: [the other's score before, steps that it passes the target by, hand]."""
        if own not in self._last_turns:
            table = self._last_turns[own] = np.empty((len(self.seats), self._further, self._states))
            offers, cap = self._target - self._steps, to_steps(self.rules.cap)
            for past in range(self._further):
                if self._target + past <= cap:
                    shares = self._last_turn(self.seats[own], STEP * (self._target + past))
                    least = max(past - self._steps[own], 0)  # the offer in the first row of `shares`
                table[:, past] = shares.take(offers + past - least, axis=0, mode="clip")
        return self._last_turns[own]

    def offered(self, own: int) -> Chances:
        if own not in self._offered:
            self._offered[own] = np.empty((len(self.seats), len(self.seats), self._states, 2))
        return self._offered[own]

    def ends(self, own: int, other: int, rival: "Side") -> Chances:
        """Give the values after banking in the turn between two scores: [total, state - 1, value].

        A total that may not be banked has any value. The next call overwrites the result.
        """
        target, below = self._target, rival.offered(other)[own, own + 1 :]
        self._ends[target - len(below) : target] = below
        if self._gives_last_turn:
            np.subtract(1, rival.last_turns(other)[own], out=self._ends[target:, :, 0])
        return self._ends[self._steps[own] :]

    def turn(self, own: int, other: int, rival: "Side", plans: PlanSet, plan: int) -> Chances:
        """Play the turn between two scores by one plan of a set. Returns `begun` of `work_back`."""
        ends, offers = self.ends(own, other, rival), int(self._steps[other])
        self._layers.plan[own, 0] = plan
        top = max(len(ends), offers + self._further) + self._further
        return self._work_back(self.seats[own], plans, self._layers, own, ends, top, offers)

    def keep(self, own: int, other: int, begun: Chances, chance: float, turns: float) -> None:
        """Store the rival's values on making each offer to a turn, given this side's value after a farkle in it."""
        figures = begun.take(self._steps[other] - self._steps[:other], axis=0, mode="clip").reshape(-1, 3)
        # The rival's chance is 1 minus this side's, and the turns to come are one more.
        values = figures @ np.array([-1, 0, 0, 1, -chance, turns]).reshape(3, 2) + 1
        self.offered(own)[:other, other] = values.reshape(other, self._states, 2)


class Pairing:
    """The game between two sides. Their turns are worked out from the highest scores down."""

    def __init__(self, rules: Rules, first: Strategy, second: Strategy, first_mover: int) -> None:
        self.size, last = Lattice(rules, 2, 1).size, rules.movers(2) - 1
        self.ours, self.theirs = Side(rules, first, first_mover), Side(rules, second, last - first_mover)

    def lines(self, watcher: Watcher) -> Iterator[tuple[int, PlanSet]]:
        """Yield the first side's scores from the highest down, each with the second's plans against it, by score."""
        seats = self.ours.seats
        for own in reversed(range(self.size)):
            yield own, self.theirs.plans([(other, seats[own]) for other in seats])
            self.ours.forget(own)
            watcher.advance(Progress("compare", self.size - own, self.size))

    def settle(self, own: int, other: int, ours: Chances, theirs: Chances) -> Chances:
        """Solve a cycle from each side's `turn`. Returns [side to move][the first side's chance, the turns to come]."""
        (wins, turns, p), (their_wins, their_turns, q) = ours[0, START].tolist(), theirs[0, START].tolist()
        outcomes = np.array([[wins, 1 - wins - p, 1 + turns, p], [1 - their_wins - q, their_wins, 1 + their_turns, q]])
        if close_cycle_from_python(outcomes, values := np.empty((2, 3))) < ENDLESS:
            raise EndlessGameError(self.ours.strategy, self.theirs.strategy)
        self.ours.keep(own, other, ours, values[1, 0], values[1, 2])
        self.theirs.keep(other, own, theirs, values[0, 1], values[0, 2])
        return values[:, ::2]


def solve_pairing(rules: Rules, first: Strategy, second: Strategy, first_mover: int, watcher: Watcher) -> Chances:
    """Solve the game. Returns `Pairing.settle` for its start."""
    game = Pairing(rules, first, second, first_mover)
    ours, theirs = game.ours, game.theirs
    for own, their_plans in game.lines(watcher):
        our_plans = ours.plans([(ours.seats[own], other) for other in ours.seats])
        for other in reversed(range(game.size)):
            our_turn = ours.turn(own, other, theirs, our_plans, other)
            values = game.settle(own, other, our_turn, theirs.turn(other, own, ours, their_plans, other))
    return values
