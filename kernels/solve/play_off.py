"""Solve a play-off between two players, in which whoever passes the leader must be answered.

Only the chaser's deficit matters. Their chance F(d) is a fixed point: a bank that leads by x is worth 1 - F(x).
"""

from functools import lru_cache

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules, every_graph, overrun, to_steps
from farkle.kernels.solve.final_round import Leads, last_turns
from farkle.kernels.turn import Chances

_SETTLED = 1e-14  # the most that one more answer may move a chance
_MOST_ANSWERS = 2000


def hopeless_deficit(rules: Rules) -> int:
    """Find a deficit, in steps, that one turn makes up with a chance of at most CUT_ERROR."""
    return max(map(overrun, every_graph(rules))) + to_steps(rules.min_bank) + 1


@lru_cache(4)
def play_off_chances(rules: Rules) -> Chances:
    """Find the chaser's chance: [their seat, if the seats are unlike][steps behind - 1]."""
    most = hopeless_deficit(rules)
    chances = np.zeros((len(rules.by_seat), most))
    for _ in range(_MOST_ANSWERS):
        before = chances.copy()
        for seat, own in enumerate(rules.by_seat):
            # A tie is not answered, so a leader by 0 steps keeps all of their share.
            holds_on = np.append(1, 1 - chances[(seat + 1) % len(chances)])[None, :, None]
            found = last_turns(own, 2, Leads(0, most + 1, False), holds_on, 1, range(1), range(-most, 0), False)
            chances[seat] = found[::-1, 0, 0]
        if np.abs(chances - before).max() <= _SETTLED:
            return chances
    raise FarkleError("rules.ending: these dice farkle so rarely that a play-off has no practical end")
