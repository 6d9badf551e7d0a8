"""Play a game between named players, and save it as it goes. The terminal and the browser both drive a `Match`."""

from collections.abc import Callable
from itertools import accumulate
from pathlib import Path
from random import Random, SystemRandom
from typing import Protocol, Self

from farkle.game.engine import Decision, Event, Faces, Game, IllegalMoveError, Reply, Roll
from farkle.game.spending import UNNOTED_USE
from farkle.kernels.errors import FarkleError
from farkle.match.players import shown_names
from farkle.match.record import Heading, Record, TakeBack
from farkle.strategies.decide import decide
from farkle.strategies.strategy import Strategy


class Roller(Protocol):
    def __call__(self, seed: int | None, thrown: int, game: Game) -> Faces:
        """Roll the mover's hand, after `thrown` earlier rolls of this game."""


def random_dice(seed: int | None, thrown: int, game: Game) -> Faces:
    """Roll at random. Each roll is seeded by its number, so that a resumed game goes on as an unbroken one would."""
    return game.dice_set.throw(game.hand, SystemRandom() if seed is None else Random(f"{seed} roll {thrown}"))


class Match:
    def __init__(self, record: Record, dice: Roller = random_dice) -> None:
        self.record, self.heading, self._dice = record, record.heading, dice
        self.names = shown_names(self.heading.players)
        self.events: list[Event] = []
        self.states = [self.heading.first_game()]  # states[i] is before events[i]
        self.step = 0  # entries recorded; unlike the events, they are never taken back
        self._thrown = 0  # likewise, so a roll that is taken back does not come again

    @classmethod
    def start(cls, heading: Heading, path: Path | None = None, dice: Roller = random_dice) -> Self:
        return cls(Record.create(heading, path), dice)

    @classmethod
    def resume(cls, path: Path, dice: Roller = random_dice) -> Self:
        record, entries = Record.read(path)
        match = cls(record, dice)
        for line, entry in entries.items():
            try:
                if isinstance(entry, TakeBack):
                    match._drop(entry.take_back)
                else:
                    match._add(entry, match.game.after(entry))
            except FarkleError as error:
                raise FarkleError(f"{path}, line {line}: {error}") from None
        return match

    @property
    def game(self) -> Game:
        return self.states[-1]

    def strategy_to_move(self, game: Game | None = None) -> str | None:
        """The name of the mover's strategy, or None when it is a person's turn."""
        return self.heading.players[(game or self.game).mover].strategy

    def computer_decision(self, strategy_named: Callable[[str], Strategy]) -> Decision | Reply | None:
        """The move of the computer that is to decide, if any. It is the same however often it is asked."""
        name, seed = self.strategy_to_move(), self.heading.seed
        if not name or not (self.game.roll or self.game.offer):
            return None
        origin = self.heading.started if seed is None else seed
        return decide(strategy_named(name), self.game, lambda: Random(f"{origin} turn {self.game.turns}").random())

    def throw(self, game: Game) -> Roll:
        return Roll(self._dice(self.heading.seed, self._thrown, game))

    def play(self, *events: Event) -> None:
        """Play and record some events. If any is illegal, none is played."""
        _, *states = accumulate(events, Game.after, initial=self.game)
        self.record.append(*events)
        for event, state in zip(events, states, strict=True):
            self._add(event, state)

    def take_back(self) -> None:
        """Go back to before the last thing that a person entered."""
        if not (count := self.to_take_back):
            raise IllegalMoveError("there is nothing to take back")
        self.record.append(TakeBack(count))
        self._drop(count)

    @property
    def to_take_back(self) -> int:
        for count, event in enumerate(reversed(self.events), 1):
            by_a_person = not self.strategy_to_move(self.states[-count - 1])
            if self.heading.real_dice if isinstance(event, Roll) else by_a_person:
                while self.events[-count - 1 : -count] == [UNNOTED_USE]:  # entered together with that total or farkle
                    count += 1
                return count
        return 0

    def _add(self, event: Event, state: Game) -> None:
        self.events.append(event)
        self.states.append(state)
        self._thrown += isinstance(event, Roll)
        self.step += 1

    def _drop(self, count: int) -> None:
        if count > len(self.events):
            raise IllegalMoveError("there is not that much to take back")
        del self.events[-count:], self.states[-count:]
        self.step += 1
