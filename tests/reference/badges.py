"""What each badge is, and what it can do to a roll. A roll is a sorted tuple of (die, face)."""

from itertools import combinations
from typing import NamedTuple

from .scoring import JOKER, without

TIERS = ("tin", "silver", "gold")

# For tin, silver and gold: the uses, and a number whose meaning depends on the kind. None where there is no such badge.
KINDS = {
    "headstart": ((0, 5), (0, 10), (0, 20)),  # percent of the target
    "defence": ((0, 0), (0, 0), (0, 0)),
    "resurrection": ((1, 0), (2, 0), (3, 0)),
    "doppelganger": (None, (2, 0), (3, 0)),
    "warlord": ((1, 125), (1, 150), (1, 200)),  # percent of the turn total
    "transmutation": ((1, 3), (1, 5), (1, 1)),  # the new face
    "balatro": ((1, 0), (2, 0), (3, 0)),
    "fortune": ((1, 1), (1, 2), (1, 3)),  # the most dice rolled again
    "swap-out": (None, (1, 1), (1, 2)),  # likewise
}


class Badge(NamedTuple):
    kind: str
    tier: int  # from 0 for tin
    uses: int = 0
    number: int = 0
    scoring: tuple = ()  # (dice, points)


NONE = Badge("none", 0)
BADGES = {
    f"{TIERS[tier]}-{kind}": Badge(kind, tier, *figures)
    for kind, tiers in KINDS.items()
    for tier, figures in enumerate(tiers)
    if figures
}
BADGES |= {
    "none": NONE,
    "wedding": BADGES["gold-fortune"],
    "carpenter": Badge("formation", 0, scoring=(("35", 200),)),
    "executioner": Badge("formation", 1, scoring=(("456", 400),)),
    "priest": Badge("formation", 2, scoring=(("135", 500),)),
    "emperor": Badge("sets", 2, scoring=(("111", 3000), ("1111", 6000), ("11111", 12000), ("111111", 24000))),
    "tyche": Badge("sets", 2, scoring=(("666", 1200), ("6666", 2400), ("66666", 4200), ("666666", 7200))),
}


def read_badges(written):
    """The two seats' badges from `a/b`, with none in place of one that the other's Defence cancels."""
    first, second = (BADGES[name.strip().lower()] for name in written.split("/"))
    return tuple(
        NONE if other.kind == "defence" and own.tier <= other.tier else own
        for own, other in ((first, second), (second, first))
    )


def changes(badge, roll, scores):
    """{the part of the roll acted on: (what then lies on the table, the dice rolled again)} for each use on a roll.

    `scores` says whether the roll has a legal hold. A die is never changed to the face that it shows already.
    """
    if not scores:
        return {roll: _again(roll, roll)} if badge.kind == "resurrection" else {}
    found = {}
    if badge.kind in ("fortune", "swap-out"):
        for count in range(1, badge.number + 1):
            for part in set(combinations(roll, count)):
                if badge.kind == "fortune" or len({face for _, face in part}) == 1:
                    found[part] = _again(roll, part)
    for die, face in roll:
        new = face
        if badge.kind == "transmutation":
            new = JOKER if die.joker and badge.number == 1 else badge.number
        if badge.kind == "balatro" and die.joker:
            new = JOKER
        if new != face:
            part = ((die, face),)
            found[part] = without((*roll, (die, new)), part), ()
    return found


def _again(roll, part):
    return without(roll, part), tuple(die for die, _ in part)
