"""Every roll of one to six dice with every legal hold, laid out in arrays for the compiled loops."""

from collections import Counter
from itertools import combinations_with_replacement
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from .scoring import STRAIGHT, WIN, all_dice, holds

STEP = 50  # all points are multiples of this


class Effect(NamedTuple):
    """What a hold does. Of equally good holds, the one that sorts last is preferred."""

    points: float
    dice_left: int
    secured: bool


class Rolls(NamedTuple):
    """Rolls of n dice are first_roll[n]:first_roll[n + 1]; the holds of roll r are first_hold[r]:first_hold[r + 1]."""

    first_roll: np.ndarray
    chance: np.ndarray
    wins: np.ndarray  # whether the roll wins at once, in which case its holds are left out
    first_hold: np.ndarray
    steps: np.ndarray  # what the hold adds to the turn total
    straights: np.ndarray  # 1 if the hold is a secure straight
    dice_left: np.ndarray


def effect(rules, dice, hold, points):
    return Effect(points, dice - len(hold) or all_dice(rules), bool(rules.get("secure_straight")) and hold == STRAIGHT)


def tabulate(rules):
    """List the rolls. Those whose holds have the very same effects share an entry; no hold is dropped as worse."""
    first_roll, chance, wins, first_hold, effects = [0, 0], [], [], [0], []
    for dice in range(1, 7):
        ways = Counter()
        for roll in combinations_with_replacement(range(1, 7), dice) if dice <= all_dice(rules) else []:
            offer = frozenset(effect(rules, dice, hold, points) for hold, points in holds(rules, roll).items())
            ways[offer] += factorial(dice) // prod(map(factorial, Counter(roll).values()))
        for offer, count in ways.items():
            chance.append(count / 6**dice)
            wins.append(any(each.points == WIN for each in offer))
            effects += [] if wins[-1] else sorted(offer, reverse=True)
            first_hold.append(len(effects))
        first_roll.append(len(chance))
    # Unsigned indices spare numba a test for negative ones at every look-up.
    return Rolls(
        first_roll=np.array(first_roll, np.uint32),
        chance=np.array(chance),
        wins=np.array(wins),
        first_hold=np.array(first_hold, np.uint32),
        steps=np.array([0 if each.secured else each.points // STEP for each in effects], np.uint32),
        straights=np.array([each.secured for each in effects], np.uint32),
        dice_left=np.array([each.dice_left for each in effects], np.uint32),
    )
