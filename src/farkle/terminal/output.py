"""Print answers to standard output, and everything else to standard error."""

import json
import sys
from typing import Any

from rich.cells import cell_len

from farkle.match.characters import is_control


def note(message: str) -> None:
    """Print a message to standard error. Control characters in it are shown, not sent to the terminal."""
    print("".join(repr(c)[1:-1] if is_control(c) else c for c in message), file=sys.stderr, flush=True)


def print_json(answer: dict[str, Any]) -> None:
    print(json.dumps(answer))


def print_facts(facts: dict[str, str]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {value}")


def print_columns(headings: list[str], rows: list[list[str]]) -> None:
    """Print aligned rows that are never cut or wrapped, so that a path in them can be copied."""
    widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
    for row in (headings, *rows):
        print(
            "  ".join(cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)).rstrip()
        )
