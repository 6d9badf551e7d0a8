"""Stage 2: sort the cycle records out of core, into one work list per block.

First each task sorts a few chunks into a run on disk, and notes where the run crosses from one
batch of blocks to the next. Then each task merges one batch's slice of every run. A batch has no
more cells than a run has records, so no task holds more than that, whatever the size of the game.
"""

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.lattice import Block
from farkle.kernels.solve.records import cells_of, cells_per_block, record_range
from farkle.pipeline.graph import Task
from farkle.pipeline.run import Run
from farkle.pipeline.store.layout import CHUNKS_PER_RUN, Chunk, Layout
from farkle.pipeline.store.reader import Table


def batches_of(layout: Layout) -> list[list[Block]]:
    """The blocks in the order of their records, cut into the batches that are merged together."""
    blocks = [block for depth in layout.lattice.blocks_by_depth for block in depth]
    size = CHUNKS_PER_RUN * layout.positions_per_chunk // cells_per_block(layout.lattice)
    return [blocks[first : first + size] for first in range(0, len(blocks), size)]


def sort_run(table: Table, number: int, batch_starts: NDArray[np.int64]) -> NDArray[np.int64]:
    """Write one run; return where each batch starts in it, and last its length."""
    layout = table.layout
    chunks = range(layout.cycles.shape[0])[number * CHUNKS_PER_RUN :][:CHUNKS_PER_RUN]
    records = np.concatenate([table.read_records(Chunk(layout.cycles, (chunk, 0))) for chunk in chunks])
    records.sort()
    piece = layout.runs.chunks[1]
    for start in range(0, len(records), piece):
        table.write_records(Chunk(layout.runs, (number, start // piece)), records[start : start + piece])
    return np.append(np.searchsorted(records, batch_starts), len(records))


def merge_batch(table: Table, blocks: list[Block], starts: NDArray[np.int64], stops: NDArray[np.int64]) -> None:
    layout = table.layout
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
        run.watcher.say("Skipped sort: already done.")
        return
    if not run.header.enumerated:
        raise FarkleError(f"{run.writer.location} has no cycles to sort; run `farkle enumerate` first")
    batches = batches_of(layout)
    starts = np.array([record_range(layout.lattice, batch[0])[0] for batch in batches])
    sorts = [Task(("sort", number), sort_run, (number, starts)) for number in range(layout.runs.shape[0])]
    cuts = np.array(run.compute(sorts))  # [run, batch]
    run.compute(
        [
            Task(("sort-merge", number), merge_batch, (batch, cuts[:, number], cuts[:, number + 1]))
            for number, batch in enumerate(batches)
        ]
    )
    run.writer.location.remove(layout.runs.path)
    run.writer.commit(sorted=True)
    run.watcher.say(f"Sorted them into {sum(map(len, batches)):,} work lists.")
