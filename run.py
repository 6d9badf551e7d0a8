#!/usr/bin/env python3
"""Set up this checkout in .venv if need be, then run the solver or its tests.

python3 run.py solve three-players     any `farkle` command
python3 run.py test                    the tests; further arguments go to pytest
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
PARALLEL = ["--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]  # a file's tests share its servers


def install(extras: str) -> None:
    """Once for each state of pyproject.toml."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing into {ENVIRONMENT}", file=sys.stderr)
    if not any(ENVIRONMENT.glob("installed*")):
        venv.create(ENVIRONMENT, with_pip=True)
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f"{ROOT}{extras}"], stdout=sys.stderr):
        sys.exit("error: pip could not install the project; it needs Python 3.11 or later")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    testing = arguments[:1] == ["test"]
    install("[test]" if testing else "")
    command = [str(PYTHON), "-m", *(["pytest", *PARALLEL, *arguments[1:]] if testing else ["farkle", *arguments])]
    if testing:
        os.chdir(ROOT)
    if sys.platform != "win32":
        os.execv(PYTHON, command)  # so that signals reach the solver itself
    return subprocess.call(command)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
