"""Work out the exact result of one strategy against another under piggybacking.

A turn can begin at any offer, so there are too many states for `compare`'s chain. This works back from the
end of the game instead, as the solver does. A *value* is the mover's chance and the mean number of turns to come.
"""

from functools import lru_cache

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.backward import Evaluator
from farkle.kernels.evaluate.plans import Plan, limits_for
from farkle.kernels.game import FULL, STEP, Lattice, Rules, Seat, Situation, ending_of, hands_of, safe_lead, to_steps
from farkle.kernels.turn import Chances, Integers
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy, offers_taken


class EndlessGameError(FarkleError):
    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")


def floats_needed(rules: Rules) -> int:
    """Count the numbers that a comparison holds: both sides' values at every offer, and one side's last turns."""
    size = Lattice(rules, 2, 1).size
    return size**2 * rules.dice_set.full * (2 * size + safe_lead(rules, 2) * ending_of(rules).has_final_round)


class _Side:
    """One strategy in one seat, with its value at each offer that has been worked out."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int, last_turns_kept: int) -> None:
        self.rules, self.strategy, self.mover, self.lattice = rules, strategy, mover, Lattice(rules, 2, 1)
        self._evaluator, self._further = Evaluator(hands_of(rules)), safe_lead(rules, 2)
        self._steps = self.lattice.scores // STEP
        # [own score, the other's score before their bank, and after it, hand - 1, value]; half is never touched
        self._offered = np.zeros((*[self.lattice.size] * 3, rules.dice_set.full, 2))
        self._last_turns = lru_cache(last_turns_kept)(self._last_turns_of)
        self._last_turn_by_deficit: dict[tuple[int, bool], Chances] = {}

    def _after_reply(self, plan: Plan, seat: Seat, rolling: Chances, totals: Integers) -> Chances:
        """Give the values at some offers, [total, hand - 1, ...], from those of rolling."""
        takes = offers_taken(plan, self.rules).take(totals, axis=0, mode="clip") & seat.may_piggyback(self.rules)
        return np.where(takes[..., None], rolling.take(totals, axis=0, mode="clip"), rolling[0, FULL])

    def _last_turn(self, seat: Seat, lead: int) -> Chances:
        """Find the share of the win in the game's last turn, by the offer: [total, hand - 1]."""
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

    def _last_turns_of(self, own: int) -> Chances:
        """Tabulate the last turn of one score: [the other's score before, steps that it passes the target by, hand]."""
        rules, target = self.rules, to_steps(self.rules.target)
        last_turn = lru_cache(1)(lambda lead: self._last_turn(self.lattice.seat_at(own), lead))
        by_lead = [
            last_turn(rules.capped(STEP * lead)).take(lead - self._steps, axis=0, mode="clip")
            for lead in range(target, target + self._further)
        ]
        return np.stack(by_lead, axis=1)

    def turn(self, own: int, other: int, rival: "_Side") -> tuple[Plan, Chances]:
        """Play the turn between two score indices. Returns the plan, and `Evaluator.rolling`."""
        situation = Situation(self.rules, (self.lattice.seat_at(own), self.lattice.seat_at(other)), mover=self.mover)
        needed, below = to_steps(self.rules.target) - self._steps[own], rival._offered[other, own, own + 1 :]
        ends = np.zeros((needed + (self._further if situation.chasers else 1), self.rules.dice_set.full, 2))
        ends[needed - len(below) : needed] = below
        if situation.chasers:
            ends[needed:, :, 0], ends[needed:, :, 1] = rival._last_turns(other)[own], 1
        ends[..., 0] = 1 - ends[..., 0]
        plan, top = self.strategy.plan(situation), max(len(ends), self._steps[other] + self._further) + self._further
        return plan, self._evaluator.rolling(plan, limits_for(plan, situation), ends, top)

    def keep(self, own: int, other: int, plan: Plan, rolled: Chances, after_farkle: Chances) -> None:
        """Store a turn's values at its offers, now that the value after a farkle is known."""
        totals = self._steps[other] - self._steps[:other]
        rolled = rolled[: self._steps[other] + 1]
        rolling = rolled[..., :2] + rolled[..., 2:] * after_farkle + [0, 1]
        self._offered[own, :other, other] = self._after_reply(plan, self.lattice.seat_at(own), rolling, totals)


def solve_pairing(rules: Rules, first: Strategy, second: Strategy, first_mover: int, watcher: Watcher) -> Chances:
    """Solve the game. Returns [the side that begins][the first side's chance, the mean number of turns]."""
    size, last = Lattice(rules, 2, 1).size, rules.movers(2) - 1
    # The first side's score changes slowly in the loops below, so it needs only one table of last turns at a time.
    ours, theirs = _Side(rules, first, first_mover, 1), _Side(rules, second, last - first_mover, size)
    for own in reversed(range(size)):
        for other in reversed(range(size)):
            our_plan, our_rolls = ours.turn(own, other, theirs)
            their_plan, their_rolls = theirs.turn(other, own, ours)
            wins, turns, farkles = np.transpose([our_rolls[0, FULL], their_rolls[0, FULL]])
            if farkles.prod() > 1 - 1e-9:
                raise EndlessGameError(first, second)
            chances = (wins + farkles * (1 - wins - farkles)[::-1]) / (1 - farkles.prod())
            lengths = (1 + turns + farkles * (1 + turns)[::-1]) / (1 - farkles.prod())
            ours.keep(own, other, our_plan, our_rolls, np.array([1 - chances[1], lengths[1]]))
            theirs.keep(other, own, their_plan, their_rolls, np.array([1 - chances[0], lengths[0]]))
        watcher.advance(Progress("compare", size - own, size))
    return np.array([[chances[0], lengths[0]], [1 - chances[1], lengths[1]]])
