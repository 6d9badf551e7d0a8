"""One seat's turn under its badge: every roll, hold and use, and their values given what ending the turn is worth."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .badges import changes
from .config import WIN, Combination
from .rolls import STEP, every_roll
from .scoring import subsets
from .table_top import about_to_roll, all_dice, choices

WINNING_STEPS = 10**6  # stands for a hold that wins at once: more than any target or least bank


class Chances(NamedTuple):
    """The mover's chances with some number of uses left. A row is a turn total in steps; the last stands for more."""

    before: np.ndarray  # by the number of the dice about to be rolled
    after: np.ndarray  # by the number of the roll


class BadgeTurn:
    def __init__(self, rules, seat, badge):
        added = tuple(Combination(badge.kind, pattern, (points,) * 6) for pattern, points in badge.scoring)
        self.rules, self.seat, self.badge = rules | {"scoring": rules["scoring"] + added}, seat, badge
        self.dice_numbers = {dice: n for n, dice in enumerate(subsets(all_dice(rules, seat)))}
        # A badge can turn a die to a face that it never rolls, so rolls with no chance are listed too.
        chances = {roll: chance for dice in self.dice_numbers for roll, chance in _rolls_of(dice)}
        self.roll_numbers = {roll: n for n, roll in enumerate(chances)}
        self._chance = np.array(list(chances.values()))
        self._dice = np.array([self.dice_numbers[tuple(die for die, _ in roll)] for roll in chances])

        # Many rolls offer the same holds, and many uses come to the same throw, so each is numbered once.
        holds, offers, throws, offer_of_roll, throws_of_roll = {}, {}, {}, [], []
        for roll in chances:
            offer = frozenset(_number(holds, (steps, dice)) for _, steps, dice in self.holds(roll))
            offer_of_roll.append(_number(offers, offer))
            throws_of_roll.append([_number(throws, throw) for throw in changes(badge, roll, bool(offer)).values()])
        self._steps, self._then = np.array(list(holds)).T
        self._offer, self._holds, self._uses = np.array(offer_of_roll), _padded(offers), _padded(throws_of_roll)
        self._throws = sparse.lil_array((len(throws) + 1, len(chances)))  # the empty last row is for the padding
        for throw, number in throws.items():
            for roll, chance in self.outcomes(*throw):
                self._throws[number, roll] = chance
        self._throws = self._throws.tocsr()

    def holds(self, roll):
        """Yield each legal hold of a roll: the choice, its points in steps, and the number of the dice to roll next."""
        dice, faces = zip(*roll, strict=True)
        for choice in choices(self.rules, about_to_roll(self.rules, dice), faces, self.seat):
            steps = WINNING_STEPS if choice.points == WIN else choice.points // STEP
            yield choice, steps, self.dice_numbers[choice.then.dice]

    def outcomes(self, staying, dice):
        """List (the number of a roll, its chance) for rolling `dice` beside the part of a roll that stays."""
        return [(self.roll_numbers[tuple(sorted(staying + roll))], chance) for roll, chance in _rolls_of(dice)]

    def by_changing(self, fewer):
        """The chance of the best use on each roll at each total, given the `Chances` with one use fewer; 0 for none."""
        return (self._throws @ fewer.after.T)[self._uses].max(axis=0).T.copy()

    def by_banking(self, bank, bank_after_use, total, steps):
        """The chances of a plain bank, and of one with the badge, after a hold of `steps` on top of `total`.

        `bank` and `bank_after_use` are by the total banked, and -1 where that is not allowed. So are the results.
        """
        plain = bank.take(total + steps, mode="clip")
        if self.badge.kind == "doppelganger":
            return plain, bank_after_use.take(total + 2 * steps, mode="clip")
        if self.badge.kind == "warlord":
            multiplied = (total + steps) * self.badge.number // 100
            return plain, np.where(plain < 0, -1, bank_after_use.take(multiplied, mode="clip"))
        return plain, np.full_like(plain, -1)

    def play(self, bank, bank_after_use, changing, farkle):
        """Find the `Chances` of best play. `changing` is from `by_changing`. The last total wins if it is banked."""
        totals = np.arange(len(bank))[:, None]
        banking = np.maximum(*self.by_banking(bank, bank_after_use, totals, self._steps))
        reached = np.minimum(totals + self._steps, len(bank) - 1)
        before, after = np.zeros((len(bank), len(self.dice_numbers))), np.empty((len(bank), len(self._chance)))
        held = np.full(len(self._steps) + 1, -1.0)  # the last is for the padding
        for total in reversed(range(len(bank))):
            held[:-1] = np.maximum(banking[total], before[reached[total], self._then])
            offers = held[self._holds].max(axis=0)
            offers[offers < 0] = farkle
            after[total] = np.maximum(offers[self._offer], changing[total])
            before[total] = np.bincount(self._dice, self._chance * after[total])
        return Chances(before, after)


@cache
def _rolls_of(dice):
    rolls = every_roll(dice, impossible_too=True)
    return [(tuple(sorted(zip(dice, faces, strict=True))), chance) for faces, chance in rolls]


def _number(numbers, item):
    return numbers.setdefault(item, len(numbers))


def _padded(lists):
    """Make each list a column of an array, filled up with -1."""
    height = max(1, *map(len, lists))
    return np.array([[*each, *[-1] * (height - len(each))] for each in lists]).T.copy()
