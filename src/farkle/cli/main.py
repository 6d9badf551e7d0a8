"""The `farkle` command. What needs dask, numba or a web server is imported late, so that advice starts fast."""

import atexit
import gc
import logging
import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated

import typer

from farkle.cli import analyse, ask, benchmark, build, choose, export, games, inventory, measure, rules, serve, tables
from farkle.cli.options import flag_of
from farkle.cluster.dask_settings import explaining_dask_errors
from farkle.kernels.errors import FarkleError
from farkle.terminal.output import note

app = typer.Typer(
    help="Perfect play for the dice game Farkle.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
PANELS: dict[str, list[Callable[..., None]]] = {
    "Ask": [ask.advise, ask.odds, choose.choose],
    "Play": [games.play, serve.serve, export.export, games.review, games.games],
    "Study": [analyse.compare, analyse.simulate, analyse.plot, analyse.card, analyse.report],
    "Build a table": [build.solve, build.plan, build.cluster, tables.status, tables.verify, benchmark.benchmark],
    "One stage at a time": build.stages,
}
for panel, commands in PANELS.items():
    for command in commands:
        app.command(command.__name__, rich_help_panel=panel)(command)
app.add_typer(measure.app, name="measure", rich_help_panel="Study")
app.add_typer(rules.app, name="rules", rich_help_panel="Ask")
app.add_typer(inventory.app, name="tables", rich_help_panel="Build a table")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"farkle-solver {version('farkle-solver')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A fault that the user can put right ends in one line."""
    logging.disable()  # dask and the stores' clients log pages about a fault that is reported below, or survived
    try:
        with explaining_dask_errors():  # any command may be the first to import dask
            return app(arguments or ["--help"], prog_name="farkle", standalone_mode=False) or 0
    except typer.TyperException as error:
        problem, status = f"{error.format_message()} (see --help)", 2
    except FarkleError as error:
        problem, status = error.calling_field(flag_of(error.field or "")), 1
    except OSError as error:
        problem, status = str(error), 1
    note(f"error: {' '.join(line.strip() for line in problem.splitlines())}")
    return status


def main() -> None:
    # dask, bokeh and numba make a million lasting objects. Searching those for garbage, as they are imported
    # and again on exit, would be a quarter of a small solve.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name or a path may have letters that the terminal lacks
    sys.exit(run(sys.argv[1:]))
