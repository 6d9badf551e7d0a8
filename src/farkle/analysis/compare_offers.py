"""Work out the exact result of one strategy against another under piggybacking.

A turn can begin at any offer, so there are too many states for `compare`'s chain. This works back from the
end of the game instead, as the solver does. A *value* is the mover's chance and the mean number of turns to come.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from cachetools import LRUCache

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.backward import Evaluator
from farkle.kernels.evaluate.plans import Plan, limits_for
from farkle.kernels.game import START, STEP, Lattice, Rules, Seat, Situation, ending_of, safe_lead, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.cycle import ENDLESS, close_cycle_from_python
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy, offers_taken


class EndlessGameError(FarkleError):
    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")


def floats_needed(rules: Rules) -> int:
    """Count the numbers that a comparison holds: both sides' values at every offer, and one side's last turns."""
    size = Lattice(rules, 2, 1).size
    return size**2 * rules.dice_set.full * (2 * size + safe_lead(rules, 2) * ending_of(rules).has_final_round)


class Side:
    """One strategy in one seat, with its value at each offer that has been worked out."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int, last_turns_kept: int) -> None:
        self.rules, self.strategy, self.mover, self.lattice = rules, strategy, mover, Lattice(rules, 2, 1)
        self._evaluator, self._further = Evaluator(turn_graph(rules)), safe_lead(rules, 2)
        self._steps = self.lattice.scores // STEP
        # [own score, the other's score before their bank, and after it, state - 1, value]
        self._offered = np.zeros((*[self.lattice.size] * 3, rules.dice_set.full, 2))
        self._kept_last_turns: LRUCache[int, Chances] = LRUCache(last_turns_kept)
        self._last_turn_by_deficit: dict[tuple[int, bool], Chances] = {}

    def _after_reply(self, plan: Plan, seat: Seat, rolling: Chances, totals: Integers) -> Chances:
        """Give the values at some offers, [total, state - 1, ...], from those of rolling."""
        takes = offers_taken(plan, self.rules).take(totals, axis=0, mode="clip") & seat.may_piggyback(self.rules)
        return np.where(takes[..., None], rolling.take(totals, axis=0, mode="clip"), rolling[0, START])

    def _last_turn(self, seat: Seat, lead: int) -> Chances:
        """Find the share of the win in the game's last turn, by the offer: [total, state - 1]."""
        rules, key = self.rules, (lead - seat.score, seat.on_board)
        if key in self._last_turn_by_deficit:
            return self._last_turn_by_deficit[key]
        situation = Situation(rules, (seat, Seat(lead)), mover=self.mover)
        plan, totals = self.strategy.plan(situation), np.arange(to_steps(key[0] + rules.target) + 2)
        scores = np.minimum(seat.score + STEP * totals, rules.cap)
        ends = np.zeros((len(totals), rules.dice_set.full, 2))
        ends[..., 0] = situation.ending.shares(np.column_stack([scores, np.full_like(scores, lead)]))[:, :1]
        rolling = self._evaluator.rolling(plan, limits_for(plan, situation), ends, len(totals) + self._further)
        shares = self._after_reply(plan, seat, rolling[..., :1], totals)[..., 0]
        if self.strategy.built_in and rules.score_cap is None:
            self._last_turn_by_deficit[key] = shares
        return shares

    def _last_turns(self, own: int) -> Chances:
        if own not in self._kept_last_turns:
            self._kept_last_turns[own] = self._last_turns_of(own)
        return self._kept_last_turns[own]

    def _last_turns_of(self, own: int) -> Chances:
        """Tabulate the last turn of one score: [the other's score before, steps that it passes the target by, hand]."""
        rules, target = self.rules, to_steps(self.rules.target)
        last_turn = lru_cache(1)(lambda lead: self._last_turn(self.lattice.seat_at(own), lead))
        by_lead = [
            last_turn(rules.capped(STEP * lead)).take(lead - self._steps, axis=0, mode="clip")
            for lead in range(target, target + self._further)
        ]
        return np.stack(by_lead, axis=1)

    def situation(self, own: int, other: int) -> Situation:
        return Situation(self.rules, (self.lattice.seat_at(own), self.lattice.seat_at(other)), mover=self.mover)

    def ends(self, own: int, other: int, rival: "Side") -> Chances:
        """Give the values after banking in the turn between two score indices: [total, state - 1, value]."""
        needed, below = to_steps(self.rules.target) - self._steps[own], rival._offered[other, own, own + 1 :]
        has_last_turn = ending_of(self.rules).final_turns(2, self.mover)
        ends = np.zeros((needed + (self._further if has_last_turn else 1), self.rules.dice_set.full, 2))
        ends[needed - len(below) : needed] = below
        if has_last_turn:
            ends[needed:, :, 0], ends[needed:, :, 1] = rival._last_turns(other)[own], 1
        ends[..., 0] = 1 - ends[..., 0]
        return ends

    def turn(self, own: int, other: int, rival: "Side", plan: Plan | None = None) -> tuple[Plan, Chances]:
        """Play that turn, by the strategy's plan unless another is given. Returns it, and `Evaluator.rolling`."""
        situation, ends = self.situation(own, other), self.ends(own, other, rival)
        plan, top = (
            plan or self.strategy.plan(situation),
            max(len(ends), self._steps[other] + self._further) + self._further,
        )
        return plan, self._evaluator.rolling(plan, limits_for(plan, situation), ends, top)

    def keep(self, own: int, other: int, plan: Plan, rolled: Chances, after_farkle: Chances) -> None:
        """Store a turn's values at its offers, now that the value after a farkle is known."""
        totals = self._steps[other] - self._steps[:other]
        rolled = rolled[: self._steps[other] + 1]
        rolling = rolled[..., :2] + rolled[..., 2:] * after_farkle + [0, 1]
        self._offered[own, :other, other] = self._after_reply(plan, self.lattice.seat_at(own), rolling, totals)


