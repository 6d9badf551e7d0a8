"""Stage 3: solve the final round and then the work lists, from the endgame outward.

Within a window, a block starts as soon as the blocks ahead of it are done, so two depths overlap. The next
window starts when this one's last depth is committed. Under a farkle penalty the sweep is repeated.
"""

import time
from collections.abc import Iterator
from contextlib import closing

import numpy as np
from dask.task_spec import Task

from farkle.kernels.compile.native import native_lanes
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import has_small_graphs
from farkle.pipeline.graph import WINDOW_TASKS, task_name
from farkle.pipeline.progress import Progress
from farkle.pipeline.run import OutOfTimeError, Run
from farkle.pipeline.shares import Shares
from farkle.pipeline.stages.between_sweeps import begin_next_sweep
from farkle.pipeline.stages.checkpoint import gather_depth
from farkle.pipeline.stages.pace import Speedometer
from farkle.pipeline.stages.sweep_tasks import sweep_piece
from farkle.pipeline.store import SWEEPS_FOLDER, Checkpoint, FinalRoundPiece, Gauge, Layout, Piece, StoredTable, Sweep

# dask starts a task that has just become ready ahead of all that are queued, whatever their priorities. Left to
# itself it would run many depths ahead of the checkpoints, and a run that is killed would lose all that work.
_OPEN_DEPTHS = 2

Node = tuple[int, Piece | None]
"""A task of the sweep: its depth, and its piece or None for that depth's checkpoint."""


def windows(layout: Layout, first_depth: int) -> Iterator[range]:
    """Cut the depths that remain into windows of at most `WINDOW_TASKS` tasks, or of one depth."""
    start, tasks = first_depth, 0
    for depth in range(first_depth, layout.depths):
        added = layout.piece_count(depth) + 1
        if tasks and tasks + added > WINDOW_TASKS:
            yield range(start, depth)
            start, tasks = depth, 0
        tasks += added
    yield range(start, layout.depths)


def sweep_order(layout: Layout, depths: range) -> Iterator[tuple[Node, list[Node]]]:
    """List one window's tasks, each with those that it waits for. A depth's pieces come before its checkpoint."""
    before: dict[Piece, Node] = {}  # the depth before
    for depth in depths:
        checkpoint_before: list[Node] = [(depth - 1, None)] if before else []
        gate: list[Node] = [(depth - _OPEN_DEPTHS, None)] if depth - _OPEN_DEPTHS in depths else []
        now: dict[Piece, Node] = {piece: (depth, piece) for piece in layout.pieces(depth)}
        follows_blocks = bool(before) and depth > layout.final_depths
        for piece, node in now.items():
            if follows_blocks and not isinstance(piece, FinalRoundPiece):
                yield node, [before[block] for block in layout.lattice.blocks_ahead(piece)] + gate
            else:
                yield node, checkpoint_before
        yield (depth, None), list(now.values())
        before = now


def sweep_graph(table: StoredTable, sweep: Sweep, depths: range) -> list[Task]:
    """Build one window's graph for dask."""
    names = {stage: task_name(stage) for stage in ("sweep-final-round", "sweep", "checkpoint")}
    tasks: dict[Node, Task] = {}
    for node, waits_for in sweep_order(table.layout, depths):
        (depth, piece), inputs = node, [tasks[earlier].ref() for earlier in waits_for]
        if piece is None:
            tasks[node] = Task((names["checkpoint"], depth), gather_depth, table, sweep, depth, *inputs)
            continue
        if isinstance(piece, FinalRoundPiece):
            key = (names["sweep-final-round"], depth, *piece.numbers)
        else:
            key = (names["sweep"], depth, *piece)
        tasks[node] = Task(key, sweep_piece, table, sweep, depth, piece, *inputs)
    return list(tasks.values())


def _sweep_once(run: Run, speed: Speedometer, gauge: Gauge) -> None:
    """Solve the depths that remain of the present sweep."""
    sweep, total = run.header.sweep, speed.total(run.header)
    gathered: dict[int, Checkpoint] = {}  # results can arrive out of order, and depths are committed in order
    shares = Shares()

    final_tasks = [run.layout.piece_count(depth) for depth in range(run.layout.final_depths)]
    final_done = sum(final_tasks[: run.header.depths_done])

    def show() -> None:
        if final_done < sum(final_tasks) or not total:  # these tasks have no positions to count
            stage = "final round" if total else "rounds"
            run.watcher.advance(Progress(stage, final_done, sum(final_tasks), header=run.header))
            return
        gauge.set(speed.done / total)
        left = speed.seconds_left(run.header)
        run.watcher.advance(Progress("sweep", round(speed.done), total, left, speed.positions_per_second, run.header))

    def count(task: Task, share: float) -> None:
        nonlocal final_done
        piece = task.args[3]
        if isinstance(piece, FinalRoundPiece):
            final_done += 1
        speed.add(piece, shares.gain(piece, share))
        show()

    show()
    for window in windows(run.layout, run.header.depths_done):
        for task, result in run.runner.stream(sweep_graph(run.table, sweep, window), partly_done=count):
            if task.func is not gather_depth:
                count(task, 1)
                continue
            gathered[task.args[2]] = result
            while run.header.depths_done in gathered:
                run.writer.commit_depth(gathered.pop(run.header.depths_done), speed.pace(run.header))
                next_checkpoint = time.monotonic() + speed.seconds_to_next_checkpoint(run.header)
                if run.deadline and not run.header.complete and next_checkpoint > run.deadline:
                    raise OutOfTimeError
            show()


def _remove_old_sweeps(run: Run) -> None:
    """Remove the sweeps that are no longer read, and whatever their late tasks have written since."""
    number = run.header.sweep.number
    kept = () if run.header.complete else (str(number - 1), str(number))
    if run.layout.repeats_sweeps:
        for name in set(filter(str.isdigit, run.writer.location.names(SWEEPS_FOLDER))).difference(kept):
            run.writer.location.remove(f"{SWEEPS_FOLDER}/{name}")


def _take_the_workers_lanes(run: Run) -> None:
    """Fit the vectors to a worker's CPU, which need not be the driver's. A sweep that has begun keeps its own."""
    itemsize, is_small = np.dtype(run.layout.dtype).itemsize, has_small_graphs(run.layout.rules)
    ((_, lanes),) = run.runner.stream([Task(task_name("lanes"), native_lanes, itemsize, is_small)])
    if lanes != run.layout.lanes:
        run.change_layout(run.layout.model_copy(update={"lanes": lanes}))


def sweep(run: Run) -> None:
    layout, header = run.layout, run.header
    of_sweep = f" of sweep {header.sweep.number}" if layout.repeats_sweeps else ""
    if header.complete:
        run.watcher.say(f"Skipped sweep: all {layout.depths} depths are already done.")
    elif not header.sorted:
        raise FarkleError(f"{run.writer.location} has no work lists; run `farkle enumerate` and `farkle sort` first")
    elif header.depths_done or header.residuals:
        run.watcher.say(
            f"Skipped {header.depths_done} of {layout.depths} depths{of_sweep}: resuming from their checkpoint."
        )
    else:
        _take_the_workers_lanes(run)
    speed = Speedometer(run.header, run.runner.threads())
    with closing(Gauge(run.writer)) as gauge:
        while not run.header.complete:
            if run.header.depths_done == layout.depths:
                begin_next_sweep(run)
            _remove_old_sweeps(run)
            _sweep_once(run, speed, gauge)
    _remove_old_sweeps(run)
