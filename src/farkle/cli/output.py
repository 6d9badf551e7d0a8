"""Answers go to standard output, and everything else to standard error."""

import json
import os
import shlex
import subprocess
import sys
from typing import Any


def note(message: str) -> None:
    """Control characters in a user's text are shown, not sent to the terminal."""
    print("".join(c if c.isprintable() else repr(c)[1:-1] for c in message), file=sys.stderr, flush=True)


def print_json(answer: dict[str, Any]) -> None:
    print(json.dumps(answer))


def print_facts(facts: dict[str, str]) -> None:
    width = max(map(len, facts))
    for name, value in facts.items():
        print(f"{name:<{width}}  {value}")


def command_line(*arguments: str) -> str:
    """A `farkle` command that can be pasted into the user's shell."""
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["farkle", *arguments])


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.1f} MB"
