"""The rules inside a turn: which dice of a roll may be held, what each hold leads to, and when the mover may bank.

No other code knows them. The engine calls `step` for the roll on the table, and `turn_graph` calls it for every
roll that there can be. The rules go by faces, whichever dice show them.
"""

from collections.abc import Iterable
from itertools import chain, combinations, product
from typing import NamedTuple

from farkle.kernels.game.dice import FACES, JOKER, face_of, kind_of
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.scoring import Counts, best_splits, count_faces, winning_groups


class Memory(NamedTuple):
    """What a turn remembers from one roll to the next, besides its total and its dice."""


BLANK = Memory()
"""What a turn remembers as it starts."""


class Edge(NamedTuple):
    """One way to go on from a roll."""

    held: Counts
    points: int
    memory: Memory = BLANK  # afterwards
    secure: bool = False  # the points go to the banked score, not to the turn total, which begins the next layer
    wins: bool = False  # the game ends at once; the points are what the dice would score otherwise


def step(rules: Rules, memory: Memory, faces: Iterable[int]) -> list[Edge]:
    """List the ways to go on from a roll. A farkle has none."""
    rolled = count_faces(faces)
    game = rules.scoring, rules.dice, rolled[-1]
    splits, winning = best_splits(*game), winning_groups(*game)
    takes = [
        range(count + 1) if rules.split_sets or face in (1, 5, JOKER) else sorted({0, count})
        for face, count in enumerate(rolled, 1)
    ]
    edges = [
        Edge(held, splits.get(held, 0), memory, _is_secure(rules, held, splits.get(held, 0)), held in winning)
        for held in product(*takes)
        if held in splits or held in winning
    ]
    if not edges and sum(rolled) == rules.dice and rules.scoring.nothing:
        return [Edge(rolled, rules.scoring.nothing)]
    return edges


def obstacle_to_bank(rules: Rules, dice_left: int, memory: Memory) -> str | None:
    """Say why the mover may not bank after a hold, whatever the turn total; None if they may."""
    if rules.roll_hot_dice and dice_left == rules.dice:
        return "hot dice must be rolled"
    return None


def lift_points(rules: Rules) -> int:
    """Give what a secure straight adds to the banked score; 0 without that rule."""
    return best_splits(rules.scoring, rules.dice, 0)[count_faces(FACES)] if rules.secure_straight else 0


def _is_secure(rules: Rules, held: Counts, points: int) -> bool:
    """Say whether some dice are a secure straight. Jokers make one unless they score more as something else."""
    is_straight = rules.secure_straight and sum(held) == len(FACES) and max(held[:-1]) == 1
    return is_straight and points == lift_points(rules)


class Hold(NamedTuple):
    """An `Edge`, made with particular dice of one roll."""

    faces: tuple[int, ...]  # marks, ascending
    points: int
    dice_left: int  # to roll next: all of them again after hot dice
    hand: int  # which dice those are
    memory: Memory = BLANK
    secure: bool = False
    wins: bool = False


def legal_holds(rules: Rules, roll: Iterable[int], memory: Memory = BLANK) -> list[Hold]:
    """List every hold of a roll of marks. A farkle has none. `TurnState.holds` also minds an exact target."""
    roll, dice, holds = sorted(roll), rules.dice_set, []
    showing = [[mark for mark in roll if face_of(mark) == face] for face in range(1, JOKER + 1)]
    for edge in step(rules, memory, map(face_of, roll)):
        wanted = zip(showing, edge.held, strict=True)
        for parts in product(*(sorted(set(combinations(marks, count))) for marks, count in wanted if count)):
            marks = tuple(sorted(chain(*parts)))
            hand = dice.hand_after(map(kind_of, roll), map(kind_of, marks))
            holds.append(Hold(marks, edge.points, dice.size(hand), hand, edge.memory, edge.secure, edge.wins))
    return holds
