"""The badges of Kingdom Come: Deliverance II, as a catalogue of a few general effects.

docs/loaded-dice.md credits the sources of these figures.
"""

import re
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

TIERS = ("tin", "silver", "gold")
NO_BADGE = "none"

Effect = Literal["", "revive", "bank", "change", "reroll", "seventh-die"]
"""What one use does: roll a farkle again, bank more than the turn's total, change a die, or roll some dice again."""


class Badge(NamedTuple):
    title: str = "No badge"
    words: str = "does nothing"  # what it does, to follow the title in a sentence
    tier: int = 0  # from 1, as a place in TIERS
    head_start: int = 0  # percent of the target
    combinations: tuple[tuple[str, int], ...] = ()  # further dice that score, each as its faces and its points
    takes_jokers: bool = False  # a joker may stand in those
    cancels: bool = False  # the other's badge, if its tier is no higher
    uses: int = 0  # in a game
    effect: Effect = ""
    turn_percent: int = 100  # bank: what the turn counts
    last_hold_times: int = 1  # bank: how often the last hold counts
    face: int = 0  # change: what the die becomes. On a joker die, a 1 is the joker.
    only_joker_dice: bool = False  # change
    most_dice: int = 0  # reroll
    one_face: bool = False  # reroll: the dice must all show the same


def _often(uses: int) -> str:
    return f"{('once', 'twice', 'three times')[uses - 1]} in a game"


def _dice(count: int) -> str:
    return "one die" if count == 1 else f"up to {count} dice"


def _formation(name: str, tier: int, faces: str, points: int) -> Badge:
    return Badge(name, f"makes {' '.join(faces)} score {points}", tier, combinations=((faces, points),))


def _larger_sets(name: str, face: int, *points: int) -> Badge:
    sets = tuple((str(face) * size, worth) for size, worth in enumerate(points, 3))
    words = f"makes three to six {face}s score {', '.join(f'{worth:,}' for worth in points)}"
    return Badge(name, words, len(TIERS), combinations=sets, takes_jokers=True)


def _of_tier(tier: int) -> list[Badge]:
    """List the badges that come in tiers, as they are in one of them."""
    start, percent, face = (5, 10, 20)[tier - 1], (125, 150, 200)[tier - 1], (3, 5, 1)[tier - 1]
    once, by_tier = Badge(tier=tier, uses=1), Badge(tier=tier, uses=tier)
    badges = [
        Badge("Headstart", f"starts the game on {start}% of the target", tier, head_start=start),
        Badge("Defence", "cancels the other's badge, if that is of no higher tier", tier, cancels=True),
        by_tier._replace(title="Resurrection", words="rolls a farkle again", effect="revive"),
        once._replace(
            title="Warlord", words=f"banks a turn {percent / 100:g} times over", effect="bank", turn_percent=percent
        ),
        once._replace(title="Transmutation", words=f"turns one die into a {face}", effect="change", face=face),
        by_tier._replace(
            title="Balatro", words="turns a joker die to its joker", effect="change", face=1, only_joker_dice=True
        ),
        once._replace(title="Fortune", words=f"rolls {_dice(tier)} again", effect="reroll", most_dice=tier),
        Badge("Might", "adds a seventh die", tier, effect="seventh-die"),
    ]
    if tier > 1:
        swap = f"rolls {_dice(tier - 1)}{' of one face' * (tier > 2)} again"
        badges += [
            by_tier._replace(
                title="Doppelganger", words="banks with the last hold counted twice", effect="bank", last_hold_times=2
            ),
            once._replace(title="Swap-out", words=swap, effect="reroll", most_dice=tier - 1, one_face=True),
        ]
    return [
        badge._replace(
            title=f"{TIERS[tier - 1].capitalize()} {badge.title}",
            words=f"{badge.words}, {_often(badge.uses)}" if badge.uses else badge.words,
        )
        for badge in badges
    ]


def _catalogue() -> dict[str, Badge]:
    tiered = {badge.title: badge for tier in range(1, len(TIERS) + 1) for badge in _of_tier(tier)}
    badges = [
        *tiered.values(),
        _formation("Carpenter", 1, "35", 200),
        _formation("Executioner", 2, "456", 400),
        _formation("Priest", 3, "135", 500),
        _larger_sets("Emperor", 1, 3000, 6000, 12000, 24000),
        _larger_sets("Tyche", 6, 1200, 2400, 4200, 7200),
        tiered["Gold Fortune"]._replace(title="Wedding"),
        tiered["Gold Might"]._replace(title="Bird King"),
    ]
    return {NO_BADGE: Badge()} | {badge.title.lower().replace(" ", "-"): badge for badge in badges}


BADGES = _catalogue()
"""Every badge by its name, such as gold-warlord."""

SPELLINGS = {"defense": "defence", "head-start": "headstart", "swapout": "swap-out", "ä": "a"}
"""Other ways in which parts of the names are written."""

NOT_MODELLED = "the sources differ on when its seventh die is thrown, and on hot dice"


def badge_named(typed: str) -> str:
    """Read one badge's name as people write it, such as `Gold Warlord`, and give its name in the catalogue."""
    name = re.sub(r"[\s_-]+", "-", typed.strip().lower())
    for other, ours in SPELLINGS.items():
        name = name.replace(other, ours)
    if name not in BADGES:
        likely = [known for known in BADGES if known.endswith(f"-{name}")] or get_close_matches(name, BADGES, 2)
        hint = f"did you mean {' or '.join(likely)}?" if likely else "`farkle rules badges` lists them"
        raise ValueError(f"there is no badge called {typed.strip()[:30]!r}; {hint}")
    if BADGES[name].effect == "seventh-die":
        raise ValueError(f"{name} is not modelled: {NOT_MODELLED}")
    return name


def read_badges(given: Any) -> str | None:
    """Read both seats' badges, and write them like gold-warlord/none. Two seats with none give None."""
    typed = given if isinstance(given, list | tuple) else re.split("[/,]", str(given or NO_BADGE))
    names = [badge_named(str(name or NO_BADGE)) for name in typed]
    if set(names) <= {NO_BADGE}:
        return None
    if len(names) != 2:
        raise ValueError(f"give the first seat's badge and then the second's, like {names[0]}/{NO_BADGE}")
    return "/".join(names)


def in_force(own: str, other: str) -> str:
    """Name the badge that a seat plays with: its own, unless the other's cancels it."""
    is_cancelled = BADGES[other].cancels and BADGES[own].tier <= BADGES[other].tier
    return NO_BADGE if is_cancelled else own
