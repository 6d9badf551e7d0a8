"""What a group of dice is worth: its best split into the combinations of `scoring`."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, permutations
from operator import add

from farkle.kernels.game.dice import FACES, JOKER
from farkle.kernels.game.rules import Scoring

_LEAST_FOR_A_JOKER = 3  # dice in a combination

Counts = tuple[int, ...]
"""How many dice show each face, 1 to 6, and then a joker."""


def count_faces(faces: Iterable[int]) -> Counts:
    return tuple(map(tuple(faces).count, range(1, JOKER + 1)))


def _with_jokers(faces: Iterable[int], jokers: int) -> set[Counts]:
    """List the ways to make a combination with up to so many jokers. One real die must remain."""
    faces = tuple(faces)
    most = min(jokers, len(faces) - 1) if len(faces) >= _LEAST_FOR_A_JOKER else 0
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


def _combinations(scoring: Scoring) -> Iterator[tuple[Iterable[int], int | None]]:
    yield [1], scoring.one
    yield [5], scoring.five
    yield from ((faces, worth) for faces, worth in _sets(scoring) if isinstance(worth, int))
    yield FACES, scoring.straight
    yield FACES[:-1], scoring.low_straight
    yield FACES[1:], scoring.high_straight
    for three_faces in combinations(FACES, 3):
        yield three_faces * 2, scoring.three_pairs
    for many, pair in permutations(FACES, 2):
        yield [many] * 3 + [pair] * 2, scoring.full_house[many - 1] if scoring.full_house else None
        yield [many] * 4 + [pair] * 2, scoring.four_and_pair
    for two_faces in combinations(FACES, 2):
        yield two_faces * 3, scoring.two_triples


@cache
def best_splits(scoring: Scoring, dice: int, jokers: int) -> dict[Counts, int]:
    """Score every group of up to `dice` dice that splits wholly into combinations, by its best split."""
    parts = [(part, worth) for faces, worth in _combinations(scoring) if worth for part in _with_jokers(faces, jokers)]
    by_size: list[dict[Counts, int]] = [{count_faces([]): 0}, *({} for _ in range(dice))]
    for size, groups in enumerate(by_size):
        for part, worth in parts:
            if size + sum(part) <= dice:
                larger = by_size[size + sum(part)]
                for group, points in groups.items():
                    joined = tuple(map(add, group, part))
                    larger[joined] = max(larger.get(joined, 0), points + worth)
    return {group: points for groups in by_size[1:] for group, points in groups.items()}


@cache
def winning_groups(scoring: Scoring, dice: int, jokers: int) -> set[Counts]:
    """List the groups of dice that win the game: a winning set, alone or with other dice that score."""
    sets = [part for faces, worth in _sets(scoring) if worth == "win" for part in _with_jokers(faces, jokers)]
    rests = [count_faces([]), *best_splits(scoring, dice, jokers)]
    return {tuple(map(add, winning, rest)) for winning in sets for rest in rests if sum(winning) + sum(rest) <= dice}
