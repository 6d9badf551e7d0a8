"""Read and write dice sets as people name them: `odd:2,pie`, weights such as `6-0-1-1-6-4`, `/` between seats."""

import difflib
import re
from collections.abc import Iterable
from functools import cache
from importlib import resources
from itertools import groupby
from typing import Any

from pydantic import BaseModel, ValidationError

from farkle.kernels.game import Die
from farkle.pipeline.yaml_text import read_yaml

MOST_OF_ONE_DIE = 99

_BETWEEN_SEATS = r"\s*/\s*|\s+vs\.?\s+"
# 2x odd, 2 odd; odd 2, odd2, odd (2); and for weights too, :2, =2, *2, x2
_COUNT_FIRST = re.compile(r"(?P<count>\d+)\s*[x*\u00d7 ]\s*(?P<die>[a-ik-z].*)")
_COUNT_AFTER_NAME = re.compile(r"(?P<die>[a-z]\D*?)(?:\sx)?[\s:=*\u00d7(]*(?P<count>\d+)\)?")
_COUNT_AFTER_WEIGHTS = re.compile(r"(?P<die>[-\d].*?)\s*[:=*x\u00d7]\s*(?P<count>\d+)")
_OWN_WEIGHTS = re.compile(r"(?P<weights>[-\d][-\d.% ]*?)\s*(?P<joker>j|joker)?")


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


def _from_catalogue(typed: str) -> Die:
    names = {_plain(spelling): name for name, listed in catalogue().items() for spelling in (listed.title, name)}
    if re.search(r"\d", typed):
        raise ValueError(
            f"cannot read {typed[:40]!r}; put commas between dice and a count after a colon, like odd:2,pie"
        )
    if not (name := names.get(_plain(typed))):
        (nearest,) = difflib.get_close_matches(_plain(typed), names, n=1, cutoff=0)
        raise ValueError(f"{typed[:40]!r} is no die; the nearest is {names[nearest]}")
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
    if not (own := _OWN_WEIGHTS.fullmatch(text)):
        return _from_catalogue(text)
    # A hyphen parts two weights, and a second one is a minus sign.
    return _die({"weights": re.split(r"(?<=[\d%])\s*-\s*|\s+", own["weights"]), "joker": bool(own["joker"])})


def read_dice(text: str) -> list[Die]:
    """Read a list of dice, such as `odd:2, Pie die, 6-0-1-1-6-4`."""
    dice = []
    for item in filter(None, (" ".join(part.split()) for part in re.split(r"[,;+\[\]]", text.lower()))):
        forms = (form.fullmatch(item) for form in (_COUNT_FIRST, _COUNT_AFTER_NAME, _COUNT_AFTER_WEIGHTS))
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


def read_dice_sets(given: Any) -> list[list[Die]]:
    """Read the key `dice_sets`: a line of text, a list of dice, or a list with a set for each seat."""
    if isinstance(given, str):
        given = [[text] for text in re.split(_BETWEEN_SEATS, given.lower())]
    is_by_seat = isinstance(given, list | tuple) and any(map(_is_a_whole_set, given))
    return list(map(_read_set, given if is_by_seat else [given]))


def written_dice(dice: Iterable[Die]) -> str:
    runs = ((label, len(list(same))) for label, same in groupby(die.label for die in dice))
    return ",".join(label if count == 1 else f"{label}:{count}" for label, count in runs)


def written_dice_sets(sets: Iterable[Iterable[Die]] | None) -> str | None:
    return "/".join(map(written_dice, sets)) if sets else None
