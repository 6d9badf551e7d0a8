"""Run configs: read a YAML file, a ready run or a preset into validated values."""

import os
import re
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from farkle.kernels.errors import FarkleError, plain_fault
from farkle.kernels.game import (
    MAX_PLAYERS,
    MAX_SEATS,
    Confirm,
    Penalty,
    Rules,
    Scoring,
    can_end,
    ending_of,
    lower_case,
    newcomer,
)
from farkle.pipeline.changes import Changes, changed, changes_between, laid_over, written
from farkle.pipeline.dice_names import read_dice_sets, written_dice
from farkle.pipeline.folders import is_system_file
from farkle.pipeline.hints import key_hint
from farkle.pipeline.store import Header, Location, Precision
from farkle.pipeline.units import Size
from farkle.pipeline.yaml_text import read_yaml

MAX_CONFIG_BYTES = 100_000

_CONFIGS = resources.files("farkle.configs")


def _yaml_files(folder: Traversable) -> dict[str, Traversable]:
    files = (file for file in folder.iterdir() if file.name.endswith(".yaml") and not is_system_file(file.name))
    return {file.name.removesuffix(".yaml"): file for file in sorted(files, key=lambda file: file.name)}


PRESETS = _yaml_files(_CONFIGS / "rules")
READY_RUNS = _yaml_files(_CONFIGS)


def _read_yaml(file: Traversable, name: str) -> Any:
    with file.open("rb") as stream:
        content = stream.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise FarkleError(f"{name}: a config may have at most {MAX_CONFIG_BYTES:,} bytes")
    return read_yaml(content, name)


def _with_preset(rules: Any) -> Any:
    """Lay the keys that a config gives over those of its preset."""
    if isinstance(rules, str):
        rules = {"preset": rules}
    if not isinstance(rules, dict) or "preset" not in rules:
        return rules
    given = dict(rules)
    name = lower_case(given.pop("preset"))
    if not isinstance(name, str) or name not in PRESETS:
        named = repr(name[:40]) if isinstance(name, str) else "that"
        raise ValueError(f"{named} is no preset; choose from {', '.join(PRESETS)}")
    return laid_over(_read_yaml(PRESETS[name], name), given)


def _with_dice(rules: Any) -> Any:
    """Look up the dice that some rules name."""
    if isinstance(rules, dict) and re.search("[a-z][:,]|[:,][a-z]", str(rules.get("dice"))):
        raise ValueError("dice is how many there are, 5 or 6; loaded dice are named with dice_sets")
    if not isinstance(rules, dict) or rules.get("dice_sets") is None:
        return rules
    try:
        return rules | {"dice_sets": read_dice_sets(rules["dice_sets"])}
    except ValueError as error:
        raise ValueError(f"dice_sets: {error}") from None


def _place(text: str) -> str:
    if not text.strip() or "\0" in text:
        raise ValueError("should be a folder or a URL")
    return text


def _solvable_players(players: int) -> int:
    if not 1 <= players <= MAX_PLAYERS:
        estimate = f"; games of up to {MAX_SEATS} get an estimate from the two-player table" * (players > MAX_PLAYERS)
        raise ValueError(
            f"a table is for 2 to {MAX_PLAYERS} players, or 1 under ending: rounds, not {players}{estimate}"
        )
    return players


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    players: Annotated[int, AfterValidator(_solvable_players)] = 2
    rules: Annotated[Rules, BeforeValidator(_with_dice), BeforeValidator(_with_preset)]  # the last runs first
    output: Annotated[str, AfterValidator(_place)] | None = None
    precision: Annotated[Precision, BeforeValidator(lower_case)] = "double"
    block_size: Annotated[int, Field(ge=2, le=64)] | None = None
    sort_memory: Size | None = None
    cluster: dict[str, Any] = {}  # the launchers check it
    _rules_name: str | None = PrivateAttr(None)

    @property
    def rules_name(self) -> str | None:
        """What the user calls these rules, such as `family.yaml` or `kcd target=2000`, if that is known."""
        return self._rules_name

    @model_validator(mode="after")
    def _can_end(self) -> Self:
        for rules in self.rules.by_seat:
            if rules.dice_sets and not can_end(rules):
                goal = "hit the target exactly from every score" if ending_of(rules).is_exact else "get on the board"
                dice = written_dice(rules.dice_set.dice)
                raise ValueError(f"rules.dice_sets: {dice} can never {goal}")
        if not can_end(self.rules):
            raise ValueError(
                f"rules: no turn can bank the {newcomer(self.rules).least_bank(self.rules)} that opening and"
                " min_bank ask for, so the game cannot end; ease the limits on banking or add to scoring"
            )
        return self


def _unknown_key(typed: str, known: list[str]) -> str:
    if typed in known:
        return "this key belongs in another section; check its indentation"
    return "unknown key; " + (key_hint(typed, known) or "the manual lists every key")


