"""Choose what follows a sweep of a penalty game: another sweep, an outright solve, or the copy that ends the run."""

from typing import Any

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Block
from farkle.kernels.solve.limits import SWEEPS
from farkle.kernels.solve.sweep_error import sweep_error
from farkle.kernels.turn import NEGLIGIBLE, Stored
from farkle.kernels.turn.lanes import lowest_index
from farkle.pipeline.progress import Progress
from farkle.pipeline.run import Run
from farkle.pipeline.stages.checkpoint import recheck
from farkle.pipeline.stages.convergence import has_stalled, recent_fall
from farkle.pipeline.store import ERROR_LIMIT, RESIDUAL_GOAL, Checkpoint, StoredTable, Sweep, Tally

_MOST_SWEEPS_FOR_DIGITS = 1000
_ROUNDING = 100  # units in the last place, that storing and sweeping an outright solution may add to its error


def _error_of_block(table: StoredTable, sweep: Sweep, block: Block) -> float:
    lattice, errors = table.layout.lattice, []
    assert sweep.previous
    for rotation in lattice.rotations(block):
        own, *opponents = spans = lattice.spans(rotation.numbers)
        following = (rotation.mover + 1) % lattice.movers
        after_turn = (*opponents, slice(lowest_index(lattice, rotation.numbers[0]), own.stop))
        now, before = (table.chances(following, after_turn, each) for each in (sweep, sweep.previous))
        errors.append(sweep_error(lattice, rotation, table.chances(rotation.mover, spans, sweep), now, before))
    return max(errors)


def _error_of_sweep(run: Run) -> float:
    """Bound the error of the sweep that has just ended, which must have made no forecasts."""
    calls = [(run.table, run.header.sweep, block) for depth in run.layout.lattice.blocks_by_depth for block in depth]
    return run.runner.map_reduce("bound", _error_of_block, calls, max)


def _begin_sweep(run: Run, residuals: list[float], **changes: Any) -> None:
    changes = {"last_sweep": False} | changes
    run.writer.commit(depths_done=run.layout.final_depths, tally=Tally(), residuals=residuals, **changes)


def _finish_writing(run: Run, sweep: Sweep) -> None:
    """Make a sweep whose chances the driver wrote as safe and as whole as any other, for the next one to read."""
    layout, location = run.layout, run.writer.location
    location.make_durable([chunk.key for chunk in layout.win_of(sweep).chunks_in(())])
    for depth in range(layout.final_depths, layout.depths):
        Checkpoint().write(location, layout, sweep, depth)


def _solve_outright(run: Run, residuals: list[float]) -> None:
    """Solve a two-player game on the driver, and store the result as one more sweep."""
    from farkle.kernels.solve.outright import solve_outright  # it loads scipy and more kernels, which few games need

    layout, lattice, finished = run.layout, run.layout.lattice, run.header.sweep
    seats = lattice.size * layout.rules.farkle_counts

    def report(share: float) -> None:
        for check in run.runner.checks:
            check()
        run.watcher.advance(Progress("solving outright", share, 1))

    run.watcher.say("The sweeps settle too slowly under these rules, so the game is solved outright.")
    everybody = (slice(0, lattice.size),)
    lines = np.array([run.table.successors(mover, everybody, 0, finished) for mover in range(lattice.movers)])
    own = lines[..., -1].reshape(lattice.movers, seats, *lines.shape[-3:-1]).astype(np.float64)
    chances, error = solve_outright(lattice, own, report)
    solved = Sweep(finished.number + 1, last=False)
    win = layout.win_of(solved)
    both: Stored = np.stack([chances, 1 - chances], axis=-1).reshape(win.shape).astype(layout.dtype)
    run.table.write(win, (slice(None),), both)
    _finish_writing(run, solved)
    residuals = [*residuals, residuals[-1]]  # the next sweep measures its own
    error += _ROUNDING * float(np.finfo(layout.dtype).eps)
    _begin_sweep(run, residuals, error_bound=error, judged_from=len(residuals), solved_outright=True)


def _lacks_digits(run: Run) -> bool:
    """Whether a tiny chance is still moving. An outright solve finds it to about 1e-16, and sweeps add the rest."""
    header, layout = run.header, run.layout
    if not header.solved_outright or len(header.residuals) >= header.judged_from + _MOST_SWEEPS_FOR_DIGITS:
        return False
    assert header.sweep.previous
    now, before = (run.table.read(layout.win_of(sweep), ()) for sweep in (header.sweep, header.sweep.previous))
    return not np.allclose(now, before, rtol=100 * RESIDUAL_GOAL[layout.precision], atol=NEGLIGIBLE)


def begin_next_sweep(run: Run) -> None:
    """Go on from a sweep whose depths are all done."""
    header, layout = run.header, run.layout
    residuals = [*header.residuals, header.tally.change]
    judged, limit = residuals[header.judged_from :], ERROR_LIMIT[layout.precision]
    is_small, stalled = residuals[-1] <= RESIDUAL_GOAL[layout.precision], has_stalled(judged)
    may_stop = not header.sweep.forecasts and (is_small or stalled)
    # Between two players no sweep makes the error larger. With more, nothing says so.
    error = header.error_bound if layout.players == 2 else None
    if may_stop and (error is None or error > limit):
        error = _error_of_sweep(run)
    is_bounded = error is not None and error <= limit
    if layout.players == 2 and not is_bounded and recent_fall(judged) > SWEEPS.slow_fall:
        if layout.lattice.can_be_solved_outright:
            _solve_outright(run, residuals)
            return
        if stalled and not is_small:
            raise FarkleError(
                "the sweeps make hardly any progress under these rules, and their table is too large to"
                " solve outright; lower the target, raise the penalty's floor, or make scoring likelier",
                code="too-long",
            )
    # With three players or more, policies can chase each other from sweep to sweep for ever.
    gives_up = stalled and (layout.players > 2 or is_small)
    is_done = may_stop and (is_bounded or gives_up) and not _lacks_digits(run)
    _begin_sweep(run, residuals, error_bound=error, last_sweep=is_done)


def take_up_again(run: Run) -> None:
    """Go back to sweeping a table whose sweeps were ended without a small enough bound on its error."""
    header, layout = run.header, run.layout
    if not header.last_sweep or header.has_settled:
        return
    run.watcher.say("Taking up the sweeps again: they ended without proving that the table is exact.")
    residuals = header.residuals
    if header.complete:  # the table itself is all that is left of its sweeps
        latest = Sweep(header.sweep.number, last=False)
        for chunk in layout.win.chunks_in(()):
            run.table.write(layout.win_of(latest), chunk.region, run.table.read(layout.win, chunk.region))
        _finish_writing(run, latest)
        residuals = [*residuals, header.tally.change]
    _begin_sweep(run, residuals, judged_from=len(residuals))
    recheck(run)  # the work lists are needed again
