"""Serve the companion page, with the server's rules and tables.

The page names rules only by their digest, so a server that was started again with others can never answer for them.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.staticfiles import StaticFiles
from pydantic import Field

from farkle.advice.moves import advise, odds
from farkle.companion.data import rules_id, serves_the_page, solver_script, table_script
from farkle.companion.modules import PAGE_MODULE, RULEBOOK_SCRIPT, SOLVER_SCRIPT, STATIC, script_of
from farkle.companion.rulebook import rulebook_script
from farkle.companion.site import ASSETS, PAGE, manifest
from farkle.game.checks import checked
from farkle.game.turn_state import TurnState
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_DICE, MAX_PLAYERS, Memory, Rules, Seat
from farkle.kernels.game.explore import State
from farkle.pipeline.store import StoredTable
from farkle.service.catalog import Catalog
from farkle.web.schemas import Request

_PAGE_PATHS = ("/", f"/{PAGE}", "/advisor.html")  # all in one folder, by which the page names what it stores
_SCRIPT = "text/javascript"


class PageQuestion(Request):
    """A turn as the page has it. The fields are those of `TurnState`, and the roll is in marks."""

    seats: Annotated[tuple[Seat, ...], Field(min_length=3, max_length=MAX_PLAYERS)]
    mover: int
    turn: int
    hand: int
    memory: Memory
    misses: int
    roll: Annotated[tuple[int, ...], Field(max_length=MAX_DICE)]


def _table(catalog: Catalog, digest: str, players: int) -> StoredTable | None:
    """Open the table of the rules on offer that have this digest, if it is solved, exact and within reach."""
    for rules in catalog.offered.values():
        if rules_id(rules) == digest and players <= rules.most_players:
            with suppress(FarkleError, OSError):  # the page can do without it
                table = catalog.table(rules, players)
                return table if table and serves_the_page(table) else None
    return None


def _answer(table: StoredTable, asked: PageQuestion) -> dict[str, Any]:
    """Give each seat's chance and the ranked moves, as static/solver/server.js reads them."""
    rules = table.layout.rules
    state = TurnState(
        rules, asked.seats, asked.turn, asked.hand, mover=asked.mover, memory=asked.memory, misses=asked.misses
    )
    is_seat = 0 <= state.mover < rules.movers(len(state.seats))
    if not is_seat or State(state.hand, state.memory) not in state.graph.states:
        raise FarkleError("no turn under these rules has that mover, hand and memory")
    if state.misses < 0 or state.tries_left < 1:
        raise FarkleError("these dice do not have that many tries", field="misses")
    if not asked.roll:
        return {"chances": odds(table, checked(state)), "moves": []}
    advice = advise(table, checked(state), asked.roll)
    moves = [
        {"marks": move.hold.faces, "then": move.then, "turn": move.turn}
        | {"win": move.win, "share": move.share, "risk": move.farkle_risk}
        for move in advice.moves
    ]
    return {"chances": advice.moves[0].chances if moves else advice.on_next_try or advice.after_farkle, "moves": moves}


def add_companion(app: FastAPI, catalog: Catalog) -> None:
    """Add the page's routes."""

    def serve(path: str, media_type: str, write: Callable[[], str | bytes]) -> None:
        app.add_route(path, lambda _request: Response(write(), media_type=media_type), include_in_schema=False)

    def with_tables() -> list[Rules]:
        return [rules for rules in catalog.offered.values() if _table(catalog, rules_id(rules), 2)]

    for path in _PAGE_PATHS:
        serve(path, "text/html", (STATIC / PAGE).read_bytes)
    serve(f"/{ASSETS}/manifest.webmanifest", "application/manifest+json", lambda: manifest(""))
    serve(f"/{ASSETS}/{PAGE_MODULE}", _SCRIPT, lambda: script_of(PAGE_MODULE))
    serve(f"/{ASSETS}/{RULEBOOK_SCRIPT}", _SCRIPT, lambda: rulebook_script(catalog.offered))
    serve(f"/{ASSETS}/{SOLVER_SCRIPT}", _SCRIPT, lambda: solver_script(with_tables(), served=True))

    @app.get(f"/{ASSETS}/tables/{{digest}}.js", include_in_schema=False)
    def companion_table(digest: str) -> Response:
        if not (table := _table(catalog, digest, 2)):
            raise HTTPException(404, "the server has no table of these rules")
        return Response(table_script(table), media_type=_SCRIPT)

    @app.post(f"/{ASSETS}/advice/{{digest}}", include_in_schema=False)
    def companion_advice(digest: str, asked: PageQuestion) -> dict[str, Any] | None:
        table = _table(catalog, digest, len(asked.seats))
        return _answer(table, asked) if table else None

    app.mount(f"/{ASSETS}", StaticFiles(directory=STATIC))
