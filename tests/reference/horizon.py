"""How far a turn has to be followed."""

import numpy as np
from numba import njit

NEGLIGIBLE = 1e-12
MOST_STRAIGHTS = 40
MOST_STEPS = 20_000


def reach(rolls):
    """reach[k, t]: the best chance, by any play, that a turn goes on to secure k straights and gain t steps of total.

    The last column is negligible, and so is the last row, unless there are no secure straights and it is the only one.
    """
    table = _reach(rolls)
    straights, steps = (table[:, 0] >= NEGLIGIBLE).sum(), (table[0] >= NEGLIGIBLE).sum()
    if straights == MOST_STRAIGHTS or steps == MOST_STEPS:
        raise ValueError("under these rules a turn can go on almost for ever")
    return table[: straights + 1 if rolls.straights.any() else 1, : steps + 1].copy()


@njit
def _reach(rolls):
    width = len(rolls.may_bank)
    table = np.zeros((MOST_STRAIGHTS if rolls.straights.any() else 2, MOST_STEPS, width))
    from_any = np.zeros(table.shape[:2])
    for k in range(len(table)):
        table[k, 0] = from_any[k, 0] = 1
        for t in range(1 if k == 0 else 0, MOST_STEPS):
            for _ in range(200 if t == 0 else 1):  # needing only straights is a loop: approach it from above
                for top in range(width):
                    chance = 0.0
                    for roll in range(rolls.first_roll[top], rolls.first_roll[top + 1]):
                        best = 0.0
                        for hold in range(rolls.first_hold[roll], rolls.first_hold[roll + 1]):
                            still_k, still_t = max(k - rolls.straights[hold], 0), max(t - rolls.steps[hold], 0)
                            best = max(best, table[still_k, still_t, rolls.then[hold]])
                        chance += rolls.chance[roll] * best
                    table[k, t, top] = chance
            from_any[k, t] = table[k, t].max()
            if from_any[k, t] < NEGLIGIBLE:
                break
        if from_any[k, 0] < NEGLIGIBLE:
            break
    return from_any
