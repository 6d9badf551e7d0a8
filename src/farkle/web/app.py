"""The server's routes. docs/app-developers.md describes them."""

import mimetypes
import secrets
from hashlib import sha256
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from farkle.advice.moves import advise, advise_on_offer, odds
from farkle.kernels.errors import FarkleError, plain_fault
from farkle.kernels.game import Rules
from farkle.match.match import Roller, random_dice
from farkle.match.record import Heading
from farkle.match.review import Tutor
from farkle.pipeline.dice_names import catalogue
from farkle.pipeline.store import DamagedTableError
from farkle.pipeline.version import farkle_version
from farkle.service.catalog import Catalog, Readiness
from farkle.service.variants import varied
from farkle.strategies.registry import BUILT_IN
from farkle.text.notation import read_question
from farkle.text.phrases import advice_as_json, odds_as_json, review_as_json
from farkle.text.rules import without_keys
from farkle.web import schemas
from farkle.web.addresses import is_loopback
from farkle.web.companion import add_companion
from farkle.web.guard import Guard
from farkle.web.hosting import Games, Hosted, game_file
from farkle.web.views import rules_view

_NO_TABLE = "this game's table is not ready; POST /api/prepare gets it ready"

# Python would take these from the system. Windows' registry may call a script plain text, which no browser runs.
_MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".png": "image/png"}


def _refused(_request: Request, error: Exception) -> JSONResponse:
    """Answer with why a request was refused, the field at fault if there is one, and a code."""
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        where, reason = ".".join(map(str, fault["loc"][1:])), plain_fault(fault["msg"])
        if where and fault["type"] != "json_invalid":
            refusal = {"detail": f"{where}: {reason}", "reason": reason, "field": where, "code": FarkleError.code}
            return JSONResponse(refusal, 422)
        error = FarkleError("the body should be one JSON object, sent as application/json")
    if not isinstance(error, FarkleError):
        return JSONResponse({"detail": f"the server cannot use its files: {getattr(error, 'strerror', '')}"}, 500)
    detail = error.calling_field(error.field or "")
    for_a_form = {"reason": without_keys(detail)} if error.field else {}
    return JSONResponse({"detail": detail, **for_a_form, "field": error.field, "code": error.code}, 422)


def _mark_of(wanted: schemas.NewGame) -> str:
    """Make the part of a game's name that cannot be guessed. A request that is repeated gets the same."""
    if wanted.key is None:
        return secrets.token_hex(8)
    return sha256(wanted.model_dump_json().encode()).hexdigest()[:16]


def _tutor(hosted: Hosted) -> Tutor:
    if not hosted.tutor:
        raise HTTPException(503, _NO_TABLE)
    return hosted.tutor


