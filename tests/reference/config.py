"""Read the `rules` of a config as a user writes them, with the presets and the dice catalogue from their files."""

import math
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

CONFIGS = Path(__file__).parents[2] / "configs"

WIN = math.inf  # the points of a hold that wins the game at once

NUMBERS = {
    "target": None,
    "rounds": None,
    "dice": 6,
    "opening": 0,
    "min_bank": 0,
    "score_cap": None,
    "last_die_tries": 1,
    "bank_with_dice": 6,
}
SWITCHES = {
    "must_catch_up": False,
    "roll_hot_dice": False,
    "split_sets": True,
    "secure_straight": False,
    "piggyback": False,
    "head_starts": False,
    "must_hold_all": False,
    "two_fives": False,
    "extend_sets": False,
    "wild_jokers": False,
}
OTHER_KEYS = {"ending", "dice_sets", "penalty", "confirm", "scoring", "badges"}

# The dice of each `scoring` key, written as custom patterns are. Six values go by the face that "a" stands for.
PATTERNS = {
    "one": "1",
    "five": "5",
    "triples": "aaa",
    "four_of_a_kind": "aaaa",
    "five_of_a_kind": "aaaaa",
    "six_of_a_kind": "aaaaaa",
    "straight": "123456",
    "low_straight": "12345",
    "high_straight": "23456",
    "full_house": "aaabb",
    "three_pairs": "aabbcc",
    "four_and_pair": "aaaabb",
    "two_triples": "aaabbb",
}


class Combination(NamedTuple):
    key: str  # of `scoring`
    pattern: str
    points: tuple  # by the face that "a" stands for, from 1


class Die(NamedTuple):
    weights: tuple
    joker: bool  # in place of the 1


def die(weights=(1,) * 6, joker=False):
    """Make a die, with its weights in lowest terms so that dice which roll alike are equal."""
    return Die(tuple(weight // math.gcd(*weights) for weight in weights), joker)


def read_rules(written):
    """Turn a preset's name, or a dict of keys, into a dict that has every key.

    In it `scoring` is a tuple of combinations, `nothing` is a key of its own, and `dice_sets` has one sorted tuple of
    dice for everybody or one for each seat.
    """
    keys = _with_preset({"preset": written} if isinstance(written, str) else written)
    if unknown := keys.keys() - {*NUMBERS, *SWITCHES, *OTHER_KEYS}:
        raise ValueError(f"the reference solver does not know {sorted(unknown)}")
    rules = {key: _number(keys[key]) if key in keys else absent for key, absent in NUMBERS.items()}
    rules |= {key: _switch(keys.get(key, absent)) for key, absent in SWITCHES.items()}
    scoring, confirm = _present(keys["scoring"]), keys.get("confirm", {"after": []})
    rules |= {
        "ending": keys["ending"].lower(),
        "badges": keys.get("badges", "none/none"),
        "dice_sets": _dice_sets(keys.get("dice_sets", []), rules["dice"]),
        "penalty": {key: _number(value) for key, value in keys.get("penalty", {}).items()},
        "confirm": {"after": tuple(confirm["after"]), "points": _number(confirm.get("points", 50))},
        "nothing": _number(scoring.pop("nothing", 0)),
        "scoring": tuple(_combinations(scoring)),
    }
    _refuse_undefined_mixes(rules)
    return rules


@cache
def _file(name):
    return YAML(typ="safe").load(CONFIGS / f"{name}.yaml")


def _present(keys):
    return {key: value for key, value in keys.items() if value is not None}


def _with_preset(written):
    preset = _file(f"rules/{written['preset'].lower()}") if "preset" in written else {}
    keys = preset | written | {"preset": None}
    for key in ("scoring", "penalty"):
        if preset.get(key) and written.get(key):
            keys[key] = preset[key] | written[key]
    return _present(keys)


def _number(value):
    return int(str(value).replace(",", ""))


def _switch(value):
    return {"true": True, "yes": True, "false": False, "no": False}[str(value).lower()]


def _combinations(scoring):
    for pattern, points in scoring.get("custom", {}).items():
        yield Combination("custom", str(pattern).lower(), (_number(points),) * 6)
    for key in sorted(scoring.keys() - {"custom"}):
        yield Combination(key, PATTERNS[key], tuple(_points(scoring, key, face) for face in range(1, 7)))


def _points(scoring, key, face):
    value = scoring[key]
    text = str(value[face - 1] if isinstance(value, list) else value).lower()
    if text == "win":
        return WIN
    if text.endswith("x"):
        return int(text[:-1]) * _points(scoring, "triples", face)
    return _number(text)


def _dice_sets(written, count):
    if isinstance(written, str):
        seats = written.split("/")
    elif any(isinstance(item, list) or (isinstance(item, str) and re.search("[,:]", item)) for item in written):
        seats = written
    else:
        seats = [written]
    sets = []
    for seat in seats:
        dice = [each for item in (seat.split(",") if isinstance(seat, str) else seat) for each in _dice(item)]
        sets.append(tuple(sorted(dice + [die()] * (count - len(dice)))))
    return sets[:1] if len(set(sets)) == 1 else sets


def _dice(item):
    """Read `odd`, `odd:2`, `6-0-1-1-6-4j` or a dict of `weights` and `joker`, as a list of dice."""
    if isinstance(item, dict):
        return [die(item["weights"], _switch(item.get("joker", False)))]
    name, _, count = item.strip().lower().partition(":")
    if name[0].isdigit():
        entry = {"weights": list(map(int, re.findall("[0-9]+", name))), "joker": name.endswith("j")}
    else:
        entry = _file("dice/kcd")[name]
    return _dice(entry) * int(count or 1)


def _refuse_undefined_mixes(rules):
    """Refuse the mixes of keys to which the rules give no meaning, for any answer would be a guess."""
    jokers = any(each.joker for dice in rules["dice_sets"] for each in dice)
    undefined = {
        "extend_sets or two_fives with jokers": jokers and (rules["extend_sets"] or rules["two_fives"]),
        "extend_sets or confirm with piggyback": rules["piggyback"]
        and (rules["extend_sets"] or rules["confirm"]["after"]),
        "must_hold_all with two_fives or split_sets: no": rules["must_hold_all"]
        and (rules["two_fives"] or not rules["split_sets"]),
        "last_die_tries with exact-target": rules["last_die_tries"] > 1 and rules["ending"] == "exact-target",
    }
    for mix, found in undefined.items():
        if found:
            raise ValueError(f"the rules do not define {mix}")
