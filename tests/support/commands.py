"""Helpers that drive the product as a user does."""

import contextlib
import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from farkle.cli.main import run
from farkle.kernels.compile.codecache import cache_folder

ROOT = Path(__file__).parents[2]

SMALL_THREE = {"players": 3, "rules": {"preset": "standard", "target": 2000}, "block_size": 8}
"""A game of 29,791 positions over 12 depths, some of its cycles mixed, that solves in about a second."""

SMALL_PENALTY = {
    "rules": {"preset": "standard", "target": 1000, "penalty": {"farkles": 2, "points": 200, "floor": -300}},
    "block_size": 8,
}
"""Two players, with an opening, a final round and scores that fall."""

DICE_FORMS = [
    *(between.join(["{}"] * 5) for between in ("", " ", ",", "-", ";", "/", ".", " + ", " | ", "\N{EN DASH}")),
    *(f"{left}{', '.join(['{}'] * 5)}{right}" for left, right in ("[]", "()", ("{{", "}}"), "  ", '""')),
    "['{}', '{}', '{}', '{}', '{}']",
    "[{}][{}][{}][{}][{}]",
]
"""Ways to type five dice, for `str.format`."""


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def attempt(*arguments):
    """Run a command in this process."""
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        status = run([str(argument) for argument in arguments])
    return Result(status, out.getvalue(), err.getvalue())


def farkle(*arguments):
    result = attempt(*arguments)
    assert result.status == 0, result.err
    return result


def refusal(*arguments):
    """The one line in which a command fails."""
    result = attempt(*arguments)
    errors = [line for line in result.err.splitlines() if line.startswith("error: ")]
    assert result.status != 0
    assert errors == result.err.splitlines()[-1:]
    return errors[0]


def spawn(*arguments, **options):
    """Start a command in a process of its own."""
    command = [sys.executable, "-m", "farkle", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def words_of(command):
    """Split a command that a message suggests. On Windows a backslash is part of a path, and escapes nothing."""
    return shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)


def share_compiled_code(cache):
    """Spare another cache folder from compiling again, except on Windows, where links need privileges."""
    if os.name != "nt":
        (cache / "code").symlink_to(cache_folder() / "code")


def without_progress(err):
    """Leave out the lines in which a spawned command says that it is working, as it does on a slow machine."""
    return re.sub(r"(?m)^.*, \d+:\d\d so far\n", "", err)


def write_config(folder, **config):
    """A config file whose table is table.zarr beside it."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "run.yaml"
    path.write_text(json.dumps({"output": str(folder / "table.zarr"), **config}))
    return path


def copy_of(table, folder):
    """Put a copy of a table where `write_config(folder)` will look for it."""
    return Path(shutil.copytree(table.location.folder, folder / "table.zarr"))


def package_copy(folder):
    """The source laid out as it is installed, to be imported from `folder` in place of the real one."""
    package = Path(shutil.copytree(ROOT / "src/farkle", folder / "farkle"))
    for name in ("cluster", "configs", "kernels", "pipeline"):
        shutil.copytree(ROOT / name, package / name)
    return package


def solved_bytes(table_folder):
    """Every stored chance and checkpoint, for comparing two runs bit for bit."""
    files = [path for part in ("win", "final_round", "checkpoints") for path in (table_folder / part).rglob("*")]
    return {path.relative_to(table_folder).as_posix(): path.read_bytes() for path in files if path.is_file()}


def require(available, reason):
    """Skip on a user's machine that lacks something; in CI the lack is a failure."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
