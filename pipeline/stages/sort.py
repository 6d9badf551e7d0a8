"""Stage 2: sort the cycle records out of core, into one work list per block.

First each task sorts a few chunks into a *sorted run* on disk, and notes where the run crosses from one
batch of blocks to the next. Then each task merges one batch's slice of every run. A batch has no
more cells than a run has records, so no task holds more records than that, whatever the size of the game.
"""

import numpy as np
from dask.task_spec import List, Task

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Block
from farkle.kernels.solve.records import cells_of, record_range
from farkle.kernels.turn import Integers
from farkle.pipeline.graph import task_name
from farkle.pipeline.progress import Progress
from farkle.pipeline.run import Run
from farkle.pipeline.store import CHUNKS_PER_RUN, Chunk, Layout, StoredTable
from farkle.pipeline.units import counted


def batches_of(layout: Layout) -> list[list[Block]]:
    """List the blocks in the order of their records, cut into the batches that are merged together."""
    blocks = [block for depth in layout.lattice.blocks_by_depth for block in depth]
    size = layout.blocks_per_merge
    return [blocks[first : first + size] for first in range(0, len(blocks), size)]


def sort_run(table: StoredTable, number: int, batch_starts: Integers) -> Integers:
    """Write one run; return where each batch starts in it, and last its length."""
    layout = table.layout
    chunks = range(layout.cycles.shape[0])[number * CHUNKS_PER_RUN :][:CHUNKS_PER_RUN]
    records = np.concatenate([table.read_records(Chunk(layout.cycles, (chunk, 0))) for chunk in chunks])
    records.sort()
    piece = layout.runs.chunks[1]
    for start in range(0, len(records), piece):
        table.write_records(Chunk(layout.runs, (number, start // piece)), records[start : start + piece])
    return np.append(np.searchsorted(records, batch_starts), len(records))


def merge_batch(table: StoredTable, blocks: list[Block], number: int, cuts: Integers) -> None:
    """Write the work lists of one batch. cuts: [sorted run, batch], from `sort_run`."""
    layout, starts, stops = table.layout, cuts[:, number], cuts[:, number + 1]
    records = np.empty((stops - starts).sum(), np.int64)
    filled = 0
    for run in np.flatnonzero(stops - starts).tolist():
        part = table.read(layout.runs, (slice(run, run + 1), slice(starts[run], stops[run])))[0]
        records[filled : filled + len(part)] = part
        filled += len(part)
    records.sort()
    for block in blocks:
        first, last = np.searchsorted(records, record_range(layout.lattice, block))
        table.write_records(layout.work_list(block), cells_of(layout.lattice, records[first:last]))
    table.location.make_durable([layout.work_list(block).key for block in blocks])


def sort_cycles(run: Run) -> None:
    layout = run.layout
    if run.header.sorted:
        if not layout.rules.rounds:  # which has nothing to sort, as enumerate has said
            run.watcher.say("Skipped sort: already done.")
        return
    if not run.header.enumerated:
        raise FarkleError(f"{run.writer.location} has no cycles to sort; run `farkle enumerate` first")
    batches = batches_of(layout)
    starts = np.array([record_range(layout.lattice, batch[0])[0] for batch in batches])
    sort, merge = task_name("sort"), task_name("sort-merge")
    sorts = [Task((sort, number), sort_run, run.table, number, starts) for number in range(layout.runs.shape[0])]
    cuts = Task(task_name("sort-cuts"), np.array, List(*(task.ref() for task in sorts)))
    merges = [Task((merge, at), merge_batch, run.table, batch, at, cuts.ref()) for at, batch in enumerate(batches)]
    graph = [*sorts, cuts, *merges]
    for done, _ in enumerate(run.runner.stream(graph), 1):
        run.watcher.advance(Progress("sort", done, len(graph)))
    run.writer.location.remove(layout.runs.path)
    run.writer.commit(sorted=True)
    run.watcher.say(f"Sorted them into {counted(sum(map(len, batches)), 'work list')}.")
