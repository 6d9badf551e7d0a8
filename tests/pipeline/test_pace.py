"""The time left, on a clock that the test keeps.

task-times.json has the CPU time that each task of some real solves took, in the order of `Layout.pieces`.
"""

import json
from heapq import heappop, heappush
from pathlib import Path

import pytest

from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import load_config
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.stages import pace
from farkle.pipeline.stages.sweep import sweep_graph
from farkle.pipeline.stages.sweep_tasks import sweep_piece
from farkle.pipeline.store import LAST_SWEEP, Header, Location, StoredTable

SOLVES = json.loads(Path(__file__).with_name("task-times.json").read_text())
COMPILING = 7  # seconds, in the first block


def replayed(layout, milliseconds, cores):
    """Each piece with the second at which it ends, if tasks start in order on the core that is free first."""
    graph = sweep_graph(StoredTable(Location(""), layout), LAST_SWEEP, range(layout.depths))
    pieces = [task.args[3] for task in graph if task.func is sweep_piece]
    seconds = {piece: taken / 1000 for piece, taken in zip(pieces, milliseconds, strict=True)}
    seconds[layout.pieces(layout.final_depths)[0]] += COMPILING
    ends, free = {}, [0.0] * cores
    for task in graph:
        ends[task.key] = max((ends[key] for key in task.dependencies), default=0)
        if task.func is sweep_piece:
            ends[task.key] = max(ends[task.key], heappop(free)) + seconds[task.args[3]]
            heappush(free, ends[task.key])
    return sorted(((ends[task.key], task.args[3]) for task in graph if task.func is sweep_piece), key=lambda x: x[0])


@pytest.mark.parametrize("cores", [1, 2, 4, 64])
@pytest.mark.parametrize("solve", SOLVES, ids=lambda solve: f"{solve['rules']}-{solve['players']}")
def test_the_time_left_is_within_a_factor_of_two_or_not_yet_shown(monkeypatch, solve, cores):
    layout = layout_for(load_config(solve["rules"], read_changes(solve["set"]), players=solve["players"]))
    ends, header, now = replayed(layout, solve["milliseconds"], cores), Header(layout=layout), 0
    monkeypatch.setattr(pace.time, "monotonic", lambda: now)
    speed, ratios = pace.Speedometer(header, cores), []
    for now, piece in ends:
        speed.add(piece)
        shown, share = speed.seconds_left(header), speed.done / layout.lattice.positions
        assert shown is not None or share < 0.5
        if shown is not None and share < 0.8:  # after that, a few tasks are all that is left of games this small
            ratios.append(shown / (ends[-1][0] - now))
    assert 0.5 <= min(ratios) <= max(ratios) <= 2, " ".join(f"{ratio:.2f}" for ratio in ratios)
