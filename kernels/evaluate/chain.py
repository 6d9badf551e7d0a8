"""Solve a two-player game in which both ways of playing are fixed: a Markov chain over the starts of turns.

A state is [side to move, the mover's seat, the other's seat], where a seat is its score index times
the number of farkle counts, plus its count. Each state has two values: side 0's chance of winning,
and the mean number of turns still to come.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.turn import Chances
from farkle.kernels.turn.cycle import ENDLESS, close_cycle

VALUES = 2


class Chain(NamedTuple):
    """Where each state's turn leads. The first three axes of all but `bands` are the state."""

    settled: Chances  # [..., value]: what is known already: this turn, and games that end at or past the target
    bands: Chances  # one band after another: the chances of banking to successive score indices
    band: NDArray[np.int64]  # [..., 3]: a band's start in `bands`, its length, and its first score index
    farkle_chance: Chances  # [..., layer]
    farkle_seat: NDArray[np.int32]  # likewise: the mover's seat afterwards


@subroutine
def _known(chain: Chain, values: Chances, counts: int, side: int, mover: int, other: int) -> tuple[float, float]:
    """Add up a state's two values, leaving out a farkle in the first layer."""
    after = values[1 - side, other]
    chance, turns = chain.settled[side, mover, other, 0], chain.settled[side, mover, other, 1]
    start, length, first = chain.band[side, mover, other]
    for place in range(length):
        chance += chain.bands[start + place] * after[(first + place) * counts, 0]
        turns += chain.bands[start + place] * after[(first + place) * counts, 1]
    for lifts in range(1, chain.farkle_seat.shape[-1]):
        seat = chain.farkle_seat[side, mover, other, lifts]
        chance += chain.farkle_chance[side, mover, other, lifts] * after[seat, 0]
        turns += chain.farkle_chance[side, mover, other, lifts] * after[seat, 1]
    return chance, turns


@kernel
def sweep_chain(chain: Chain, values: Chances, counts: int, outcomes: Chances, closed: Chances) -> float:
    """Update `values` from the highest seats down. Returns the most that a chance moved, or inf for an endless game.

    One sweep is exact unless scores can fall. Two players who both farkle are back where they were,
    and that cycle is closed outright. outcomes, [2, 4], and closed, [2, 3], are scratch for it.
    """
    seats, moved = values.shape[1], 0.0
    for first in range(seats - 1, -1, -1):
        for second in range(seats - 1, -1, -1):
            mine = _known(chain, values, counts, 0, first, second)
            theirs = _known(chain, values, counts, 1, second, first)
            p, after_mine = chain.farkle_chance[0, first, second, 0], chain.farkle_seat[0, first, second, 0]
            q, after_theirs = chain.farkle_chance[1, second, first, 0], chain.farkle_seat[1, second, first, 0]
            loops = after_mine == first and after_theirs == second
            before = values[0, first, second, 0], values[1, second, first, 0]
            if loops:
                for side, (chance, turns), farkles in ((0, mine, p), (1, theirs, q)):
                    outcome = outcomes[side]
                    outcome[0], outcome[1], outcome[2], outcome[3] = chance, 1 - farkles - chance, turns, farkles
                if close_cycle(outcomes, closed) < ENDLESS:
                    return np.inf
                values[0, first, second, 0], values[0, first, second, 1] = closed[0, 0], closed[0, 2]
            for value in range(VALUES):
                if after_mine != first:
                    values[0, first, second, value] = mine[value] + p * values[1, second, after_mine, value]
                values[1, second, first, value] = theirs[value] + q * values[0, first, after_theirs, value]
                if after_mine == first:
                    values[0, first, second, value] = mine[value] + p * values[1, second, first, value]
            moved = max(
                moved, abs(values[0, first, second, 0] - before[0]), abs(values[1, second, first, 0] - before[1])
            )
    return moved
