"""A moment in a game, checked to be one that the rules can lead to."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.hands import choices_of, largest_gain, reachable_dice
from farkle.kernels.game.lattice import first_step
from farkle.kernels.game.rules import MAX_SCORE, MAX_TARGET, STEP, Rules, Seat
from farkle.kernels.game.scoring import DICE, FACES

MAX_TURN = MAX_TARGET

_FINAL_ROUND_MARGIN = 10_000  # points


class ImpossiblePositionError(FarkleError):
    """No game under these rules can come to this."""


def seats_of(
    rules: Rules,
    scores: tuple[int, ...],
    farkles: tuple[int, ...] | None = None,
    on_board: tuple[bool, ...] | None = None,
) -> tuple[Seat, ...]:
    """Unless `on_board` says otherwise, a score of 0 is a newcomer's."""
    for name, given in (("--farkles", farkles), ("--on-board", on_board)):
        if given is not None and len(given) != len(scores):
            raise FarkleError(f"{name} needs one value for each of the {len(scores)} scores")
    on_board = on_board or tuple(score != 0 or rules.newcomer.on_board for score in scores)
    return tuple(map(Seat, scores, farkles or (0,) * len(scores), on_board))


@dataclass(frozen=True)
class Situation:
    """How the players stand during a turn. Everything is in points."""

    rules: Rules
    seats: tuple[Seat, ...]  # mover first, then in playing order

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(seat.score for seat in self.seats)

    @property
    def players_to_move(self) -> int:
        """The seats before the one that began the final round; all of them if it has not begun."""
        for place, seat in enumerate(self.seats):
            if place and seat.score >= self.rules.target:
                return place
        return len(self.seats)

    @property
    def lead(self) -> int | None:
        """The score to beat in the final round; None before it."""
        highest = max(self.seats[1:]).score
        return highest if highest >= self.rules.target else None

    @property
    def in_final_round(self) -> bool:
        return self.lead is not None

    @property
    def totals(self) -> NDArray[np.int64]:
        """A column of turn totals, from 0 to well past what the game needs, for a strategy to decide on."""
        needed = max(self.lead or self.rules.target, self.seats[0].score) - self.seats[0].score
        margin = _FINAL_ROUND_MARGIN if self.rules.has_final_round or self.rules.roll_hot_dice else 0
        return np.arange(0, max(needed + margin, self.rules.min_bank) + STEP, STEP)[:, None]

    @property
    def dice_left(self) -> NDArray[np.int64]:
        """A row of the numbers of dice, to go with `totals`."""
        return np.arange(1, DICE + 1)


@dataclass(frozen=True)
class Position(Situation):
    """The mover is about to roll."""

    turn: int = 0
    dice: int = DICE

    def __post_init__(self) -> None:
        rules = self.rules
        for seat in self.seats:
            self._check_points("score", seat.score, rules.lowest_score, MAX_SCORE)
            self._check_seat(seat)
        if any(map(rules.has_won, self.seats)):
            raise ImpossiblePositionError(f"the game is over: a player has reached {rules.target}")
        if self.scores[0] >= rules.target and not rules.secure_straight:
            raise ImpossiblePositionError(
                f"the mover has {self.scores[0]}, has reached the target of {rules.target} and gets no"
                " more turns; list the player to move first"
            )
        self._check_points("turn total", self.turn, 0, MAX_TURN)
        self._check_dice()

    def _check_points(self, name: str, points: int, lowest: int, limit: int) -> None:
        if points < lowest or points % STEP:
            raise ImpossiblePositionError(f"a {name} of {points} is impossible: it rises from {lowest} by {STEP}s")
        if points != self.rules.capped(points):
            raise ImpossiblePositionError(f"a {name} of {points} is over the cap of {self.rules.score_cap}")
        if points > limit:
            raise FarkleError(f"a {name} of {points} is over the limit of {limit:,}")

    def _check_seat(self, seat: Seat) -> None:
        rules = self.rules
        if not 0 <= seat.farkles < rules.farkle_counts:
            counted = f"the count runs from 0 to {rules.farkle_counts - 1}" if rules.penalty else "there is no penalty"
            raise ImpossiblePositionError(f"a count of {seat.farkles} farkles is impossible: {counted}")
        if seat == rules.newcomer:
            return
        if not seat.on_board:
            raise ImpossiblePositionError(
                "a player who is not on the board has no points and no farkles counted; for one who fell back"
                " to 0, use --on-board"
                if rules.opening
                else "these rules have no opening, so everyone is on the board"
            )
        if seat.score < first_step(rules) * STEP:
            raise ImpossiblePositionError(
                f"a score of {seat.score} on the board is impossible: the least is {first_step(rules) * STEP}"
            )

    def _check_dice(self) -> None:
        if not 1 <= self.dice <= DICE:
            raise ImpossiblePositionError(f"a roll has 1 to {DICE} dice, not {self.dice}")
        if not self.turn and self.dice != DICE:
            raise ImpossiblePositionError(
                f"a turn starts with {DICE} dice, not {self.dice}; give the points already set aside with --turn"
            )
        # Totals that merely fall between what the dice can make are answered: they are fair what-ifs.
        choices = choices_of(self.rules)
        totals = np.flatnonzero(reachable_dice(choices, DICE * largest_gain(choices) + 1)[1:] >> self.dice - 1 & 1)
        if self.turn and not len(totals):
            raise ImpossiblePositionError(f"under these rules no points leave {self.dice} to roll")
        if self.turn and self.turn < (least := self.rules.capped(STEP * (int(totals[0]) + 1))):
            raise ImpossiblePositionError(
                f"a turn total of {self.turn} with {self.dice} to roll is impossible: the dice set aside"
                f" are worth at least {least}"
            )


def check_roll(dice: int, roll: tuple[int, ...]) -> None:
    if not set(roll) <= set(FACES):
        raise ImpossiblePositionError(f"dice show 1 to 6, not {min(set(roll) - set(FACES))}")
    if len(roll) != dice:
        raise ImpossiblePositionError(f"that is {len(roll)} dice, and this roll has {dice}")
