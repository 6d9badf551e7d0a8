"""Every roll of every table top with every legal hold, laid out in arrays for the compiled loops."""

from collections import Counter
from itertools import combinations_with_replacement, product
from math import factorial, prod
from typing import NamedTuple

import numpy as np

from .config import WIN
from .scoring import JOKER, subsets
from .table_top import about_to_roll, all_dice, choices, may_bank

STEP = 50  # all points are multiples of this


class Rolls(NamedTuple):
    """Table top n has the rolls first_roll[n]:first_roll[n + 1]; roll r has the holds first_hold[r]:first_hold[r + 1].

    Another try with the last die is a hold that adds nothing, and leads to a table top with a lower number.
    """

    may_bank: np.ndarray  # by table top
    first_roll: np.ndarray
    chance: np.ndarray
    wins: np.ndarray  # whether the roll wins at once, in which case its holds are left out
    first_hold: np.ndarray
    steps: np.ndarray  # what the hold adds to the turn total
    straights: np.ndarray  # 1 if the hold is a secure straight
    then: np.ndarray  # the table top that the hold leaves


def every_roll(dice, *, impossible_too=False):
    """Yield each roll of some sorted dice, as their faces in the same order, with its chance."""
    alike = Counter(dice)
    for sides in product(*(combinations_with_replacement(range(6), count) for count in alike.values())):
        faces, chance = [], 1.0
        for (weights, joker), own in zip(alike, sides, strict=True):
            faces += [JOKER if joker and side == 0 else side + 1 for side in own]
            orders = factorial(len(own)) // prod(map(factorial, Counter(own).values()))
            chance *= orders * prod(weights[side] / sum(weights) for side in own)
        if chance or impossible_too:
            yield tuple(faces), chance


def explore(rules, seat):
    """{table top: {what a roll offers: its chance}}, for any of the seat's dice and all that follows from them.

    A roll offers a set of (points, table top, secure). No hold is dropped as worse than another.
    """
    waiting, found = {about_to_roll(rules, dice) for dice in subsets(all_dice(rules, seat))}, {}
    while waiting:
        top = waiting.pop()
        found[top] = Counter()
        for faces, chance in every_roll(top.dice):
            offer = frozenset((each.points, each.then, each.secure) for each in choices(rules, top, faces, seat))
            found[top][offer] += chance
            waiting |= {then for _, then, _ in offer if then not in found}
    return found


def tabulate(rules, seat=0):
    """Give {table top: its number}, with the fewest dice first, and the arrays."""
    found = explore(rules, seat)
    numbers = {top: n for n, top in enumerate(sorted(found, key=lambda top: (len(top.dice), top)))}
    first_roll, chance, wins, first_hold, effects = [0], [], [], [0], []
    for top in numbers:
        for offer, its_chance in found[top].items():
            chance.append(its_chance)
            wins.append(any(points == WIN for points, _, _ in offer))
            if not wins[-1]:
                effects += sorted(((points, numbers[then], secure) for points, then, secure in offer), reverse=True)
            first_hold.append(len(effects))
        first_roll.append(len(chance))
    # Unsigned indices spare numba a test for negative ones at every look-up.
    return numbers, Rolls(
        may_bank=np.array([may_bank(rules, top) for top in numbers]),
        first_roll=np.array(first_roll, np.uint32),
        chance=np.array(chance),
        wins=np.array(wins),
        first_hold=np.array(first_hold, np.uint32),
        steps=np.array([0 if secure else points // STEP for points, _, secure in effects], np.uint32),
        straights=np.array([secure for _, _, secure in effects], np.uint32),
        then=np.array([then for _, then, _ in effects], np.uint32),
    )
