"""Follow a strategy's turns in a two-player game, and lay them out as the transitions of a Markov chain."""

from collections.abc import Hashable, Sequence
from functools import cache

import numpy as np

from farkle.kernels.evaluate.chain import Side
from farkle.kernels.evaluate.plans import PlanSet
from farkle.kernels.evaluate.turn_set import Position, turn_set
from farkle.kernels.game import STEP, Lattice, Rules, Seat, ending_of, to_steps
from farkle.kernels.solve.play_off import hopeless_deficit
from farkle.kernels.turn import Chances
from farkle.strategies.strategy import Strategy

# A chaser's plan has a row for each step of the deficit, so all plans at once would take its square in memory.
_LAST_TURNS_TOGETHER = 64


class TurnFollower(Side):
    """Follows one strategy's turns from one seat of the table, against each of the other player's seat numbers."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover, self.seats = rules, strategy, mover, Lattice(rules, 2, 1).numbered_seats
        lines: dict[Hashable, int] = {}  # by what the strategy sees of its opponent
        line = [lines.setdefault(strategy.view_of(seat), len(lines)) for seat in self.seats]
        super().__init__(rules, mover, line, strategy.graph(rules.for_seat(mover)))
        self._last_turns: dict[Seat, Chances] = {}
        # The steps by which a chaser can pass the leader, that are told apart
        self._margins = hopeless_deficit(rules) if ending_of(rules).is_play_off else 1
        self._after_passing = cache(self._solve_after_passing)
        # Whether the game's last turn depends on the scores only through their difference
        self.goes_by_deficit = strategy.goes_by_differences and rules.score_cap is None
        # By line: [mover], the chance of winning on the spot; [mover, steps past the target], of ending there
        self._endings: dict[int, tuple[Chances, Chances]] = {}

    def plans(self, positions: Sequence[Position]) -> PlanSet:
        return self.strategy.plan_many(self.rules, self.mover, positions)

    def settled(self, other_number: int, rival: "TurnFollower") -> Chances:
        """Follow every turn against one seat number, and return each turn's chance of ending the game.

        Returns [mover's seat number][the mover's chance, the rival's chance, the turns], counting only the games
        that end in this turn or in a last turn after it.
        """
        line, other = self._transitions.line[other_number], self.seats[other_number]
        if other.spent > self.rules.for_seat(rival.mover).badge.uses:  # no game comes there
            return np.zeros((len(self.seats), 3))
        if line not in self._endings:
            if self.strategy.view_of(other) == other:  # no other seat will ask for a line
                self._endings.clear()
            plans = self.plans([(mover, other) for mover, _ in self.turns.positions])
            ends = self.follower.follow(plans, self.turns.layers, gains=to_steps(self.rules.target) + 1)
            self._endings[line] = ends.won, self.add_line(line, ends)
        won, beyond = self._endings[line]
        reached, last_turns = beyond.sum(axis=1), ending_of(self.rules).final_turns(2, self.mover)
        overtaken = further_turns = np.zeros(len(won))
        if last_turns:
            overtaken, further_turns = (beyond @ (rival.chasing(other, beyond.shape[1]) @ rival._after_passing(self))).T
        return np.column_stack([won + reached - overtaken, overtaken, 1 + further_turns])

    def _solve_after_passing(self, leader: "TurnFollower") -> Chances:
        """Value each way in which a chaser's turn ends: [column of `chasing`][their share, the turns from that on]."""
        worths = np.array([[0, 1], [0.5, 1], *[[1, 1]] * self._margins, [1, 1]])
        if not ending_of(self.rules).is_play_off:
            return worths
        # To pass by x steps is worth 1, less what the other's answer from x behind is worth, and so on in turn.
        answer, reply = (side.chasing(Seat(self.rules.target - STEP), self._margins) for side in (leader, self))
        passing, signs = slice(2, -1), np.array([-1, 1])
        both_pass = answer[:, passing] @ reply[:, passing]
        in_two_turns = worths[passing] + signs * (answer @ worths) + answer[:, passing] @ (reply @ worths)
        worths[passing] = np.linalg.solve(np.eye(self._margins) - both_pass, in_two_turns - both_pass @ worths[passing])
        return worths

    def _by_margin(self, positions: Sequence[tuple[Seat, Seat]]) -> Chances:
        """Follow a chaser's turn from each of some positions, to the columns of `chasing`."""
        turns = turn_set(self.rules, self.mover, positions)
        ends = self.follower.follow(self.plans(turns.positions), turns.layers)
        banked = np.minimum(ends.lowest + np.arange(ends.banked.shape[1]), to_steps(self.rules.cap))
        leads, width = np.array([to_steps(leader.score) for _, leader in positions])[:, None], self._margins + 3
        found = np.zeros(len(positions) * width)
        for chances, scores in ((ends.banked, banked), (ends.farkled, turns.farkled_to)):
            places = np.clip(scores - leads, -1, self._margins) + 1 + width * np.arange(len(positions))[:, None]
            found += np.bincount(places.ravel(), chances.ravel(), len(found))
        found[width - 1 :: width] = ends.won
        return found.reshape(-1, width)

    def overtaking(self, mover: Seat, leads: int) -> Chances:
        """List the mover's share of the win in the game's last turn, against so many scores from the target up."""
        return np.asarray(self.chasing(mover, leads) @ self._after_passing(self)[:, 0])

    def chasing(self, mover: Seat, leads: int) -> Chances:
        """List how the mover's turn ends against so many scores from the target up.

        Returns [lead][behind, level, one step ahead, and so on, and last a win on the spot].
        """
        rules, first = self.rules, 0
        if self.goes_by_deficit:  # one list serves all scores, from that of a mover who is one step short of the target
            first, mover = to_steps(rules.target - mover.score) - 1, Seat(rules.target - STEP, mover.farkles)
        known = self._last_turns.get(mover, np.empty((0, self._margins + 3)))
        while len(known) < first + leads:
            further = range(STEP * len(known), STEP * min(len(known) + _LAST_TURNS_TOGETHER, first + leads), STEP)
            if self.goes_by_deficit:
                positions = [(Seat(mover.score - points, mover.farkles), Seat(rules.target)) for points in further]
            else:
                positions = [(mover, Seat(rules.capped(rules.target + points))) for points in further]
            known = self._last_turns[mover] = np.vstack([known, self._by_margin(positions)])
        return known[first : first + leads]
