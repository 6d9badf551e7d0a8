"""The commands that report on a table."""

import time
from typing import Annotated

from typer import Option

from farkle.advice.caveats import why_not_exact
from farkle.cli.options import Json, Players, Scheduler, Set, TablePlace, Workers
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import opening_seats
from farkle.pipeline.changes import read_changes
from farkle.pipeline.store import Header, Location, StoredTable, is_claimed, require_every_file, resume_command
from farkle.pipeline.units import duration
from farkle.service.inventory import finished_table, named_table
from farkle.terminal.output import print_facts, print_json
from farkle.terminal.progress import Terminal
from farkle.text.phrases import percent


def summary(location: Location, header: Header, as_json: bool, running: bool | None = False) -> None:
    """Print a table's state. `running` says whether a run is solving it, and is None if that cannot be told."""
    layout, tally = header.layout, header.tally
    stopped = running is False and not header.complete
    pace = None if header.complete or stopped else header.pace
    resume = resume_command(location) if stopped else None
    seats = opening_seats(layout.rules, layout.players)
    table = StoredTable.finished(location, header) if header.complete else None
    opening = table.position(seats).tolist() if table else None
    exact = table is not None and not why_not_exact(table)
    if as_json:
        print_json(
            {
                "table": str(location),
                "complete": header.complete,
                "running": running,
                "resume": resume,
                "depths": layout.depths,
                "positions": layout.positions,
                "opening": opening,
                "sweep": header.sweep.number,
                "residual": header.residual,
                "stalled": header.stalled,
                "exact": exact,
                "error_bound": header.error_bound,
                **layout.model_dump(mode="json", include={"players", "rules", "precision"}),
                **header.model_dump(include={"enumerated", "sorted", "depths_done"}),
                **tally.model_dump(exclude={"change"}),
                **(pace.model_dump() if pace else {}),
            }
        )
        return
    stage = "sweep" if header.sorted else "sort" if header.enumerated else "enumerate"
    activity = {True: " and running", False: " and stopped", None: ""}[running]
    facts = {
        "Table": str(location),
        "Game": f"{layout.title}, {layout.positions:,} positions, {layout.precision} precision",
        "State": f"{'complete' if header.complete else f'unfinished{activity}, at {stage}'};"
        f" {header.depths_done} of {layout.depths} depths done",
    }
    if header.depths_done:
        cycles = f"{tally.mixed_cycles:,} cycles mixed, {tally.unsettled_cycles:,} unsettled"
        facts["Regret"] = f"{tally.regret:.1e}; {cycles}"
    if layout.repeats_sweeps:
        residual = "" if header.residual is None else f", residual {header.residual:.1e}"
        facts["Sweep"] = f"{header.sweep.number}{residual}" + ("; STALLED there" if header.stalled else "")
    if table and (fault := why_not_exact(table)):
        facts["Error"] = fault
    elif table and header.error_bound is not None:
        facts["Error"] = f"at most {header.error_bound:.1e} in any chance"
    if pace:
        facts["Pace"] = (
            f"{pace.positions_per_second:,.0f} positions/s and {duration(pace.seconds_left)} left,"
            f" as of {duration(max(time.time() - pace.measured_at, 0))} ago"
        )
    if resume:
        facts["Resume"] = resume
    if opening:
        chances = (percent(chance, exact) for chance in opening)
        facts["Opening"] = f"{' / '.join(chances)} to win" + (", first player first" if len(opening) > 1 else "")
    print_facts(facts)


def status(table: TablePlace, players: Players = None, changes: Set = None, as_json: Json = False) -> None:
    """Say how far a table has got, even while it is being solved."""
    location, header = named_table(table, players, read_changes(changes))
    if header.complete:
        require_every_file(location, header.layout, location.sizes())
        summary(location, header, as_json)
    else:
        running = is_claimed(location)  # the run may end meanwhile, so the header is read again
        summary(location, Header.read(location), as_json, running)


def verify(
    table: TablePlace,
    sample: Annotated[
        int | None, Option(min=1, metavar="N", help="Check only so many blocks, drawn over all depths.")
    ] = None,
    players: Players = None,
    changes: Set = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Play every turn again from the stored table, and fail if it is not an equilibrium."""
    from farkle.service.clusters import cluster_settings
    from farkle.service.solving import verified

    opened = finished_table(table, players, read_changes(changes))
    verdict = verified(opened, cluster_settings({}, "verify", workers, scheduler), Terminal(), sample)
    found, limits, is_sample = verdict.findings, verdict.limits, verdict.checked < verdict.blocks
    if as_json:
        extent = {"sample": is_sample, "checked": verdict.checked, "blocks": verdict.blocks}
        print_json(
            {
                "ok": not verdict.failures,
                "exact": not why_not_exact(opened),
                **extent,
                **found._asdict(),
                "limits": limits._asdict(),
            }
        )
    else:
        rows = zip(found._fields, found, limits, strict=True)
        facts = {name.replace("_", " ").capitalize(): f"{value:.1e} (limit {limit:g})" for name, value, limit in rows}
        extent_in_words = f", in a sample of {verdict.checked:,} of {verdict.blocks:,} blocks" if is_sample else ""
        if fault := why_not_exact(opened):  # single turns can be sound although a whole game is not
            facts["Error"] = fault
        print_facts({**facts, "Verdict": ("FAILED" if verdict.failures else "sound") + extent_in_words})
    if verdict.failures:
        raise FarkleError(
            f"{opened.location} fails: {', '.join(verdict.failures)}; furthest off: {verdict.furthest_off}"
        )
