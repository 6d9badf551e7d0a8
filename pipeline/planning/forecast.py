"""Forecast what a run will take, from a short calibration. Nothing is written."""

import time
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from math import prod

import numpy as np

from farkle.kernels.game import STEP, Block, Lattice, Rules, every_graph, lifts_followed
from farkle.kernels.solve.records import cells_of, cycles_among, record_range
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import footprint, inodes
from farkle.pipeline.stages.convergence import expected_sweeps
from farkle.pipeline.stages.sort import batches_of
from farkle.pipeline.stages.sweep import sweep_graph, windows
from farkle.pipeline.stages.sweep_tasks import solve_piece, sweep_piece
from farkle.pipeline.store import LAST_SWEEP, FinalRoundPiece, Layout, Location, Piece, StoredTable

_SAMPLE_BLOCKS = {2: 6, 3: 3, 4: 2}  # along each axis of the small game that is timed
_MOST_FINAL_ROUND_WORK = 5e7  # turn totals in that game: some ten seconds
_START_SECONDS = 2.5  # imports, the cluster and the store; measured
_TASK_SECONDS = 0.005  # dask's own work for one task; measured
_SUBMIT_SECONDS = 0.00035  # for each task, to build its window's graph and hand it to the scheduler; measured

TimedGraph = Mapping[object, tuple[float, Iterable[object]]]
"""By each task's key: its seconds, and the keys that it waits for."""


@dataclass(frozen=True)
class Costs:
    """The CPU seconds that each kind of work takes on this machine."""

    per_position: float  # in the sweep
    # Near the target more points are not always better, so the pass can take fewer shortcuts.
    per_endgame_position: float
    per_record: float  # enumerating and sorting, for each set of scores
    per_final_turn_total: float  # one turn total of one pass in the final round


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
    cpu_seconds: float
    wall_seconds: dict[int, float]  # projected, by cores


def _final_turn_totals(layout: Layout, piece: FinalRoundPiece) -> float:
    """Roughly how many turn totals the piece's passes cover."""
    _, _, movers, *others, leads, _ = (span.stop - span.start for span in layout.region_of(piece))
    lift = every_graph(layout.rules)[0].lift
    passes = movers + lifts_followed(layout.rules) * lift if lift else 1
    return float(np.prod(others) * leads * passes * (movers / 2 + layout.final_grid.leads.count))


def _final_round_work(layout: Layout) -> float:
    pieces = (piece for depth in range(layout.final_depths) for piece in layout.pieces(depth))
    return sum(_final_turn_totals(layout, piece) for piece in pieces if isinstance(piece, FinalRoundPiece))


def _in_endgame(layout: Layout, block: Block) -> float:
    """How many of a task's positions have a seat within one block of the target."""
    last = layout.lattice.size - layout.block_size
    shares = (np.mean(np.arange(span.start, span.stop) < last) for span in layout.lattice.spans(block))
    return float(layout.positions_of(block) * (1 - prod(shares)))


def _shortened(rules: Rules, size: int) -> Rules:
    """Shorten a game to about `size` scores on an axis, by raising the floor and then lowering the target."""
    excess = max(Lattice(rules, 1, 1).size - size, 0) * STEP
    raised = min(excess, -rules.lowest_score)
    cut = excess - raised
    return rules.model_copy(
        update={
            "target": rules.target - cut,
            "opening": min(rules.opening, rules.target - cut),
            "score_cap": rules.score_cap and max(rules.score_cap - cut, rules.min_bank),
            "penalty": rules.penalty and rules.penalty.model_copy(update={"floor": rules.lowest_score + raised}),
        }
    )


