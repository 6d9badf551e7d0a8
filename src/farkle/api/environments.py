"""`farkle.env` and `farkle.gym_env`. docs/learning.md shows them at work."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from farkle.api import arguments
from farkle.api.arguments import answer, each, optional, whole
from farkle.api.calls import Config, read_config, reporting_system_errors, watcher_for
from farkle.kernels.game import Rules
from farkle.learning import registration, require_extra
from farkle.learning.episode import MAX_ROLLS, Episode
from farkle.learning.experts import judge_for, opponent_for
from farkle.pipeline.changes import Changes
from farkle.service.lookup import Lookup
from farkle.strategies.registry import Contender, recipes

if TYPE_CHECKING:
    from farkle.learning.many_agents import FarkleEnv
    from farkle.learning.one_agent import FarkleGymEnv


def _lookup(rules: Config | Rules, changes: Changes | None, players: int | None) -> Lookup:
    changes = optional(arguments.changes, changes, "set")
    if isinstance(rules, Rules):
        rules = {"rules": rules.model_dump(mode="json")}
    config = read_config(rules, changes, "rules")
    players = config.players if players is None else players
    return Lookup(config, watcher_for(progress=False)).for_game(config.rules, players)


def _episode(lookup: Lookup, regrets: bool, max_rolls: int, render_mode: str | None) -> Episode:
    if optional(arguments.text, render_mode, "render_mode") not in (None, "ansi"):
        raise arguments.wrong(render_mode, "render_mode", '"ansi" or None')
    if (max_rolls := whole(max_rolls, "max_rolls")) < 1:
        raise arguments.wrong(max_rolls, "max_rolls", "a number from 1 up")
    judge = judge_for(lookup.best_table()) if answer(regrets, "regrets") else None
    return Episode(lookup.rules, lookup.players, judge, max_rolls)


@reporting_system_errors()
def env(
    rules: Config | Rules = "standard",
    players: int | None = None,
    regrets: bool = False,
    *,
    set: Changes | None = None,
    max_rolls: int = MAX_ROLLS,
    render_mode: str | None = None,
) -> "FarkleEnv":
    """Make a PettingZoo environment for up to eight agents. `rules` and `set` are as for `solve`.

    There are two agents unless `players`, or a config that is given as `rules`, says otherwise.
    With `regrets`, each agent's info has every action's win chance and what its last action gave up.
    """
    require_extra()
    from farkle.learning.many_agents import FarkleEnv

    lookup = _lookup(rules, set, optional(whole, players, "players"))
    return FarkleEnv(_episode(lookup, regrets, max_rolls, render_mode), render_mode)


@reporting_system_errors()
def gym_env(
    rules: Config | Rules = "standard",
    opponent: Contender | Sequence[Contender] = "optimal",
    regrets: bool = False,
    *,
    set: Changes | None = None,
    seat: int | None = None,
    max_rolls: int = MAX_ROLLS,
    render_mode: str | None = None,
) -> "FarkleGymEnv":
    """Make a Gymnasium environment for one agent against a strategy, or against a list of them in playing order.

    With an empty list the agent plays a game of rounds alone.
    `seat` is the agent's, from 1; by default it is drawn for each game. The other arguments are as for `env`.
    """
    require_extra()
    from gymnasium.envs.registration import EnvSpec

    from farkle.learning.one_agent import FarkleGymEnv

    others = each(arguments.strategy, opponent if isinstance(opponent, list | tuple) else [opponent], "opponent")
    lookup = _lookup(rules, set, len(others) + 1)
    if (seat := optional(whole, seat, "seat")) is not None and not 1 <= seat <= lookup.players:
        raise arguments.wrong(seat, "seat", f"a number from 1 to {lookup.players}")
    opponents = list(map(opponent_for, recipes(others, lookup.rules, lookup.players, lookup.table_for)))
    episode = _episode(lookup, regrets, max_rolls, render_mode)
    made = FarkleGymEnv(episode, opponents, seat and seat - 1, render_mode)
    given = {"rules": rules, "opponent": opponent, "regrets": regrets, "set": set, "seat": seat}
    made.spec = EnvSpec(  # how to make another, as `gymnasium.make_vec` does
        registration.ID, registration.ENTRY_POINT, kwargs={**given, "max_rolls": max_rolls, "render_mode": render_mode}
    )
    return made
