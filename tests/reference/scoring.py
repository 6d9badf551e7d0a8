"""Which dice of a roll may be held, and what they are worth.

`sets` lists the sets already held, each as its dice: ((4, 4, 4),) after three 4s.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations, combinations_with_replacement, permutations

from .config import WIN

JOKER = 7
SPARE_FIVE = 8  # in a hold under `two_fives`, the 5 that scores and is rolled again
STRAIGHT = (1, 2, 3, 4, 5, 6)


def holds(rules, roll, sets=()):
    """Every legal hold of a roll, as {ascending faces: points}. Empty for a farkle. An exact target is not minded."""
    roll = tuple(sorted(roll))
    candidates = [hold for hold in subsets(roll) if rules["split_sets"] or not _splits_a_set(hold, roll)]
    if rules["two_fives"]:
        candidates += [(*without(hold, (5,)), SPARE_FIVE) for hold in candidates if hold.count(5) == 2]
    legal = {hold: points for hold in candidates if (points := worth(rules, hold, sets))}
    if not legal and len(roll) == rules["dice"] and rules["nothing"]:
        return {roll: rules["nothing"]}
    if rules["must_hold_all"]:
        return {hold: points for hold, points in legal.items() if points == WIN or not _can_grow(hold, legal)}
    return legal


def _can_grow(hold, legal):
    """Whether a larger hold has all of these dice, and is worth at least as much."""
    larger = [other for other in legal if other != hold and hold in subsets(other)]
    return any(legal[other] == WIN or legal[other] >= legal[hold] for other in larger)


def _splits_a_set(hold, roll):
    return any(0 < hold.count(face) < roll.count(face) for face in (2, 3, 4, 6))


def needs_confirming(rules, hold, sets):
    """Whether a legal hold's points cannot be had without one of the keys in `confirm.after`."""
    keys, points = rules["confirm"]["after"], worth(rules, hold, sets)
    if points is None:  # legal, and yet no combination
        return "nothing" in keys
    return worth(rules, hold, sets, barred=keys) != points


def is_secure(rules, hold, points):
    """Whether a legal hold is a secure straight."""
    real = [face for face in hold if face != JOKER]
    could_be = len(hold) == 6 and len(set(real)) == len(real) and SPARE_FIVE not in hold
    return rules["secure_straight"] and could_be and points == worth(rules, STRAIGHT)


def worth(rules, hold, sets=(), barred=()):
    """The most that a hold scores, or None. The `barred` keys do not score, unless for dice that join a set."""
    if SPARE_FIVE in hold:
        five = worth(rules, (5,), barred=barred)
        return _sum(five, five, worth(rules, without(hold, (5, SPARE_FIVE)), sets, barred))
    scoring = tuple(each for each in rules["scoring"] if each.key not in barred)
    ways = [best_split(scoring, rules["wild_jokers"], hold)]
    for held in sets:
        if joining := tuple(face for face in hold if face in held):
            gain = (worth(rules, held + joining) or 0) - (worth(rules, held) or 0)
            if gain > 0:
                ways.append(_sum(gain, worth(rules, without(hold, joining), sets, barred)))
    return _most(ways)


def _sum(*parts):
    return None if None in parts else sum(parts)


def _most(ways):
    return max((points for points in ways if points is not None), default=None)


def without(items, taken):
    return tuple(sorted((Counter(items) - Counter(taken)).elements()))


def subsets(items):
    return sorted({part for size in range(1, len(items) + 1) for part in combinations(items, size)})


@lru_cache(20_000)
def best_split(scoring, wild, faces):
    """The most that the dice score when split wholly into combinations, or None if they cannot be."""
    if not faces:
        return 0
    parts = [(part, points) for part in subsets(faces) if (points := combination(scoring, wild, part))]
    return _most(_sum(points, best_split(scoring, wild, without(faces, part))) for part, points in parts)


@lru_cache(20_000)
def combination(scoring, wild, faces):
    """What exactly these dice score as one combination, or None."""
    real = tuple(face for face in faces if face != JOKER)
    if real != faces and not wild and (len(faces) < 3 or not real):
        return None
    if real != faces:  # no joker stands in a badge's formation
        scoring = tuple(each for each in scoring if each.key != "formation")
    stand_ins = combinations_with_replacement(range(1, 7), len(faces) - len(real))
    return _most(_every_combination(scoring).get(tuple(sorted(real + others))) for others in stand_ins)


@lru_cache(20)
def _every_combination(scoring):
    """{ascending faces: points}, from filling in each pattern's letters in every way."""
    table = {}
    for _, pattern, points in scoring:
        letters = sorted(set(filter(str.isalpha, pattern)))
        free = [face for face in range(1, 7) if str(face) not in pattern]
        for chosen in permutations(free, len(letters)):
            face_of = dict(zip(letters, chosen, strict=True))
            faces = tuple(sorted(face_of.get(sign) or int(sign) for sign in pattern))
            table[faces] = max(table.get(faces, 0), points[face_of.get("a", 1) - 1])
    return table
