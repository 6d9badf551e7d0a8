"""Work out the result of a game of rounds between two strategies, by following its chances forward from the start."""

from itertools import product

import numpy as np

from farkle.kernels.evaluate.follow import Follower
from farkle.kernels.evaluate.plans import Sight
from farkle.kernels.evaluate.turn_set import turn_set
from farkle.kernels.game import ANY_SCORE, STEP, Rules, newcomer, turn_graph
from farkle.kernels.solve.rounds import RoundsGrid, safe_lead_with
from farkle.kernels.turn import Chances
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy

_NEGLIGIBLE = 1e-14  # a chance of a lead and two standings that is not followed further


def _after_turn(
    grid: RoundsGrid, strategy: Strategy, follower: Follower, turn: int, standing: Chances
) -> tuple[Chances, float]:
    """Play one turn of the game, numbered from 0. Returns the chances after it, and that of a win on the spot.

    Both arrays are [the mover's standing, the other's, the mover's lead + `safe_lead`].
    """
    rules, (taken, mover), after, won = grid.rules, divmod(turn, 2), np.zeros_like(standing), 0.0
    is_blind = strategy.sight == Sight.NONE and taken + 1 < (rules.rounds or 0)
    for own, other in product(range(grid.standings), repeat=2):
        if not len(rows := np.flatnonzero(standing[own, other] > _NEGLIGIBLE)):
            continue
        chances, seat = standing[own, other, rows, None], grid.seat_with(own, turns=taken)
        scores = (ANY_SCORE - STEP * (rows[: 1 if is_blind else None] - grid.safe_lead)).tolist()
        turns = turn_set(rules, mover, [(seat, grid.seat_with(other, score, taken + mover)) for score in scores])
        ends = follower.follow(strategy.plan_many(rules, mover, turns.positions), turns.layers)
        won += float((chances[:, 0] * ends.won).sum())
        # Each way to end is a standing, the steps gained, and their chances: [lead, gain].
        ways = [(0, np.arange(ends.banked.shape[1]), ends.banked)]
        for layer, farkled in enumerate(turns.after_farkle[0]):
            ways.append(
                (farkled.standing(rules), np.array([farkled.score - ANY_SCORE]) // STEP, ends.farkled[:, [layer]])
            )
        for ending_on, gains, shares in ways:
            leads = np.clip(rows[:, None] + gains, 0, 2 * grid.safe_lead)
            after[ending_on, other] += np.bincount(leads.ravel(), (chances * shares).ravel(), after.shape[-1])
    return after, won


def rounds_between(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher) -> tuple[float, float]:
    """Give the chance of the strategy in the first seat, and the mean number of turns."""
    grid = RoundsGrid(rules, 2, safe_lead_with(rules, rules.rounds or 0))
    followers = [Follower(turn_graph(rules.for_seat(seat))) for seat in range(2)]
    standing, start = np.zeros(grid.shape[:-1]), newcomer(rules).standing(rules)
    standing[start, start, grid.safe_lead] = 1
    wins, turns, count = 0.0, 0.0, 2 * (rules.rounds or 0)
    for turn in range(count):
        turns += float(standing.sum())
        after, won = _after_turn(grid, (first, second)[turn % 2], followers[turn % 2], turn, standing)
        standing, wins = after.swapaxes(0, 1)[..., ::-1], wins + won * (turn % 2 == 0)
        watcher.advance(Progress("compare", turn + 1, count))
    return wins + float((standing * grid.at_the_end()[..., 0]).sum()), turns
