"""Guess what a name that is not known was meant to be. A wrong guess would lead to another game, so few are made."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

_LETTERS_FOR_A_SECOND_SLIP = 10

# How rule sheets name the keys that have a value for each face: three_ones, four_6s, three_of_a_kind, triplets.
_OF_A_KIND = "[-_ ]?(of[-_ ]?a[-_ ]?kind|ones|twos|threes|fours|fives|sixes|[1-6]s)"
_KEYS_BY_FACE = {
    "triples": f"(three|3|triple){_OF_A_KIND}|triplets?",
    "four_of_a_kind": f"(four|4){_OF_A_KIND}",
    "five_of_a_kind": f"(five|5){_OF_A_KIND}",
    "six_of_a_kind": f"(six|6){_OF_A_KIND}",
}


def _slips(typed: str, name: str) -> int:
    """Count the letters that are missing, extra, wrong or out of place."""
    shared = sum(block.size for block in SequenceMatcher(None, typed, name).get_matching_blocks())
    return max(len(typed), len(name)) - shared


def misspelt(typed: str, names: Iterable[str]) -> list[str]:
    """List the names that a slip of the fingers could turn into this one."""
    allowed = 2 if len(typed) >= _LETTERS_FOR_A_SECOND_SLIP else 1
    return [name for name in names if _slips(typed, name) <= allowed]


def key_hint(typed: str, keys: Iterable[str]) -> str | None:
    """Suggest the keys that an unknown one may stand for, if any. A key may have its section, as in scoring.one."""
    name = _without_section(typed.lower())
    by_name = {_without_section(key): key for key in keys}
    for meant, pattern in _KEYS_BY_FACE.items():
        if meant in by_name and re.fullmatch(pattern, name):
            return f"did you mean {by_name[meant]}? It takes six values, for the faces 1 to 6"
    near = [name] if name in by_name else misspelt(name, by_name)
    return f"did you mean {' or '.join(by_name[found] for found in near)}?" if near else None


def _without_section(key: str) -> str:
    return key.rpartition(".")[2]
