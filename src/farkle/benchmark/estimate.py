"""Measure the estimate: against an exact table where there is one, and in simulated games where there is none."""

from collections.abc import Iterable, Iterator
from math import hypot
from typing import NamedTuple

from farkle.analysis.loss import Loss, errors_of_estimate, loss_of, perfect_games
from farkle.analysis.simulate import simulate
from farkle.game.turn_state import TurnState
from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import Situation
from farkle.pipeline.graph import Runner
from farkle.pipeline.progress import SILENT, Progress, Watcher
from farkle.pipeline.store import StoredTable
from farkle.strategies.optimal import Estimate, Optimal
from farkle.strategies.registry import Recipe, recipes
from farkle.strategies.strategy import Strategy


class _ByTheLeader(Strategy):
    """Plays the two-player game against whoever leads, and ignores the others."""

    name, sight = "leader alone", Sight.LEADER

    def __init__(self, two_players: StoredTable) -> None:
        self._optimal = Optimal(two_players)

    def plan(self, situation: Situation) -> Plan:
        has_last_word = situation.ending.equal_turns and (situation.in_final_round or not situation.chasers)
        pair = (situation.seats[0], max(situation.seats[1:]))
        return self._optimal.plan(Situation(situation.rules, pair, mover=int(has_last_word)))


class _ByTheLeaderRecipe(Recipe):
    def make(self) -> Strategy:
        return _ByTheLeader(self.source)


class Accuracy(NamedTuple):
    losses: dict[str, Loss]
    mean_error: float  # of the mover's chance
    largest_error: float


def accuracy(two_players: StoredTable, exact: StoredTable, games: int, watcher: Watcher = SILENT) -> Accuracy:
    """Hold the estimate against the exact table, at the start of every turn of some perfect games."""

    def watched(stage: str, each_game: Iterable[list[TurnState]]) -> Iterator[list[TurnState]]:
        for number, game in enumerate(each_game):
            watcher.advance(Progress(stage, number, games))
            yield game

    played = list(watched("perfect games", perfect_games(exact, games)))
    players = {
        "advice": Optimal(two_players),
        "estimate": Estimate(two_players),
        _ByTheLeader.name: _ByTheLeader(two_players),
    }
    losses = {name: loss_of(player, exact, watched(f"loss by {name}", played)) for name, player in players.items()}
    errors = errors_of_estimate(two_players, exact, watched("errors", played))
    return Accuracy(losses, sum(errors) / len(errors), max(errors))


def wins_among(runner: Runner, two_players: StoredTable, seats: int, games: int) -> dict[str, tuple[float, float]]:
    """Seat one `estimate` among rivals of one kind, in each seat in turn. Gives its wins and their standard error."""
    rules = two_players.layout.rules
    estimate, *rivals = recipes(["estimate", "max-points", "card"], rules, seats, lambda _: two_players)
    results = {}
    for rival in (*rivals, _ByTheLeaderRecipe(_ByTheLeader.name, rules, two_players)):
        seatings = ([estimate if seat == own else rival for seat in range(seats)] for own in range(seats))
        wins = [simulate(runner, seating, games // seats, own).win[own] for own, seating in enumerate(seatings)]
        results[rival.name] = sum(win.mean for win in wins) / seats, hypot(*(win.error for win in wins)) / seats
    return results
