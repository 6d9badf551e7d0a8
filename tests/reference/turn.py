"""The choices within one turn, given what each way of ending it is worth.

Throughout, k counts the straights secured and t the steps added to the turn total since the roll asked about.
Chances are vectors with the mover's own first.
"""

import numpy as np
from numba import njit

from .horizon import NEGLIGIBLE

EQUAL = 1e-13  # chances this close, relatively, differ only by rounding


@njit(inline="always")
def state(k, t, top, totals, width):
    """Number a state of the turn. Totals beyond the horizon count as the last one."""
    return np.uint64((k * totals + min(t, totals - 1)) * width + top)


@njit
def best_play(rolls, reach, first_top, farkle, bank, may_bank, won, to_hit):
    """The chances when about to roll from the table top numbered `first_top`.

    A farkle is worth farkle[k]. Banking is worth bank[k, t], where both may_bank[k, t] and the table top allow it.
    won[k]: the straights won the game. Gaining `to_hit` steps wins, and no hold may gain more.
    """
    layers, totals, seats = bank.shape
    width = len(rolls.may_bank)
    # Once a hold is set aside, by state: the chances, and whether the mover banks.
    held = np.zeros((seats, layers * totals * width))
    banks = np.zeros(layers * totals * width, np.bool_)
    rolled = np.zeros(seats)

    for k in range(layers - 1, -1, -1):
        for t in range(totals - 1, -1, -1):
            for top in range(width):
                here = state(k, t, top, totals, width)
                if won[k] or t == to_hit:
                    held[0, here], banks[here] = 1, True
                    continue
                can_bank = may_bank[k, t] and rolls.may_bank[top]

                # The horizon. Rolling on cannot move any seat's chance by more than the mover lacks of certainty.
                at_stake = 1 - bank[k, t, 0] if can_bank else 1
                if reach[k, t] * at_stake < NEGLIGIBLE:
                    for seat in range(seats):
                        held[seat, here] = bank[k, t, seat] if may_bank[k, t] else farkle[k, seat]
                    banks[here] = can_bank
                    continue

                rolled[:] = 0
                for roll in range(rolls.first_roll[top], rolls.first_roll[top + 1]):
                    chance, first, end = rolls.chance[roll], rolls.first_hold[roll], rolls.first_hold[roll + 1]
                    if rolls.wins[roll]:
                        rolled[0] += chance
                    elif first == end or rolls.steps[end - 1] > to_hit - t:  # the poorest hold comes last
                        for seat in range(seats):
                            rolled[seat] += chance * farkle[k, seat]
                    else:
                        best, chosen = -1.0, here
                        # The holds come with the most points first, then the most dice left.
                        for hold in range(first, end):
                            if rolls.steps[hold] > to_hit - t:
                                continue
                            after = state(
                                k + rolls.straights[hold], t + rolls.steps[hold], rolls.then[hold], totals, width
                            )
                            own = held[0, after]
                            if own < best * (1 - EQUAL):
                                continue
                            if own > best * (1 + EQUAL) or (banks[after] and not banks[chosen]):
                                best, chosen = own, after
                        for seat in range(seats):
                            rolled[seat] += chance * held[seat, chosen]

                banks[here] = can_bank and bank[k, t, 0] >= rolled[0] * (1 - EQUAL)
                for seat in range(seats):
                    held[seat, here] = bank[k, t, seat] if banks[here] else rolled[seat]
    return held[:, state(0, 0, first_top, totals, width)].copy()
