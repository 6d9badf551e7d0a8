"""Which dice of a roll may be held, and what they are worth."""

import math
from collections import Counter
from functools import lru_cache
from itertools import combinations, combinations_with_replacement

WIN = math.inf  # the points of a hold that wins the game at once
JOKER = 7
STRAIGHT = (1, 2, 3, 4, 5, 6)

BY_FACES = {
    (1,): "one",
    (5,): "five",
    STRAIGHT: "straight",
    (1, 2, 3, 4, 5): "low_straight",
    (2, 3, 4, 5, 6): "high_straight",
}
BY_COUNTS = {
    (3,): "triples",
    (4,): "four_of_a_kind",
    (5,): "five_of_a_kind",
    (6,): "six_of_a_kind",
    (2, 2, 2): "three_pairs",
    (2, 3): "full_house",
    (2, 4): "four_and_pair",
    (3, 3): "two_triples",
}


def all_dice(rules):
    return rules.get("dice") or 6


def holds(rules, roll):
    """Every legal hold of a roll, as {ascending faces: points}. Empty for a farkle."""
    roll = tuple(sorted(roll))
    scoring = tuple((key, tuple(v) if isinstance(v, list) else v) for key, v in rules["scoring"].items())  # hashable
    legal = {}
    for hold in subsets(roll):
        splits_a_set = any(0 < hold.count(face) < roll.count(face) for face in (2, 3, 4, 6))
        if splits_a_set and rules.get("split_sets") is False:
            continue
        if points := best_split(scoring, hold):
            legal[hold] = points
    if not legal and len(roll) == all_dice(rules) and rules["scoring"].get("nothing"):
        legal[roll] = rules["scoring"]["nothing"]
    return legal


def subsets(faces):
    return sorted({part for size in range(1, len(faces) + 1) for part in combinations(faces, size)})


@lru_cache(20_000)
def best_split(scoring, faces):
    """The most that the dice score when split wholly into combinations, or None if they cannot be."""
    if not faces:
        return 0
    totals = []
    for part in subsets(faces):
        if points := combination(dict(scoring), part):
            rest = best_split(scoring, tuple(sorted((Counter(faces) - Counter(part)).elements())))
            if rest is not None:
                totals.append(points + rest)
    return max(totals, default=None)


def combination(scoring, faces):
    """What exactly these dice score as one combination, or None."""
    if jokers := faces.count(JOKER):
        if len(faces) < 3 or jokers == len(faces):
            return None
        readings = (sorted(faces[:-jokers] + wild) for wild in combinations_with_replacement(range(1, 7), jokers))
        return max(combination(scoring, tuple(reading)) or 0 for reading in readings)
    counts = tuple(sorted(map(faces.count, set(faces))))
    points = scoring.get(BY_FACES.get(faces) or BY_COUNTS.get(counts))
    if isinstance(points, tuple):
        points = points[max(faces, key=faces.count) - 1]
    return WIN if points == "win" else points
