"""Serve the companion page, with the server's rules and tables."""

from contextlib import suppress
from typing import Annotated

from fastapi import FastAPI, HTTPException, Query, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from farkle.companion.data import offer_script, rules_as_json, rules_id, table_script, unsupported
from farkle.companion.site import ASSETS, manifest, page
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.service.catalog import Catalog
from farkle.web.schemas import RulesChoice, RulesQuery

_PAGE = "advisor.html"
_SCRIPT = "text/javascript"


def _better_tables(catalog: Catalog, rules: Rules) -> list[int]:
    """List the numbers of players for which the server is exact and the page is not. Its offers are rounded."""
    found = [2] if rules.piggyback else []
    for players in range(3, rules.most_players + 1):
        with suppress(FarkleError, OSError):  # the page can do without a table that is out of reach
            if catalog.table(rules, players):
                found.append(players)
    return found


def add_companion(app: FastAPI, catalog: Catalog) -> None:
    """Add the page's routes. Call it before anything is mounted at the root."""

    @app.get(f"/{_PAGE}", include_in_schema=False)
    def companion_page() -> Response:
        return HTMLResponse(page())

    @app.get(f"/{ASSETS}/manifest.webmanifest", include_in_schema=False)
    def companion_manifest() -> Response:
        return Response(manifest(_PAGE), media_type="application/manifest+json")

    @app.get(f"/{ASSETS}/offer.js", include_in_schema=False)
    def companion_offer() -> Response:
        offered = {name: rules for name, rules in catalog.offered.items() if not unsupported(rules)}
        tables = {rules: _better_tables(catalog, rules) for rules in offered.values()}
        return Response(offer_script(offered, tables), media_type=_SCRIPT)

    @app.post(f"/{ASSETS}/rules", include_in_schema=False)
    def companion_rules(wanted: RulesChoice) -> Response:
        name = catalog.name_of(catalog.rules_named(wanted.rules))
        rules = catalog.rules_chosen(name, wanted.dice_sets, wanted.target)
        catalog.require_solvable(rules)
        return JSONResponse(rules_as_json(name, rules, _better_tables(catalog, rules), is_changed=True))

    @app.get(f"/{ASSETS}/tables/{{digest}}.js", include_in_schema=False)
    def companion_table(digest: str, wanted: Annotated[RulesQuery, Query()]) -> Response:
        rules = catalog.rules_chosen(wanted.rules, wanted.dice_sets, wanted.target)
        if rules_id(rules) != digest:
            raise HTTPException(404, "no such rules are on offer")
        if not (table := catalog.table(rules, 2)):
            raise HTTPException(503, "this table is not ready; POST /api/prepare gets it ready")
        return Response(table_script(table), media_type=_SCRIPT)

    app.mount(f"/{ASSETS}", StaticFiles(packages=[("farkle.companion", "static")]))
