"""The game that the fault tests solve, and what they ask of a run of it."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from support.commands import farkle, solved_bytes, write_config

GAME = {"players": 3, "rules": {"preset": "standard", "target": 1500}, "block_size": 7, "sort_memory": 200_000}
"""Small, yet with a final round, mixed cycles and several tasks in every stage."""

_OUR_LINES = re.compile(
    r"Dashboard: |Waiting for workers|Enumerated |Sorted them|Skipped |Found that |The cluster has no workers"
    r"|.*, \d+:\d\d so far$"
)


def other_lines(err):
    """All but a run's ordinary reports: errors, and any traceback or log of dask's."""
    return [line for line in err.splitlines() if not _OUR_LINES.match(line)]


def error_of(process):
    status, lines = process.wait(), other_lines(process.err)
    assert (status, len(lines)) == (1, 1), process.err
    assert lines[0].startswith("error: ")
    return lines[0]


def succeeds(process):
    assert (process.wait(), other_lines(process.err)) == (0, []), process.err
    return process


def identities(folder):
    """These change when a file is written again, even with the same bytes."""
    stats = {path.relative_to(folder).as_posix(): path.stat() for path in folder.rglob("*") if path.is_file()}
    return {key: (stat.st_ino, stat.st_mtime_ns) for key, stat in stats.items()}


def header_of(table):
    path = table / "zarr.json"
    return json.loads(path.read_text())["attributes"] if path.exists() else {}


@dataclass
class Game:
    folder: Path
    unbroken: object  # the table of a run that nothing disturbed
    settings: dict = field(default_factory=GAME.copy)

    def __post_init__(self):
        self.config, self.table = write_config(self.folder, **self.settings), self.folder / "table.zarr"

    @property
    def header(self):
        return header_of(self.table)

    def finished_files(self):
        """The identities of all that the last checkpoint vouches for."""
        layout, header, found = self.unbroken.layout, self.header, identities(self.table)
        depths = range(header.get("depths_done", 0))
        keys = [chunk.key for depth in depths for piece in layout.pieces(depth) for chunk in layout.chunks_of(piece)]
        keys += [f"checkpoints/{depth}/zarr.json" for depth in depths]
        for flag, part in (("enumerated", "work/cycles/c/"), ("sorted", "work/lists/c/")):
            keys += [key for key in found if header.get(flag) and key.startswith(part)]
        return {key: found[key] for key in keys}

    def assert_solved(self):
        assert self.header["complete"]
        assert solved_bytes(self.table) == solved_bytes(self.unbroken.location.folder)
        for key in ("regret", "mixed_cycles", "unsettled_cycles"):
            assert self.header[key] == header_of(self.unbroken.location.folder)[key]

    def assert_resumes(self, *options):
        """Solving again gives the unbroken run's table and redoes nothing that was finished."""
        finished = self.finished_files()
        result = farkle("solve", self.config, *options)
        assert "Found that" not in result.err
        assert finished.items() <= identities(self.table).items()
        assert not list(self.table.rglob("*.partial"))
        self.assert_solved()
        return result
