"""Join the page's ES modules into classic scripts, since a page that is opened from a file may not load modules.

The modules of one script come to share a scope. So their top-level names must differ, and they import only by plain
names, as in `import { byId, html } from "./elements.js";`. tests/companion/test_modules.py and eslint check that.
"""

import json
import posixpath
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path

STATIC = Path(__file__).with_name("static")

PAGE_MODULE, WORKER_MODULE = "main.js", "solver/worker/requests.js"
SOLVER_SCRIPT, RULEBOOK_SCRIPT = "solver-data.js", "rulebook.js"  # Python writes these two, and they are loaded first

_IMPORT = re.compile(r'^import \{\s*\w+(?:,\s*\w+)*,?\s*\} from "([^"]+)";\n', re.MULTILINE)
_EXPORT = re.compile(r"^export ", re.MULTILINE)


def modules_of(entry: str) -> list[str]:
    """List a module and all that it imports, by their paths under `STATIC`, in the order that a browser runs them."""
    seen, order = {SOLVER_SCRIPT, RULEBOOK_SCRIPT}, []

    def visit(path: str) -> None:
        if path not in seen:
            seen.add(path)
            for imported in _IMPORT.findall((STATIC / path).read_text("utf-8")):
                visit(posixpath.normpath(posixpath.join(posixpath.dirname(path), imported)))
            order.append(path)

    visit(entry)
    return order


def joined(paths: Iterable[str]) -> str:
    """Make one classic script of some modules."""
    sources = (f"\n// {path}\n{(STATIC / path).read_text('utf-8')}" for path in paths)
    return '"use strict";\n' + _EXPORT.sub("", _IMPORT.sub("", "".join(sources)))


@cache
def script_of(entry: str) -> str:
    """Make one classic script of a module and all that it imports."""
    return joined(modules_of(entry))


def constants(**contents: object) -> str:
    """Write a script that defines each name as its content."""
    return "".join(f"const {name} = {json.dumps(value, separators=(',', ':'))};\n" for name, value in contents.items())
