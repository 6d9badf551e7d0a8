"""Seeded games between strategies, as dask tasks."""

import pickle
import uuid
from collections.abc import Callable, Sequence
from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

import cloudpickle
import numpy as np
from distributed import Client, as_completed
from numpy.typing import NDArray

from farkle.analysis.playbook import Playbook
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.strategies.registry import Recipe

MAX_GAMES = 1_000_000_000

_SHARES = 12  # of one win, so that a tie between two, three or four is a whole number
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


def _sums(games: playout.Numbers, players: int) -> NDArray[np.int64]:
    """[sum, sum of squares][each seat's shares, then the turns]. Whole numbers add up alike in any order."""
    scores = playout.steps_of(games[:, :players])
    outright = (games[:, playout.STAGE] == playout.WON_OUTRIGHT)[:, None]
    won = np.where(outright, games[:, playout.MOVER, None] == np.arange(players), scores == scores.max(1)[:, None])
    figures = np.column_stack([won * (_SHARES // won.sum(1))[:, None], games[:, playout.TURNS]]).astype(np.int64)
    return np.array([figures.sum(0), (figures**2).sum(0)])


def _playbook(packed: bytes) -> Playbook:
    """The seats travel as bytes, so that the scheduler need not import a user's strategy."""
    return Playbook(pickle.loads(packed))


def _play(playbook: Playbook, seed: int, first: int, count: int) -> NDArray[np.int64]:
    dice = np.random.PCG64(seed).advance(first)  # a game's stream depends only on the seed and its number
    return _sums(playbook.play(dice.random_raw(count)), playbook.players)


def _estimate(total: float, squares: float, games: int) -> Estimate:
    mean = total / games
    error = sqrt(max(squares / games - mean**2, 0) / max(games - 1, 1))
    return Estimate(mean, error, mean - _Z * error, mean + _Z * error)


def _with_wilson_interval(share: Estimate, games: int) -> Estimate:
    """Unlike the mean plus or minus its error, it has a width when every game went one way."""
    pull = _Z**2 / games
    centre = (share.mean + pull / 2) / (1 + pull)
    half = sqrt(pull * share.mean * (1 - share.mean) + pull**2 / 4) / (1 + pull)
    return share._replace(low=max(centre - half, 0), high=min(centre + half, 1))


def check_games(games: int) -> None:
    if not 1 <= games <= MAX_GAMES:
        raise FarkleError(f"a simulation has 1 to {MAX_GAMES:,} games")


def simulate(
    client: Client,
    seats: Sequence[Recipe],
    games: int,
    seed: int,
    advance: Callable[[int, int], None] = lambda done, total: None,
) -> Simulation:
    """The result depends on the seed, and not on the workers."""
    run = uuid.uuid4().hex
    playbook = client.submit(_playbook, cloudpickle.dumps(seats), key=("playbook", run))
    # With over two tasks a thread, dask deals them out evenly, and not to the worker that made the playbook.
    least_tasks = max(_LEAST_TASKS, 3 * sum(client.nthreads().values()))
    each = min(-(-games // least_tasks), _GAMES_PER_TASK)
    tasks = [
        client.submit(_play, playbook, seed, first, min(each, games - first), key=("simulate", run, first))
        for first in range(0, games, each)
    ]
    sums = np.zeros((2, len(seats) + 1), np.int64)
    for done, task in enumerate(as_completed(tasks, loop=client.loop), 1):
        sums += task.result()
        advance(done, len(tasks))
    *shares, turns = sums.T.tolist()
    wins = [
        _with_wilson_interval(_estimate(total / _SHARES, squares / _SHARES**2, games), games)
        for total, squares in shares
    ]
    return Simulation(games, seed, wins, _estimate(turns[0], turns[1], games))
