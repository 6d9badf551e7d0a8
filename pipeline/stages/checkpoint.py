"""Stage 4: record each finished depth, and re-check the record against what is stored."""

import operator
from collections.abc import Iterator

from distributed import secede

from farkle.pipeline.run import Run
from farkle.pipeline.store import Checkpoint, Chunk, DamagedTableError, Layout, StoredTable, Sweep, Tally

_CHUNKS_PER_TASK = 64


def _chunks_of_depth(layout: Layout, sweep: Sweep, depth: int) -> list[Chunk]:
    return [chunk for piece in layout.pieces(depth) for chunk in layout.chunks_of(piece, sweep)]


def gather_depth(table: StoredTable, sweep: Sweep, depth: int, *pieces: Checkpoint) -> Checkpoint:
    """Flush a depth's chunks to the disk, and add up what its pieces found. The driver then commits it."""
    secede()  # this only waits for the disk, so the worker can start another task meanwhile
    table.location.make_durable([chunk.key for chunk in _chunks_of_depth(table.layout, sweep, depth)])
    return Checkpoint.total(pieces)


def _first_fault(table: StoredTable, part: int, chunks: list[Chunk]) -> dict[int, str]:
    try:
        for chunk in chunks:
            table.read(chunk.array, chunk.region)
    except DamagedTableError as error:
        return {part: error.fault}
    return {}


def _faults(run: Run, *parts: list[Chunk]) -> dict[int, str]:
    """Read every chunk of some parts of the table. Returns one fault for each part that has any, by its number."""
    calls = [
        (run.table, part, chunks[first : first + _CHUNKS_PER_TASK])
        for part, chunks in enumerate(parts)
        for first in range(0, len(chunks), _CHUNKS_PER_TASK)
    ]
    return run.runner.map_reduce("checkpoint", _first_fault, calls, operator.or_) if calls else {}


def _recheck_depths(run: Run) -> Iterator[str]:
    layout, sweep, depths = run.layout, run.header.sweep, range(run.header.depths_done)
    damaged, intact = _faults(run, *(_chunks_of_depth(layout, sweep, depth) for depth in depths)), Tally()
    for depth in depths:
        try:
            tally = Checkpoint.read(run.writer.location, layout.checkpoint_group(depth, sweep)).tally
        except DamagedTableError as error:
            damaged[depth] = error.fault
        if depth in damaged:
            run.writer.commit(depths_done=depth, tally=intact, pace=None)
            yield f"{damaged[depth]}: fell back to {depth} of {layout.depths} depths"
            return
        intact = intact.plus(tally)


def _recheck_previous_sweep(run: Run) -> Iterator[str]:
    """Check the one earlier sweep that is kept while a table is unfinished. Without it, all sweeps are redone."""
    layout, previous = run.layout, run.header.sweep.previous
    if previous and not run.header.complete:
        faults = list(_faults(run, list(layout.win_of(previous).chunks_in(()))).values())
        try:
            for depth in range(layout.final_depths, layout.depths):
                Checkpoint.read(run.writer.location, layout.checkpoint_group(depth, previous))
        except DamagedTableError as error:
            faults.append(error.fault)
        if faults:
            done = min(run.header.depths_done, layout.final_depths)
            sweeps = {"residuals": [], "last_sweep": False, "judged_from": 0, "error_bound": None}
            run.writer.commit(depths_done=done, tally=Tally(), pace=None, solved_outright=False, **sweeps)
            yield f"{faults[0]}: fell back to the first sweep"


def _recheck_work_files(run: Run) -> Iterator[str]:
    """Check the cycles and the work lists, if a stage that reads them is still to finish."""
    layout = run.layout
    if run.header.sorted and not run.header.complete:
        lists = [layout.work_list(block) for blocks in layout.lattice.blocks_by_depth for block in blocks]
        for fault in _faults(run, lists).values():
            run.writer.commit(sorted=False)
            yield f"{fault}: the cycles must be sorted again"
    if run.header.enumerated and not run.header.sorted:
        for fault in _faults(run, list(layout.cycles.chunks_in(()))).values():
            run.writer.commit(enumerated=False)
            yield f"{fault}: the cycles must be enumerated again"


def recheck(run: Run) -> list[str]:
    """Read everything that the header says is stored, and fall back to what is intact. Returns the faults."""
    faults = [*_recheck_depths(run), *_recheck_previous_sweep(run), *_recheck_work_files(run)]
    for fault in faults:
        run.watcher.say(f"Found that {fault}.")
    return faults


def check(run: Run) -> None:
    if not recheck(run):
        run.watcher.say(f"All {run.header.depths_done} finished depths are intact.")
