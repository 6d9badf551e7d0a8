"""Hold the estimate against an exact table move by move, at positions all over the table.

Perfect games seldom visit a lopsided position, and a mean over them hides a rare bad move. Real games have both.
"""

from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np

from farkle.advice.doubt import doubt
from farkle.advice.moves import odds
from farkle.advice.successors import TurnSuccessors
from farkle.game.turn_state import TurnState
from farkle.kernels.game import LIFTED, STEP, WON, TurnGraph, reachable, to_steps
from farkle.kernels.turn import Chances, Integers, first_totals
from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.store import Layout, StoredTable

_BUNCH = 30  # how many scores, 50 points apart, lie within about a lap of each other
_PAST_TARGET = 1500  # points: how far a turn is followed past the target, where a final round makes that worth while
_ROUNDING = 1e-9
_ROLL, _BANK = range(2)


class WorstMove(NamedTuple):
    """The decision in which the estimate's move gives up the most. Seats are mover first."""

    loss: float
    scores: tuple[int, ...]
    farkles: tuple[int, ...]
    mover: int
    turn: int  # points in hand before the roll
    dice: int


class SingleMoves(NamedTuple):
    positions: int
    worst_move: WorstMove
    mean_error: float  # of any seat's chance as a turn starts
    largest_error: float
    wrongly_blamed: int  # the positions in whose turn the tutor could call the best move a mistake


class _Options(NamedTuple):
    """The holds of every roll that leaves a decision. A roll with few holds repeats its last, to fill its row."""

    rolled: Integers  # [roll]: the state - 1
    layer: Integers  # [roll, hold]: 1 for one that leads to the next layer
    gain: Integers  # [roll, hold]: steps added to the turn total
    left: Integers  # [roll, hold]: the state - 1


def positions_all_over(layout: Layout, count: int) -> Iterator[TurnState]:
    """Draw seeded starts of turns below the target.

    By turns the scores lie anywhere, or in a bunch, or all in the last laps, or in them but for the mover's.
    """
    lattice, rules, random = layout.lattice, layout.rules, Random(0)
    everywhere = range(lattice.size)
    for number in range(count):
        bunch = everywhere[random.choice(everywhere) :][:_BUNCH]
        last_laps = everywhere[-random.randint(_BUNCH // 3, _BUNCH) :]
        kinds = [(everywhere, everywhere), (bunch, bunch), (last_laps, last_laps), (everywhere, last_laps)]
        own, others = kinds[number % len(kinds)]
        seats = []
        for indices in (own, *[others] * (layout.players - 1)):
            seat = lattice.seat_at(random.choice(indices))
            seats.append(seat._replace(farkles=random.randrange(rules.farkle_counts)) if seat.on_board else seat)
        yield TurnState(rules, tuple(seats), 0, rules.dice_set.full, mover=random.randrange(lattice.movers))


@cache
def _options(graph: TurnGraph) -> _Options:
    rolled, by_roll = [], []
    for state in graph.every:
        for choice, _ in graph.choices(state):
            if choice and all(left != WON for _, left in choice):
                rolled.append(state - 1)
                by_roll.append(
                    [(1, 0, graph.after_lift - 1) if left == LIFTED else (0, g, left - 1) for g, left in choice]
                )
    most = max(map(len, by_roll))
    filled = np.array([holds + holds[-1:] * (most - len(holds)) for holds in by_roll])
    return _Options(np.array(rolled), *np.moveaxis(filled, -1, 0))


def _after_holding(table: StoredTable, start: TurnState, totals: int) -> tuple[Chances, float]:
    """Work out the mover's chance after each hold that a roll from so many totals allows, and after a farkle.

    The first is [layer, total, state - 1, roll or bank], and is -inf where the move is not legal.
    """
    graph, successors = start.graph, TurnSuccessors.of(table, start, totals * STEP)
    reached = np.arange(totals + graph.largest_gain)
    chances = np.full((2, len(reached), graph.size, 2), -np.inf)
    for layer in range(1 + bool(graph.lift)):
        values = successors.values(after_lift=bool(layer))
        chances[layer, ..., _ROLL] = values.rolling(reached, None if layer else successors.mix)[..., 0]
        chances[layer, ..., _BANK] = np.where(graph.bank_mask, first_totals(values.bank, len(reached))[..., 0], -np.inf)
    if start.ending.wins_at_once(start.seats[0].lifted(start.rules).score):
        chances[1] = 1
    if to_hit := start.ending.to_hit(start.scores[0]):
        chances[0, to_steps(to_hit)] = 1
        chances[0, to_steps(to_hit) + 1 :] = -np.inf
    return chances, float(successors.values().after_farkle[0])


class _Decisions(NamedTuple):
    """Every decision that one turn can bring. Each array is [decision]."""

    total: Integers  # before the roll, in steps
    hand: Integers
    loss: Chances  # what the estimate's move truly gives up
    seeming_loss: Chances  # what the best move gives up by the estimate
    doubt: Chances  # how much of that the tutor puts down to the estimate


def _decisions(two_players: StoredTable, exact: StoredTable, start: TurnState) -> _Decisions:
    totals = to_steps(start.rules.target - start.scores[0] + _PAST_TARGET * start.ending.has_final_round)
    options = _options(start.graph)
    total, roll = np.nonzero(reachable(start.graph, totals)[:, options.rolled])
    holds = options.layer[roll], total[:, None] + options.gain[roll], options.left[roll]
    (truly, _), (estimated, after_farkle) = (_after_holding(table, start, totals) for table in (exact, two_players))
    truly, estimated = (chances[holds].reshape(len(roll), -1) for chances in (truly, estimated))  # [decision, move]
    legal = np.isfinite(truly).any(axis=1)  # if not, every hold passes an exact target
    truly, estimated, each = truly[legal], estimated[legal], np.arange(legal.sum())
    best, advised = truly.argmax(axis=1), estimated.argmax(axis=1)
    return _Decisions(
        total=total[legal],
        hand=np.array([state.hand for state in start.graph.states])[options.rolled[roll[legal]]],
        loss=truly[each, best] - truly[each, advised],
        seeming_loss=estimated[each, advised] - estimated[each, best],
        doubt=doubt(start, estimated[each, advised], after_farkle),
    )


def single_moves(two_players: StoredTable, exact: StoredTable, positions: int, watcher: Watcher) -> SingleMoves:
    """Try every turn total and roll of a turn, at each of so many positions."""
    worst, errors, wrongly_blamed = [], [], 0
    for number, start in enumerate(positions_all_over(exact.layout, positions)):
        watcher.advance(Progress("single moves", number, positions))
        found = _decisions(two_players, exact, start)
        at = found.loss.argmax()
        farkles = tuple(seat.farkles for seat in start.seats)
        turn, dice = STEP * int(found.total[at]), start.dice_set.size(found.hand[at])
        worst.append(WorstMove(float(found.loss[at]), start.scores, farkles, start.mover, turn, dice))
        errors.append(np.abs(np.subtract(odds(two_players, start), odds(exact, start))))
        wrongly_blamed += bool((found.seeming_loss > found.doubt + _ROUNDING).any())
    return SingleMoves(positions, max(worst), float(np.mean(errors)), float(np.max(errors)), wrongly_blamed)
