"""Time the learning environments, each on one core, with the policy's own time included."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice, product
from random import Random
from typing import NamedTuple

from farkle.game.engine import Game
from farkle.learning.encoding import Choice, Mask
from farkle.learning.episode import MAX_ROLLS, Episode
from farkle.learning.experts import Judge, Opponent
from farkle.learning.many_agents import FarkleEnv
from farkle.learning.one_agent import FarkleGymEnv
from farkle.pipeline.planning.stopwatch import Stopwatch
from farkle.service.lookup import Lookup
from farkle.strategies.registry import recipes

FIRST_STEPS = 10_000

Policy = Callable[[Game, dict[int, Choice], Mask], int]


class Pace(NamedTuple):
    environment: str
    policy: str
    regrets: bool
    steps_per_second: float  # of CPU time, over the whole run
    at_first: float  # the same over its `FIRST_STEPS`, when most turns have yet to be worked out

    @property
    def name(self) -> str:
        return f"{self.environment}, {self.policy} moves{', with regrets' * self.regrets}"


def _at_random(seed: int) -> Policy:
    """Take any legal action, as a learner does at first."""
    random = Random(seed)

    def policy(game: Game, choices: dict[int, Choice], mask: Mask) -> int:
        legal = mask.nonzero()[0]
        return int(legal[int(random.random() * len(legal))])

    return policy


def _sensible(game: Game, choices: dict[int, Choice], mask: Mask) -> int:
    """Keep the most points, and bank from 350 up, which takes about as many steps a game as good play."""
    best, most = 0, -1
    for action, (hold, then) in choices.items():
        worth = hold.points + ((then == "bank") == (game.turn + hold.points >= 350))
        if worth > most:
            best, most = action, worth
    return best


def _many_agents(env: FarkleEnv, policy: Policy) -> Iterator[None]:
    """Play for ever, and yield after each decision. The steps that retire the agents of a game do not count."""
    env.reset(seed=0)
    while True:
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            env.step(policy(env.game, env.choices, observation["action_mask"]))
            yield
        env.reset()


def _one_agent(env: FarkleGymEnv, policy: Policy) -> Iterator[None]:
    _, info = env.reset(seed=0)
    while True:
        _, _, terminated, truncated, info = env.step(policy(env.game, env.choices, info["action_mask"]))
        if terminated or truncated:
            _, info = env.reset()
        yield


def _seconds(run: Iterator[None], steps: int) -> float:
    return Stopwatch().seconds_of(lambda: deque(islice(run, steps), maxlen=0))


def _run(lookup: Lookup, environment: str, policy: Policy, regrets: bool) -> Iterator[None]:
    """Begin a run with an opponent and a judge of its own, which remember nothing from other runs."""
    episode = Episode(lookup.rules, 2, Judge(lookup.table()) if regrets else None, MAX_ROLLS)
    if environment == "env":
        return _many_agents(FarkleEnv(episode, None), policy)
    (optimal,) = recipes(["optimal"], lookup.rules, 2, lookup.table_for)
    return _one_agent(FarkleGymEnv(episode, [Opponent(optimal)], None, None), policy)


def paces(lookup: Lookup, steps: int) -> Iterator[Pace]:
    """Time each environment with each policy, without regrets and with them. `gym_env` plays against perfect play."""
    _seconds(_run(lookup, "gym_env", _sensible, regrets=True), 10)  # which compiles the passes, or loads them
    first = min(steps, FIRST_STEPS)
    for environment, regrets, name in product(("env", "gym_env"), (False, True), ("random", "sensible")):
        run = _run(lookup, environment, _at_random(0) if name == "random" else _sensible, regrets)
        at_first = _seconds(run, first)
        yield Pace(environment, name, regrets, steps / (at_first + _seconds(run, steps - first)), first / at_first)
