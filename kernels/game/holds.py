"""Make the edges of `step` with the particular dice of a roll."""

from collections.abc import Iterable
from itertools import chain, combinations, product
from typing import NamedTuple

from farkle.kernels.game.dice import JOKER, face_of, kind_of, put_back
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.step import BLANK, Memory, step


class Hold(NamedTuple):
    """Some dice of one roll that are taken for their points. The other fields are as in `Edge`."""

    faces: tuple[int, ...]  # marks, ascending; a 5 that is rolled again has the face PUT_BACK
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
            aside = sorted(chain(*parts))
            hand = dice.hand_after(map(kind_of, roll), map(kind_of, aside))
            hold = Hold(tuple(aside), edge.points, dice.size(hand), hand, edge.memory, edge.secure, edge.wins)
            if not edge.puts_back:
                holds.append(hold)
                continue
            # The dice that are left are the same whichever other 5 is called the one that goes back.
            five = next(mark for mark in showing[4] if roll.count(mark) > aside.count(mark))
            holds.append(hold._replace(faces=tuple(sorted([*aside, put_back(five)]))))
    return holds
