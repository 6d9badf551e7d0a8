"""What each command that builds a table runs, and in what order."""

from collections.abc import Callable

from farkle.pipeline.run import Run
from farkle.pipeline.stages.checkpoint import recheck
from farkle.pipeline.stages.enumerate import enumerate_cycles
from farkle.pipeline.stages.sort import sort_cycles
from farkle.pipeline.stages.sweep import sweep


def check(run: Run) -> None:
    if not recheck(run):
        run.watcher.say(f"All {run.header.depths_done} finished depths are intact.")


STAGES: dict[str, list[Callable[[Run], object]]] = {
    "solve": [recheck, enumerate_cycles, sort_cycles, sweep],
    "enumerate": [enumerate_cycles],
    "sort": [sort_cycles],
    "sweep": [recheck, sweep],
    "checkpoint": [check],
}
