"""`farkle tables`: list, add, forget and remove the tables on this machine."""

from typing import Annotated

import typer

from farkle.cli.options import Json, Players, Set, TablePlace
from farkle.pipeline.changes import read_changes
from farkle.pipeline.config import rules_in_short
from farkle.pipeline.units import size
from farkle.service import inventory
from farkle.service.inventory import Listed
from farkle.terminal.output import print_columns, print_json
from farkle.terminal.progress import Terminal

app = typer.Typer(help="List the tables on this machine, or add, forget or remove one.")


def _as_json(table: Listed) -> dict[str, object]:
    return {
        "table": str(table.location),
        **table.header.layout.model_dump(mode="json", include={"players", "rules", "precision"}),
        **table.header.model_dump(include={"rules_name", "farkle_version"}),
        "bytes": table.bytes,
        "complete": table.state == "complete",
        "state": table.state,
    }


def _as_row(table: Listed) -> list[str]:
    layout, name = table.header.layout, table.header.rules_name
    rules = rules_in_short(layout.rules)
    if name and name != rules:
        rules = f"{name} (the same as {rules})"  # a file may have been edited since, and have several tables
    return [str(layout.players), size(table.bytes), table.state, str(table.location), rules]


@app.callback(invoke_without_command=True)
def list_tables(context: typer.Context, as_json: Json = False) -> None:
    if context.invoked_subcommand:
        return
    tables = list(inventory.listed_tables(Terminal()))
    if as_json:
        print_json({"tables": list(map(_as_json, tables))})
    elif tables:
        print_columns(["Players", "Size", "State", "Table", "Rules"], list(map(_as_row, tables)))
    else:
        print("There are no tables yet; `farkle solve` builds one.")


@app.command()
def add(table: TablePlace) -> None:
    """Remember a table that was moved or solved elsewhere, so that questions find it."""
    print(f"Added {inventory.add(table)}.")


@app.command()
def forget(place: Annotated[str, typer.Argument(metavar="PLACE", help="The table's folder or URL.")]) -> None:
    """Stop looking for a table at a place, and delete nothing."""
    print(f"Forgot {inventory.forget(place)}.")


@app.command()
def remove(table: TablePlace, players: Players = None, changes: Set = None) -> None:
    """Delete the table at a place, or the one that a config solves to. Other files in its folder stay."""
    location, others = inventory.remove(table, players, read_changes(changes))
    print(f"Removed the table at {location}." + (f" Left there: {', '.join(sorted(others))}." if others else ""))
