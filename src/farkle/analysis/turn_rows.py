"""Follow a strategy's turns in a two-player game, and lay them out as the transitions of a Markov chain."""

from collections.abc import Hashable, Sequence

import numpy as np

from farkle.kernels.evaluate.chain import Transitions
from farkle.kernels.evaluate.follow import Follower, TurnEnds
from farkle.kernels.evaluate.plans import PlanSet, Sight
from farkle.kernels.evaluate.turn_set import Position, TurnSet, turn_set
from farkle.kernels.game import STEP, Lattice, Rules, Seat, ending_of, newcomer, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers
from farkle.strategies.strategy import Strategy

# A chaser's plan has a row for each step of the deficit, so all plans at once would take its square in memory.
_LAST_TURNS_TOGETHER = 64


def _steps_after_farkle(turns: TurnSet) -> Integers:
    """Give the mover's score after a farkle, in steps: [turn, layer]."""
    return np.array([[seat.score // STEP for seat in seats] for seats in turns.after_farkle])


class TurnFollower:
    """Follows one strategy's turns from one seat of the table, against each of the other player's seat numbers."""

    def __init__(self, rules: Rules, strategy: Strategy, mover: int) -> None:
        self.rules, self.strategy, self.mover, self.seats = rules, strategy, mover, Lattice(rules, 2, 1).numbered_seats
        self._follower, lattice = Follower(turn_graph(rules.for_seat(mover))), Lattice(rules, 2, 1)
        self._last_turns: dict[Seat, Chances] = {}
        # Whether the game's last turn depends on the scores only through their difference
        self.goes_by_deficit = (strategy.built_in or strategy.sight == Sight.NONE) and rules.score_cap is None
        # Below the target, a turn's layers and limits are the same against any opponent.
        self._turns = turn_set(rules, mover, [(seat, newcomer(rules)) for seat in self.seats])
        self.layers, self._farkled_to = self._turns.layers, _steps_after_farkle(self._turns)
        farkle_seats = np.array([[lattice.seat_number(seat) for seat in seats] for seats in self._turns.after_farkle])
        lowest, target = int(self.layers.score.min()), to_steps(rules.target)
        first_banks = np.maximum(self.layers.score[:, :1] + 1, to_steps(lattice.lowest_on_board))
        self._in_band = np.arange(lowest, target) >= first_banks  # [mover, column of `TurnEnds.banked`]
        self._in_band &= not rules.piggyback  # see `offer_turns`
        # [the other's seat number] -> line
        lines: dict[Hashable, int] = {}
        line = np.array([lines.setdefault(strategy.view_of(seat), len(lines)) for seat in self.seats])
        self._transitions = Transitions(
            places=np.arange(len(self.seats)).reshape(rules.farkle_counts, -1).T.ravel(),
            line=line,
            bands=np.empty((len(lines), np.count_nonzero(self._in_band))),
            band_starts=np.append(0, self._in_band.sum(axis=1).cumsum()),
            first_bank=lattice.size - self._in_band.sum(axis=1),
            farkle_chance=np.empty((len(lines), *farkle_seats.shape)),
            farkle_seat=np.where(self._farkled_to < target, farkle_seats, 0),
            settled=np.empty(0),  # it depends on how the rival plays a last turn
        )
        # By line: [mover], the chance of winning on the spot; [mover, steps past the target], of ending there
        self._endings: dict[int, tuple[Chances, Chances]] = {}

    def plans(self, positions: Sequence[Position]) -> PlanSet:
        return self.strategy.plan_many(self.rules, self.mover, positions)

    def _follow(self, turns: TurnSet, other: Seat | None = None) -> TurnEnds:
        positions = [(mover, other) for mover, _ in turns.positions] if other else turns.positions
        return self._follower.follow(self.plans(positions), turns.layers)

    def _add_line(self, line: int, other: Seat) -> None:
        ends, target, below = self._follow(self._turns, other), to_steps(self.rules.target), self._in_band.shape[1]
        scores, columns = ends.banked, max(below, self._farkled_to.max() + 1 - ends.lowest)
        if scores.shape[1] < columns:
            scores = np.pad(scores, ((0, 0), (0, columns - scores.shape[1])))
        # After a lift, even a farkle can leave the mover past the target.
        turns, layers = past = np.nonzero(self._farkled_to >= target)
        np.add.at(scores, (turns, self._farkled_to[turns, layers] - ends.lowest), ends.farkled[past])
        ends.farkled[past] = 0
        self._transitions.bands[line] = scores[:, :below][self._in_band]
        self._transitions.farkle_chance[line] = ends.farkled
        if self.strategy.view_of(other) == other:  # no other seat will ask for it
            self._endings.clear()
        self._endings[line] = ends.won, scores[:, below:]

    def settled(self, other_number: int, rival: "TurnFollower") -> Chances:
        """Follow every turn against one seat number, and return each turn's chance of ending the game.

        Returns [mover's seat number][the mover's chance, the rival's chance, the turns], counting only the games
        that end in this turn or in a last turn after it.
        """
        line, other = self._transitions.line[other_number], self.seats[other_number]
        if line not in self._endings:
            self._add_line(line, other)
        won, beyond = self._endings[line]
        reached, last_turns = beyond.sum(axis=1), ending_of(self.rules).final_turns(2, self.mover)
        overtaken = beyond @ rival.overtaking(other, beyond.shape[1]) if last_turns else np.zeros(len(won))
        return np.column_stack([won + reached - overtaken, overtaken, 1 + reached * last_turns])

    def transitions(self, settled: Chances) -> Transitions:
        """Give the turns, once they have been followed against every seat number. `settled` is as it is there."""
        return self._transitions._replace(settled=settled)

    def _shares(self, positions: list[Position]) -> Chances:
        """Find the mover's share of the win in the game's last turn, from each of some positions."""
        turns = turn_set(self.rules, self.mover, positions)
        ends, leads = self._follow(turns), np.array([leader.score for _, leader in positions])[:, None]
        banked = np.minimum(STEP * (ends.lowest + np.arange(ends.banked.shape[1])), self.rules.cap)
        shares = ends.won
        for chances, scores in ((ends.banked, banked), (ends.farkled, STEP * _steps_after_farkle(turns))):
            final_scores = np.stack(np.broadcast_arrays(scores, leads))  # NumPy is quicker with the seats far apart
            shares = shares + (chances * ending_of(self.rules).shares(np.moveaxis(final_scores, 0, -1))[..., 0]).sum(
                axis=1
            )
        return shares

    def overtaking(self, mover: Seat, leads: int) -> Chances:
        """List the mover's share of the win in the game's last turn, against so many scores from the target up."""
        rules, first = self.rules, 0
        if self.goes_by_deficit:  # one list serves all scores, from that of a mover who is one step short of the target
            first, mover = to_steps(rules.target - mover.score) - 1, Seat(rules.target - STEP, mover.farkles)
        known = self._last_turns.get(mover, np.empty(0))
        if further := [STEP * steps for steps in range(len(known), first + leads)]:
            if self.goes_by_deficit:
                positions: list[Position] = [
                    (Seat(mover.score - points, mover.farkles), Seat(rules.target)) for points in further
                ]
            else:
                positions = [(mover, Seat(rules.capped(rules.target + points))) for points in further]
            batches = (
                positions[at : at + _LAST_TURNS_TOGETHER] for at in range(0, len(positions), _LAST_TURNS_TOGETHER)
            )
            known = self._last_turns[mover] = np.concatenate([known, *map(self._shares, batches)])
        return known[first : first + leads]
