"""Print answers to standard output, and everything else to standard error."""

import json
import sys
from typing import Any

from rich.cells import cell_len

from farkle.match.characters import is_control
from farkle.pipeline.version import farkle_version


def _shown(text: str) -> str:
    """Spell out control characters, so that they are shown and not sent to the terminal."""
    return "".join(repr(c)[1:-1] if is_control(c) else c for c in text)


def note(message: str) -> None:
    """Print a message to standard error."""
    print(_shown(message), file=sys.stderr, flush=True)


def print_json(answer: dict[str, Any]) -> None:
    """Print a result, with the version that made it."""
    print(json.dumps({**answer, "farkle_version": farkle_version()}))


def print_facts(facts: dict[str, str]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {value}")


def print_columns(headings: list[str], rows: list[list[str]]) -> None:
    """Print aligned rows that are never cut or wrapped, so that a path in them can be copied."""
    rows = [list(map(_shown, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
