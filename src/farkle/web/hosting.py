"""Hold the server's games, and play the moves that the JSON API is sent."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from functools import cache, partial, reduce
from pathlib import Path
from threading import Lock
from weakref import WeakValueDictionary

from cachetools import LRUCache
from fastapi import HTTPException

from farkle.game.engine import Decision, Event, Faces, Game, IllegalMoveError, Reply
from farkle.game.spending import spending
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.match.match import Match, Roller
from farkle.match.record import Heading, games_folder, new_game_path, saved_games
from farkle.match.review import Tutor
from farkle.pipeline.store import DamagedTableError
from farkle.service.catalog import Catalog
from farkle.strategies.strategy import Strategy
from farkle.text.notation import read_keep
from farkle.web import schemas
from farkle.web.views import game_view, rules_view, saved_view, why_read_only

GAMES_IN_MEMORY = 200
MAX_SAVED_GAMES = 10_000
GAMES_LISTED = 10

_GAME_NAME = re.compile(r"[\w-]{1,64}", re.ASCII)


class Hosted:
    """One game. Hold its lock to use it."""

    def __init__(self, match: Match, catalog: Catalog) -> None:
        self.match, self.lock, self._catalog = match, Lock(), catalog
        self._game = match.heading.rules, len(match.names)
        self._rules = rules_view(match.heading.rules, catalog)
        self._strategy = cache(partial(ready_strategy, catalog, *self._game))
        self._tutor: Tutor | None = None

    @property
    def tutor(self) -> Tutor | None:
        if not (table := self._catalog.best_table(*self._game)):
            return None
        self._tutor = self._tutor or Tutor(table, self.match)
        return self._tutor

    def _check_playable(self) -> None:
        if reason := why_read_only(self.match):
            raise FarkleError(reason, code="read-only")

    def take_back(self) -> None:
        self._check_playable()
        self.match.take_back()

    def move(self, choice: schemas.Choice) -> None:
        self._check_playable()
        match, game = self.match, self.match.game
        if game.winners:
            raise IllegalMoveError("the game is over")
        if not game.roll and (choice.keep or choice.then != "roll"):
            raise IllegalMoveError("roll the dice first")
        marks = _marks(choice.keep, game)
        decision = spending(game, marks) if choice.then == "badge" else Decision(marks, choice.then)
        if name := match.strategy_to_move():
            self._strategy(name)  # the answer needs it, and a refusal must come before the dice are rolled
        events: list[Event] = [decision] if game.roll else []
        if game.offer or choice.take_offer:
            events.append(Reply(choice.take_offer))
        if (computers := match.computer_decision(self._strategy)) and [computers] != events:
            raise HTTPException(409, f"it is {match.names[game.mover]}'s turn, and that is not its move")
        after = reduce(Game.after, events, game)
        if after.turns == game.turns and not after.roll:  # by rolling on, or by a use that rolls dice again
            events.append(match.throw(after))
        match.play(*events)

    def view(self) -> schemas.GameView:
        decision = self.match.computer_decision(self._strategy)
        try:
            return game_view(self.match, self._rules, decision, self.tutor)
        except DamagedTableError as damage:  # the game can go on without its tutor
            self._catalog.set_aside(damage)
            return game_view(self.match, self._rules, decision, None)


def _marks(keep: list[int] | str, game: Game) -> Faces:
    """Read the dice to keep. Typed faces are refused if unlike dice show them."""
    try:
        return tuple(
            sorted(read_keep(keep, game.dice_set, game.roll) if keep and isinstance(keep, str) else map(int, keep))
        )
    except FarkleError as error:
        raise IllegalMoveError(error.calling_field("`keep`"), field="keep") from None


def ready_strategy(catalog: Catalog, rules: Rules, players: int, name: str) -> Strategy:
    if not (strategy := catalog.strategy(name, rules, players)):
        catalog.require_solvable(rules)
        raise HTTPException(503, f"{name} is not ready for these rules; POST /api/prepare gets it ready")
    return strategy


def game_file(name: str) -> Path:
    """Find a saved game's file by the game's name, which cannot lead out of the games folder."""
    path = games_folder() / f"{name}.jsonl"
    if not _GAME_NAME.fullmatch(name) or not path.is_file():
        raise HTTPException(404, "there is no such game")
    return path


class Games:
    """Starts and opens games. Every game is on disk, and the most recently used are also in memory."""

    def __init__(self, catalog: Catalog, dice: Roller) -> None:
        self._catalog, self._dice, self._lock = catalog, dice, Lock()
        self._recent: LRUCache[str, Hosted] = LRUCache(GAMES_IN_MEMORY)
        # A game that is pushed out while a request still has it must not be loaded a second time.
        self._alive: WeakValueDictionary[str, Hosted] = WeakValueDictionary()
        self._saved = len(saved_games())

    def start(self, heading: Heading, mark: str) -> str:
        """Start a game whose name ends in `mark`, unless there is one already, and give its name."""
        heading.first_game()  # which refuses impossible seats before anything is saved
        for player in heading.players:
            if player.strategy:
                ready_strategy(self._catalog, heading.rules, len(heading.players), player.strategy)
        with self._lock:
            if started := next(games_folder().glob(f"*-{mark}.jsonl"), None):
                return started.stem
            if self._saved >= MAX_SAVED_GAMES and (saved := len(saved_games())) >= MAX_SAVED_GAMES:
                raise HTTPException(429, f"the games folder holds {saved:,} games, the limit; move some away")
            self._saved += 1
            return Match.start(heading, new_game_path(mark)).record.path.stem

    def listed(self, among: Collection[str] | None, skip: int) -> schemas.SavedGames:
        """List some saved games, the most recently played first: of those named, or of all."""
        paths = [path for path in saved_games() if _GAME_NAME.fullmatch(path.stem)]
        if among is not None:
            paths = [path for path in paths if path.stem in among]
        games, end = [], skip + GAMES_LISTED
        for path in paths[skip:end]:
            with suppress(FarkleError, OSError):  # opening that game says what is wrong with it
                games.append(saved_view(Match.resume(path), self._catalog))
        return schemas.SavedGames(games=games, next=end if end < len(paths) else None)

    @contextmanager
    def opened(self, name: str, step: int | None = None) -> Iterator[Hosted]:
        """Lock a game. A request that gives the `step` that it saw is refused if the game has moved on."""
        path = game_file(name)
        with self._lock:
            hosted = self._alive.get(name)
            if not hosted or (not hosted.lock.locked() and hosted.match.record.changed_elsewhere):
                hosted = self._alive[name] = Hosted(Match.resume(path, self._dice), self._catalog)
            self._recent[name] = hosted
        with hosted.lock:
            if step not in (None, hosted.match.step):
                raise HTTPException(409, f"the game is at step {hosted.match.step}, not {step}")
            yield hosted
