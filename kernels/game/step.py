"""The rules inside a turn: which dice of a roll may be held, what each hold leads to, and when the mover may bank.

No other code knows them. The engine calls `step` for the roll on the table, and `explore` calls it for every
roll that there can be. The rules go by faces, whichever dice show them.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement, product
from operator import add, le
from typing import NamedTuple

from farkle.kernels.game.dice import FACES, JOKER
from farkle.kernels.game.rules import Rules, Scoring
from farkle.kernels.game.scoring import NO_DICE, Counts, Worths, count_faces, worths_of

_LEAST_SET = 3  # dice


class Memory(NamedTuple):
    """What a turn remembers from one roll to the next, besides its total and its dice."""

    held_set: tuple[int, ...] = ()  # the faces of a set that later dice may join, such as (4, 4, 4)
    owed: int = 0  # points that later holds must add before the mover may bank


BLANK = Memory()
"""What a turn remembers as it starts."""


class Edge(NamedTuple):
    """One way to go on from a roll."""

    held: Counts  # the dice that are set aside
    points: int
    memory: Memory = BLANK  # afterwards
    secure: bool = False  # the points go to the banked score, not to the turn total, which begins the next layer
    wins: bool = False  # the game ends at once; the points are what the dice would score otherwise
    puts_back: bool = False  # one more 5 has scored, and is rolled again


def step(rules: Rules, memory: Memory, faces: Iterable[int]) -> list[Edge]:
    """List the ways to go on from a roll. A roll that scores nothing has none."""
    rolled = count_faces(faces)
    edges = list(_holds(rules, memory.held_set, rolled))
    if rules.must_hold_all:
        edges = _with_most_dice(edges) if rules.must_hold_all == "most-dice" else _with_all_that_score(edges)
    if rules.extend_sets:
        edges = [_with_set(memory, rolled, edge) for edge in edges]
    if rules.confirm:
        others = _holds(rules, memory.held_set, rolled, without=rules.confirm.after)
        otherwise = {(edge.held, edge.puts_back): edge.points for edge in others}
        for place, edge in enumerate(edges):
            must_confirm = otherwise.get((edge.held, edge.puts_back), 0) < edge.points
            owed = rules.confirm.points if must_confirm else max(memory.owed - edge.points, 0)
            edges[place] = edge._replace(memory=Memory(edge.memory.held_set, owed))
    return edges


def tries(rules: Rules, dice: int) -> int:
    """Count the rolls that so many dice get to score. The last one that fails is a farkle."""
    return rules.last_die_tries if dice == 1 else 1


def obstacle_to_bank(rules: Rules, dice_left: int, memory: Memory) -> str | None:
    """Say why the mover may not bank after a hold, whatever the turn total; None if they may."""
    if memory.owed:
        return f"a combination must be confirmed first, by rolling on for {memory.owed:,} more"
    if rules.roll_hot_dice and dice_left == rules.dice:
        return "hot dice must be rolled"
    if rules.bank_with_dice is not None and rules.bank_with_dice < dice_left < rules.dice:  # hot dice leave none
        return f"a bank may leave at most {rules.bank_with_dice} of the dice"
    return None


def lift_points(rules: Rules) -> int:
    """Give what a secure straight adds to the banked score; 0 without that rule."""
    return worths_of(rules.scoring, rules.dice).points[count_faces(FACES)] if rules.secure_straight else 0


@lru_cache(64)
def most_dice_is_another_game(rules: Rules) -> bool:
    """Say whether `must_hold_all: yes` and `must_hold_all: most-dice` allow different holds of any roll."""
    if rules.has_unlike_seats:
        return any(map(most_dice_is_another_game, rules.by_seat))
    sizes, jokers = range(_LEAST_SET, rules.dice) if rules.extend_sets else (), rules.dice_set.jokers
    for held_set in [(), *((face,) * size for face in FACES for size in sizes)]:
        for dice in range(1, rules.dice - len(held_set) + 1):
            for faces in combinations_with_replacement((*FACES, JOKER), dice):
                edges = _holds(rules, held_set, count_faces(faces)) if faces.count(JOKER) <= jokers else ()
                if _with_most_dice(edges) != _with_all_that_score(edges):
                    return True
    return False


def _with_all_that_score(edges: Sequence[Edge]) -> list[Edge]:
    """Leave out each hold that is part of a larger one which is worth at least as much. An instant win stays."""

    def gives_way(edge: Edge, other: Edge) -> bool:
        is_part = edge.held != other.held and all(map(le, edge.held, other.held))
        return is_part and (other.wins or other.points >= edge.points)

    return [edge for edge in edges if edge.wins or not any(gives_way(edge, other) for other in edges)]


def _with_most_dice(edges: Sequence[Edge]) -> list[Edge]:
    most = max((sum(edge.held) for edge in edges), default=0)
    return [edge for edge in edges if edge.wins or sum(edge.held) == most]


@lru_cache(4096)
def _holds(rules: Rules, held_set: tuple[int, ...], rolled: Counts, without: tuple[str, ...] = ()) -> tuple[Edge, ...]:
    """List the holds of a roll, which as yet remember nothing. `without` leaves some keys of `scoring` out."""
    scoring, worths = _scoring_without(rules.scoring, without), _worths(rules, held_set, rolled[-1], without)
    takes = [
        range(count + 1) if rules.split_sets or face in (1, 5, JOKER) else sorted({0, count})
        for face, count in enumerate(rolled, 1)
    ]
    edges = [
        Edge(held, worths.points.get(held, 0), BLANK, _is_secure(rules, held, worths), held in worths.winning)
        for held in product(*takes)
        if held in worths.points or held in worths.winning
    ]
    if not edges and sum(rolled) == rules.dice and scoring.nothing and _scores_nothing(rules, rolled):
        return (Edge(rolled, scoring.nothing),)
    if rules.two_fives and scoring.five and rolled[4] >= 2:
        for others in [Edge(NO_DICE, 0), *(edge for edge in edges if not edge.held[4])]:
            held = tuple(map(add, others.held, count_faces([5])))
            edges.append(Edge(held, others.points + 2 * scoring.five, puts_back=True))
    return tuple(edges)


@lru_cache(256)
def _worths(rules: Rules, held_set: tuple[int, ...], jokers: int, without: tuple[str, ...]) -> Worths:
    """Score every hold. Dice that join a set gain what they do whatever keys are left out."""
    ordinary = worths_of(_scoring_without(rules.scoring, without), rules.dice, jokers, rules.wild_jokers, rules.badge)
    if not held_set:
        return ordinary
    face, sets = held_set[0], worths_of(rules.scoring, rules.dice)
    points, winning = dict(ordinary.points), set(ordinary.winning)
    for count in range(1, rules.dice - len(held_set) + 1):
        larger = count_faces([face] * (len(held_set) + count))
        gain = sets.points.get(larger, 0) - sets.points.get(count_faces(held_set), 0)
        for others, worth in ((NO_DICE, 0), *ordinary.points.items()):
            held = tuple(map(add, others, count_faces([face] * count)))
            if larger in sets.winning and not others[face - 1]:
                winning.add(held)
            if gain > 0 and not others[face - 1]:
                points[held] = max(points.get(held, 0), gain + worth)
    return Worths(points, winning)


def _scoring_without(scoring: Scoring, keys: tuple[str, ...]) -> Scoring:
    return scoring.model_copy(update=dict.fromkeys(keys)) if keys else scoring


def _scores_nothing(rules: Rules, rolled: Counts) -> bool:
    """Say whether a roll of all the dice has no hold by any key but `nothing`."""
    return not _holds(rules, (), rolled, without=("nothing",))


def _with_set(memory: Memory, rolled: Counts, edge: Edge) -> Edge:
    """Remember the set that a hold makes or adds to. Hot dice end it."""
    if edge.held == rolled:
        return edge
    for face, count in enumerate(edge.held, 1):
        if face in memory.held_set or count >= _LEAST_SET:
            return edge._replace(memory=Memory(held_set=(*memory.held_set, *[face] * count)))
    return edge


def _is_secure(rules: Rules, held: Counts, worths: Worths) -> bool:
    """Say whether some dice are a secure straight. Jokers make one unless they score more as something else."""
    is_straight = rules.secure_straight and sum(held) == len(FACES) and max(held[:-1]) <= 1
    return is_straight and worths.points.get(held) == lift_points(rules)
