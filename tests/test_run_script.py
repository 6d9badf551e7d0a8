"""run.py, in a checkout of its own, with a pip that installs nothing and only notes what it was asked."""

import ast
import os
import shutil
import signal
import subprocess
import sys

import pytest
from support.commands import ROOT

PIP = """
import os, sys
if "install" in sys.argv and os.environ.get("PIP_FAILS"):
    sys.exit("No matching distribution found for numba")
"""


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    """The folder `modules` stands in for what an environment would hold."""
    for folder in ("checkout", "modules"):
        (tmp_path / folder).mkdir()
    for name in ("run.py", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path / "checkout")
    (tmp_path / "modules/pip.py").write_text(PIP)
    (tmp_path / "modules/farkle.py").write_text("print('farkle ran')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "modules"))
    return tmp_path / "checkout"


def run(checkout, *before):
    return subprocess.run([sys.executable, *before, checkout / "run.py"], capture_output=True, text=True)


def installs(checkout):
    done = run(checkout)
    assert done.stdout == "farkle ran\n", done.stderr
    return "Installing" in done.stderr


def test_it_installs_once_and_again_after_a_move_or_the_loss_of_its_python(checkout):
    assert [installs(checkout), installs(checkout)] == [True, False]
    assert os.name == "nt" or (checkout / ".venv/bin/python").is_symlink()
    moved = checkout.rename(checkout.with_name("moved here"))
    assert [installs(moved), installs(moved)] == [True, False]
    for python in (moved / ".venv").glob("*/python*.exe" if os.name == "nt" else "bin/python*"):
        python.unlink()
    assert [installs(moved), installs(moved)] == [True, False]


def test_an_old_python_is_told_so_before_anything_is_made(checkout):
    ast.parse((checkout / "run.py").read_text("utf-8"), feature_version=(3, 7))
    as_old = "import runpy, sys; sys.version_info = (3, 9, 6); runpy.run_path(sys.argv.pop(), run_name='__main__')"
    done = run(checkout, "-c", as_old)
    assert done.returncode == 1
    assert done.stderr.startswith("error: farkle needs Python 3.11 or later")
    assert not (checkout / ".venv").exists()


def test_a_failed_install_gives_pips_reason_and_leaves_no_environment(checkout, monkeypatch):
    monkeypatch.setenv("PIP_FAILS", "yes")
    done = run(checkout)
    assert done.returncode == 1
    assert "No matching distribution found for numba" in done.stderr
    assert "3.11" not in done.stderr.splitlines()[-1]
    assert not (checkout / ".venv").exists()


def test_without_ensurepip_it_names_the_package_to_install(checkout):
    for name in ("pip", "ensurepip"):
        (checkout.parent / f"modules/{name}.py").write_text("raise ImportError")
    assert run(checkout).stderr.endswith(f"apt install python3.{sys.version_info.minor}-venv\n")
    assert not (checkout / ".venv").exists()


def test_a_folder_that_it_did_not_make_is_not_emptied(checkout):
    (checkout / ".venv").mkdir()
    (checkout / ".venv/mine").touch()
    assert "delete or rename it" in run(checkout).stderr
    assert (checkout / ".venv/mine").exists()


@pytest.mark.skipif(os.name == "nt", reason="it signals a process group, as a console does")
def test_the_way_of_windows_lets_the_solver_stop_in_its_own_time(checkout):
    solver = """
import sys, time
try:
    print(flush=True)
    time.sleep(60)
except KeyboardInterrupt:
    time.sleep(0.6)
    sys.exit(130)
"""
    waiting = f"import run, sys; sys.exit(run.wait_for([sys.executable, '-c', {solver!r}]))"
    with subprocess.Popen(
        [sys.executable, "-c", waiting], cwd=checkout, stdout=subprocess.PIPE, stderr=subprocess.PIPE, process_group=0
    ) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")
