"""Say how far the estimate may be off in ranking two moves.

The figures here are bounds on what was measured. `farkle measure estimate` counts the positions that break them.
"""

import numpy as np

from farkle.kernels.game import Situation
from farkle.kernels.turn import Chances

_MOST_IF_FIRST_WINS = 0.015  # near the finish, where the first to pass the target wins
_MOST_OTHERWISE = 0.035
_NEAR_THE_FINISH = 1500  # points between the leader and the target
_SHARE_OF_STAKE = 0.5


def doubt(situation: Situation, best: float | Chances, after_farkle: float) -> Chances:
    """Bound how much worse than the estimate's choice the truly best move can seem.

    `best` and `after_farkle` are the mover's estimated chances, with the estimate's choice and after a farkle.
    """
    ending = situation.ending
    most = _MOST_OTHERWISE if ending.has_final_round or ending.is_exact else _MOST_IF_FIRST_WINS
    # The estimate is at its worst in the last laps, where the order of play counts for most.
    to_go = max(ending.target - max(situation.scores), _NEAR_THE_FINISH)
    by_scores = most * (_NEAR_THE_FINISH / to_go) ** 2
    # It cannot be far off where a farkle would change little, or where the game is all but won.
    at_stake = np.maximum(np.minimum(best - after_farkle, 1 - best), 0)
    return np.asarray(np.minimum(by_scores, _SHARE_OF_STAKE * at_stake))
