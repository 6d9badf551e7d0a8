"""Read YAML, leaving every value as it was typed."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from farkle.kernels.errors import FarkleError


class _AsTyped(SafeConstructor):
    """Builds text where YAML would guess a type, and so turn the name 0123 into 123. The models know the types."""


for _tag in ("bool", "int", "float", "timestamp"):
    _AsTyped.add_constructor(f"tag:yaml.org,2002:{_tag}", SafeConstructor.construct_yaml_str)


def read_yaml(content: bytes | str, name: str) -> Any:
    """Read YAML into dicts, lists, text and None. `name` stands for it in messages."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Constructor = _AsTyped
    try:
        return yaml.load(content)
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
