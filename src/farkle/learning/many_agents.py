"""The game as a PettingZoo environment, with an agent in every seat."""

from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from farkle.game.engine import Game
from farkle.kernels.errors import FarkleError
from farkle.learning.encoding import Choice
from farkle.learning.episode import Episode
from farkle.learning.positions import position_of
from farkle.learning.rendering import rendered


class FarkleEnv(AECEnv):  # type: ignore[misc]
    """An agent is selected once for each of its decisions, so often several times in a row. `farkle.env` makes it."""

    metadata = {"name": "farkle_v0", "render_modes": ["ansi"], "is_parallelizable": False}  # noqa: RUF012

    def __init__(self, episode: Episode, render_mode: str | None) -> None:
        super().__init__()
        self._episode, self.render_mode = episode, render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(len(episode.game.seats))]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.agents: list[str] = []
        self.action_spaces = {agent: spaces.Discrete(episode.encoding.actions) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self.np_random, _ = seeding.np_random()  # rolls the dice

    def _new_observation_space(self) -> spaces.Dict:
        encoding = self._episode.encoding
        mask = spaces.Box(0, 1, (encoding.actions,), np.int8)
        return spaces.Dict({"observation": spaces.Box(*encoding.bounds()), "action_mask": mask})

    @property
    def game(self) -> Game:
        return self._episode.game

    @property
    def choices(self) -> dict[int, Choice]:
        """What each legal action of the selected agent does."""
        return self._episode.choices

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def observe(self, agent: str) -> dict[str, Any]:
        episode, seat = self._episode, self._seats[agent]
        return {"observation": episode.encoding.observation(episode.game, seat), "action_mask": episode.mask(seat)}

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if isinstance(options, dict) and list(options) == ["options"]:  # what PettingZoo's `api_test` passes
            options = None
        game = position_of(self._episode.opening, options) or self._episode.opening
        if seed is not None:
            self.np_random, _ = seeding.np_random(seed)
        self._episode.start(game, {}, self.np_random.random)
        self.agents = self.possible_agents.copy()
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0.0), dict.fromkeys(self.agents, 0.0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos = {agent: self._episode.info(seat) for agent, seat in self._seats.items()}
        self._select()

    def _require_game(self) -> None:
        if not self.agents:
            raise FarkleError("no game is going on: call `reset` first")

    def agent_iter(self, max_iter: int = 2**63) -> Any:
        self._require_game()
        return super().agent_iter(max_iter)

    def last(self, observe: bool = True) -> Any:
        self._require_game()
        return super().last(observe)

    def step(self, action: SupportsIndex | None) -> None:
        self._require_game()
        agent, episode = self.agent_selection, self._episode
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        episode.act(episode.checked(action), self.np_random.random)
        self._select()
        if self.agent_selection != agent:
            self.infos[agent] = episode.info(self._seats[agent])

    def _select(self) -> None:
        """Select the mover, and end the game for everyone if it is over."""
        episode = self._episode
        self.agent_selection: str = self.possible_agents[episode.game.mover]
        self.infos[self.agent_selection] = episode.info(episode.game.mover)
        if episode.shares:
            self.rewards = dict(zip(self.agents, episode.shares, strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        elif episode.is_cut_short:
            self.truncations = dict.fromkeys(self.agents, True)

    def render(self) -> str:
        return rendered(self._episode, self.possible_agents)

    def close(self) -> None:
        """Do nothing: there is nothing to release, but PettingZoo asks for this of any environment that renders."""