class Pairing:
    """The game between two sides. Their turns are worked out from the highest scores down."""

    def __init__(self, rules: Rules, first: Strategy, second: Strategy, first_mover: int) -> None:
        self.size, last = Lattice(rules, 2, 1).size, rules.movers(2) - 1
        # The first side's score changes slowly, so it needs only one table of last turns at a time.
        self.ours, self.theirs = Side(rules, first, first_mover, 1), Side(rules, second, last - first_mover, self.size)

    def positions(self, watcher: Watcher) -> Iterator[tuple[int, int]]:
        """Yield the score indices of the first side and the second, in the order in which they must be settled."""
        for own in reversed(range(self.size)):
            yield from ((own, other) for other in reversed(range(self.size)))
            watcher.advance(Progress("compare", self.size - own, self.size))

    def settle(self, own: int, other: int, ours: tuple[Plan, Chances], theirs: tuple[Plan, Chances]) -> Chances:
        """Solve a cycle from each side's `turn`. Returns [side to move][the first side's chance, the turns to come]."""
        (wins, turns, p), (their_wins, their_turns, q) = ours[1][0, START], theirs[1][0, START]
        outcomes = np.array([[wins, 1 - wins - p, 1 + turns, p], [1 - their_wins - q, their_wins, 1 + their_turns, q]])
        if close_cycle_from_python(outcomes, values := np.empty((2, 3))) < ENDLESS:
            raise EndlessGameError(self.ours.strategy, self.theirs.strategy)
        self.ours.keep(own, other, *ours, values[1, ::2])
        self.theirs.keep(other, own, *theirs, values[0, 1:])
        return values[:, ::2]


def solve_pairing(rules: Rules, first: Strategy, second: Strategy, first_mover: int, watcher: Watcher) -> Chances:
    """Solve the game. Returns `Pairing.settle` for its start."""
    game = Pairing(rules, first, second, first_mover)
    for own, other in game.positions(watcher):
        found = game.settle(
            own, other, game.ours.turn(own, other, game.theirs), game.theirs.turn(other, own, game.ours)
        )
    return found
