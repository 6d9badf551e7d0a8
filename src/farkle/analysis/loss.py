"""Measure a strategy and the estimate against an exact table, along games of perfect play."""

from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import numpy as np

from farkle.advice.moves import odds
from farkle.advice.successors import TurnSuccessors
from farkle.game.engine import Game, Roll
from farkle.game.turn_state import TurnState
from farkle.kernels.evaluate.follow import Follower
from farkle.kernels.evaluate.plans import plan_set
from farkle.kernels.evaluate.turn_set import turn_set
from farkle.kernels.game import STEP, opening_seats, seat_after, turn_graph
from farkle.pipeline.store import StoredTable
from farkle.strategies.decide import decide
from farkle.strategies.optimal import Optimal
from farkle.strategies.strategy import Strategy


class Loss(NamedTuple):
    """Chances of winning that a strategy gives up, taking one turn at a time, with perfect play after it."""

    per_game: float  # of one seat
    standard_error: float
    worst_turn: float


def perfect_games(table: StoredTable, games: int) -> Iterator[list[TurnState]]:
    """Play seeded games perfectly, and yield the start of every turn of each."""
    rules, optimal, random = table.layout.rules, Optimal(table), Random(0)
    for _ in range(games):
        game, starts = Game.start(rules, opening_seats(rules, table.layout.players)), list[TurnState]()
        while not game.winners:
            if game.turns == len(starts):
                starts.append(game.state)
            roll = None if game.roll else Roll(game.dice_set.throw(game.hand, random))
            game = game.after(roll or decide(optimal, game, random.random))
        yield starts


def _chance_with(strategy: Strategy, successors: TurnSuccessors, follower: Follower) -> float:
    """Work out the mover's true chance if they play this one turn by a strategy."""
    start, own = successors.situation, successors.line[..., -1:]
    ending, mover = start.ending, start.seats[0]
    turn = turn_set(start.rules, start.mover, [start.seats])
    plans = plan_set([strategy.plan(start.with_mover_on(seat)) for seat, *_ in turn.positions])
    found = follower.follow(plans, turn.layers)
    ends = [(seat_after(ending, mover, STEP * steps), chance) for steps, chance in enumerate(found.banked[0]) if chance]
    ends += zip(turn.after_farkle[0], found.farkled[0], strict=True)
    rows = np.clip([successors.row_of(seat) for seat, _ in ends], 0, len(own) - 1)
    weighed = zip(rows, ends, strict=True)
    return float(found.won[0] + sum(chance * own[row, seat.farkles, 0] for row, (seat, chance) in weighed))


def loss_of(strategy: Strategy, table: StoredTable, games: Iterable[list[TurnState]]) -> Loss:
    follower = Follower(turn_graph(table.layout.rules))
    regrets = [
        [odds(table, start)[0] - _chance_with(strategy, TurnSuccessors.of(table, start, 0), follower) for start in game]
        for game in games
    ]
    per_game = np.array(list(map(sum, regrets))) / table.layout.players
    return Loss(float(per_game.mean()), float(per_game.std() / len(regrets) ** 0.5), max(map(max, regrets)))


def errors_of_estimate(two_players: StoredTable, table: StoredTable, games: Iterable[list[TurnState]]) -> list[float]:
    """List how far the estimate of the mover's chance is off, at the start of each turn before the final round."""
    starts = (start for game in games for start in game if not start.in_final_round)
    return [abs(odds(two_players, start)[0] - odds(table, start)[0]) for start in starts]
