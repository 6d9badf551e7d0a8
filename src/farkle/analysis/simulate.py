"""Simulate seeded games between strategies, as a dask graph."""

import pickle
from collections.abc import Iterator, Sequence
from itertools import product
from math import lcm, sqrt
from statistics import NormalDist
from threading import Lock
from typing import NamedTuple, cast

import cloudpickle
import numpy as np
from dask.task_spec import Task
from numpy.typing import NDArray

from farkle.analysis.playbook import Games, Playbook
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.game import MAX_SEATS, MOVER_WINS, Seat
from farkle.kernels.turn import Chances
from farkle.pipeline.graph import WINDOW_TASKS, Runner, task_name
from farkle.pipeline.progress import Progress
from farkle.pipeline.shares import Shares, share_reporter
from farkle.pipeline.store import StoredTable
from farkle.strategies.registry import Recipe

MAX_GAMES = 1_000_000_000

_SHARES = lcm(*range(1, MAX_SEATS + 1))  # of one win, so that any tie splits it into whole numbers
_FINE_SHARES = 1 << 40  # of one win, for the adjusted chances
_GAMES_PER_TASK = 100_000
_BATCHES_TOGETHER = 16  # or one for each thread, if that is more
_LEGS = 20
_Z = NormalDist().inv_cdf(0.975)


class Estimate(NamedTuple):
    mean: float
    error: float  # the standard error
    low: float  # of the 95% interval
    high: float


class Records(NamedTuple):
    """How each game ended. Every array has a row for each game, in the order of their numbers."""

    turns: playout.Numbers  # all players' together
    scores: playout.Numbers  # [game, seat]
    win: Chances  # [game, seat]: the share of the win
    adjusted_win: Chances  # [game, seat]: that share less the luck; it has no columns unless luck was measured
    rolls: playout.Numbers  # all players' together; the tries of a last die count as one


class Simulation(NamedTuple):
    games: int
    seed: int
    win: list[Estimate]  # by seat; tied leaders share a win
    turns: Estimate  # in a game, all players' together
    strategies: list[str]  # by seat
    adjusted: list[Estimate] | None = None  # `win` with the luck taken out, if that was asked for
    records: Records | None = None  # if they were asked for
    scores: list[int] | None = None  # that the games began from, by seat, if any were given

    @property
    def adjusted_win(self) -> list[float] | None:
        return [seat.mean for seat in self.adjusted] if self.adjusted else None

    @property
    def adjusted_error(self) -> list[float] | None:
        return [seat.error for seat in self.adjusted] if self.adjusted else None


class _SharedPlaybook:
    """The result of the task that all games depend on. Each process that gets it makes one playbook of its own."""

    _making = Lock()

    def __init__(self, packed: bytes) -> None:
        self._packed = packed  # its arguments as bytes, so that the scheduler need not import a user's strategy
        self._playbook: Playbook | None = None

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_playbook": None}

    def get(self) -> Playbook:
        with self._making:
            self._playbook = self._playbook or Playbook(*pickle.loads(self._packed))
            return self._playbook


class _Tally(NamedTuple):
    """A batch of finished games. The sums are of whole numbers, so that their order makes no difference."""

    first: int  # the first game's number
    sums: NDArray[np.object_]  # [sum, sum of squares][the turns, each seat's shares, any adjusted shares]
    records: Records | None


def _deal(shared: _SharedPlaybook, seed: int, first: int, count: int) -> Games:
    """Begin some games. A game's dice depend only on the seed and its number."""
    return shared.get().new_games(np.random.PCG64(seed).advance(first).random_raw(count))


def _play(shared: _SharedPlaybook, games: Games, leg: int, legs: int) -> Games:
    games = Games._make(array.copy() for array in games)  # dask may run a task again on the same input
    shared.get().play(games, leg, legs, share_reporter())
    return games


def _tally(shared: _SharedPlaybook, first: int, keep_records: bool, games: Games) -> _Tally:
    playbook, states = shared.get(), games.states
    scores, turns = playout.points_of(states[:, : playbook.players]), states[:, playout.TURNS].copy()
    shares = playbook.ending.shares(scores)
    outright = states[:, playout.PHASE] == MOVER_WINS
    shares[outright] = np.eye(playbook.players)[states[outright, playout.MOVER]]
    adjusted = shares - games.luck if games.luck.size else games.luck
    counted = np.column_stack([turns, np.rint(shares * _SHARES)]).astype(np.int64)
    fine = np.rint(adjusted * _FINE_SHARES).astype(np.int64).astype(object)  # their squares need more than 64 bits
    sums = np.array([[*(counted**power).sum(0).tolist(), *(fine**power).sum(0)] for power in (1, 2)], object)
    rolls = states[:, playout.THROWS].copy()
    return _Tally(first, sums, Records(turns, scores, shares, adjusted, rolls) if keep_records else None)


def _estimate(sums: Sequence[int], games: int, unit: int = 1) -> Estimate:
    """Estimate a mean from the sums of some whole numbers and of their squares. `unit` of them make 1."""
    total, squares = sums
    mean = total / (games * unit)
    error = sqrt((games * squares - total**2) / max(games - 1, 1)) / (games * unit)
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


def _tallies(runner: Runner, playbook: Task, seed: int, games: int, keep_records: bool) -> Iterator[_Tally]:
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
            call = (_tally, shared, at, keep_records) if leg + 1 == legs else (len,)
            reports.append(Task((names["-report"], at, leg), *call, latest[at].ref()))
            graph += [latest[at], reports[-1]]
        for task, result in runner.stream(graph, reports, advance):
            advance(task, 1)
            if task.func is _tally:
                yield result


def simulate(
    runner: Runner,
    seats: Sequence[Recipe],
    games: int,
    seed: int,
    judge: StoredTable | None = None,
    *,
    start: Sequence[Seat] = (),
    keep_records: bool = False,
) -> Simulation:
    """Play seeded games. The result depends on the seed, and not on the workers.

    With a table as `judge`, the luck of every roll is measured by it and taken out of the adjusted chances.
    `start` has the seats that each game begins with, if they are not newcomers.
    """
    playbook = Task(task_name("playbook"), _SharedPlaybook, cloudpickle.dumps((seats, judge, start)))
    tallies = sorted(_tallies(runner, playbook, seed, games, keep_records), key=lambda tally: tally.first)
    turns, *shares = np.sum([tally.sums for tally in tallies], axis=0).T.tolist()
    kept = [tally.records for tally in tallies if tally.records]
    return Simulation(
        games=games,
        seed=seed,
        win=[_with_wilson_interval(_estimate(sums, games, _SHARES), games) for sums in shares[: len(seats)]],
        turns=_estimate(turns, games),
        strategies=[recipe.name for recipe in seats],
        adjusted=[_estimate(sums, games, _FINE_SHARES) for sums in shares[len(seats) :]] or None,
        records=Records._make(map(np.concatenate, zip(*kept, strict=True))) if kept else None,
        scores=[seat.score for seat in start] or None,
    )
