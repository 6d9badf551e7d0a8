"""Run configs: read a YAML file, a ready run or a preset into validated values."""

import difflib
import re
from importlib import resources
from importlib.resources.abc import Traversable
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ByteSize, ConfigDict, Field, ValidationError, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_PLAYERS, Penalty, Rules, Scoring, can_end, lower_case, newcomer
from farkle.pipeline.store import Header, Location, Precision

MAX_CONFIG_BYTES = 100_000

_CONFIGS = resources.files("farkle.configs")


def _yaml_files(folder: Traversable) -> dict[str, Traversable]:
    files = (file for file in folder.iterdir() if file.name.endswith(".yaml"))
    return {file.name.removesuffix(".yaml"): file for file in sorted(files, key=lambda file: file.name)}


PRESETS = _yaml_files(_CONFIGS / "rules")
READY_RUNS = _yaml_files(_CONFIGS)


def _read_yaml(file: Traversable, name: str) -> Any:
    with file.open("rb") as stream:
        content = stream.read(MAX_CONFIG_BYTES + 1)
    if len(content) > MAX_CONFIG_BYTES:
        raise FarkleError(f"{name}: a config may have at most {MAX_CONFIG_BYTES:,} bytes")
    try:
        return YAML(typ="safe", pure=True).load(content)
    except MarkedYAMLError as error:
        problem, line = error.problem, error.problem_mark.line
        text = error.problem_mark.buffer or ""
        if isinstance(error, DuplicateKeyError):
            problem = f"{str(problem).partition(' with value')[0]}; keep one of the two"
        elif "'\\t'" in str(problem):
            problem = "YAML does not allow a tab here; use spaces"
        elif pasted := re.search(r"^ *(\w+:)?\xa0", text, re.MULTILINE):  # invisible, and upsets only a later line
            problem, line = "a no-break space is no space to YAML; type it again", text.count("\n", 0, pasted.end())
        raise FarkleError(f"{name}, line {line + 1}: {problem}") from None
    except (YAMLError, ValueError, TypeError, RecursionError) as error:
        raise FarkleError(f"{name} is not YAML text in UTF-8 or UTF-16: {error}") from None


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
    preset = _read_yaml(PRESETS[name], name)
    for key, value in given.items():
        merges = isinstance(value, dict) and isinstance(preset.get(key), dict)
        preset[key] = preset[key] | value if merges else value
    return preset


class RunConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    players: Annotated[int, Field(ge=2, le=MAX_PLAYERS)] = 2
    rules: Annotated[Rules, BeforeValidator(_with_preset)]
    output: str | None = None
    precision: Annotated[Precision, BeforeValidator(lower_case)] = "double"
    block_size: Annotated[int, Field(ge=2, le=64)] | None = None
    sort_memory: ByteSize = ByteSize(64 << 20)
    cluster: dict[str, Any] = {}  # the launchers check it

    @model_validator(mode="after")
    def _can_end(self) -> Self:
        if not can_end(self.rules):
            raise ValueError(
                f"rules: no turn can bank the {newcomer(self.rules).least_bank(self.rules)} that opening and"
                " min_bank ask for, so the game cannot end; lower them or add to scoring"
            )
        return self


def explain(error: ValidationError, name: str, *models: type[BaseModel], within: str = "") -> FarkleError:
    """Turn a validation error into one line. A misspelt key is reported first, since it often causes the rest."""
    fault = min(error.errors(), key=lambda fault: fault["type"] not in ("extra_forbidden", "invalid_key"))
    keys = [str(key) for key in (within, *fault["loc"]) if isinstance(key, str) and key]
    message = re.sub("^Value error, |^Input ", "", fault["msg"])
    if fault["type"] == "extra_forbidden":
        known = [key for model in models for key in model.model_fields]
        near = difflib.get_close_matches(keys[-1].lower(), [*known, "preset"], n=1)
        message = "unknown key; " + (f"did you mean {near[0]}?" if near else "remove it")
        if near == keys[-1:]:
            message = "this key belongs in another section; check its indentation"
    elif fault["type"] == "invalid_key":
        message = "a number stands where a key should; between { and }, write numbers without a comma"
    elif fault["type"] == "missing":
        message = "this key is required"
    elif fault["type"] in ("model_type", "dict_type"):
        message = "should be a section of `key: value` lines"
    return FarkleError(": ".join([name, *filter(None, [".".join(keys)]), message]))


def load_config(source: str, **overrides: Any) -> RunConfig:
    """Read a config file, a file of rules alone, the name of a ready run or a preset, or the run that began a table."""
    path, name = Path(source).expanduser(), source.lower()
    if path.exists() and not path.is_dir():
        content = _read_yaml(path, source)
    elif "://" in source or (path / "zarr.json").exists():
        layout = Header.read(Location.of(source)).layout
        content = {**layout.model_dump(mode="json", include={"rules", "players", "precision"}), "output": source}
    elif name in READY_RUNS:
        content = _read_yaml(READY_RUNS[name], source)
    elif name in PRESETS:
        content = {"rules": name}
    else:
        raise FarkleError(
            f"{source} is not a file, a preset ({', '.join(PRESETS)}) or a ready run ({', '.join(READY_RUNS)})"
        )
    if not isinstance(content, dict):
        raise FarkleError(f"{source}: a config is a list of `key: value` lines, such as `rules: standard`")
    return checked_config(content, source, **overrides)


def checked_config(content: dict[str, Any], source: str, **overrides: Any) -> RunConfig:
    if not content.keys() & RunConfig.model_fields.keys() and content.keys() & {"preset", *Rules.model_fields}:
        content = {"rules": content}
    given = {key: value for key, value in overrides.items() if value is not None}
    try:
        return RunConfig.model_validate(content | given)
    except ValidationError as error:
        raise explain(error, source, RunConfig, Rules, Scoring, Penalty) from None
