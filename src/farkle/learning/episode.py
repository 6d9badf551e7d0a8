"""One game after another, played by numbered actions. Both environments are thin layers over this."""

from collections.abc import Callable, Mapping
from functools import partial
from operator import index
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from farkle.game.engine import Decision, Game, Reply
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules, opening_seats
from farkle.learning.encoding import TAKE_OFFER, Choice, Encoding, Mask
from farkle.learning.experts import Judge, Opponent
from farkle.learning.rolling import sorted_roll

MAX_ROLLS = 20_000
"""The rolls after which a game is cut short by default. A game of two to 10,000 has about a hundred."""

Uniform = Callable[[], float]
"""Draws a number from 0 to below 1. An episode keeps no generator, so its dice follow the environment's `np_random`."""


class Episode:
    """Rolls the dice and plays the computer's seats, so that the game always waits for an agent or is over."""

    def __init__(self, rules: Rules, players: int, judge: Judge | None, max_rolls: int) -> None:
        self.encoding, self.judge, self._max_rolls = Encoding(rules, players), judge, max_rolls
        self.game = self.opening = Game.start(rules, opening_seats(rules, players))
        self.choices: dict[int, Choice] = {}  # the mover's legal actions; none once the game is over
        self.shares: tuple[float, ...] | None = None  # of the win, by seat, once the game has been decided
        self.is_cut_short = False
        self.forfeited_by: int | None = None  # the seat that took an illegal action
        self._rolls_left = 0
        self._opponents: Mapping[int, Opponent] = {}
        self._drawn = -1, 0.0  # a turn's number, and the number that chose between its mixed plans
        self._values: dict[int, float] = {}  # the win chance after each of `choices`, if there is a judge
        self._values_are_exact = True
        self._regrets: list[tuple[float, bool]] = []  # [seat]: of its last action, and whether that is exact

    def start(self, game: Game, opponents: Mapping[int, Opponent], uniform: Uniform) -> None:
        """Play from the opening or another position, with the computer in the seats that `opponents` has."""
        self._opponents, self._rolls_left, self._drawn = opponents, self._max_rolls, (-1, 0.0)
        self.shares, self.is_cut_short, self.forfeited_by = None, False, None
        self._regrets = [(0.0, True)] * len(game.seats)
        self._play_on(game, uniform)

    def checked(self, action: SupportsIndex | None) -> int:
        """Refuse what is no action at all. An action that is not legal just now is for `act`."""
        try:
            number = index(action)  # type: ignore[arg-type]
        except TypeError:
            number = -1
        if not 0 <= number < self.encoding.actions:
            problem = f"`action` is a whole number from 0 to {self.encoding.actions - 1}, not {action!r}"
            raise FarkleError(problem, field="action")
        return number

    def act(self, action: int, uniform: Uniform) -> None:
        """Make the mover's move. An illegal one loses the game, and the other seats share the win."""
        game, choice = self.game, self.choices.get(action)
        if self.judge:
            regret = max(self._values.values()) - self._values.get(action, 0)
            self._regrets[game.mover] = regret, self._values_are_exact
        if choice is None:
            players = len(game.seats)
            self.shares = tuple((seat != game.mover) / max(players - 1, 1) for seat in range(players))
            self.forfeited_by, self.choices, self._values = game.mover, {}, {}
        elif game.offer:
            self._play_on(game.after(Reply(action == TAKE_OFFER)), uniform)
        else:
            self._play_on(game.after(Decision(choice.hold.faces, choice.then)), uniform)

    def _play_on(self, game: Game, uniform: Uniform) -> None:
        while not game.winners:
            if game.roll or game.offer:
                if game.mover not in self._opponents:
                    break
                game = game.after(self._opponents[game.mover].move(game, partial(self._draw, game.turns, uniform)))
            elif self._rolls_left:
                self._rolls_left -= 1
                game = game.after(sorted_roll(game, uniform()))
            else:
                self.is_cut_short = True
                break
        self.game = game
        if game.winners or self.is_cut_short:
            self.shares, self.choices, self._values = game.result if game.winners else None, {}, {}
            return
        self.choices = self.encoding.choices(game)
        if self.judge:
            chances, self._values_are_exact = self.judge.of(game, self.choices.values())
            self._values = dict(zip(self.choices, chances, strict=True))

    def _draw(self, turn_number: int, uniform: Uniform) -> float:
        if self._drawn[0] != turn_number:
            self._drawn = turn_number, uniform()
        return self._drawn[1]

    def mask(self, seat: int) -> Mask:
        """Mark a seat's legal actions with 1. It has none unless it is to move."""
        mask = np.zeros(self.encoding.actions, np.int8)
        if seat == self.game.mover:
            for action in self.choices:
                mask[action] = 1
        return mask

    def info(self, seat: int) -> dict[str, Any]:
        """Give what both environments tell a seat besides its observation."""
        if not self.judge:
            return {"illegal_action": seat == self.forfeited_by}
        regret, exact = self._regrets[seat]
        values: NDArray[np.float64] = np.empty(self.encoding.actions)
        values.fill(np.nan)
        if seat == self.game.mover and self._values:
            exact = exact and self._values_are_exact
            for action, chance in self._values.items():
                values[action] = chance
        return {"illegal_action": seat == self.forfeited_by, "action_values": values, "regret": regret, "exact": exact}
