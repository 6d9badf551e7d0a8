"""The game as a Gymnasium environment, with one agent against computer players."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np

from farkle.game.engine import Game
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Hold
from farkle.learning.encoding import PASS, Choice, Mask, Observation
from farkle.learning.episode import Episode
from farkle.learning.experts import Opponent
from farkle.learning.positions import position_of
from farkle.learning.rendering import rendered


class FarkleGymEnv(gymnasium.Env[Observation, np.int64]):
    """A step is one decision of the agent's, and all that happens until its next. `farkle.gym_env` makes it."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self, episode: Episode, opponents: Sequence[Opponent], seat: int | None, render_mode: str | None
    ) -> None:
        """`opponents` are in playing order after the agent. `seat` counts from 0; None draws one for each game."""
        self._episode, self._opponents, self._fixed_seat, self.render_mode = episode, opponents, seat, render_mode
        self.action_space = gymnasium.spaces.Discrete(episode.encoding.actions)
        self.observation_space = gymnasium.spaces.Box(*episode.encoding.bounds())
        self._seat = seat or 0
        self._is_going = False  # from `reset` until a step has reported the game's end

    @property
    def game(self) -> Game:
        return self._episode.game

    @property
    def _must_pass(self) -> bool:
        """Whether the game ended before the agent's first decision.

        `reset` cannot report that, and to deal again would flatter the agent. So it passes, and that step reports it.
        """
        return self._is_going and not self._episode.choices

    @property
    def choices(self) -> dict[int, Choice]:
        """What each legal action does."""
        if self._must_pass:
            return {PASS: Choice(Hold((), 0, self.game.dice, self.game.hand), "roll")}
        return self._episode.choices

    def action_masks(self) -> Mask:
        """Mark the legal actions with 1. sb3-contrib's masked learners look for a method of this name."""
        mask = self._episode.mask(self._seat)
        if self._must_pass:
            mask[PASS] = 1
        return mask

    def _observed(self) -> tuple[Observation, dict[str, Any]]:
        episode = self._episode
        info = episode.info(self._seat)
        info["action_mask"] = self.action_masks()
        # A vector environment asks for an action even in a game that is over, so there is always a best one.
        if episode.judge and not episode.choices:
            info["action_values"][PASS] = self._reward()
        return episode.encoding.observation(episode.game, self._seat), info

    def _reward(self) -> float:
        return self._episode.shares[self._seat] if self._episode.shares else 0.0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        position = position_of(self._episode.opening, options, self._fixed_seat)
        super().reset(seed=seed)
        players = len(self._opponents) + 1
        if self._fixed_seat is None:
            self._seat = position.mover if position else int(self.np_random.integers(players))
        seated = {(self._seat + after) % players: opponent for after, opponent in enumerate(self._opponents, 1)}
        self._is_going = False  # in case a user's strategy fails
        self._episode.start(position or self._episode.opening, seated, self.np_random.random)
        self._is_going = True
        return self._observed()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        episode = self._episode
        if not self._is_going:
            raise FarkleError("no game is going on: call `reset` first")
        number = episode.checked(action)
        if episode.choices:
            self._is_going = False  # likewise
            episode.act(number, self.np_random.random)
        self._is_going = bool(episode.choices)
        observation, info = self._observed()
        return observation, self._reward(), episode.shares is not None, episode.is_cut_short, info

    def render(self) -> str:
        names = [opponent.name for opponent in self._opponents]
        names.insert(0, "agent")
        first = -self._seat
        return rendered(self._episode, names[first:] + names[:first])
