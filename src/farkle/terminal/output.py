"""Print answers to standard output, and everything else to standard error."""

import json
import sys
from typing import Any


def note(message: str) -> None:
    """Print a message to standard error. Control characters in it are shown, not sent to the terminal."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in message), file=sys.stderr, flush=True)


def print_json(answer: dict[str, Any]) -> None:
    print(json.dumps(answer))


def print_facts(facts: dict[str, str]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {value}")
