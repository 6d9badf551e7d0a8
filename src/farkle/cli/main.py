"""The `farkle` command. Only the command that is asked for is imported, so that advice starts fast."""

import logging
from importlib import import_module
from typing import Annotated

import typer

from farkle.cli.options import WithPlainFlags, flag_of
from farkle.cluster.dask_settings import explaining_dask_errors
from farkle.kernels.errors import FarkleError, plain_fault, unusable_file
from farkle.pipeline.version import farkle_version
from farkle.terminal.output import note
from farkle.terminal.status_line import status_line

# By panel of the help: each command's module in this folder. It has a function of that name, or a group named `app`.
_PANELS = {
    "Ask": {"advise": "ask", "odds": "ask", "choose": "choose", "rules": "rules"},
    "Play": {"play": "games", "serve": "serve", "export": "export", "review": "games", "games": "games"},
    "Study": dict.fromkeys(["compare", "simulate", "plot", "card", "report"], "analyse") | {"measure": "measure"},
    "Build a table": dict.fromkeys(["solve", "plan", "cluster"], "build")
    | {"status": "tables", "verify": "tables", "benchmark": "benchmark", "tables": "inventory"},
    "One stage at a time": dict.fromkeys(["enumerate", "sort", "sweep", "checkpoint"], "build"),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"farkle-solver {farkle_version()}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def app_for(wanted: str | None = None) -> typer.Typer:
    """Make the program with one command, or with all if there is none of that name."""
    app = typer.Typer(
        cls=WithPlainFlags,
        callback=_options,
        help="Perfect play for the dice game Farkle.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode="markdown",
    )
    every = [(name, module, panel) for panel, modules in _PANELS.items() for name, module in modules.items()]
    for name, module, panel in [command for command in every if command[0] == wanted] or every:
        found = import_module(f"farkle.cli.{module}")
        if hasattr(found, "app"):
            app.add_typer(found.app, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(getattr(found, name))
    return app


def run(arguments: list[str]) -> int:
    """Run a command and return its exit status. A fault that the user can put right ends in one line."""
    logging.disable()  # dask and the stores' clients log pages about a fault that is reported below, or survived
    try:
        with explaining_dask_errors():  # any command may be the first to import dask
            arguments = arguments or ["--help"]
            return app_for(arguments[0])(arguments, prog_name="farkle", standalone_mode=False) or 0
    except typer.TyperException as error:
        problem, status = f"{plain_fault(error.format_message())} (see --help)", 2
    except FarkleError as error:
        problem, status = error.calling_field(flag_of(error.field or "")), 1
    except OSError as error:
        problem, status = str(unusable_file(error)), 1
    status_line().end()
    note(f"error: {' '.join(line.strip() for line in problem.splitlines())}")
    return status