def explain(error: ValidationError, name: str, *models: type[BaseModel], within: str = "") -> FarkleError:
    """Turn a validation error into one line. A misspelt key is reported first, since it often causes the rest."""
    fault = min(error.errors(), key=lambda fault: fault["type"] not in ("extra_forbidden", "invalid_key"))
    keys = [key for key in (within, *fault["loc"]) if isinstance(key, str) and key and key != "[key]"]
    fields = {key: field for model in models for key, field in model.model_fields.items()}
    message = plain_fault(fault["msg"])
    if fault["type"] == "invalid_key":
        message = "a key should be a name"
    elif fault["type"] == "extra_forbidden" and str(fault["loc"][-1]).isdigit():
        keys.pop()
        message = "a number stands where a key should; between { and }, write numbers without a comma"
    elif fault["type"] == "extra_forbidden":
        message = _unknown_key(str(fault["loc"][-1]), [*fields, "preset"])
    elif fault["type"] == "missing":
        meaning = fields[keys[-1]].description if keys[-1] in fields else None
        message = "this key is required" + (f"; it is {meaning}" if meaning else "")
    elif fault["type"] in ("model_type", "dict_type"):
        message = "should be a section of `key: value` lines"
    elif fault["type"] in ("tuple_type", "list_type"):
        message = "should be a list, between [ and ]"
    elif fault["loc"] and isinstance(fault["loc"][-1], int):
        message = f"entry {fault['loc'][-1] + 1}: {message}"
    field = ".".join(keys)
    return FarkleError(": ".join(filter(None, [name, field, message])), field=field or None)


def _path(source: str) -> Path:
    return Path(os.path.expanduser(source))  # noqa: PTH111  (Path.expanduser raises on a name such as ~$run.yaml)


def _is_table(source: str) -> bool:
    return "://" in source or (_path(source) / "zarr.json").exists()


def _is_file(source: str) -> bool:
    return _path(source).exists() and not _path(source).is_dir()  # a pipe counts


def names_a_config(source: str) -> bool:
    """Tell a config file, a ready run or a preset from a table's folder or URL."""
    return not _is_table(source) and (_is_file(source) or source.lower() in PRESETS | READY_RUNS)


def load_config(source: str, changes: Changes | None = None, **overrides: Any) -> RunConfig:
    """Read a config file, a file of rules alone, the name of a ready run or a preset, or the run that began a table."""
    name, rules_name = source.lower(), None
    if _is_table(source):
        header = Header.read(Location.of(source))
        game = header.layout.model_dump(mode="json", include={"rules", "players", "precision"})
        content, rules_name = {**game, "output": source}, header.rules_name
    elif _is_file(source):
        content = _read_yaml(_path(source), source)
        if _path(source).is_file():  # a pipe has no name worth keeping
            rules_name = os.fsencode(_path(source).name).decode(errors="replace")
    elif name in READY_RUNS:
        content = _read_yaml(READY_RUNS[name], source)
    elif name in PRESETS:
        content, rules_name = {"rules": name}, name
    else:
        raise FarkleError(
            f"{source} is not a file, a table, a preset ({', '.join(PRESETS)}) or a ready run ({', '.join(READY_RUNS)})"
        )
    if not isinstance(content, dict):
        raise FarkleError(f"{source}: a config is a list of `key: value` lines, such as `rules: standard`")
    config = checked_config(content, source, changes, **overrides)
    config._rules_name = rules_name and " ".join([rules_name, *written(changes or {})])
    return config


def _with_changes(content: dict[str, Any], changes: Changes) -> dict[str, Any]:
    """Change a config's rules before they are checked. Rules that cannot be read are left for that check."""
    try:
        rules = _with_preset(content.get("rules"))
    except ValueError:
        return content
    return content | {"rules": changed(rules, changes)} if isinstance(rules, dict) else content


def checked_config(content: dict[str, Any], source: str, changes: Changes | None = None, **overrides: Any) -> RunConfig:
    if not content.keys() & RunConfig.model_fields.keys() and content.keys() & {"preset", *Rules.model_fields}:
        content = {"rules": content}
    if changes:
        content, source = _with_changes(content, changes), f"{source} with {' and '.join(written(changes))}"
    given = {key: value for key, value in overrides.items() if value is not None}
    try:
        return RunConfig.model_validate(content | given)
    except ValidationError as error:
        raise explain(error, source, RunConfig, Rules, Scoring, Penalty, Confirm) from None


@cache
def _preset(name: str) -> Rules:
    return checked_config({"rules": name}, name).rules


def nearest_preset(rules: Rules) -> tuple[str, Changes]:
    """Find the preset that gives these rules with the fewest changes, and those changes."""
    return min(((name, changes_between(_preset(name), rules)) for name in PRESETS), key=lambda found: len(found[1]))


def rules_in_short(rules: Rules) -> str:
    """Name rules by a preset and what differs from it, such as `standard target=2000`."""
    preset, changes = nearest_preset(rules)
    return " ".join([preset, *written(changes)])
