"""The rules that act between turns: the target, the final round, the rounds, the cap and the penalty."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from farkle.kernels.game.points import NEVER, STEP, Steps, to_steps
from farkle.kernels.game.rules import Rules


class Ending(NamedTuple):
    """How turns and the game end, as plain numbers. Scores are in points, and a list of them has the mover's first.

    `mover` is the mover's seat, 0 for the player who began the game. It matters only under equal turns.
    Simulated games compile `is_reached` and `wins_at_once`, so those call no other method.
    """

    target: int  # out of reach in a game of rounds
    cap: int
    has_final_round: bool  # if not, the first player to reach the target wins
    equal_turns: bool  # the game ends with a turn of the last seat
    is_exact: bool  # the target must be hit, not passed
    penalty_farkles: int  # so many in a row bring the penalty; 0 if there is none
    penalty_points: int
    lowest_score: int  # that a penalty can leave
    is_play_off: bool  # the final round begins again whenever its leader is passed
    rounds: int  # the turns that everybody has; 0 under the other endings
    record: int  # the score with which a player who is alone wins a game of rounds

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
        highest = max(scores[1:], default=0)
        return highest if self.is_reached(highest) else None

    def chasers(self, scores: Sequence[int], mover: int) -> int:
        """How many last turns follow the mover's, if the final round has begun or this turn begins it."""
        if self.equal_turns or self.lead(scores) is None:
            return self.final_turns(len(scores), mover)
        if self.is_play_off:  # a tie takes no lead, so the leader is the first of the highest
            return list(scores[1:]).index(max(scores[1:]))
        return next(place for place, score in enumerate(scores[1:]) if self.is_reached(score))

    def score_to_pass(self, lead: int) -> int:
        """The least score that passes the leader, or that joins a leader who is at the cap."""
        return min(lead + STEP, self.cap)

    def sure_win(self, scores: Sequence[int], mover: int) -> int | None:
        """The least score with which the mover wins for certain by banking, or None if there is none."""
        lead = self.lead(scores)
        if self.is_play_off or lead == self.cap or self.chasers(scores, mover):
            return None
        return self.target if lead is None else self.score_to_pass(lead)

    def shares(self, scores: ArrayLike) -> NDArray[np.float64]:
        """Split the win equally among the highest final scores. Both are [..., seat]."""
        if np.shape(scores)[-1] == 1:
            return np.asarray(np.greater_equal(scores, self.record), float)
        leading = np.equal(scores, np.max(scores, axis=-1, keepdims=True))
        return np.asarray(leading / leading.sum(axis=-1, keepdims=True))


def ending_of(rules: Rules) -> Ending:
    name, penalty = rules.ending, rules.penalty
    return Ending(
        target=NEVER * STEP if rules.rounds else rules.target,
        cap=rules.cap,
        has_final_round=name in ("final-round", "equal-turns", "play-off"),
        equal_turns=name in ("equal-turns", "rounds"),
        is_exact=name == "exact-target",
        penalty_farkles=penalty.farkles if penalty else 0,
        penalty_points=penalty.points if penalty else 0,
        lowest_score=rules.lowest_score,
        is_play_off=name == "play-off",
        rounds=rules.rounds or 0,
        record=rules.target,
    )
