"""Plan, solve and verify a table."""

import errno
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from farkle.cluster.dashboard import DashboardPage
from farkle.cluster.local import split_cores
from farkle.cluster.settings import ClusterSettings, SchedulerSettings, SubmittedSettings, UnwatchedSettings
from farkle.kernels.compile import codecache
from farkle.kernels.errors import FarkleError, cause_of
from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.calibration import calibrate
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.planning.footprint import footprint, require_disk
from farkle.pipeline.planning.forecast import Forecast, forecast
from farkle.pipeline.planning.places import bookmark, output_of
from farkle.pipeline.progress import Watcher
from farkle.pipeline.run import Run
from farkle.pipeline.stages.between_sweeps import take_up_again
from farkle.pipeline.stages.checkpoint import check, recheck
from farkle.pipeline.stages.enumerate import enumerate_cycles
from farkle.pipeline.stages.sort import sort_cycles
from farkle.pipeline.stages.sweep import sweep
from farkle.pipeline.stages.verify import Certificate, verify
from farkle.pipeline.store import (
    Header,
    Layout,
    Location,
    Resume,
    StoredTable,
    Writer,
    existing_header,
    open_for_writing,
)
from farkle.pipeline.units import size
from farkle.service.clusters import require_local_memory, running_on

STAGES: dict[str, list[Callable[[Run], object]]] = {
    "solve": [recheck, take_up_again, enumerate_cycles, sort_cycles, sweep],
    "enumerate": [enumerate_cycles],
    "sort": [sort_cycles],
    "sweep": [recheck, take_up_again, sweep],
    "checkpoint": [check],
}
"""What each command that builds a table runs, in order."""

_PROJECTED_CORES = (2, 64, 512, 4096)


@contextmanager
def _needing_space(location: Location) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise FarkleError(f"the disk of {location} is full; make room and run the same command to resume") from None
        raise


def _resume(settings: ClusterSettings, layout: Layout, source: Sequence[str]) -> Resume:
    """Say how to go on with a run on the same cluster. `source` is as in `build`."""
    if isinstance(settings, SchedulerSettings):
        return Resume(options=["--scheduler", settings.address])
    if isinstance(settings, SubmittedSettings) and source:
        file, *changes = source
        options = [*changes, "--players", str(layout.players), "--workers", str(settings.workers)]
        return Resume(config=str(Path(file).expanduser().resolve()), options=options)
    return Resume()


@contextmanager
def open_run(
    config: RunConfig,
    settings: ClusterSettings,
    watcher: Watcher,
    max_seconds: float | None = None,
    source: Sequence[str] = (),
) -> Iterator[Run]:
    """Refuse a run that cannot fit, then claim its table and start its cluster."""
    deadline = None if max_seconds is None else time.monotonic() + max_seconds
    location, wanted = output_of(config), layout_for(config)
    existing = existing_header(location, wanted)
    layout = existing.layout if existing else wanted
    require_local_memory(settings, layout)
    if not existing:
        require_disk(location, Header(layout=wanted))
    with _needing_space(location), open_for_writing(location, wanted, config.rules_name) as writer:
        if existing:  # only now is nobody else changing the files that this counts
            require_disk(location, writer.header)
        try:
            bookmark(location, layout)
        except OSError as error:
            watcher.say(f"Questions will find this table only by its place, which cannot be noted: {cause_of(error)}")
        resized = (layout.block_size, layout.positions_per_chunk) != (wanted.block_size, wanted.positions_per_chunk)
        if resized and config.model_fields_set & {"block_size", "sort_memory"}:
            watcher.say("The table keeps the block_size and sort_memory that it was started with.")
        resume = _resume(settings, layout, source)
        resume.write(location)
        with running_on(settings, watcher, layout, deadline) as runner:
            if not isinstance(settings, UnwatchedSettings):
                runner.watcher = DashboardPage(runner.client, writer.header, watcher, resume.command(location))
            yield Run(runner, writer, deadline)
        if writer.header.complete:
            Resume().write(location)  # a finished table may be handed on, and should name no cluster


def build(
    config: RunConfig,
    settings: ClusterSettings,
    watcher: Watcher,
    what: str = "solve",
    max_seconds: float | None = None,
    source: Sequence[str] = (),
) -> Writer:
    """Run whatever remains of a solve, or of one stage. The result has the table's location and header.

    `source` is the config's file and its --set options, if it came from a file.
    """
    with open_run(config, settings, watcher, max_seconds, source) as run:
        for stage in STAGES[what]:
            stage(run)
    return run.writer


def verified(table: StoredTable, settings: ClusterSettings, watcher: Watcher, sample: int | None = None) -> Certificate:
    require_local_memory(settings, table.layout)
    with running_on(settings, watcher, table.layout) as runner:
        return verify(runner, table, sample)


class Planned(NamedTuple):
    forecast: Forecast
    workers: int  # that the run would have on this machine
    peak_memory: int  # of those together
    refusal: str | None  # why `solve` would refuse the disk of the config's output


def planned(config: RunConfig, workers: int | None, watcher: Watcher) -> Planned:
    """Forecast a run, even one that this machine has no room for."""
    layout, location, refusal = layout_for(config), output_of(config), None
    watcher.say(f"This game has {layout.positions:,} positions and takes {size(footprint(layout).table_bytes)}.")
    try:
        require_disk(location, Header(layout=layout))
    except FarkleError as error:
        refusal = str(error)
    with codecache.read_only():
        costs = calibrate(config, watcher)
    processes, threads = split_cores(workers)
    found = forecast(config, costs, tuple(sorted({processes * threads, *_PROJECTED_CORES})), workers or 0)
    return Planned(found, processes * threads, processes * footprint(layout).process_bytes(threads), refusal)
