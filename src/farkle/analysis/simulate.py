"""Simulate seeded games between strategies, as a dask graph."""

import operator
import pickle
from collections.abc import Sequence
from math import lcm, sqrt
from statistics import NormalDist
from threading import Lock
from typing import NamedTuple

import cloudpickle
import numpy as np
from dask.task_spec import Task

from farkle.analysis.playbook import Playbook
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.game import MAX_SEATS
from farkle.kernels.turn import Integers
from farkle.pipeline.graph import Runner, task_name
from farkle.strategies.registry import Recipe

MAX_GAMES = 1_000_000_000

_SHARES = lcm(*range(1, MAX_SEATS + 1))  # of one win, so that any tie splits it into whole numbers
_GAMES_PER_TASK = 100_000
_LEAST_TASKS = 20
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    mean: float
    error: float  # the standard error
    low: float  # of the 95% interval
    high: float


class Simulation(NamedTuple):
    games: int
    seed: int
    win: list[Estimate]  # by seat; tied leaders share a win
    turns: Estimate  # in a game, all players' together


class _SharedPlaybook:
    """The result of the task that all games depend on. Each process that gets it makes one playbook of its own."""

    _making = Lock()

    def __init__(self, packed_seats: bytes) -> None:
        self._packed_seats = packed_seats  # as bytes, so that the scheduler need not import a user's strategy
        self._playbook: Playbook | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_playbook": None}

    def get(self) -> Playbook:
        with self._making:
            self._playbook = self._playbook or Playbook(pickle.loads(self._packed_seats))
            return self._playbook


def _play(shared: _SharedPlaybook, seed: int, first: int, count: int) -> Integers:
    """Play some games. Returns [sum, sum of squares][each seat's shares, then the turns], as whole numbers."""
    playbook = shared.get()
    games = playbook.play(np.random.PCG64(seed).advance(first).random_raw(count))  # a stream for each game's number
    shares = playbook.ending.shares(playout.points_of(games[:, : playbook.players]))
    outright = games[:, playout.PHASE] == playout.WON_OUTRIGHT
    shares[outright] = np.eye(playbook.players)[games[outright, playout.MOVER]]
    figures = np.column_stack([np.rint(shares * _SHARES), games[:, playout.TURNS]]).astype(np.int64)
    return np.array([figures.sum(0), (figures**2).sum(0)])


def _estimate(total: float, squares: float, games: int) -> Estimate:
    mean = total / games
    error = sqrt(max(squares / games - mean**2, 0) / max(games - 1, 1))
    return Estimate(mean, error, mean - _Z * error, mean + _Z * error)


def _with_wilson_interval(share: Estimate, games: int) -> Estimate:
    """Replace the interval with Wilson's, which has a width even when every game went one way."""
    pull = _Z**2 / games
    centre = (share.mean + pull / 2) / (1 + pull)
    half = sqrt(pull * share.mean * (1 - share.mean) + pull**2 / 4) / (1 + pull)
    return share._replace(low=max(centre - half, 0), high=min(centre + half, 1))


def check_games(games: int) -> None:
    if not 1 <= games <= MAX_GAMES:
        raise FarkleError(f"a simulation has 1 to {MAX_GAMES:,} games")


def simulate(runner: Runner, seats: Sequence[Recipe], games: int, seed: int) -> Simulation:
    """Play seeded games. The result depends on the seed, and not on the workers."""
    least_tasks = max(_LEAST_TASKS, 3 * sum(runner.client.nthreads().values()))
    each = min(-(-games // least_tasks), _GAMES_PER_TASK)
    playbook = Task(task_name("playbook"), _SharedPlaybook, cloudpickle.dumps(seats))
    calls = [(playbook.ref(), seed, first, min(each, games - first)) for first in range(0, games, each)]
    sums = runner.map_reduce("simulate", _play, calls, operator.add, inputs=[playbook])
    *shares, turns = sums.T.tolist()
    wins = [
        _with_wilson_interval(_estimate(total / _SHARES, squares / _SHARES**2, games), games)
        for total, squares in shares
    ]
    return Simulation(games, seed, wins, _estimate(turns[0], turns[1], games))
