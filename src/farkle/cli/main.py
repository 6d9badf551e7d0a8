"""The `farkle` command. What needs dask, numba or a web server is imported late, so that advice starts fast."""

import logging
from collections.abc import Callable
from typing import Annotated

import typer

from farkle.cli import (
    analyse,
    ask,
    benchmark,
    build,
    choose,
    export,
    games,
    inventory,
    measure,
    measure_env,
    rules,
    serve,
    tables,
)
from farkle.cli.options import WithPlainFlags, flag_of
from farkle.cluster.dask_settings import explaining_dask_errors
from farkle.kernels.errors import FarkleError
from farkle.pipeline.version import farkle_version
from farkle.terminal.output import note
from farkle.terminal.status_line import status_line

app = typer.Typer(
    cls=WithPlainFlags,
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
measure.app.command()(measure_env.env)
app.add_typer(measure.app, name="measure", rich_help_panel="Study")
app.add_typer(rules.app, name="rules", rich_help_panel="Ask")
app.add_typer(inventory.app, name="tables", rich_help_panel="Build a table")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"farkle-solver {farkle_version()}")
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
    status_line().end()
    note(f"error: {' '.join(line.strip() for line in problem.splitlines())}")
    return status
