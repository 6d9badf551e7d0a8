"""Seeded games between strategies, as dask tasks."""

import pickle
import threading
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
from farkle.analysis.strategies import Recipe
from farkle.kernels import playout
from farkle.kernels.errors import FarkleError

MAX_GAMES = 1_000_000_000

_SHARES = 12  # of one win, so that a tie between two, three or four is a whole number
_GAMES_AT_ONCE = 20_000
_GAMES_PER_TASK = 100_000
_LEAST_TASKS = 20
_Z = NormalDist().inv_cdf(0.975)

_thread = threading.local()  # each worker thread keeps its plans from one task of a simulation to the next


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


def _play(run: str, packed: bytes, seed: int, first: int, count: int) -> NDArray[np.int64]:
    if getattr(_thread, "run", None) != run:
        _thread.playbook, _thread.run = Playbook(pickle.loads(packed)), run
    playbook: Playbook = _thread.playbook
    dice = np.random.PCG64(seed).advance(first)  # a game's stream depends only on the seed and its number
    batches = (dice.random_raw(min(count - start, _GAMES_AT_ONCE)) for start in range(0, count, _GAMES_AT_ONCE))
    return np.sum([_sums(playbook.play(streams), playbook.players) for streams in batches], axis=0)  # type: ignore[no-any-return]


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
    run, packed = uuid.uuid4().hex, cloudpickle.dumps(seats)
    each = min(-(-games // _LEAST_TASKS), _GAMES_PER_TASK)
    tasks = [
        client.submit(_play, run, packed, seed, first, min(each, games - first), key=("simulate", run, first))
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
