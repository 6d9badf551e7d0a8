"""Changes to single rules, as `--set KEY=VALUE` gives them."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Confirm, Penalty, Rules, Scoring
from farkle.pipeline.dice_names import written_dice_sets
from farkle.pipeline.hints import key_hint
from farkle.pipeline.yaml_text import read_yaml

Changes = Mapping[str, Any]
"""New values by key, such as {"target": 2000, "scoring.straight": 1000}."""

_KEYS = [
    *Rules.model_fields,
    *(f"scoring.{key}" for key in Scoring.model_fields),
    *(f"penalty.{key}" for key in Penalty.model_fields),
    *(f"confirm.{key}" for key in Confirm.model_fields),
]


def read_changes(texts: Iterable[str] | None) -> Changes:
    """Read each KEY=VALUE. A value is written as in a config."""
    changes: dict[str, Any] = {}
    for text in texts or ():
        key, _, value = (part.strip() for part in text.partition("="))
        if not key or not value:
            raise FarkleError(f"`set` {text[:40]!r} is no change; write it like target=2000", field="set")
        changes.pop(key, None)  # they apply in order, and this one comes last
        changes[key] = read_yaml(value, f"the value of {key}")
    return changes


def written(changes: Changes) -> list[str]:
    """Write changes as `read_changes` reads them."""
    texts = {key: json.dumps(value, ensure_ascii=False, default=str, skipkeys=True) for key, value in changes.items()}
    return [f"{key}=" + text.replace('"', "") for key, text in texts.items()]


def as_options(changes: Changes) -> list[str]:
    return [word for text in written(changes) for word in ("--set", text)]


def laid_over(rules: dict[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Replace some keys of the rules. A section, such as `scoring`, merges key by key."""
    merged = dict(rules)
    for key, value in given.items():
        merges = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = merged[key] | value if merges else value
    return merged


def _known_key(typed: str) -> str:
    key = typed.lower().replace("-", "_").removeprefix("rules.")
    if key in _KEYS:
        return key
    hint = key_hint(key, _KEYS) or "`farkle rules init` writes a file with every one"
    raise FarkleError(f"`set` {typed[:40]!r} is no rule; {hint}", field="set")


def changed(rules: dict[str, Any], changes: Changes) -> dict[str, Any]:
    for key, value in changes.items():
        section, _, inner = _known_key(str(key)).partition(".")
        rules = laid_over(rules, {section: {inner: value} if inner else value})
    return rules


def as_typed(rules: Rules) -> dict[str, Any]:
    """Give every key of some rules, in the form in which it is typed."""
    return rules.model_dump(mode="json") | {"dice_sets": written_dice_sets(rules.dice_sets)}


def changes_between(base: Rules, rules: Rules) -> Changes:
    """List the changes that turn one set of rules into another."""
    old, changes = as_typed(base), dict[str, Any]()
    for key, value in as_typed(rules).items():
        if isinstance(value, dict):
            before = old[key] or {}
            changes |= {f"{key}.{inner}": new for inner, new in value.items() if new != before.get(inner)}
        elif value != old[key]:
            changes[key] = value
    return changes
