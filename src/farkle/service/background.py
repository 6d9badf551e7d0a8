"""Solve a server's table in a process of its own, so that games go on at full speed."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.store import DamagedHeaderError, Header, Location, claim, is_claimed

_POLL_SECONDS = 0.2


def solve_apart(config: RunConfig, place: Path, stop: Event) -> None:
    """Solve or repair a table, after whoever else is writing it. `stop` ends the solve at its last checkpoint."""
    location = Location.of(place)
    while not stop.is_set():
        if is_claimed(location):
            stop.wait(_POLL_SECONDS)
            continue
        _renew_damaged_header(config, location)
        failure = _run_solve(config, place, stop)
        if failure is None:
            return
        if not is_claimed(location):  # another writer may have slipped in while the process started
            raise FarkleError(f"the solve failed: {failure}")


def _renew_damaged_header(config: RunConfig, location: Location) -> None:
    """Start the table afresh if nothing says what it holds. `farkle solve` dare not, but this place is ours."""
    with suppress(FarkleError):  # the solve reports any other fault
        try:
            Header.read(location)
        except DamagedHeaderError:
            with claim(location):
                Header(layout=layout_for(config)).write(location)


def _run_solve(config: RunConfig, place: Path, stop: Event) -> str | None:
    """Run `farkle solve`. Returns its last line if it failed."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "run.yaml")
        file.write_text(config.model_dump_json(include={"rules", "players", "precision"}), "utf-8")
        command = [sys.executable, "-m", "farkle", "solve", str(file), "--output", str(place)]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as solve:
            while not stop.is_set():
                with suppress(subprocess.TimeoutExpired):
                    said = solve.communicate(timeout=_POLL_SECONDS)[1]
                    return said.strip().rpartition("\n")[2].removeprefix("error: ") if solve.returncode else None
            solve.terminate()
            solve.communicate()
    return None