def create_app(catalog: Catalog, host: str = "127.0.0.1", dice: Roller = random_dice) -> FastAPI:
    # FastAPI's own pages for the schema load their scripts from elsewhere.
    app = FastAPI(
        title="Farkle", version=farkle_version(), openapi_url="/api/openapi.json", docs_url=None, redoc_url=None
    )
    app.add_middleware(Guard, host=host)
    for kind in (FarkleError, OSError, RequestValidationError):
        app.add_exception_handler(kind, _refused)
    games = Games(catalog, dice)

    def chosen(wanted: schemas.RulesChoice | schemas.RulesQuery) -> Rules:
        return catalog.rules_chosen(wanted.rules, wanted.dice_sets, wanted.target)

    @app.exception_handler(DamagedTableError)
    def damaged(_request: Request, damage: DamagedTableError) -> JSONResponse:
        catalog.set_aside(damage)
        return JSONResponse({"detail": str(damage)}, 503)

    @app.get("/api/rules")
    def list_rules() -> list[schemas.RulesView]:
        """The rules on offer, the default first."""
        return [rules_view(rules, catalog) for rules in catalog.offered.values()]

    @app.post("/api/rules")
    def change_rules(wanted: schemas.RulesChoice) -> schemas.RulesView:
        """Check other dice or another target, and give the rules that they make. Nothing is solved."""
        return rules_view(varied(catalog.rules_named(wanted.rules), wanted.dice_sets, wanted.target), catalog)

    @app.get("/api/dice")
    def list_dice() -> list[schemas.DieView]:
        """The catalogue of loaded dice."""
        return [schemas.DieView(name=name, **dict(listed)) for name, listed in catalogue().items()]

    @app.get("/api/strategies")
    def list_strategies() -> list[dict[str, str | bool]]:
        """The computer players. One that takes points is written NAME:POINTS."""
        return [
            {"name": name, "title": kind.title, "takes_points": kind.takes_points} for name, kind in BUILT_IN.items()
        ]

    @app.post("/api/prepare")
    def prepare(wanted: schemas.Preparation) -> Readiness:
        """Start solving a table for one or two players, or fitting a card. Repeat it to see the progress."""
        if wanted.game is None:
            rules, players, needed = chosen(wanted), wanted.players, []
        else:
            with games.opened(wanted.game) as hosted:
                heading = hosted.match.heading
            rules, players = heading.rules, len(heading.players)
            needed = [player.strategy for player in heading.players]
        for strategy in filter(None, [*needed, wanted.strategy]):
            readiness = catalog.prepare(rules, players, strategy)
            if readiness.state != "ready":
                return readiness
        return Readiness(state="ready")

    @app.post("/api/games", status_code=201)
    def start_game(wanted: schemas.NewGame) -> schemas.GameView:
        rules = chosen(wanted)
        heading = Heading(
            rules=rules,
            rules_name=catalog.name_of(rules),
            players=wanted.players,
            seed=wanted.seed,
            uses=wanted.uses,
            round=wanted.round,
        )
        return show_game(games.start(heading, _mark_of(wanted)))

    @app.get("/api/games")
    def list_games(wanted: Annotated[schemas.Listing, Query()], request: Request) -> schemas.SavedGames:
        """The saved games, the most recently played first."""
        # A game's id is all that it takes to play it, so another machine learns of none that it does not know.
        at_home = request.client and is_loopback(request.client.host)
        return games.listed(None if at_home else set(wanted.known.split(",")), wanted.skip)

    @app.get("/api/games/{game}")
    def show_game(game: str) -> schemas.GameView:
        with games.opened(game) as hosted:
            return hosted.view()

    @app.get("/api/games/{game}/file", response_class=Response)
    def send_game_file(game: str) -> Response:
        """The saved game as it is on disk, which the page opens."""
        return Response(game_file(game).read_bytes(), media_type="application/jsonl")

    @app.post("/api/games/{game}/move")
    def move(game: str, wanted: schemas.MoveRequest) -> schemas.GameView:
        """Keep these dice, then bank or roll the rest. The server rolls."""
        with games.opened(game, wanted.step) as hosted:
            hosted.move(wanted)
            return hosted.view()

    @app.post("/api/games/{game}/take-back")
    def take_back(game: str, wanted: schemas.Step) -> schemas.GameView:
        """Go back to the last decision that a person made."""
        with games.opened(game, wanted.step) as hosted:
            hosted.take_back()
            return hosted.view()

    @app.get("/api/games/{game}/hint")
    def hint(game: str, step: int | None = None) -> dict[str, Any]:
        """For the roll that is showing, what `farkle advise --json` gives."""
        with games.opened(game, step) as hosted:
            if not (hosted.match.game.roll or hosted.match.game.offer):
                raise FarkleError("a hint needs a roll")
            return advice_as_json(hosted.match.game.state, _tutor(hosted).advice)

    @app.get("/api/games/{game}/review")
    def review(game: str, step: int | None = None) -> dict[str, Any]:
        """What `farkle review --json` gives."""
        with games.opened(game, step) as hosted:
            return review_as_json(_tutor(hosted).review(), hosted.match.names, bool(hosted.match.game.winners))

    @app.get("/api/advice")
    def advice(question: Annotated[schemas.Question, Query()]) -> dict[str, Any]:
        """What `farkle advise --json` gives; without a roll, `win` as `farkle odds --json` does."""
        rules = chosen(question)
        fields = question.model_dump(exclude={*schemas.RulesQuery.model_fields, "roll"})
        rounded: list[str] = []
        state, roll = read_question(rules, roll=question.roll or None, say=rounded.append, **fields)
        if not (table := catalog.best_table(rules, len(state.seats))):
            raise HTTPException(503, _NO_TABLE)
        if roll:
            answer = advice_as_json(state, advise(table, state, roll))
        elif state.offer:
            answer = advice_as_json(state, advise_on_offer(table, state))
        else:
            answer = odds_as_json(odds(table, state))
        return answer | {"notes": [*rounded, *answer.get("notes", ())]} if rounded else answer

    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    add_companion(app, catalog)
    return app
