"""What one use of a badge can do with a roll. No other code knows it."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from farkle.kernels.game.dice import FACES, face_of, kind_of
from farkle.kernels.game.points import STEP
from farkle.kernels.game.rules import Rules


class Use(NamedTuple):
    """One way to spend a use. Dice are marks, ascending."""

    dice: tuple[int, ...]  # that it acts on: the hold that it banks, the die that it changes, or those it rolls again
    showing: tuple[int, ...] = ()  # afterwards, without any that are rolled again
    again: tuple[int, ...] = ()  # the kinds of the dice that are rolled again
    points: int = 0  # if it banks: what the hold adds to the turn total


def _without(roll: Iterable[int], dice: Iterable[int]) -> tuple[int, ...]:
    left = list(roll)
    for mark in dice:
        left.remove(mark)
    return tuple(left)


def uses_on(rules: Rules, roll: Iterable[int], holds: Sequence[tuple[tuple[int, ...], int]]) -> list[Use]:
    """List the ways to spend a use on a roll, under one seat's rules. Each of its holds is its dice and its points."""
    badge, roll = rules.badge, tuple(sorted(roll))
    if not holds:
        return [Use(roll, again=tuple(map(kind_of, roll)))] if badge.effect == "revive" else []
    if badge.effect == "bank":
        return [Use(dice, points=badge.last_hold_times * points) for dice, points in holds]
    if badge.effect == "change":
        dice_set, uses = rules.dice_set, []
        for mark in sorted(set(roll)):
            changed = dice_set.marks(kind_of(mark))[FACES.index(badge.face)]
            if changed != mark and (dice_set.kinds[kind_of(mark)].joker or not badge.only_joker_dice):
                uses.append(Use((mark,), tuple(sorted([changed, *_without(roll, [mark])]))))
        return uses
    groups = {dice for count in range(1, badge.most_dice + 1) for dice in combinations(roll, count)}
    return [
        Use(dice, _without(roll, dice), tuple(map(kind_of, dice)))
        for dice in sorted(groups)
        if not badge.one_face or len(set(map(face_of, dice))) == 1
    ]


def banked_with(rules: Rules, turn: int, use: Use) -> int:
    """Give what a use that banks adds to the score, rounded down to steps. `turn` is the total before its hold."""
    return (turn + use.points) * rules.badge.turn_percent // 100 // STEP * STEP
