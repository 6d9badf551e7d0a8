"""Forecast what a run will take, from the costs that a calibration found. Nothing is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.calibration import Costs
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import footprint, inodes
from farkle.pipeline.stages.convergence import expected_sweeps
from farkle.pipeline.stages.sort import batches_of
from farkle.pipeline.stages.sweep import sweep_graph, windows
from farkle.pipeline.stages.sweep_tasks import sweep_piece
from farkle.pipeline.store import LAST_SWEEP, FinalRoundPiece, Layout, Location, StoredTable

_LEAST_BLOCK_SIZE = 4  # worth suggesting: below it, dask's own work for a task outweighs the task's
_START_SECONDS = 2.5  # imports, the cluster and the store; measured
_TASK_SECONDS = 0.005  # dask's own work for one task; measured
_SUBMIT_SECONDS = 0.00035  # for each task, to build its window's graph and hand it to the scheduler; measured

TimedGraph = Mapping[object, tuple[float, Iterable[object]]]
"""By each task's key: its seconds, and the keys that it waits for."""


@dataclass(frozen=True)
class SmallerBlocks:
    block_size: int
    most_useful_workers: int


@dataclass(frozen=True)
class Forecast:
    positions: int
    final_round_entries: int
    bytes: int
    scratch_bytes: int
    files: int  # with the folders, at the most
    memory_per_worker: int  # a process that runs one task at a time
    memory_per_task: int  # for each further one
    tasks: int
    depths: int
    sweeps: int  # an estimate under a penalty, else 1
    most_useful_workers: int
    for_more_workers: SmallerBlocks | None
    cpu_seconds: float
    wall_seconds: dict[int, float]  # projected, by cores


def _most_useful_workers(layout: Layout) -> int:
    return max(len(layout.pieces(depth)) for depth in range(layout.depths))


def smaller_blocks(config: RunConfig, workers: int = 0) -> SmallerBlocks | None:
    """Find the largest `block_size` that twice as many workers could help with, and at least `workers`.

    If there is none, give the one that suits the most. None if no size suits more than the config's own.
    """
    layout, found = layout_for(config), None
    most = _most_useful_workers(layout)
    wanted = max(2 * most, workers)
    for block_size in range(layout.block_size - 1, _LEAST_BLOCK_SIZE - 1, -1):
        try:
            useful = _most_useful_workers(layout_for(config.model_copy(update={"block_size": block_size})))
        except FarkleError:  # too many blocks
            break
        if useful > most:
            most, found = useful, SmallerBlocks(block_size, useful)
        if useful >= wanted:
            break
    return found


def _task_seconds(layout: Layout, costs: Costs, depths: range) -> TimedGraph:
    """Cost each task of one window of the sweep's real graph, for all the sweeps together."""
    graph: dict[object, tuple[float, Iterable[object]]] = {}
    for task in sweep_graph(StoredTable(Location(""), layout), LAST_SWEEP, depths):
        piece = task.args[3]
        repeats = 1 if isinstance(piece, FinalRoundPiece) else expected_sweeps(layout)
        work = costs.of(layout, piece) if task.func is sweep_piece else 0.0
        graph[task.key] = (repeats * (work + _TASK_SECONDS), task.dependencies)
    return graph


def makespan(graph: TimedGraph, cores: int) -> float:
    """Find the seconds that a graph takes if its tasks start in order, each on the core that is free first."""
    finished: dict[object, float] = {}
    free = [0.0] * min(cores, len(graph))
    for key, (seconds, after) in graph.items():
        finished[key] = max([heappop(free), *(finished[earlier] for earlier in after)]) + seconds
        heappush(free, finished[key])
    return max(free)


def forecast(config: RunConfig, costs: Costs, cores: tuple[int, ...], workers: int = 0) -> Forecast:
    """Forecast a run on each number of `cores`. `workers` is how many the user means to have, if they said."""
    layout = layout_for(config)
    needs, graphs = footprint(layout), [_task_seconds(layout, costs, depths) for depths in windows(layout, 0)]
    sweep_tasks = sum(map(len, graphs))
    listing_tasks = layout.cycles.shape[0] + layout.runs.shape[0] + len(batches_of(layout))
    listing = costs.per_record * layout.lattice.score_tuples + _TASK_SECONDS * listing_tasks
    start = _START_SECONDS + costs.compiling

    def wall(count: int) -> float:
        # Each window ends before the next is handed over, and every core waits meanwhile.
        sweeping = sum(makespan(graph, count) for graph in graphs) + _SUBMIT_SECONDS * sweep_tasks
        return start + listing / min(count, layout.runs.shape[0]) + sweeping

    return Forecast(
        positions=layout.lattice.positions,
        final_round_entries=sum(int(np.prod(array.shape[:-1])) for array in layout.chance_arrays[1:]),
        bytes=needs.table_bytes,
        scratch_bytes=needs.scratch_bytes,
        files=inodes(layout),
        memory_per_worker=needs.process_bytes(1),
        memory_per_task=needs.task_bytes,
        tasks=listing_tasks + sweep_tasks,
        depths=layout.depths,
        sweeps=expected_sweeps(layout),
        most_useful_workers=_most_useful_workers(layout),
        for_more_workers=smaller_blocks(config, workers),
        cpu_seconds=start + listing + sum(seconds for graph in graphs for seconds, _ in graph.values()),
        wall_seconds={count: wall(count) for count in cores},
    )
