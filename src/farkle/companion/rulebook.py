"""Tell the page what rules can say: the keys and their limits, the presets, the dice, and the wording.

static/rules/types.js describes each field.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, get_args

from pydantic import BaseModel, BeforeValidator
from pydantic.fields import FieldInfo

from farkle.companion.modules import constants
from farkle.game.checks import MAX_TURN
from farkle.kernels.game import MAX_SCORE, MAX_SEATS, STEP, Die, Rules, read_points
from farkle.kernels.game.badges import NOT_MODELLED, SPELLINGS
from farkle.kernels.game.conflicts import CONFLICTS
from farkle.kernels.game.dice import MOST_WEIGHT
from farkle.kernels.game.rules import EndingName
from farkle.pipeline import dice_names
from farkle.pipeline.config import PRESETS, checked_config
from farkle.text import rules as wording

# What the page calls each preset. Links and stored games have the ids.
_PRESET_TITLES = {
    "facebook": "Facebook Farkle",
    "facebook-rounds": "Facebook Farkle, ten rounds",
    "five-dice": "Five dice",
    "french-5000": "French five dice",
    "go-farkle": "Classic with a score limit",
    "greed": "Greed",
    "high-stakes": "High Stakes",
    "kcd": "Kingdom Come",
    "minimal": "Only 1s, 5s and triples",
    "secure-straight": "Safe straight",
    "standard": "Classic Farkle",
    "zilch": "Zilch",
}

# The titles of a video game's opponents, by the target that they play to.
_OPPONENTS = {
    "kcd": {
        1500: "Beggar",
        2000: "Wagoner, Peasant",
        3000: "Craftsman, Miner, Soldier",
        4000: "Courtier, Novice, Priest, Cardinal",
        5000: "Knight",
        6000: "Lord",
        8000: "King, Emperor",
    }
}

# The keys that have a notation of their own. The kind of any other follows from its type.
_OWN_KINDS = {
    "dice_sets": "diceSets",
    "badges": "badges",
    "custom": "patterns",
    "after": "combinations",
    "ending": "ending",
}


def _parts(annotation: Any) -> Iterator[Any]:
    """Yield everything that a type is made of, down to its limits and validators."""
    yield annotation
    for part in annotation.metadata if isinstance(annotation, FieldInfo) else get_args(annotation):
        yield from _parts(part)


def _key(name: str, field: FieldInfo) -> dict[str, Any]:
    """Describe one key: what kind of value it takes, within which limits, and what holds without it."""
    parts = [*_parts(field.annotation), *_parts(field)]
    key: dict[str, Any] = {} if field.is_required() else {"default": field.default}
    sections = [part for part in parts if isinstance(part, type) and issubclass(part, BaseModel)]
    if name in _OWN_KINDS:
        return key | {"kind": _OWN_KINDS[name]}
    if sections:
        return key | {"kind": "section", "keys": _keys(sections[0])}
    if bool in parts:
        return key | {"kind": "switch", "words": [part for part in parts if isinstance(part, str)]}
    if ... in parts:
        key |= {"kind": "byFace", "mayWin": "win" in parts, "mayMultiply": name.endswith("_of_a_kind")}
    else:
        key["kind"] = "points" if BeforeValidator(read_points) in parts else "count"
    least = max(part.ge for part in parts if hasattr(part, "ge"))
    most = min((part.le for part in parts if hasattr(part, "le")), default=None)
    return key | {"least": least, "most": most}


def _keys(model: type[BaseModel]) -> dict[str, Any]:
    return {name: _key(name, field) for name, field in model.model_fields.items()}


def _dice_notation() -> dict[str, str]:
    """Give the patterns by which dice are read, as JavaScript writes them."""
    patterns = {
        "betweenSeats": dice_names.BETWEEN_SEATS,
        "betweenDice": dice_names.BETWEEN_DICE,
        "dashes": dice_names.DASHES,
        "countFirst": dice_names.COUNT_FIRST.pattern,
        "countAfterName": dice_names.COUNT_AFTER_NAME.pattern,
        "countAfterWeights": dice_names.COUNT_AFTER_WEIGHTS.pattern,
        "ownWeights": dice_names.OWN_WEIGHTS.pattern,
        "name": Die.model_json_schema()["properties"]["name"]["pattern"],
    }
    return {name: pattern.replace("(?P<", "(?<") for name, pattern in patterns.items()}


def _named(name: str, rules: Rules) -> dict[str, Any]:
    return {"name": name, "rules": rules.model_dump(mode="json")}


@cache
def _preset(name: str) -> dict[str, Any]:
    named = _named(name, checked_config({"rules": name}, name).rules)
    return named | {"title": _PRESET_TITLES[name], "opponents": _OPPONENTS.get(name)}


def rulebook_script(offered: dict[str, Rules]) -> str:
    """Write the script that hands the page its RULEBOOK. `offered` has the rules of this export or server by name."""
    rulebook = {
        "step": STEP,
        "maxSeats": MAX_SEATS,
        "maxScore": MAX_SCORE,
        "maxTurn": MAX_TURN,
        "keys": _keys(Rules),
        "endings": get_args(EndingName),
        "conflicts": [{"key": key, "when": when, "words": words} for key, when, _, words in CONFLICTS],
        "presets": list(map(_preset, PRESETS)),
        "offered": [_named(name, rules) for name, rules in offered.items()],
        "dice": {
            "catalogue": {name: listed.model_dump() for name, listed in dice_names.catalogue().items()},
            "alsoOrdinary": dice_names.FOR_ORDINARY,
            "mostOfOne": dice_names.MOST_OF_ONE_DIE,
            "mostWeight": MOST_WEIGHT,
            "patterns": _dice_notation(),
        },
        "badges": {"spellings": SPELLINGS, "notModelled": NOT_MODELLED},
        "wording": {
            "sentences": [sentence._asdict() for sentence in wording.SENTENCES],
            "combinations": wording.COMBINATIONS,
            "takesSix": wording.TAKES_SIX,
            "diceInWords": wording.DICE_IN_WORDS,
            "phrases": wording.PHRASES,
        },
    }
    return constants(RULEBOOK=rulebook)
