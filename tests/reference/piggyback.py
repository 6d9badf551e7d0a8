"""Two players under piggybacking, by plain recursion over positions. Chances are the mover's alone."""

from functools import cache

import numpy as np
from numba import njit

from .config import read_rules
from .horizon import reach
from .rolls import STEP, tabulate
from .seats import Seat, banking, capped
from .table_top import as_table_top


@njit
def rolling_chances(rolls, bank, farkle, to_hit):
    """[t, table top]: the chance on rolling. bank[t, table top] is -1 where banking is forbidden."""
    totals, width = bank.shape
    rolled = np.zeros((totals, width))
    rolled[-1] = farkle  # no turn gets there
    for t in range(totals - 2, -1, -1):
        for top in range(width):
            for roll in range(rolls.first_roll[top], rolls.first_roll[top + 1]):
                best = -1.0
                for hold in range(rolls.first_hold[roll], rolls.first_hold[roll + 1]):
                    after, left = t + rolls.steps[hold], rolls.then[hold]
                    if after <= to_hit:
                        row = min(after, totals - 1)
                        best = max(best, 1.0 if after == to_hit else max(bank[row, left], rolled[row, left]))
                rolled[t, top] += rolls.chance[roll] * (1.0 if rolls.wins[roll] else farkle if best < 0 else best)
    return rolled


class PiggybackGame:
    """`seat` is the mover's, 0 for who began."""

    def __init__(self, written):
        self.rules = rules = read_rules(written)
        self._numbers, self._rolls = tabulate(rules)
        self._full = self._numbers[as_table_top(rules)]
        self._totals = STEP * np.arange(reach(self._rolls).shape[1] + 2 * rules["target"] // STEP)
        self._cycle, self._last_turn = cache(self._cycle), cache(self._last_turn)

    def turn(self, score, other, seat, turn=0, dice=None):
        """The chance when the mover, with `turn` points in hand, is about to roll `dice`."""
        return self._rolling(score, other, seat)[turn // STEP, self._numbers[as_table_top(self.rules, dice)]]

    def _rolling(self, score, other, seat):
        if other >= self.rules["target"]:
            return self._last_turn(score, other)
        return self._cycle(other, score)[1] if seat else self._cycle(score, other)[0]

    def _on_board(self, score):
        return score > 0 or not self.rules["opening"]

    def _bank(self, score, lead, worth):
        """[t, table top] for `rolling_chances`. `worth(new score, t)` gives a bank's chance by the table top."""
        scores, allowed = banking(self.rules, Seat(score, 0, self._on_board(score)), self._totals, lead)
        bank = np.full((len(scores), len(self._numbers)), -1.0)
        for t in np.flatnonzero(allowed[1:]) + 1:
            bank[t] = worth(int(scores[t]), int(capped(self.rules, self._totals[t])) // STEP)
        bank[:, ~self._rolls.may_bank] = -1
        return bank

    def _last_turn(self, score, lead):
        bank = self._bank(score, lead, lambda new, _: (np.sign(new - lead) + 1) / 2)
        return rolling_chances(self._rolls, bank, 0.0, 10**6)

    def _ordinary_bank(self, score, other, seat):
        rules = self.rules
        has_last_turn = rules["ending"] == "final-round" or (rules["ending"] == "equal-turns" and seat == 0)

        def worth(new, t):
            if new >= rules["target"] and not has_last_turn:
                return 1
            rolled = self._rolling(other, new, 1 - seat)
            afresh = rolled[0, self._full]
            return 1 - (np.maximum(rolled[t], afresh) if self._on_board(other) else afresh)

        return self._bank(score, None, worth)

    def _cycle(self, first, second):
        """Both seats' turns with these scores. A farkle leads from either to the other."""
        scores = first, second
        banks = [self._ordinary_bank(scores[seat], scores[1 - seat], seat) for seat in (0, 1)]
        exact = self.rules["ending"] == "exact-target"
        to_hit = [(self.rules["target"] - score) // STEP if exact else 10**6 for score in scores]
        before, chance = None, 0.5  # the second seat's, to start with
        while before is None or abs(chance - before) > 1e-13:
            ours = rolling_chances(self._rolls, banks[0], 1 - chance, to_hit[0])
            theirs = rolling_chances(self._rolls, banks[1], 1 - ours[0, self._full], to_hit[1])
            before, chance = chance, theirs[0, self._full]
        return ours, theirs
