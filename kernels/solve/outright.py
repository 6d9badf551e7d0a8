"""Solve a two-player game with a penalty outright, where its sweeps would take too long, and prove the result's error.

The method is policy iteration on the whole table. With both players' policies fixed, the game is a Markov chain, whose
linear system gives the next chances.

For the proof, the game is solved twice more: once with a tiny gift to the first player in every turn, and once with
the gift to the second. Chances that no turn can raise for a player, however it is played, are an upper bound on that
player's true chances. The gift outweighs rounding, so the two results have that property, and enclose the true values.

A *state* is the start of a turn: [the side to move, the other's seat number, the mover's]. Its *value* is side 0's
chance. Side 0 has the first seat, where the seats differ.
"""

from collections.abc import Callable
from math import exp

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.best_plans import LinePlanner, lattice_exits
from farkle.kernels.evaluate.chain import VALUES, Side
from farkle.kernels.game import Lattice, to_steps
from farkle.kernels.solve.limits import OUTRIGHT
from farkle.kernels.solve.long_chain import solve_chain
from farkle.kernels.turn import Chances

_GIFT = OUTRIGHT.gift
_GOES_ON = 1 - OUTRIGHT.leak


class TooLongError(FarkleError):
    code = "too-long"

    def __init__(self) -> None:
        super().__init__(
            f"under these rules even perfect players need over {OUTRIGHT.most_turns:,} turns on average to finish"
            " some games, which is too long to solve; ease the penalty or its floor, or make scoring likelier"
        )


class UnsettledError(FarkleError):
    def __init__(self) -> None:
        super().__init__(
            f"the best play under these rules was not found within the limit of {OUTRIGHT.most_rounds} rounds;"
            " ease the penalty or its floor, or make scoring likelier"
        )


class _Side(Side):
    """Plays one side's turns against each seat number of the other's."""

    def __init__(self, lattice: Lattice, side: int, line_shape: tuple[int, ...]) -> None:
        rules, mover = lattice.rules, side % lattice.movers
        super().__init__(rules, mover, range(lattice.size * rules.farkle_counts))
        self._lattice, self._rows = lattice, line_shape[0]
        movers = [seats[0] for seats in self.turns.positions]
        self._lines, self._wanted = np.empty((1, *line_shape)), np.array([(0, number) for number in range(len(movers))])
        exits = lattice_exits(rules, movers, after_lift=rules.secure_straight)
        self._planner = LinePlanner(rules.for_seat(mover), exits, self._lines)

    def best_ends(self, line: Chances, other: int) -> tuple[Chances, Chances]:
        """Play every turn on a line, [row, farkle count], as well as can be, and enter them as those against `other`.

        Returns the chances of ending on each entry of the flattened line, [seat number, entry], and of winning at once.
        """
        self._lines[0] = line
        ends, lattice = self.follower.follow(self._planner.plans(self._wanted), self.turns.layers), self._lattice
        self.add_line(other, ends._replace(banked=_GOES_ON * ends.banked, farkled=_GOES_ON * ends.farkled))
        movers, (farkle_rows, counts) = np.arange(len(ends.won))[:, None], np.divmod(self.farkle_seats, line.shape[1])
        steps_up = ends.lowest + np.arange(ends.banked.shape[1]) - to_steps(lattice.rules.target)
        chances = np.zeros((len(movers), *line.shape))
        np.add.at(chances[..., 0], (movers, (lattice.size + steps_up).clip(0, self._rows - 1)), ends.banked)
        np.add.at(chances, (movers, np.minimum(farkle_rows, self._rows - 1), counts), ends.farkled)
        return chances.reshape(len(movers), -1), ends.won

    def least_finishing_chance(self) -> float:
        """Find the chance of reaching the target by playing for nothing else, from the worst seat number.

        After each turn the attempt is given up with a chance of 1 in `most_turns`. Returns 1 if the search fails.
        """
        counts, goes_on = self._lattice.rules.farkle_counts, 1 - 1 / OUTRIGHT.most_turns
        seats = self._lattice.size * counts
        line = np.append(np.linspace(0.1, 0.9, seats), np.ones(self._rows * counts - seats))
        for _ in range(OUTRIGHT.most_rounds):
            ends, won = self.best_ends(line.reshape(self._rows, counts), 0)
            chances = np.linalg.solve(np.eye(seats) - goes_on * ends[:, :seats], won + ends[:, seats:].sum(axis=1))
            if np.allclose(line[:seats], goes_on * chances, rtol=1e-6, atol=1e-12):
                return float(chances.min())
            line[:seats] = goes_on * chances.clip(0, 1)
        return 1


