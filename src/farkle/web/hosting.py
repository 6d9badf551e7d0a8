"""Hold the server's games, and describe one to a page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from weakref import WeakValueDictionary

from cachetools import LRUCache
from fastapi import HTTPException

from farkle.game.engine import Decision, Event, IllegalMoveError, Roll
from farkle.kernels.game import Rules
from farkle.match.match import Match, Roller
from farkle.match.record import Heading, games_folder, saved_games
from farkle.match.review import Tutor
from farkle.service.catalog import Catalog
from farkle.strategies.strategy import Strategy
from farkle.text.announcements import announcements
from farkle.text.phrases import correction, whole_move
from farkle.text.rules import scoring_table, sentences
from farkle.web import schemas

GAMES_IN_MEMORY = 200
MAX_SAVED_GAMES = 10_000


def rules_view(rules: Rules, catalog: Catalog) -> schemas.RulesView:
    return schemas.RulesView(
        name=next((name for name, offered in catalog.offered.items() if offered == rules), "house rules"),
        sentences=list(sentences(rules)),
        scoring=scoring_table(rules),
        target=rules.target,
        opening=rules.opening,
        farkle_counts=rules.farkle_counts,
        scores_fall=bool(rules.penalty),
    )


class Hosted:
    """One game. Hold its lock to use it."""

    def __init__(self, match: Match, catalog: Catalog) -> None:
        self.match, self.lock, self._catalog = match, Lock(), catalog
        self._game = match.heading.rules, len(match.names)
        self._rules = rules_view(match.heading.rules, catalog)
        self._strategies: dict[str, Strategy] = {}
        self._tutor: Tutor | None = None

    @property
    def tutor(self) -> Tutor | None:
        if not self._tutor and (table := self._catalog.table(*self._game)):
            self._tutor = Tutor(table, self.match)
        return self._tutor

    def _strategy(self, name: str) -> Strategy:
        if name not in self._strategies:
            self._strategies[name] = ready_strategy(self._catalog, name, *self._game)
        return self._strategies[name]

    def check_step(self, step: int) -> None:
        if step != self.match.step:
            raise HTTPException(409, f"the game is at step {self.match.step}, not {step}")

    def move(self, choice: schemas.Choice) -> None:
        match, game = self.match, self.match.game
        decision = Decision(tuple(sorted(choice.keep)), choice.then)
        if game.winners:
            raise IllegalMoveError("the game is over")
        if not game.roll and decision != ((), "roll"):
            raise IllegalMoveError("roll the dice first")
        if match.computer_decision(self._strategy) not in (None, decision):
            raise HTTPException(409, f"it is {match.names[game.mover]}'s turn, and that is not its move")
        events: list[Event] = [decision] if game.roll else []
        if decision.then == "roll":
            events.append(match.throw(game.after(decision).dice if game.roll else game.dice))
        match.play(*events)

    def view(self) -> schemas.GameView:
        match, game, tutor = self.match, self.match.game, self.tutor
        last = match.events[-1] if match.events else None
        farkled = last.roll if isinstance(last, Roll) and not game.roll else ()
        lost = match.states[-2] if farkled else game
        computer = match.computer_decision(self._strategy) or Decision((), "roll")
        seats = zip(match.names, match.heading.players, game.seats, strict=True)
        return schemas.GameView(
            id=match.record.path.stem,
            step=match.step,
            rules=self._rules,
            players=[schemas.SeatView(name=n, strategy=p.strategy, **seat._asdict()) for n, p, seat in seats],
            mover=game.mover,
            turn=game.turn,
            to_beat=None if game.winners else game.state.lead,
            roll=list(game.roll),
            aside=[] if len(farkled) == game.rules.dice else list(map(list, lost.aside)),
            farkled=list(farkled),
            holds=[
                schemas.HoldView(
                    keep=list(hold.faces),
                    points=hold.points,
                    turn=game.state.with_hold(hold)[1],
                    dice_left=hold.dice_left,
                    secure=hold.secure,
                    cannot_roll=game.state.obstacle(hold, "roll"),
                    cannot_bank=game.state.obstacle(hold, "bank"),
                )
                for hold in game.holds
            ],
            computer=schemas.Choice(keep=list(computer.keep), then=computer.then)
            if match.strategy_to_move() and not game.winners
            else None,
            announcements=list(self._announcements()),
            winners=list(game.winners),
            can_take_back=bool(match.to_take_back),
            chances=[chances.tolist() for chances in tutor.chances] if tutor else None,
            verdict=self._verdict(tutor) if tutor else None,
        )

    def _announcements(self) -> Iterator[schemas.AnnouncementView]:
        """Announce the last move. A decision to roll and its roll count as one move."""
        match, count = self.match, len(self.match.events)
        rolled_on = count > 1 and isinstance(before := match.events[-2], Decision) and before.then == "roll"
        for number in range(max(count - 1 - rolled_on, 0), count):
            for made in announcements(
                match.states[number], match.events[number], match.states[number + 1], match.names
            ):
                yield schemas.AnnouncementView(kind=made.kind, text=made.text)

    def _verdict(self, tutor: Tutor) -> schemas.Verdict | None:
        for moment in reversed(tutor.moments):
            if moment.played and not self.match.strategy_to_move(moment.before):
                mistake, made = tutor.is_mistake(moment), whole_move(moment.played)
                text = f"You chose to {made}. {correction(moment)}" if mistake else f"It was right to {made}."
                return schemas.Verdict(mistake=mistake, text=text)
        return None


def ready_strategy(catalog: Catalog, name: str, rules: Rules, players: int) -> Strategy:
    if not (strategy := catalog.strategy(name, rules, players)):
        raise HTTPException(503, f"{name} is not ready for these rules; POST /api/prepare gets it ready")
    return strategy


class Games:
    """Starts and opens games. Every game is on disk, and the most recently used are also in memory."""

    def __init__(self, catalog: Catalog, dice: Roller) -> None:
        self._catalog, self._dice, self._lock = catalog, dice, Lock()
        self._recent: LRUCache[str, Hosted] = LRUCache(GAMES_IN_MEMORY)
        # A game that is pushed out while a request still has it must not be loaded a second time.
        self._alive: WeakValueDictionary[str, Hosted] = WeakValueDictionary()
        self._saved = len(saved_games())

    def start(self, heading: Heading) -> str:
        for player in heading.players:
            if player.strategy:
                ready_strategy(self._catalog, player.strategy, heading.rules, len(heading.players))
        with self._lock:
            if self._saved >= MAX_SAVED_GAMES and (saved := len(saved_games())) >= MAX_SAVED_GAMES:
                raise HTTPException(429, f"the games folder holds {saved:,} games, the limit; move some away")
            self._saved += 1
            return Match.start(heading).record.path.stem

    @contextmanager
    def opened(self, name: str) -> Iterator[Hosted]:
        path = games_folder() / f"{name}.jsonl"
        with self._lock:
            if not re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) or not path.is_file():
                raise HTTPException(404, "there is no such game")
            hosted = self._alive.get(name)
            if not hosted or (not hosted.lock.locked() and hosted.match.record.changed_elsewhere):
                hosted = self._alive[name] = Hosted(Match.resume(path, self._dice), self._catalog)
            self._recent[name] = hosted
        with hosted.lock:
            yield hosted
