"""Simulate seeded games between strategies, as a dask graph."""

import pickle
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import product
from math import lcm, sqrt
from statistics import NormalDist
from threading import Lock
from typing import NamedTuple, cast

import cloudpickle
import numpy as np
from dask.task_spec import Task
from numpy.typing import NDArray

from farkle.analysis.playbook import Playbook
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.game import MAX_SEATS
from farkle.kernels.turn import Integers
from farkle.pipeline.graph import WINDOW_TASKS, Runner, task_name
from farkle.pipeline.progress import Progress
from farkle.pipeline.shares import Shares, share_reporter
from farkle.strategies.registry import Recipe

MAX_GAMES = 1_000_000_000

_SHARES = lcm(*range(1, MAX_SEATS + 1))  # of one win, so that any tie splits it into whole numbers
_GAMES_PER_TASK = 100_000
_BATCHES_TOGETHER = 16  # or one for each thread, if that is more
_LEGS = 20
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


class _Batch(NamedTuple):
    games: playout.Numbers
    streams: NDArray[np.uint64]  # each game's dice


def _deal(shared: _SharedPlaybook, seed: int, first: int, count: int) -> _Batch:
    """Begin some games. A game's dice depend only on the seed and its number."""
    return _Batch(shared.get().new_games(count), np.random.PCG64(seed).advance(first).random_raw(count))


def _play(shared: _SharedPlaybook, batch: _Batch, leg: int, legs: int) -> _Batch:
    batch = _Batch(batch.games.copy(), batch.streams.copy())  # dask may run a task again on the same input
    shared.get().play(*batch, leg, legs, share_reporter())
    return batch


def _tally(shared: _SharedPlaybook, batch: _Batch) -> Integers:
    """Add up finished games: [sum, sum of squares][each seat's shares, then the turns], as whole numbers."""
    playbook, games = shared.get(), batch.games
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


def _sums(runner: Runner, playbook: Task, seed: int, games: int) -> Iterator[Integers]:
    """Play the games in batches, and yield each batch's tally.

    The batches of one graph go through the game side by side, a leg at a time. They then need the same
    plans at the same time, so each plan is worked out once even if the playbook cannot hold them all.
    """
    threads = runner.threads()
    each, together = min(-(-games // threads), _GAMES_PER_TASK), max(threads, _BATCHES_TOGETHER)
    firsts, shared, done = range(0, games, each), playbook.ref(), 0.0
    legs = min(max(WINDOW_TASKS // (2 * together) - 1, 1), _LEGS)
    names = {stage: task_name(f"simulate{stage}") for stage in ("-deal", "", "-report")}
    of_legs = Shares()

    def advance(task: Task, share: float) -> None:
        """Count a leg, from its own task or from the one that reports its end. Their keys end alike."""
        nonlocal done
        done += of_legs.gain(cast(tuple[str, int, int], task.key)[1:], share)
        runner.watcher.advance(Progress("simulate", done, len(firsts) * legs))

    runner.watcher.advance(Progress("simulate", done, len(firsts) * legs))
    for window in (firsts[start : start + together] for start in range(0, len(firsts), together)):
        latest = {at: Task((names["-deal"], at), _deal, shared, seed, at, min(each, games - at)) for at in window}
        graph, reports = [playbook, *latest.values()], list[Task]()
        for leg, at in product(range(legs), window):
            latest[at] = Task((names[""], at, leg), _play, shared, latest[at].ref(), leg, legs)
            # The games stay on the workers. Before the last leg, the driver hears only that a leg is done.
            call = (_tally, shared) if leg + 1 == legs else (len,)
            reports.append(Task((names["-report"], at, leg), *call, latest[at].ref()))
            graph += [latest[at], reports[-1]]
        for task, result in runner.stream(graph, reports, advance):
            advance(task, 1)
            if task.func is _tally:
                yield result


def simulate(runner: Runner, seats: Sequence[Recipe], games: int, seed: int) -> Simulation:
    """Play seeded games. The result depends on the seed, and not on the workers."""
    playbook = Task(task_name("playbook"), _SharedPlaybook, cloudpickle.dumps(seats))
    sums = reduce(np.add, _sums(runner, playbook, seed, games))
    *shares, turns = sums.T.tolist()
    wins = [
        _with_wilson_interval(_estimate(total / _SHARES, squares / _SHARES**2, games), games)
        for total, squares in shares
    ]
    return Simulation(games, seed, wins, _estimate(turns[0], turns[1], games))
