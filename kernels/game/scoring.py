"""Which dice of a roll may be set aside, and what they are worth."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import combinations, combinations_with_replacement, permutations, product
from math import factorial, prod
from operator import add
from typing import NamedTuple

from farkle.kernels.game.rules import Rules, Scoring

FACES = range(1, 7)

Counts = tuple[int, ...]
"""How many dice show each face, 1 to 6."""


class Hold(NamedTuple):
    """Some dice of one roll, set aside for their points."""

    faces: tuple[int, ...]  # ascending
    points: int
    dice_left: int  # to roll next: all of them again after hot dice
    secure: bool = False  # the points go to the banked score, not to the turn total
    wins: bool = False  # the game ends at once; the points are what the dice would score otherwise


def _count_faces(faces: Iterable[int]) -> Counts:
    return tuple(map(tuple(faces).count, FACES))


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
def _best_splits(scoring: Scoring, dice: int) -> dict[Counts, int]:
    """Score every group of up to `dice` dice that splits wholly into combinations, by its best split."""
    parts = [(_count_faces(faces), worth) for faces, worth in _combinations(scoring) if worth]
    by_size: list[dict[Counts, int]] = [{_count_faces([]): 0}, *({} for _ in range(dice))]
    for size, groups in enumerate(by_size):
        for part, worth in parts:
            if size + sum(part) <= dice:
                larger = by_size[size + sum(part)]
                for group, points in groups.items():
                    joined = tuple(map(add, group, part))
                    larger[joined] = max(larger.get(joined, 0), points + worth)
    return {group: points for groups in by_size[1:] for group, points in groups.items()}


@cache
def _winning_groups(scoring: Scoring, dice: int) -> set[Counts]:
    """List the groups of dice that win the game: a winning set, alone or with other dice that score."""
    sets = [_count_faces(faces) for faces, worth in _sets(scoring) if worth == "win"]
    rests = [_count_faces([]), *_best_splits(scoring, dice)]
    return {tuple(map(add, winning, rest)) for winning in sets for rest in rests if sum(winning) + sum(rest) <= dice}


def legal_holds(rules: Rules, roll: Iterable[int]) -> list[Hold]:
    """List every hold that a roll scores with. A farkle has none. `TurnState.holds` also minds an exact target."""
    rolled = _count_faces(roll)
    splits, winning = _best_splits(rules.scoring, rules.dice), _winning_groups(rules.scoring, rules.dice)
    takes = [
        range(count + 1) if rules.split_sets or face in (1, 5) else sorted({0, count})
        for face, count in enumerate(rolled, 1)
    ]
    holds = [
        _hold(rules, held, splits.get(held, 0), sum(rolled))
        for held in product(*takes)
        if held in splits or held in winning
    ]
    if not holds and sum(rolled) == rules.dice and rules.scoring.nothing:
        return [_hold(rules, rolled, rules.scoring.nothing, rules.dice)]
    return holds


def _hold(rules: Rules, held: Counts, points: int, rolled: int) -> Hold:
    return Hold(
        faces=tuple(face for face, count in enumerate(held, 1) for _ in range(count)),
        points=points,
        dice_left=rolled - sum(held) or rules.dice,
        secure=rules.secure_straight and all(held),
        wins=held in _winning_groups(rules.scoring, rules.dice),
    )


def spaced(faces: Iterable[int]) -> str:
    return " ".join(map(str, faces))


def distinct_rolls(dice: int) -> Iterator[tuple[tuple[int, ...], int]]:
    """Yield each roll of that many dice, faces ascending, with the number of ways to throw it."""
    for roll in combinations_with_replacement(FACES, dice):
        yield roll, factorial(dice) // prod(map(factorial, _count_faces(roll)))
