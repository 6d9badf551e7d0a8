"""Work out the exact result of one strategy against another under piggybacking.

A turn can begin at any offer, so there are too many states for `compare`'s chain. This works back from the
end of the game instead, as the solver does. A *value* is the mover's chance and the mean number of turns to come.
"""

from collections.abc import Iterator

import numpy as np

from farkle.analysis.turn_rows import numbered_seats
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.backward import evaluator_for, work_back
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.turn_set import Layers, Position, turn_set
from farkle.kernels.game import START, STEP, Lattice, Rules, Seat, ending_of, newcomer, safe_lead, to_steps, turn_graph
from farkle.kernels.turn import Chances
from farkle.kernels.turn.cycle import ENDLESS, close_cycle_from_python
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy


class EndlessGameError(FarkleError):
    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")


def floats_needed(rules: Rules) -> int:
    """Count the numbers that a comparison holds: one side's values at every offer, and its last turns."""
    size = Lattice(rules, 2, 1).size
    return size**2 * rules.dice_set.full * (2 * size + safe_lead(rules, 2) * ending_of(rules).has_final_round)


class Side:
    """One strategy in one seat, with its value at each offer that has been worked out. Scores are by their indices."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover, self.seats = rules, strategy, mover, numbered_seats(rules)
        self._evaluator, self._further = evaluator_for(turn_graph(rules)), safe_lead(rules, 2)
        self._steps, self._states = np.array([to_steps(seat.score) for seat in self.seats]), turn_graph(rules).size
        self._gives_last_turn = ending_of(rules).final_turns(2, mover) > 0
        # Below the target, a turn's limits are the same against any opponent.
        self._layers = turn_set(rules, mover, [(seat, newcomer(rules)) for seat in self.seats]).layers
        self._last_turn_by_deficit: dict[tuple[int, bool], Chances] = {}
        # By own score: [the other's score before their bank, and after it, state - 1, value]
        self._offered: dict[int, Chances] = {}
        self._last_turns: dict[int, Chances] = {}

    def forget(self, own: int) -> None:
        """Free what is kept for one score of this side's."""
        self._offered.pop(own, None)
        self._last_turns.pop(own, None)

    def plans(self, positions: list[Position]) -> PlanSet:
        return self.strategy.plan_many(self.rules, self.mover, positions)

    def _work_back(self, seat: Seat, plans: PlanSet, layers: Layers, ends: Chances, top: int, offers: int) -> Chances:
        """Call `work_back` for the only turn of `layers`, and for offers of up to so many steps."""
        begun = np.empty((offers + 1 if seat.may_piggyback(self.rules) else 1, self._states, 3))
        work_back(self._evaluator, plans, layers, 0, ends, top, begun)
        return begun

    def _last_turn(self, seat: Seat, lead: int) -> Chances:
        """Find the share of the win in the game's last turn, by the offer: [total, state - 1]."""
        rules, key = self.rules, (lead - seat.score, seat.on_board)
        if key in self._last_turn_by_deficit:
            return self._last_turn_by_deficit[key]
        turn, totals = turn_set(rules, self.mover, [(seat, Seat(lead))]), to_steps(key[0] + rules.target) + 2
        scores = np.minimum(seat.score + STEP * np.arange(totals), rules.cap)
        ends = np.zeros((totals, self._states, 2))
        ends[..., 0] = ending_of(rules).shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, :1]
        begun = self._work_back(seat, self.plans(turn.positions), turn.layers, ends, totals + self._further, totals - 1)
        if self.strategy.built_in and rules.score_cap is None:
            self._last_turn_by_deficit[key] = begun[..., 0].copy()
        return begun[..., 0]

    def last_turns(self, own: int) -> Chances:
        """Tabulate the last turn of one score: [the other's score before, steps that it passes the target by, hand]."""
        if own not in self._last_turns:
            table = self._last_turns[own] = np.empty((len(self.seats), self._further, self._states))
            for past in range(self._further):
                lead = self.rules.target + STEP * past
                if lead <= self.rules.cap:
                    shares = self._last_turn(self.seats[own], lead)
                table[:, past] = shares.take(to_steps(lead) - self._steps, axis=0, mode="clip")
        return self._last_turns[own]

    def offered(self, own: int) -> Chances:
        if own not in self._offered:
            self._offered[own] = np.empty((len(self.seats), len(self.seats), self._states, 2))
        return self._offered[own]

    def ends(self, own: int, other: int, rival: "Side") -> Chances:
        """Give the values after banking in the turn between two scores: [total, state - 1, value]."""
        needed, below = to_steps(self.rules.target) - self._steps[own], rival.offered(other)[own, own + 1 :]
        ends = np.zeros((needed + (self._further if self._gives_last_turn else 1), self._states, 2))
        ends[needed - len(below) : needed] = below
        if self._gives_last_turn:
            ends[needed:, :, 0], ends[needed:, :, 1] = rival.last_turns(other)[own], 1
        np.subtract(1, ends[..., 0], out=ends[..., 0])
        return ends

    def turn(self, own: int, other: int, rival: "Side", plans: PlanSet, plan: int) -> Chances:
        """Play the turn between two scores by one plan of a set. Returns `begun` of `work_back`."""
        ends, offers = self.ends(own, other, rival), int(self._steps[other])
        layers = self._layers
        layers = Layers(np.array([[plan]]), layers.score[own : own + 1], layers.limits[own : own + 1], layers.bankable)
        top = max(len(ends), offers + self._further) + self._further
        return self._work_back(self.seats[own], plans, layers, ends, top, offers)

    def keep(self, own: int, other: int, begun: Chances, after_farkle: Chances) -> None:
        """Store a turn's values at its offers, now that the value after a farkle is known."""
        begun = begun.take(self._steps[other] - self._steps[:other], axis=0, mode="clip")
        self.offered(own)[:other, other] = begun @ np.array([(1, 0), (0, 1), after_farkle]) + np.array([0, 1])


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
        self.ours.keep(own, other, ours, values[1, ::2])
        self.theirs.keep(other, own, theirs, values[0, 1:])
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
