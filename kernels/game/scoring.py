"""Which dice of a roll may be set aside, and what they are worth."""

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, combinations, permutations, product
from operator import add
from typing import NamedTuple

from farkle.kernels.game.dice import FACES, JOKER, face_of, kind_of
from farkle.kernels.game.rules import Rules, Scoring

_LEAST_FOR_A_JOKER = 3  # dice in a combination

Counts = tuple[int, ...]
"""How many dice show each face, 1 to 6, and then a joker."""


class Hold(NamedTuple):
    """Some dice of one roll, set aside for their points."""

    faces: tuple[int, ...]  # marks, ascending
    points: int
    dice_left: int  # to roll next: all of them again after hot dice
    hand: int  # which dice those are
    secure: bool = False  # the points go to the banked score, not to the turn total
    wins: bool = False  # the game ends at once; the points are what the dice would score otherwise


def _count_faces(faces: Iterable[int]) -> Counts:
    return tuple(map(tuple(faces).count, range(1, JOKER + 1)))


def _with_jokers(faces: Iterable[int], jokers: int) -> set[Counts]:
    """List the ways to make a combination with up to so many jokers. One real die must remain."""
    faces = tuple(faces)
    most = min(jokers, len(faces) - 1) if len(faces) >= _LEAST_FOR_A_JOKER else 0
    return {
        _count_faces((*real, *[JOKER] * used))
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
def _best_splits(scoring: Scoring, dice: int, jokers: int) -> dict[Counts, int]:
    """Score every group of up to `dice` dice that splits wholly into combinations, by its best split."""
    parts = [(part, worth) for faces, worth in _combinations(scoring) if worth for part in _with_jokers(faces, jokers)]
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
def _winning_groups(scoring: Scoring, dice: int, jokers: int) -> set[Counts]:
    """List the groups of dice that win the game: a winning set, alone or with other dice that score."""
    sets = [part for faces, worth in _sets(scoring) if worth == "win" for part in _with_jokers(faces, jokers)]
    rests = [_count_faces([]), *_best_splits(scoring, dice, jokers)]
    return {tuple(map(add, winning, rest)) for winning in sets for rest in rests if sum(winning) + sum(rest) <= dice}


class Scored(NamedTuple):
    """What some faces of a roll are worth, whichever dice show them. The fields are as in `Hold`."""

    held: Counts
    points: int
    secure: bool
    wins: bool


def straight_points(rules: Rules) -> int:
    """What a secure straight banks; 0 without that rule."""
    return _best_splits(rules.scoring, rules.dice, 0)[_count_faces(FACES)] if rules.secure_straight else 0


def scoring_faces(rules: Rules, faces: Iterable[int]) -> list[Scored]:
    """List the groups of a roll's faces that may be held."""
    rolled = _count_faces(faces)
    game = rules.scoring, rules.dice, rolled[-1]
    splits, winning = _best_splits(*game), _winning_groups(*game)
    takes = [
        range(count + 1) if rules.split_sets or face in (1, 5, JOKER) else sorted({0, count})
        for face, count in enumerate(rolled, 1)
    ]
    found = [
        Scored(held, splits.get(held, 0), _is_secure(rules, held, splits.get(held, 0)), held in winning)
        for held in product(*takes)
        if held in splits or held in winning
    ]
    if not found and sum(rolled) == rules.dice and rules.scoring.nothing:
        return [Scored(rolled, rules.scoring.nothing, secure=False, wins=False)]
    return found


def _is_secure(rules: Rules, held: Counts, points: int) -> bool:
    """Say whether some dice are a secure straight. Jokers make one unless they score more as something else."""
    is_straight = rules.secure_straight and sum(held) == len(FACES) and max(held[:-1]) == 1
    return is_straight and points == straight_points(rules)


def legal_holds(rules: Rules, roll: Iterable[int]) -> list[Hold]:
    """List every hold that a roll scores with. A farkle has none. `TurnState.holds` also minds an exact target."""
    roll, dice, holds = sorted(roll), rules.dice_set, []
    showing = [[mark for mark in roll if face_of(mark) == face] for face in range(1, JOKER + 1)]
    for held, points, secure, wins in scoring_faces(rules, map(face_of, roll)):
        by_face = (sorted(set(combinations(marks, count))) for marks, count in zip(showing, held, strict=True) if count)
        for parts in product(*by_face):
            marks = tuple(sorted(chain(*parts)))
            hand = dice.hand_after(map(kind_of, roll), map(kind_of, marks))
            holds.append(Hold(marks, points, dice.size(hand), hand, secure, wins))
    return holds
