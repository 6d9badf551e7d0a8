"""Score ways to play some sample turns: one turn by the plan, and then a table's chances."""

from typing import NamedTuple, Self

import numpy as np

from farkle.advice.successors import TurnSuccessors
from farkle.kernels.evaluate.backward import work_back
from farkle.kernels.evaluate.follow import Follower
from farkle.kernels.evaluate.plans import Plan, plan_set
from farkle.kernels.evaluate.turn_set import first_layers
from farkle.kernels.game import START, Situation
from farkle.kernels.turn import Chances
from farkle.pipeline.store import StoredTable

_MOST_TOTALS = 200  # where a bank depends on the state: the steps for which a turn is followed


class Sample(NamedTuple):
    """A turn, with the mover's chance after each way out of its first layer."""

    situation: Situation
    banked: Chances  # [total, column]
    lifted: Chances  # [total, 1]
    after_farkle: float

    @classmethod
    def of(cls, table: StoredTable, situation: Situation) -> Self:
        turn = TurnSuccessors.of(table, situation, 0).values()
        banked, lifted = (np.maximum(chances[..., 0], 0) for chances in (turn.bank, turn.lifted))
        return cls(situation, banked, lifted, float(turn.after_farkle[0]))


def _side_by_side(columns: list[Chances]) -> Chances:
    """Make [sample, total] from each sample's [total, column], of which the first column counts."""
    totals = max(map(len, columns))
    return np.array([column[:, 0].take(np.arange(totals), mode="clip") for column in columns])


class Trial:
    """Some samples, laid out so that they can be played again and again by other plans."""

    def __init__(self, samples: list[Sample], follower: Follower) -> None:
        self._follower = follower
        self._layers = first_layers([sample.situation for sample in samples])
        self._after_farkle = np.array([sample.after_farkle for sample in samples])
        self._banked = _side_by_side([sample.banked for sample in samples])
        self._lifted = _side_by_side([sample.lifted for sample in samples])
        # Where a bank depends on the state: `ends` for `work_back`. The turns to come do not matter here.
        self._ends = [sample.banked[..., None] * [1, 0] for sample in samples if sample.banked.shape[1] > 1]

    def score(self, plans: list[Plan]) -> float:
        """Add up the mover's chances, with one plan for each sample."""
        packed = plan_set(plans)
        if self._ends:
            begun = np.empty((len(plans), 1, len(self._layers.bankable), 3))
            for number, ends in enumerate(self._ends):
                work_back(
                    self._follower.evaluator, packed, number, self._layers, number, ends, _MOST_TOTALS, begun[number]
                )
            return float(begun[:, 0, START, 0].sum() + begun[:, 0, START, 2] @ self._after_farkle)
        ways = self._follower.follow(packed, self._layers, self._lifted.shape[1])
        banked = self._banked.take(np.arange(ways.banked.shape[1]), axis=1, mode="clip")
        onward = np.vdot(ways.banked, banked) + np.vdot(ways.lifted, self._lifted)
        return float(ways.won.sum() + ways.farkled[:, 0] @ self._after_farkle + onward)
