"""Say how far the estimate may be off in ranking two moves.

The figures here are bounds on what was measured. `farkle measure estimate` counts the positions that break them.
"""

import numpy as np

from farkle.kernels.game import Situation
from farkle.kernels.turn import Chances

_MOST_BY_ENDING = {
    "immediate": 0.015,
    "exact-target": 0.035,
    "final-round": 0.035,
    "equal-turns": 0.07,
    "play-off": 0.035,
    "rounds": 0.035,
}
_FAR_FROM_THE_FINISH = 0.0025
_MARGIN_FOR_MANY = 1.5  # for more seats than an exact table has, where nothing can be measured
_NEAR_THE_FINISH = 1500  # points between the leader and the target
_SHARE_OF_STAKE = 0.5


def doubt(situation: Situation, best: float | Chances, after_farkle: float) -> Chances:
    """Bound how much worse than the estimate's choice the truly best move can seem.

    `best` and `after_farkle` are the mover's estimated chances, with the estimate's choice and after a farkle.
    """
    rules = situation.rules
    # The estimate is at its worst in the last laps, where the order of play counts for most.
    to_go = _NEAR_THE_FINISH if rules.rounds else max(rules.target - max(situation.scores), _NEAR_THE_FINISH)
    by_scores = max(_MOST_BY_ENDING[rules.ending] * (_NEAR_THE_FINISH / to_go) ** 2, _FAR_FROM_THE_FINISH)
    if len(situation.seats) > rules.most_players:
        by_scores *= _MARGIN_FOR_MANY
    # It cannot be far off where a farkle would change little, or where the game is all but won.
    at_stake = np.maximum(np.minimum(best - after_farkle, 1 - best), 0)
    return np.asarray(np.minimum(by_scores, _SHARE_OF_STAKE * at_stake))