def calibrate(config: RunConfig) -> Costs:
    """Time the real tasks, by solving the same rules to a lower target in memory."""
    full = layout_for(config)
    smaller = {
        "rules": _shortened(config.rules, _SAMPLE_BLOCKS[config.players] * full.block_size),
        "block_size": full.block_size,
    }
    small = layout_for(config.model_copy(update=smaller))
    while _final_round_work(small) > _MOST_FINAL_ROUND_WORK and small.safe_lead > 1:
        small = small.model_copy(update={"safe_lead": small.safe_lead // 2})
    table = StoredTable(Location(f"memory://{uuid.uuid4().hex}"), small)
    try:
        per_record = _time_lists(table, small.lattice)
        seconds = _time_pieces(table)
    finally:
        table.location.remove("")
    in_final_round = sum(seconds[piece] for piece in seconds if isinstance(piece, FinalRoundPiece))
    blocks = [piece for piece in seconds if not isinstance(piece, FinalRoundPiece)]
    inner = [block for block in blocks if not _in_endgame(small, block)] or blocks
    per_position = sum(seconds[block] for block in inner) / sum(map(small.positions_of, inner))
    extra = sum(seconds.values()) - in_final_round - per_position * small.lattice.positions
    return Costs(
        per_position=per_position,
        per_endgame_position=per_position + extra / sum(_in_endgame(small, block) for block in blocks),
        per_record=per_record,
        per_final_turn_total=in_final_round / max(_final_round_work(small), 1),
    )


def _time_pieces(table: StoredTable) -> dict[Piece, float]:
    seconds: dict[Piece, float] = {}
    for depth in range(table.layout.depths):
        for piece in table.layout.pieces(depth):
            if not any(type(timed) is type(piece) for timed in seconds):
                solve_piece(table, LAST_SWEEP, piece)  # the first of its kind compiles
            start = time.process_time()
            solve_piece(table, LAST_SWEEP, piece)
            seconds[piece] = time.process_time() - start
    return seconds


def _time_lists(table: StoredTable, lattice: Lattice) -> float:
    start = time.process_time()
    records = np.sort(cycles_among(lattice, 0, lattice.score_tuples))
    for blocks in lattice.blocks_by_depth:
        for block in blocks:
            first, last = np.searchsorted(records, record_range(lattice, block))
            table.write_records(table.layout.work_list(block), cells_of(lattice, records[first:last]))
    return (time.process_time() - start) / lattice.score_tuples


def _task_seconds(layout: Layout, costs: Costs, depths: range) -> TimedGraph:
    """Cost each task of one window of the sweep's real graph, for all the sweeps together."""
    graph: dict[object, tuple[float, Iterable[object]]] = {}
    for task in sweep_graph(StoredTable(Location(""), layout), LAST_SWEEP, depths):
        piece, repeats = task.args[3], expected_sweeps(layout)
        if task.func is not sweep_piece:
            work = 0.0
        elif isinstance(piece, FinalRoundPiece):
            work, repeats = costs.per_final_turn_total * _final_turn_totals(layout, piece), 1
        else:
            endgame = _in_endgame(layout, piece)
            work = costs.per_endgame_position * endgame + costs.per_position * (layout.positions_of(piece) - endgame)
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


def forecast(config: RunConfig, costs: Costs, cores: tuple[int, ...]) -> Forecast:
    layout = layout_for(config)
    needs, graphs = footprint(layout), [_task_seconds(layout, costs, depths) for depths in windows(layout, 0)]
    sweep_tasks = sum(map(len, graphs))
    listing_tasks = layout.cycles.shape[0] + layout.runs.shape[0] + len(batches_of(layout))
    listing = costs.per_record * layout.lattice.score_tuples + _TASK_SECONDS * listing_tasks

    def wall(count: int) -> float:
        # Each window ends before the next is handed over, and every core waits meanwhile.
        sweeping = sum(makespan(graph, count) for graph in graphs) + _SUBMIT_SECONDS * sweep_tasks
        return _START_SECONDS + listing / min(count, layout.runs.shape[0]) + sweeping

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
        most_useful_workers=max(len(layout.pieces(depth)) for depth in range(layout.depths)),
        cpu_seconds=_START_SECONDS + listing + sum(seconds for graph in graphs for seconds, _ in graph.values()),
        wall_seconds={count: wall(count) for count in cores},
    )
