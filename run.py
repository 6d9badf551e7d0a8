#!/usr/bin/env python3
"""Set up this checkout in .venv if need be, then run the solver or its tests.

python3 run.py solve three-players     any `farkle` command
python3 run.py test                    the tests; further arguments go to pytest
"""

import os
import shutil
import signal
import subprocess
import sys
import venv
from pathlib import Path

# A Python that is too old must get as far as this message, so the whole file keeps to the syntax of Python 3.7.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"error: farkle needs Python 3.11 or later, and {sys.executable} is {sys.version.split()[0]};"
        " get a newer one from https://www.python.org/downloads/ and run this with it"
    )

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]  # a file's tests share its servers

# Few machines can compile these libraries, so an older release with a wheel is better than the newest without one.
WHEELS = ["--prefer-binary", "--only-binary=llvmlite,numba"]


def python_runs(*arguments: str) -> bool:
    """Say whether the environment's Python starts with these arguments, and ends without a fault."""
    try:
        return subprocess.run([str(PYTHON), *arguments], capture_output=True).returncode == 0
    except OSError:
        return False


def stamps() -> list[Path]:
    """List the files that record this script's installs, one for each choice of extras."""
    return list(ENVIRONMENT.glob("installed*"))


def pip_install(extras: str) -> None:
    if not python_runs("-m", "pip", "--version") and not python_runs("-m", "ensurepip", "--default-pip"):
        sys.exit(
            "error: this Python cannot put pip into an environment, since its ensurepip is missing or broken;"
            f" on Debian or Ubuntu, run: sudo apt install python3.{sys.version_info.minor}-venv"
        )
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *WHEELS]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("error: pip could not install the project; its reason is above")


def install_afresh(extras: str) -> None:
    """Make the environment, in place of one of ours whose Python is gone, and install into it."""
    if ENVIRONMENT.exists() and any(ENVIRONMENT.iterdir()) and not stamps():
        sys.exit(f"error: {ENVIRONMENT} has no Python that runs; delete or rename it, and run this again")
    try:
        # Links, as `python -m venv` makes. On macOS a copy of Python often cannot find its own library.
        venv.create(ENVIRONMENT, clear=True, symlinks=sys.platform != "win32")
        pip_install(extras)
    except BaseException:
        shutil.rmtree(ENVIRONMENT, ignore_errors=True)  # so that the next try may be with another Python
        raise


def install(extras: str) -> None:
    """Install once for each state of pyproject.toml and each place of the checkout, which the install points to."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = os.fsencode(ROOT) + b"\n" + (ROOT / "pyproject.toml").read_bytes()
    has_python = python_runs("-S", "-c", "")
    if has_python and stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", file=sys.stderr)
    if has_python:
        pip_install(extras)
    else:
        install_afresh(extras)
    for earlier in stamps():
        if earlier.read_bytes() != wanted:
            earlier.unlink()
    stamp.write_bytes(wanted)


def wait_for(command: list[str]) -> int:
    """Run a command to its end. Ctrl-C reaches it from the console, and it is left to stop in its own time."""
    signal.signal(signal.SIGINT, lambda number, frame: None)  # or subprocess would kill it a quarter of a second later
    return subprocess.call(command)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    try:
        install("[test]" if testing else "")
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        sys.exit(f"error: {error}")
    command = [str(PYTHON), "-m", *(["pytest", *PARALLEL, *arguments[1:]] if testing else ["farkle", *arguments])]
    if testing:
        os.chdir(ROOT)
    if sys.platform != "win32":
        os.execv(PYTHON, command)  # so that signals reach the solver itself
    return wait_for(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
