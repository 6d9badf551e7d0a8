"""Read and write dice sets as people name them: `odd:2,pie`, weights such as `6-0-1-1-6-4`, `/` between seats."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from importlib import resources
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ValidationError

from farkle.kernels.game import MAX_DICE, Die
from farkle.pipeline.hints import misspelt
from farkle.pipeline.yaml_text import read_yaml

MOST_OF_ONE_DIE = 99

BETWEEN_SEATS = r"\s*/\s*|\s+vs\.?\s+"
BETWEEN_DICE = r"[,;+\[\]]"
DASHES = r"[\u2010-\u2015\u2212]"  # what web pages and word processors have for a hyphen
FOR_ORDINARY = ("fair", "normal", "regular", "standard", "plain", "basic", "default")

# 2x odd, 2 odd; odd 2, odd2, odd-2, odd (x2), odd 2x; and for weights too, :2, =2, *2, x2
COUNT_FIRST = re.compile(r"(?P<count>\d+)\s*[x*\u00d7 ]\s*(?P<die>[a-ik-z].*)")
COUNT_AFTER_NAME = re.compile(
    r"(?P<die>[a-z](?:\D*?[a-z'\u2019])??)"  # no lookbehind: the page is given this, and Safari 15 has none
    r"(?:-| - |[\s:=*x\u00d7(]*)"  # any other hyphen is a minus sign
    r"(?P<count>\d+)\s?[x\u00d7]?\)?"
)
COUNT_AFTER_WEIGHTS = re.compile(r"(?P<die>[-\d].*?)\s*[:=*x\u00d7]\s*(?P<count>\d+)")
OWN_WEIGHTS = re.compile(r"(?P<weights>[-\d][-\d.% ]*?)\s*(?P<joker>j|joker)?")


class Listed(BaseModel):
    """A die of the catalogue."""

    title: str
    weights: tuple[int, ...]
    joker: bool = False
    disputed: bool = False


@cache
def catalogue() -> dict[str, Listed]:
    content = (resources.files("farkle.configs") / "dice" / "kcd.yaml").read_bytes()
    return {name: Listed.model_validate(entry) for name, entry in read_yaml(content, "the catalogue").items()}


def _plain(name: str) -> str:
    """Reduce a name to what tells it from the others, so that `Devil's Head die` and `devils-head` are the same."""
    words = re.findall(
        r"[a-z]+", re.sub("['\u2019]", "", name.lower()).replace("saint", "st").replace("favor", "favour")
    )
    return "".join(word.removesuffix("s") for word in words if word not in ("the", "die", "dice", "of"))


def _hint(typed: str, names: dict[str, str]) -> str:
    """Suggest the dice whose names were misspelt or cut short. `names` has each die by its plain spellings."""
    begun = [spelling for spelling in names if len(typed) > 2 and spelling.startswith(typed)]
    near = sorted({names[spelling] for spelling in [*misspelt(typed, names), *begun]})
    return f"the nearest is {' or '.join(near)}" if near else "`farkle rules dice` lists them"


def _from_catalogue(typed: str) -> Die:
    names = {_plain(spelling): name for name, listed in catalogue().items() for spelling in (listed.title, name)}
    names |= dict.fromkeys(FOR_ORDINARY, "ordinary")
    if re.search(r"\d", typed):
        raise ValueError(
            f"cannot read {typed[:40]!r}; put commas between dice and a count after a colon, like odd:2,pie"
        )
    if not (name := names.get(_plain(typed))):
        raise ValueError(f"{typed[:40]!r} is no die; {_hint(_plain(typed), names)}")
    return _listed_die(name)


def _listed_die(name: str) -> Die:
    return Die(name=name, weights=catalogue()[name].weights, joker=catalogue()[name].joker)


def _die(fields: dict[Any, Any]) -> Die:
    try:
        return Die.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        if fault["type"] == "value_error":
            raise ValueError(fault["ctx"]["error"]) from None
        raise ValueError("a die is a name, or is written like {weights: [6, 0, 1, 1, 6, 4], joker: false}") from None


def _read_die(text: str) -> Die:
    if not (own := OWN_WEIGHTS.fullmatch(text)):
        return _from_catalogue(text)
    # A hyphen parts two weights, and a second one is a minus sign.
    return _die({"weights": re.split(r"(?<=[\d%])\s*-\s*|\s+", own["weights"]), "joker": bool(own["joker"])})


def read_dice(text: str) -> list[Die]:
    """Read a list of dice, such as `odd:2, Pie die, 6-0-1-1-6-4`."""
    dice = []
    parts = re.split(BETWEEN_DICE, re.sub(DASHES, "-", text.lower()))
    for item in filter(None, (" ".join(part.split()) for part in parts)):
        forms = (form.fullmatch(item) for form in (COUNT_FIRST, COUNT_AFTER_NAME, COUNT_AFTER_WEIGHTS))
        counted = next(filter(None, forms), None)
        die, count = _read_die(counted["die"] if counted else item), int(counted["count"][:9]) if counted else 1
        if count > MOST_OF_ONE_DIE:
            raise ValueError(f"{item[:40]!r} is more than {MOST_OF_ONE_DIE} dice")
        dice += [die] * count
    return dice


def _read_set(given: Any) -> list[Die]:
    dice = []
    for item in given if isinstance(given, list | tuple) else [given]:
        if isinstance(item, dict) and not item.keys() & Die.model_fields.keys():  # what YAML makes of `odd: 2`
            item = ",".join(f"{name}:{count}" for name, count in item.items())
        if not isinstance(item, str | dict | Die):
            raise ValueError("a die is a name, or is written like {weights: [6, 0, 1, 1, 6, 4]} or 6-0-1-1-6-4")
        dice += read_dice(item) if isinstance(item, str) else [_die(dict(item))]
    return dice


def _is_a_whole_set(item: Any) -> bool:
    return isinstance(item, list | tuple) or (isinstance(item, str) and "," in item)


def _require_one_reading(items: Sequence[Any]) -> None:
    """Refuse a list of dice that could as well have a set for each seat: two of any kind, or more that are alike."""
    sets = list(map(_read_set, items))
    for_two_seats = len(sets) == 2
    alike_for_more_seats = len(sets) > 2 and len(sets[0]) > 1 and all(dice == sets[0] for dice in sets)
    fit_in_one_set = sum(map(len, sets)) <= MAX_DICE  # if not, the rules refuse them
    if (for_two_seats or alike_for_more_seats) and fit_in_one_set:
        written = [written_dice(dice) for dice in sets]
        raise ValueError(
            f"this list is ambiguous; write {','.join(written)} to give everybody all of these dice,"
            f" or {'/'.join(written)} to give each seat its own"
        )


def read_dice_sets(given: Any) -> list[list[Die]]:
    """Read the key `dice_sets`: a line of text, a list of dice, or a list with a set for each seat."""
    if isinstance(given, str):
        given = [[text] for text in re.split(BETWEEN_SEATS, given.lower())]
    if isinstance(given, list | tuple):
        if any(map(_is_a_whole_set, given)):
            return list(map(_read_set, given))
        _require_one_reading(given)
    return [_read_set(given)]


def _written_die(die: Die) -> str:
    """Write a die by its name, unless that would be read as another die: a stored game may have earlier weights."""
    if die.name in catalogue() and die != _listed_die(die.name):
        return die.nameless.label
    return die.label


def written_dice(dice: Iterable[Die]) -> str:
    runs = ((label, len(list(same))) for label, same in groupby(map(_written_die, dice)))
    return ",".join(label if count == 1 else f"{label}:{count}" for label, count in runs)


def written_dice_sets(sets: Iterable[Iterable[Die]] | None) -> str | None:
    return "/".join(map(written_dice, sets)) if sets else None
