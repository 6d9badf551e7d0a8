"""The rules that act between turns: the target, the final round, the cap and the penalty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle.kernels.game.rules import NEVER, STEP, Rules, Steps, to_steps


class Ending(NamedTuple):
    """How turns and the game end, as plain numbers. Scores are in points, and a list of them has the mover's first.

    `mover` is the mover's seat, 0 for the player who began the game. It matters only under equal turns.
    Simulated games compile `is_reached` and `wins_at_once`, so those call no other method.
    """

    target: int
    cap: int
    has_final_round: bool  # if not, the first player to reach the target wins
    equal_turns: bool  # the final round stops at the last seat
    is_exact: bool  # the target must be hit, not passed
    penalty_farkles: int  # so many in a row bring the penalty; 0 if there is none
    penalty_points: int
    lowest_score: int  # that a penalty can leave

    def is_reached(self, score: int) -> bool:
        return score >= self.target

    def wins_at_once(self, score: int) -> bool:
        """Whether a player wins the moment that their banked score is this."""
        return not self.has_final_round and score >= self.target

    def to_hit(self, score: int) -> int | None:
        """The turn total that wins at once from this score, and that no hold may pass; None if there is none."""
        return self.target - score if self.is_exact else None

    def limit(self, score: int) -> Steps:
        """`to_hit` in steps, or NEVER."""
        return to_steps(self.target - score) if self.is_exact else NEVER

    def final_turns(self, players: int, mover: int = 0) -> int:
        """How many turns follow if this mover is the first to reach the target."""
        if not self.has_final_round:
            return 0
        return players - 1 - (mover if self.equal_turns else 0)

    def lead(self, scores: Sequence[int]) -> int | None:
        """The score to beat in the final round, or None if that round has not begun."""
        highest = max(scores[1:])
        return highest if self.is_reached(highest) else None

    def chasers(self, scores: Sequence[int], mover: int) -> int:
        """How many last turns follow the mover's, if the final round has begun or this turn begins it."""
        if self.equal_turns or self.lead(scores) is None:
            return self.final_turns(len(scores), mover)
        return next(place for place, score in enumerate(scores[1:]) if self.is_reached(score))

    def score_to_pass(self, lead: int) -> int:
        """The least score that passes the leader, or that joins a leader who is at the cap."""
        return min(lead + STEP, self.cap)

    def sure_win(self, scores: Sequence[int], mover: int) -> int | None:
        """The least score with which the mover wins for certain by banking, or None if there is none."""
        lead = self.lead(scores)
        if lead == self.cap or self.chasers(scores, mover):
            return None
        return self.target if lead is None else self.score_to_pass(lead)

    def shares(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Split the win equally among the highest final scores. Both are [..., seat]."""
        leading = np.equal(scores, np.max(scores, axis=-1, keepdims=True))
        return np.asarray(leading / leading.sum(axis=-1, keepdims=True))


def ending_of(rules: Rules) -> Ending:
    equal_turns, is_exact = rules.ending == "equal-turns", rules.ending == "exact-target"
    has_final_round = equal_turns or rules.ending == "final-round"
    penalty = (rules.penalty.farkles, rules.penalty.points, rules.penalty.floor) if rules.penalty else (0, 0, 0)
    return Ending(rules.target, rules.cap, has_final_round, equal_turns, is_exact, *penalty)
