"""When a game is over, and who has won it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle.kernels.game.rules import STEP, Rules


class Ending(NamedTuple):
    """How a game ends. Scores are in points, and a list of them has the mover's first.

    Simulated games compile `is_reached`, `wins_at_once` and `is_over`, so those call no other method.
    """

    target: int
    cap: int
    has_final_round: bool  # if not, the first player to reach the target wins

    def is_reached(self, score: int) -> bool:
        return score >= self.target

    def wins_at_once(self, score: int) -> bool:
        """Whether a player wins the moment that their banked score is this."""
        return not self.has_final_round and score >= self.target

    def is_over(self, finished: int, following: int) -> bool:
        """Whether the game ends when a turn leaves its player on `finished` and the next player has `following`."""
        # A next player who is at the target began the final round, so everyone else has had their turn.
        return following >= self.target or (not self.has_final_round and finished >= self.target)

    def final_turns(self, players: int) -> int:
        """The most turns that can follow the one that reaches the target."""
        return players - 1 if self.has_final_round else 0

    def lead(self, scores: Sequence[int]) -> int | None:
        """The score to beat in the final round, or None if that round has not begun."""
        highest = max(scores[1:])
        return highest if self.is_reached(highest) else None

    def turns_left(self, scores: Sequence[int]) -> int:
        """How many turns remain of a final round that has begun, the mover's included."""
        return next(place for place in range(1, len(scores)) if self.is_reached(scores[place]))

    def score_to_pass(self, lead: int) -> int:
        """The least score that passes the leader, or that joins a leader who is at the cap."""
        return min(lead + STEP, self.cap)

    def sure_win(self, scores: Sequence[int]) -> int | None:
        """The least score with which the mover wins for certain by banking, or None if there is none."""
        if not self.has_final_round:
            return self.target
        lead = self.lead(scores)
        if lead is None or lead == self.cap or self.turns_left(scores) > 1:
            return None
        return self.score_to_pass(lead)

    def shares(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Split the win equally among the highest final scores. Both are [..., seat]."""
        leading = np.equal(scores, np.max(scores, axis=-1, keepdims=True))
        return np.asarray(leading / leading.sum(axis=-1, keepdims=True))


def ending_of(rules: Rules) -> Ending:
    return Ending(rules.target, rules.cap, rules.ending == "final-round")
