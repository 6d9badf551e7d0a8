"""Stage 3: solve the final round and then the work lists, from the endgame outward.

A block starts as soon as the blocks ahead of it are done, so depths overlap and no core waits at a
barrier. Checkpoints follow behind, in order. Under a farkle penalty the sweep is repeated.
"""

import time
from collections import defaultdict
from collections.abc import Iterator

from farkle.kernels.errors import FarkleError
from farkle.pipeline.graph import Key, Task
from farkle.pipeline.progress import Progress
from farkle.pipeline.run import OutOfTimeError, Run
from farkle.pipeline.stages.checkpoint import commit_depth, make_depth_durable
from farkle.pipeline.stages.convergence import is_time_for_last_sweep, sweeps_left
from farkle.pipeline.stages.sweep_tasks import solve_piece
from farkle.pipeline.store.header import Checkpoint, Pace, Tally
from farkle.pipeline.store.layout import SWEEPS_FOLDER, FinalRoundPiece, Layout, Piece, Sweep


def _key(sweep: Sweep, depth: int, piece: Piece) -> Key:
    return ("sweep-final-round" if isinstance(piece, FinalRoundPiece) else "sweep", sweep.number, depth, piece)


def sweep_graph(layout: Layout, sweep: Sweep, first_depth: int) -> Iterator[Task]:
    for depth in range(first_depth, layout.depths):
        keys = []
        for piece in layout.pieces(depth):
            if depth > layout.final_depths and not isinstance(piece, FinalRoundPiece):
                ahead: list[Piece] = [*layout.lattice.blocks_ahead(piece)]
            else:
                ahead = layout.pieces(depth - 1) if depth else []
            keys.append(_key(sweep, depth, piece))
            yield Task(keys[-1], solve_piece, (sweep, piece), [_key(sweep, depth - 1, p) for p in ahead], -depth)
        after = [*keys, ("checkpoint", sweep.number, depth - 1)]
        yield Task(("checkpoint", sweep.number, depth), make_depth_durable, (sweep, depth), after, 1)


class _Speedometer:
    """Counts positions. The clock starts with the first block done, so compiling is left out."""

    def __init__(self, done: int) -> None:
        self.done = self.total = done
        self.rate: float | None = None  # positions a second
        self._start: tuple[float, int] | None = None

    def add(self, positions: int) -> None:
        self.done += positions
        if self._start and positions:
            self.rate = (self.done - self._start[1]) / max(time.monotonic() - self._start[0], 1e-3)
        elif positions:
            self._start = (time.monotonic(), self.done)

    def seconds_until(self, done: int) -> float | None:
        return (done - self.done) / self.rate if self.rate else None

    @property
    def pace(self) -> Pace | None:
        if self.rate is None:
            return None
        left = (self.total - self.done) / self.rate
        return Pace(positions_per_second=self.rate, seconds_left=left, measured_at=time.time())


def _sweep_once(run: Run, speed: _Speedometer, positions: list[int]) -> None:
    header = run.header
    before = (header.sweep.number - 1) * sum(positions)
    speed.total = before + sweeps_left(header) * sum(positions)
    found: dict[int, Checkpoint] = defaultdict(Checkpoint)
    for (stage, _, depth, *piece), result in run.stream(sweep_graph(run.layout, header.sweep, header.depths_done)):
        if stage == "checkpoint":
            commit_depth(run.writer, found.pop(depth), speed.pace)
            next_depth = max(speed.seconds_until(before + sum(positions[: depth + 2])) or 0, 0)
            if run.deadline and not run.header.complete and time.monotonic() + next_depth > run.deadline:
                raise OutOfTimeError
        else:
            found[depth] = found[depth].plus(result)
            speed.add(run.layout.positions_of(*piece))
        progress = Progress("sweep", speed.done, speed.total, speed.seconds_until(speed.total), speed.rate)
        run.watcher.advance(progress, run.header)


def _begin_next_sweep(run: Run) -> None:
    residuals = [*run.header.residuals, run.header.tally.change]
    last = is_time_for_last_sweep(residuals, run.layout.precision)
    run.writer.commit(depths_done=run.layout.final_depths, tally=Tally(), residuals=residuals, last_sweep=last)


def _remove_old_sweeps(run: Run) -> None:
    """Also whatever a late task of an old sweep has written since."""
    number = run.header.sweep.number
    kept = () if run.header.complete else (str(number - 1), str(number))
    for name in run.writer.location.names(SWEEPS_FOLDER) if run.layout.rules.penalty else ():
        if name not in kept:
            run.writer.location.remove(f"{SWEEPS_FOLDER}/{name}")


def sweep(run: Run) -> None:
    layout, header = run.layout, run.header
    of_sweep = f" of sweep {header.sweep.number}" if layout.rules.penalty else ""
    if header.complete:
        run.watcher.say(f"Skipped sweep: all {layout.depths} depths are already done.")
    elif not header.sorted:
        raise FarkleError(f"{run.writer.location} has no work lists; run `farkle enumerate` and `farkle sort` first")
    elif header.depths_done or header.residuals:
        run.watcher.say(
            f"Skipped {header.depths_done} of {layout.depths} depths{of_sweep}: resuming from their checkpoint."
        )
    positions = [sum(map(layout.positions_of, layout.pieces(depth))) for depth in range(layout.depths)]
    speed = _Speedometer(len(header.residuals) * sum(positions) + sum(positions[: header.depths_done]))
    while not run.header.complete:
        if run.header.depths_done == layout.depths:
            _begin_next_sweep(run)
        _remove_old_sweeps(run)
        _sweep_once(run, speed, positions)
    _remove_old_sweeps(run)