class _Game:
    """Plays every turn against given values, and solves the chain of the policies that it found last."""

    def __init__(self, lattice: Lattice, lines: Chances, report: Callable[[float], None]) -> None:
        self._report, self._seats, self._line_shape = report, lines.shape[1], lines.shape[2:]
        self._lines_played = 0
        self._sides = [_Side(lattice, side, self._line_shape) for side in range(2)]
        # Within `most_turns` of their own turns, a player finishes with at most e times that chance. If that adds up
        # to under a half, the game is too long however it is played, which is quicker to find than its best play.
        if exp(1) * sum(side.least_finishing_chance() for side in self._sides) < 0.5:
            raise TooLongError
        flat = np.stack([lines[0], 1 - lines[-1]]).reshape(2, self._seats, -1)
        self.first_guess = flat[::-1, :, : self._seats].swapaxes(1, 2).copy()
        self._past_target = flat[..., self._seats :]  # [side, the other's seat number, entry of the line]

    def _report_progress(self) -> None:
        self._report(min(self._lines_played / (2 * self._seats * OUTRIGHT.usual_rounds), 0.99))

    def play(self, values: Chances) -> Chances:
        """Find the best policies against some values. Returns how far one turn of them would move each value."""
        moves = np.empty_like(values)
        for side, other in np.ndindex(2, self._seats):
            line = np.concatenate([values[1 - side, :, other], self._past_target[side, other]])
            ends, won = self._sides[side].best_ends((1 - line if side else line).reshape(self._line_shape), other)
            # Adding up differences keeps digits that a difference of sums would lose.
            before = values[side, other]
            moves[side, other] = (ends * (line - before[:, None])).sum(axis=1) + won * (1 - side - before)
            self._lines_played += 1
            self._report_progress()
        return moves

    def over_the_game(self, amounts: Chances) -> Chances:
        """Add up an amount for each state over all the turns still to come, on average."""
        sides = [side.transitions() for side in self._sides]
        sides[0].settled[..., 0], sides[1].settled[..., 0] = amounts
        sums = solve_chain(sides, np.zeros((*amounts.shape, VALUES)), self._line_shape[1], self._report_progress)
        return sums[:, :, sides[0].places, 0].swapaxes(1, 2).copy()


def _best_values(game: _Game) -> tuple[Chances, Chances]:
    """Improve both policies until neither changes. Returns each state's value, and the mean number of turns to come."""
    values, rounds_too_long = game.first_guess, 0
    for _ in range(OUTRIGHT.most_rounds):
        moves = game.play(values)
        turns, largest_move = game.over_the_game(np.ones_like(values)), np.abs(moves).max()
        values = (values + game.over_the_game(moves)).clip(0, 1)
        if np.abs(turns).max() <= OUTRIGHT.most_turns:
            if largest_move <= _GIFT / 4:
                return values, turns
        elif largest_move <= OUTRIGHT.nearly_best:  # earlier policies can be far slower than the best ones
            rounds_too_long += 1
            if rounds_too_long == 2:
                raise TooLongError
    raise UnsettledError


def _bound(game: _Game, values: Chances, turns: Chances, sign: int) -> Chances:
    """Find values that the true ones do not exceed, or with a sign of -1, values that they do not fall short of."""
    bound = values + sign * _GIFT * turns
    for _ in range(OUTRIGHT.most_rounds):
        bound = bound.clip(0, 1)
        moves = game.play(bound)
        is_certain = bound == (sign > 0)
        if ((sign * moves <= -_GIFT / 2) | is_certain).all():
            return bound
        bound = bound + game.over_the_game(moves + sign * _GIFT)
    raise UnsettledError


def solve_outright(lattice: Lattice, lines: Chances, report: Callable[[float], None]) -> tuple[Chances, float]:
    """Solve a game from a first guess, or raise a `FarkleError`. `report` is often told what share is done.

    lines: [mover's seat, the other's seat number, row, mover's farkle count], the mover's chance as the turn ends.
    Returns the mover's chance as it begins, [mover's seat, mover's seat number, the other's], and a bound on its error.
    """
    game = _Game(lattice, lines, report)
    values, turns = _best_values(game)
    lowest, highest = (_bound(game, values, turns, sign) for sign in (-1, 1))
    if lattice.movers == 1:  # each side's turn is the other's, and the mean of the two has the least rounding
        values = (values + 1 - values[::-1]) / 2
    error = max((highest - values).max(), (values - lowest).max())
    if error > OUTRIGHT.most_error / 2:  # the rest of that limit is for storing the result
        raise TooLongError
    return np.stack([values[0].T, 1 - values[1].T])[: lattice.movers], float(error)
