"""A moment in a game, checked to be one that the rules can lead to."""

from dataclasses import dataclass

from farkle.kernels.choices import choices_of, largest_gain, reachable_dice
from farkle.kernels.errors import FarkleError
from farkle.kernels.rules import MAX_SCORE, MAX_TARGET, STEP, Rules
from farkle.kernels.scoring import DICE

MAX_TURN = MAX_TARGET


class ImpossiblePositionError(FarkleError):
    """No game under these rules can come to this."""


@dataclass(frozen=True)
class Position:
    """The mover is about to roll. Everything is in points."""

    rules: Rules
    scores: tuple[int, ...]  # banked, mover first, then in playing order
    turn: int = 0
    dice: int = DICE

    def __post_init__(self) -> None:
        for score in self.scores:
            self._check_points("score", score, MAX_SCORE)
            if 0 < score < self.rules.least_bank(0):
                raise ImpossiblePositionError(
                    f"a score of {score} is impossible: a first bank is at least {self.rules.least_bank(0)}"
                )
        if self.scores[0] >= self.rules.target:
            raise ImpossiblePositionError(
                f"the mover has {self.scores[0]}, has reached the target of {self.rules.target} and gets no"
                " more turns; list the player to move first"
            )
        if self.players_to_move < len(self.scores) and not self.rules.has_final_round:
            raise ImpossiblePositionError(f"the game is over: a player has reached {self.rules.target}")
        self._check_points("turn total", self.turn, MAX_TURN)
        self._check_dice()

    def _check_points(self, name: str, points: int, limit: int) -> None:
        if points < 0 or points % STEP:
            raise ImpossiblePositionError(f"a {name} of {points} is impossible: points rise from 0 by {STEP}s")
        if points != self.rules.capped(points):
            raise ImpossiblePositionError(f"a {name} of {points} is over the cap of {self.rules.score_cap}")
        if points > limit:
            raise FarkleError(f"a {name} of {points} is over the limit of {limit:,}")

    def _check_dice(self) -> None:
        if not 1 <= self.dice <= DICE:
            raise ImpossiblePositionError(f"a roll has 1 to {DICE} dice, not {self.dice}")
        choices, total = choices_of(self.rules), self.turn // STEP
        # A total at the cap may stand for any higher one, up to a whole round of the dice more.
        hidden = DICE * largest_gain(choices) if self.turn == self.rules.score_cap else 0
        masks = reachable_dice(choices, total + hidden + 1)[total:]
        possible = [dice for dice in range(1, DICE + 1) if (masks >> dice - 1 & 1).any()]
        if not self.turn and self.dice not in possible:
            raise ImpossiblePositionError(
                f"a turn starts with {DICE} dice, not {self.dice}; give the points already set aside with --turn"
            )
        if self.dice not in possible:
            counts = f"leaves {' or '.join(map(str, possible))} dice" if possible else "cannot be scored"
            raise ImpossiblePositionError(
                f"a turn total of {self.turn} with {self.dice} to roll is impossible: that total {counts}"
            )

    @property
    def players_to_move(self) -> int:
        """The seats before the one that began the final round; all of them if it has not begun."""
        reached = (seat for seat, score in enumerate(self.scores) if seat and score >= self.rules.target)
        return next(reached, len(self.scores))

    @property
    def in_final_round(self) -> bool:
        return self.players_to_move < len(self.scores)
