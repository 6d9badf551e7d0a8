"""Every roll of every hand with every legal hold, laid out in arrays for the compiled loops.

Hands are numbered from 1, the smallest first, so with fair dice a hand is its number of dice.
"""

from collections import Counter
from functools import cache
from itertools import combinations, combinations_with_replacement, product
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from .scoring import JOKER, STRAIGHT, WIN, all_dice, holds

STEP = 50  # all points are multiples of this


class Effect(NamedTuple):
    """What a hold does. Of equally good holds, the one that sorts last is preferred."""

    points: float
    dice_left: int
    secured: bool


class Rolls(NamedTuple):
    """Rolls of hand n are first_roll[n]:first_roll[n + 1]; the holds of roll r are first_hold[r]:first_hold[r + 1]."""

    first_roll: np.ndarray
    chance: np.ndarray
    wins: np.ndarray  # whether the roll wins at once, in which case its holds are left out
    first_hold: np.ndarray
    steps: np.ndarray  # what the hold adds to the turn total
    straights: np.ndarray  # 1 if the hold is a secure straight
    dice_left: np.ndarray


def is_secure(rules, hold, points):
    real = [face for face in hold if face != JOKER]
    could_be = rules.get("secure_straight") and len(hold) == 6 and len(set(real)) == len(real)
    return bool(could_be) and points == holds(rules, STRAIGHT)[STRAIGHT]


def effect(rules, dice, hold, points):
    """What a hold does with fair dice."""
    return Effect(points, dice - len(hold) or all_dice(rules), is_secure(rules, hold, points))


def every_hand(rules, seat=0):
    """List the hands, each as its dice, sorted. A die is (weights, joker)."""
    sets = rules.get("dice_sets") or [[{"weights": [1] * 6}] * all_dice(rules)]
    dice = sorted((tuple(die["weights"]), bool(die.get("joker"))) for die in sets[seat % len(sets)])
    return [hand for size in range(1, len(dice) + 1) for hand in sorted(set(combinations(dice, size)))]


def every_roll(hand):
    """Yield each roll as a list of (die, face), with its chance."""
    alike = Counter(hand)
    for sides in product(*(combinations_with_replacement(range(6), count) for count in alike.values())):
        roll, chance = [], 1.0
        for (weights, joker), own in zip(alike, sides, strict=True):
            roll += [((weights, joker), JOKER if joker and side == 0 else side + 1) for side in own]
            orders = factorial(len(own)) // prod(map(factorial, Counter(own).values()))
            chance *= orders * prod(weights[side] / sum(weights) for side in own)
        yield roll, chance


def _effects(rules, numbers, roll, legal):
    for hold, points in legal.items():
        for places in combinations(range(len(roll)), len(hold)):
            if tuple(sorted(roll[place][1] for place in places)) == hold:
                left = tuple(die for place, (die, _) in enumerate(roll) if place not in places)
                yield Effect(points, numbers.get(left, len(numbers)), is_secure(rules, hold, points))


def tabulate(rules, seat=0):
    """List the rolls. Those whose holds have the very same effects share an entry; no hold is dropped as worse."""
    first_roll, chance, wins, first_hold, effects = [0, 0], [], [], [0], []
    numbers = {hand: number for number, hand in enumerate(every_hand(rules, seat), 1)}
    legal = cache(lambda faces: holds(rules, faces))
    for hand in numbers:
        chances = Counter()
        for roll, its_chance in every_roll(hand):
            faces = tuple(sorted(face for _, face in roll))
            chances[frozenset(_effects(rules, numbers, roll, legal(faces)))] += its_chance
        for offer, its_chance in chances.items():
            chance.append(its_chance)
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


def full_hand(rolls):
    return len(rolls.first_roll) - 2
