"""Stage 4: record each finished depth, and re-check the record against what is stored."""

from collections.abc import Iterator

from distributed import secede

from farkle.pipeline.graph import Task
from farkle.pipeline.run import Run
from farkle.pipeline.store.errors import DamagedTableError
from farkle.pipeline.store.header import Checkpoint, Pace, Tally
from farkle.pipeline.store.layout import Chunk, Layout, Sweep
from farkle.pipeline.store.reader import Table
from farkle.pipeline.store.writer import Writer

_CHUNKS_PER_TASK = 64


def _chunks_of_depth(layout: Layout, sweep: Sweep, depth: int) -> list[Chunk]:
    return [chunk for piece in layout.pieces(depth) for chunk in layout.chunks_of(piece, sweep)]


def make_depth_durable(table: Table, sweep: Sweep, depth: int) -> None:
    secede()  # this only waits for the disk, so the worker can start another task meanwhile
    table.location.make_durable([chunk.key for chunk in _chunks_of_depth(table.layout, sweep, depth)])


def commit_depth(writer: Writer, found: Checkpoint, pace: Pace | None) -> None:
    """Record the next depth, whose chunks are durable. The header's rename is the moment it counts."""
    header = writer.header
    found.write(writer.location, header.layout, header.sweep, header.depths_done)
    writer.commit(depths_done=header.depths_done + 1, tally=header.tally.plus(found.tally), pace=pace)


def first_fault(table: Table, chunks: list[Chunk]) -> str | None:
    try:
        for chunk in chunks:
            table.read(chunk.array, chunk.region)
    except DamagedTableError as error:
        return error.fault
    return None


def _checks(part: object, chunks: list[Chunk]) -> Iterator[Task]:
    for first in range(0, len(chunks), _CHUNKS_PER_TASK):
        yield Task(("checkpoint", part, first), first_fault, (chunks[first : first + _CHUNKS_PER_TASK],))


def _faults(run: Run, tasks: list[Task]) -> dict[object, str]:
    """One fault for each part that has any."""
    return {task.key[1]: fault for task, fault in zip(tasks, run.compute(tasks), strict=True) if fault}


def _recheck_depths(run: Run) -> Iterator[str]:
    layout, sweep, depths = run.layout, run.header.sweep, range(run.header.depths_done)
    checks = [task for depth in depths for task in _checks(depth, _chunks_of_depth(layout, sweep, depth))]
    damaged, intact = _faults(run, checks), Tally()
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
    """Only one earlier sweep is kept, and none once the table is complete; without it, all are redone."""
    layout, previous = run.layout, run.header.sweep.previous
    if previous and not run.header.complete:
        for fault in _faults(run, list(_checks("previous", list(layout.win_of(previous).chunks_in(()))))).values():
            done = min(run.header.depths_done, layout.final_depths)
            run.writer.commit(depths_done=done, tally=Tally(), residuals=[], last_sweep=False, pace=None)
            yield f"{fault}: fell back to the first sweep"


def _recheck_work_files(run: Run) -> Iterator[str]:
    """They matter only while there is something left to do with them."""
    layout = run.layout
    if run.header.sorted and not run.header.complete:
        lists = [layout.work_list(block) for blocks in layout.lattice.blocks_by_depth for block in blocks]
        for fault in _faults(run, list(_checks("lists", lists))).values():
            run.writer.commit(sorted=False)
            yield f"{fault}: the cycles must be sorted again"
    if run.header.enumerated and not run.header.sorted:
        for fault in _faults(run, list(_checks("cycles", list(layout.cycles.chunks_in(()))))).values():
            run.writer.commit(enumerated=False)
            yield f"{fault}: the cycles must be enumerated again"


def recheck(run: Run) -> list[str]:
    """Read all that the record vouches for, and fall back to what is intact. Return the faults."""
    faults = [*_recheck_depths(run), *_recheck_previous_sweep(run), *_recheck_work_files(run)]
    for fault in faults:
        run.watcher.say(f"Found that {fault}.")
    return faults
