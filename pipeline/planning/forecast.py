"""Forecast what a run will take, from the costs that a calibration found. Nothing is written."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from heapq import heapreplace

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.calibration import Costs
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import footprint, inodes
from farkle.pipeline.stages.convergence import expected_sweeps
from farkle.pipeline.stages.sweep import Node, sweep_order, windows
from farkle.pipeline.store import FinalRoundPiece, Layout

_LEAST_BLOCK_SIZE = 4  # worth suggesting: below it, dask's own work for a task outweighs the task's
_START_SECONDS = 2.5  # imports, the cluster and the store; measured
_TASK_SECONDS = 0.005  # dask's own work for one task; measured
_SUBMIT_SECONDS = 0.00035  # for each task, to build its window's graph and hand it to the scheduler; measured

TimedGraph = Sequence[tuple[float, Sequence[int]]]
"""For each task, in order: its seconds, and the places in that order of the tasks that it waits for."""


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
    return max(layout.piece_count(depth) for depth in range(layout.depths))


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


def _timed_windows(layout: Layout, costs: Costs) -> Iterator[TimedGraph]:
    """Cost each task of each window of the sweep's real graph, for all the sweeps together."""
    sweeps = expected_sweeps(layout)
    # Blocks with the same numbers in another order cost the same for each rotation, and a large game has many such.
    one_rotation = cache(lambda block: costs.of(layout, block) / layout.lattice.rotation_count(block))
    for depths in windows(layout, 0):
        graph, places = list[tuple[float, list[int]]](), dict[Node, int]()
        for node, waits_for in sweep_order(layout, depths):
            piece = node[1]
            if piece is None:
                seconds = sweeps * _TASK_SECONDS
            elif isinstance(piece, FinalRoundPiece):
                seconds = costs.of(layout, piece) + _TASK_SECONDS
            else:
                work = one_rotation(tuple(sorted(piece))) * layout.lattice.rotation_count(piece)
                seconds = sweeps * (work + _TASK_SECONDS)
            places[node] = len(graph)
            graph.append((seconds, [places[earlier] for earlier in waits_for]))
        yield graph


def makespan(graph: TimedGraph, cores: int) -> float:
    """Find the seconds that a graph takes if its tasks start in order, each on the core that is free first."""
    finished: list[float] = []
    free = [0.0] * min(cores, len(graph))  # a heap
    for seconds, waits_for in graph:
        finished.append(max([free[0], *map(finished.__getitem__, waits_for)]) + seconds)
        heapreplace(free, finished[-1])
    return max(free)


def forecast(config: RunConfig, costs: Costs, cores: tuple[int, ...], workers: int = 0) -> Forecast:
    """Forecast a run on each number of `cores`. `workers` is how many the user means to have, if they said."""
    layout = layout_for(config)
    needs, graphs = footprint(layout), list(_timed_windows(layout, costs))
    sweep_tasks = sum(map(len, graphs))
    listing_tasks = layout.cycles.shape[0] + layout.runs.shape[0] + layout.merges
    listing = costs.per_record * layout.lattice.score_tuples + _TASK_SECONDS * listing_tasks
    start = _START_SECONDS + costs.compiling

    def wall(count: int) -> float:
        # Each window ends before the next is handed over, and every core waits meanwhile.
        sweeping = sum(makespan(graph, count) for graph in graphs) + _SUBMIT_SECONDS * sweep_tasks
        return start + listing / min(count, layout.runs.shape[0] or 1) + sweeping

    return Forecast(
        positions=layout.positions,
        final_round_entries=sum(int(np.prod(array.shape[:-1])) for array in layout.final_arrays),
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
        cpu_seconds=start + listing + sum(seconds for graph in graphs for seconds, _ in graph),
        wall_seconds={count: wall(count) for count in cores},
    )
