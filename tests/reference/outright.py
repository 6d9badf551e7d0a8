"""A two-player game that is too long to solve by repeating turns: policy iteration, with a sparse LU each time."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from .seats import Seat, every_seat

SETTLED = 2e-9  # the largest correction that counts as none; rounding times the game's length is a little less


class Traced:
    """An ending whose columns are the mover's chance, then a 1 for the seat that they end on, if play goes on."""

    lead = None

    def __init__(self, ending, numbers):
        self.ending, self.numbers = ending, numbers

    def ended(self, seat):
        row = np.zeros(1 + len(self.numbers))
        row[0] = self.ending.ended(seat)[0]
        if seat in self.numbers:
            row[1 + self.numbers[seat]] = 1
        return row

    def banked(self, scores):
        rows = np.zeros((len(scores), 1 + len(self.numbers)))
        rows[:, 0] = self.ending.banked(scores)[:, 0]
        for row, score in zip(rows, scores.tolist(), strict=True):
            if (number := self.numbers.get(Seat(score, 0, True))) is not None:
                row[1 + number] = 1
        return rows


def solve_outright(game, first_guess):
    """{position: the mover's chance}. `first_guess(position)` only saves rounds: the linear system sets the result."""
    seats, positions = every_seat(game.rules), game.positions()
    numbers = {seat: number for number, seat in enumerate(seats)}
    places = {position: place for place, position in enumerate(positions)}
    chances = np.array([first_guess(position) for position in positions])

    def values(position):
        return chances[places[position]], 1 - chances[places[position]]

    for _ in range(30):
        played, onward = np.zeros(len(positions)), sparse.lil_array((len(positions),) * 2)
        for place, position in enumerate(positions):
            mover, ending = game._situation(position, values, None)
            played[place], *ends = game._play(mover, Traced(ending, numbers), place=game._place(position))[0]
            for number in np.flatnonzero(ends):
                onward[place, places[position[1], seats[number], *ending.next_mover]] = ends[number]
        # What the next mover gains, this one loses.
        correction = splu((sparse.eye_array(len(positions)) + onward).tocsc()).solve(played - chances)
        chances = (chances + correction).clip(0, 1)
        if np.abs(correction).max() <= SETTLED:
            return dict(zip(positions, chances.tolist(), strict=True))
    raise ValueError("the policies do not settle")
