"""Bound the error that a sweep leaves in a table with a penalty.

A sweep's change is no such bound. Each penalty in a game adds up to that much error, and under harsh rules a game has
millions of them. So the penalties have to be counted, and the table itself can do that:

A player's chance v moves up and down in play, but stays the same on average. Since g(v) = sqrt(v (1 - v)) is concave,
each move lowers the mean of g, and g cannot fall below 0. A farkle that takes the chance from x to y lowers it by at
least (its probability) x swing^2 / (2 g(x)), where swing = sqrt(x (1 - y)) - sqrt(y (1 - x)), whatever the turn's other
outcomes are. The same farkle adds an error of (its probability) x c, where c is how far the sweep moved y after the
turn had read it. The probabilities cancel. So the errors of a whole game add up to at most the largest g, times the
largest ratio of c to that fall, anywhere in the table. The error c may itself lessen the fall by c / (2 g(x)).

Nothing here depends on how the turns are played. Between two players it therefore bounds the distance from the game's
true value. With more, it bounds the distance from the chances that result when everybody follows the table.
"""

from math import sqrt

import numpy as np

from farkle.kernels.game import Lattice, Rotation, lift_chance, turn_graph
from farkle.kernels.turn import NEGLIGIBLE, Chances, Stored
from farkle.kernels.turn.lanes import FARKLE_COUNT, FARKLE_ROW, exits_in_block, lowest_index

_ROUNDING = 4  # units in the last place, that a pass may add to a chance


def _rest(chances: Chances) -> Chances:
    """Give 1 minus each seat's chance, as the sum of the others'. That keeps the digits of a near certainty."""
    return chances @ (1 - np.eye(chances.shape[-1]))


def _moved(now: Chances, before: Chances, precision: float) -> Chances:
    """Bound how far each seat's chance has moved, with rounding, from the smaller of itself and the rest."""
    rest = _rest(now)
    moved = np.where(now < rest, np.abs(now - before), np.abs(rest - _rest(before)))
    moved += _ROUNDING * precision * np.minimum(now, rest)
    return np.where(moved > NEGLIGIBLE, moved, 0)


def _error_by_fall(start: Chances, farkled: Chances, moved: Chances) -> Chances:
    """Give the ratio of a farkle's error to the fall that it brings. The arguments are [..., seat]."""
    rest = _rest(start)
    swing = np.sqrt(start * _rest(farkled)) - np.sqrt(farkled * rest)
    fall = ((swing**2 - moved) / (2 * np.sqrt(start * rest) + NEGLIGIBLE)).sum(axis=-1)
    error = moved.max(axis=-1)
    return np.asarray(np.divide(error, fall, out=np.where(error > 0, np.inf, 0), where=fall > 0))


def sweep_error(lattice: Lattice, rotation: Rotation, stored: Stored, now: Stored, before: Stored) -> float:
    """Bound the error that one block's turns can bring into any chance. The largest over all blocks is the table's.

    stored: the block's chances, [cell, farkle count, for each seat in turn, then seat].
    now and before: in this sweep and in the one before, the chances once the mover's turn is over. They have the
    same axes with the mover last, whose scores run from `lowest_index` to the block's highest.
    """
    seats, precision, number = lattice.players, float(np.finfo(stored.dtype).eps), rotation.numbers[0]
    graph, first_row = turn_graph(lattice.rules.for_seat(rotation.mover)), lattice.span(number).start
    first_row -= lowest_index(lattice, number)
    starts = stored.reshape(*stored.shape[:2], -1, seats).astype(np.float64)  # [cell, farkle count, line, seat]

    def by_row(chances: Stored) -> Chances:
        """Take the chances with no farkles counted for the mover: [row, line, seat], the mover's seat first."""
        return np.roll(chances[..., 0, :].reshape(-1, chances.shape[-3], seats), 1, -1).swapaxes(0, 1).astype(float)

    farkled = by_row(now)
    moved = _moved(farkled, by_row(before), precision)
    exits = exits_in_block(lattice, number)[: len(starts)]  # [cell, farkle count, layer, field]
    own_rows = first_row + np.arange(len(starts))[:, None, None]
    reads_old = (exits[..., FARKLE_COUNT] == 0) & (exits[..., FARKLE_ROW] <= own_rows)
    cells, counts = np.nonzero(reads_old.any(axis=-1))
    starts, reads_old = starts[cells, counts], reads_old[cells, counts]  # from here on the first axis is these turns
    rows = np.minimum(exits[cells, counts, :, FARKLE_ROW], len(farkled) - 1)
    errors = [moved[rows[:, layer]] * reads_old[:, layer, None, None] for layer in range(rows.shape[1])]
    ratios = np.max([_error_by_fall(starts, farkled[rows[:, k]], error) for k, error in enumerate(errors)], axis=0)
    least_farkle = graph.farkle_chance(graph.size)
    if graph.lift and least_farkle:
        # A penalty after a secure straight may leave the chance just as it was, and so bring no fall. Its error can
        # be charged to a farkle of the first roll instead, in proportion to their probabilities.
        later = sum(error * lift_chance(graph) ** layer for layer, error in enumerate(errors) if layer)
        charged = _error_by_fall(starts, farkled[rows[:, 0]], errors[0] + later / least_farkle)
        ratios = np.where(reads_old[:, :1], np.minimum(ratios, charged), ratios)
    return min(sqrt(seats - 1) * float(ratios.max(initial=0)), 1.0)
