"""What a group of dice is worth: its best split into the combinations of `scoring`."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations
from operator import add
from typing import NamedTuple

from farkle.kernels.game.badges import BADGES, NO_BADGE, Badge
from farkle.kernels.game.dice import FACES, JOKER
from farkle.kernels.game.rules import Scoring

_LEAST_FOR_A_JOKER = 3  # dice in a combination

# The keys of `scoring` that have one value, as the patterns of `custom` would give them
PATTERNS = {
    "one": "1",
    "five": "5",
    "straight": "123456",
    "low_straight": "12345",
    "high_straight": "23456",
    "three_pairs": "aabbcc",
    "four_and_pair": "aaaabb",
    "two_triples": "aaabbb",
}

Counts = tuple[int, ...]
"""How many dice show each face, 1 to 6, and then a joker."""


def count_faces(faces: Iterable[int]) -> Counts:
    return tuple(map(tuple(faces).count, range(1, JOKER + 1)))


NO_DICE = count_faces([])


class Worths(NamedTuple):
    points: dict[Counts, int]  # of each group of dice that scores
    winning: set[Counts]  # the groups that win the game


def _with_jokers(faces: Iterable[int], jokers: int, wild: bool) -> set[Counts]:
    """List the ways to make a combination with up to so many jokers. Unless they are wild, a real die must remain."""
    faces = tuple(faces)
    most = min(jokers, len(faces) - 1) if len(faces) >= _LEAST_FOR_A_JOKER else 0
    if wild:
        most = min(jokers, len(faces))
    return {
        count_faces((*real, *[JOKER] * used))
        for used in range(most + 1)
        for real in combinations(faces, len(faces) - used)
    }


def _sets(scoring: Scoring) -> Iterator[tuple[list[int], int | str]]:
    """Yield each set of one face that counts, with its points or "win"."""
    kinds = (scoring.triples, scoring.four_of_a_kind, scoring.five_of_a_kind, scoring.six_of_a_kind)
    for size, worths in enumerate(kinds, 3):
        for face, worth in enumerate([worths] * len(FACES) if worths == "win" else worths or (), 1):
            yield [face] * size, worth


def _matches(pattern: str) -> Iterator[list[int]]:
    """Yield the faces that fit a pattern such as 1aabb. Each letter is a face of its own."""
    letters = sorted(set(filter(str.isalpha, pattern)))
    for faces in permutations((face for face in FACES if str(face) not in pattern), len(letters)):
        yield [faces[letters.index(sign)] if sign in letters else int(sign) for sign in pattern]


def _combinations(scoring: Scoring) -> Iterator[tuple[Iterable[int], int]]:
    yield from ((faces, worth) for faces, worth in _sets(scoring) if isinstance(worth, int))
    patterns = [(pattern, getattr(scoring, key)) for key, pattern in PATTERNS.items()]
    for pattern, worth in (*patterns, *(scoring.custom or ())):
        yield from ((faces, worth) for faces in _matches(pattern) if worth)
    if scoring.full_house:
        yield from ((faces, scoring.full_house[faces[0] - 1]) for faces in _matches("aaabb"))


@cache
def worths_of(
    scoring: Scoring, dice: int, jokers: int = 0, wild: bool = False, badge: Badge = BADGES[NO_BADGE]
) -> Worths:
    """Score every group of up to `dice` dice that splits wholly into combinations, by its best split.

    A group wins if it is a winning set, alone or with other dice that score.
    """
    parts = {(part, worth) for faces, worth in _combinations(scoring) for part in _with_jokers(faces, jokers, wild)}
    for faces, worth in badge.combinations:
        parts |= {(part, worth) for part in _with_jokers(map(int, faces), jokers * badge.takes_jokers, wild)}
    by_size: list[dict[Counts, int]] = [{NO_DICE: 0}, *({} for _ in range(dice))]
    for size, groups in enumerate(by_size):
        for part, worth in parts:
            if size + sum(part) <= dice:
                larger = by_size[size + sum(part)]
                for group, points in groups.items():
                    joined = tuple(map(add, group, part))
                    larger[joined] = max(larger.get(joined, 0), points + worth)
    scoring_groups = {group: points for groups in by_size[1:] for group, points in groups.items()}
    sets = [part for faces, worth in _sets(scoring) if worth == "win" for part in _with_jokers(faces, jokers, wild)]
    joined_groups = (tuple(map(add, part, rest)) for part in sets for rest in (NO_DICE, *scoring_groups))
    return Worths(scoring_groups, {group for group in joined_groups if sum(group) <= dice})
