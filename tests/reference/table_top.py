"""What lies before the mover between two rolls, and how one roll changes it."""

from collections import Counter
from itertools import combinations
from typing import NamedTuple

from .config import WIN
from .scoring import SPARE_FIVE, holds, is_secure, needs_confirming, without


class TableTop(NamedTuple):
    """The state of a turn, but for its total."""

    dice: tuple  # those to be rolled, sorted
    sets: tuple  # held since the last hot dice, under `extend_sets`
    owed: int  # points still to be added before a bank, under `confirm`
    tries: int  # rolls that these dice have left in which to score


class Choice(NamedTuple):
    hold: tuple  # empty for another try with the last die
    points: float
    secure: bool  # the points go to the banked score
    then: TableTop


def about_to_roll(rules, dice, sets=(), owed=0):
    return TableTop(tuple(sorted(dice)), sets, owed, rules["last_die_tries"] if len(dice) == 1 else 1)


def as_table_top(rules, dice=None, seat=0):
    """Read a table top, a tuple of dice, a number of dice that are all alike, or None for all of the seat's dice."""
    if isinstance(dice, TableTop):
        return dice
    if isinstance(dice, tuple):
        return about_to_roll(rules, dice)
    return about_to_roll(rules, all_dice(rules, seat)[:dice])


def all_dice(rules, seat):
    return rules["dice_sets"][seat % len(rules["dice_sets"])]


def may_bank(rules, top):
    """Whether the dice allow a bank here. The turn total has limits of its own."""
    hot = len(top.dice) == rules["dice"]
    between_tries = len(top.dice) == 1 and top.tries < rules["last_die_tries"]
    if top.owed or between_tries:
        return False
    if hot:
        return not rules["roll_hot_dice"]
    return len(top.dice) <= rules["bank_with_dice"]


def choices(rules, top, faces, seat=0):
    """List all that the mover may do when each of `top.dice` shows its face of `faces`. Empty for a farkle."""
    legal = holds(rules, faces, top.sets)
    if not legal and top.tries > 1:
        return [Choice((), 0, False, top._replace(tries=top.tries - 1))]
    found = []
    for hold, points in legal.items():
        kept = tuple(face for face in hold if face != SPARE_FIVE)
        for taken in _dice_showing(top.dice, faces, kept):
            then = _after(rules, top, hold, points, without(top.dice, taken), seat)
            found.append(Choice(hold, points, is_secure(rules, hold, points), then))
    return found


def _dice_showing(dice, faces, wanted):
    """The different groups of dice that show just the wanted faces."""
    shown = sorted(zip(faces, dice, strict=True))
    groups = (zip(*group, strict=True) for group in combinations(shown, len(wanted)))
    return sorted({tuple(sorted(its_dice)) for its_faces, its_dice in groups if its_faces == wanted})


def _after(rules, top, hold, points, left, seat):
    if points == WIN:
        return about_to_roll(rules, all_dice(rules, seat))  # the game is over, and nothing need be remembered
    owed = rules["confirm"]["points"] if needs_confirming(rules, hold, top.sets) else max(top.owed - points, 0)
    if not left:
        return about_to_roll(rules, all_dice(rules, seat), owed=owed)
    sizes = Counter(face for held in top.sets for face in held)
    for face, count in Counter(hold).items():
        if face in sizes or (count >= 3 and rules["extend_sets"]):
            sizes[face] += count
    return about_to_roll(rules, left, tuple((face,) * size for face, size in sorted(sizes.items())), owed)


def after_holds(rules, kept):
    """The turn total and the table top after these holds, each a tuple of faces. The dice must be all alike."""
    total, top = 0, as_table_top(rules)
    for hold in kept:
        shown = [5 if face == SPARE_FIVE else face for face in hold]
        points = holds(rules, shown, top.sets)[hold]
        total += 0 if is_secure(rules, hold, points) else points
        top = _after(rules, top, hold, points, top.dice[len(hold) - hold.count(SPARE_FIVE) :], 0)
    return total, top
