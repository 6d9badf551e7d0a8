"""Solve two-player cycles in which a bank's value depends on the state, as it does under piggybacking.

Besides its chances, a position then stores its *offers*: the mover's chance on rolling at each turn total and
state that the other player can have banked. The total is given by the score that they banked it from.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from farkle.kernels.game import ENDLESS, START, STEP, Lattice, Rotation, Situation, turn_graph
from farkle.kernels.turn import Chances, Integers, PassCall, Stored, TurnValues, plain_spec
from farkle.kernels.turn.cycle import close_cycle_from_python, store_cycle_from_python
from farkle.kernels.turn.lanes import SuccessorValues, plain_turn
from farkle.kernels.turn.offers import OfferTurn, bank_between_two, in_lanes, offers_by_total, totals_that_differ

ReadOffers = Callable[[int, tuple[slice, ...]], Stored]
"""From the mover's seat and a region of [mover's score, other's score, other's score before], gives [..., state]."""

_TOLERANCE = 1e-12  # the most that a chance after a farkle may still move
_ROUNDS = 50


class BlockOffers:
    """The offers that the banks of one rotation of a block make."""

    def __init__(self, lattice: Lattice, rotation: Rotation, read: ReadOffers, *, is_solved: bool) -> None:
        self._lattice, self._mover = lattice, rotation.mover
        self.own, self.other = own, other = lattice.spans(rotation.numbers)
        first = own.start if is_solved else own.stop
        ahead = read((rotation.mover + 1) % lattice.movers, (other, slice(first, None), own))
        # [other's cell, row, mover's cell, state - 1]: the other's chance. Rows are the mover's new scores.
        self.made = np.pad(ahead, ((0, 0), (first - own.start, 0), (0, 0), (0, 0)))

    def by_total(self, turn: TurnValues, cell: int, other: int) -> Chances:
        """Give `offers_by_total` for one turn."""
        lattice = self._lattice
        seats = lattice.seat_at(self.own.start + cell), lattice.seat_at(self.other.start + other)
        pair, totals = (
            Situation(lattice.rules, seats, mover=self._mover),
            totals_that_differ(lattice.rules, len(turn.bank)),
        )
        return offers_by_total(pair, self.made[other, cell + 1 :, cell], totals)

    def totals_received(self, cell: int, other: int) -> Integers:
        """List the total that the mover is offered, in steps, for each score that the other can have banked from."""
        lattice, index = self._lattice, self.other.start + other
        may_take = lattice.seat_at(self.own.start + cell).may_piggyback(lattice.rules)
        return np.asarray((lattice.scores[index] - lattice.scores[: index * may_take]) // STEP)


class OfferSolver:
    """Solves a block's cycles by policy iteration, with the two turns of a cycle in one pass."""

    def __init__(
        self, lattice: Lattice, rotations: list[Rotation], successors: SuccessorValues, read: ReadOffers
    ) -> None:
        self._rules, self._successors = lattice.rules, successors
        self._graph = turn_graph(lattice.rules)
        self._spec = replace(plain_spec(self._graph, 1, self._graph.size), lanes=2)
        self._offers = [BlockOffers(lattice, rotation, read, is_solved=False) for rotation in rotations]
        # By rotation: [mover's cell, other's cell, the other's score before, state - 1]
        self.received: list[Stored] = [
            np.zeros((each.made.shape[2], len(each.made), each.other.stop, self._graph.size), each.made.dtype)
            for each in self._offers
        ]

    def _settle(self, both: PassCall, after_farkle: Chances) -> tuple[Chances, float]:
        """Iterate from a guess at each chance after a farkle. Returns the chances, and how far they last moved."""
        outcomes, chances = np.empty((2, 3)), np.empty((2, 2))
        for _ in range(_ROUNDS):
            own, farkles = both.run(after_farkle).rolled[0, START]
            wins = own - farkles * after_farkle  # through banking
            loses = np.maximum(1 - farkles - wins, 0)
            outcomes[...] = (wins[0], loses[0], farkles[0]), (loses[1], wins[1], farkles[1])
            if close_cycle_from_python(outcomes, chances) < ENDLESS:  # a game that never ends is shared
                chances[...] = 0.5
            assumed, after_farkle = after_farkle, chances[::-1].diagonal().copy()
            if (moved := float(np.abs(after_farkle - assumed).max())) <= _TOLERANCE:
                break
        return chances, moved

    def solve(self, cells: Integers) -> tuple[float, bool]:
        """Solve and store one cycle. Returns its regret, and whether it settled."""
        first, second = cells.tolist()
        cycle, turns, received = [(0, first, second), (-1, second, first)], [], []
        for rotation, cell, other in cycle:
            turn = plain_turn(self._graph, self._successors, rotation, other, cell)
            bank = bank_between_two(turn.bank, self._offers[rotation].by_total(turn, cell, other))
            received.append(self._offers[rotation].totals_received(cell, other))
            higher = self._successors.chances[
                rotation, other, cell + 1 : self._successors.last_row[rotation] + 1, 0, -1
            ]
            guess = min(max(2 * higher[0] - higher[:2][-1], 0), 1)  # in line with the next two scores
            turns.append(OfferTurn(bank, guess, turn.limit, received[-1].max(initial=0) + 1))
        both = in_lanes(self._spec, self._rules, turns)
        chances, moved = self._settle(both, np.array([turn.after_farkle for turn in turns], float))
        if abs(chances[0, 0] - chances[1, 0]) < ENDLESS:
            # A turn is worth no more than a farkle here. Then any chance at which each player is content to wait
            # agrees with itself. The true one is the nearest to a shared game, which either player can insist on.
            chances, moved = self._settle(both, np.full(2, 0.5))
        store_cycle_from_python(self._successors, cells, chances)
        for lane, (rotation, cell, other) in enumerate(cycle):
            offers, before = self.received[rotation][cell, other], self._offers[-1 - rotation]
            offers[: len(received[lane])] = both.rolled[received[lane], :, 0, lane]
            before.made[cell, other] = offers[before.own]
        return moved, moved <= _TOLERANCE
