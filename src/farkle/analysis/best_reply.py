"""Work out the best reply to a strategy in a two-player game.

The opponent's turns are fixed, so each is a row of chances. The replying player's are solved with the ordinary
pass, from the end of the game back. All chances here are the replying player's.
"""

import numpy as np

from farkle.advice.known_opponent import ReplyValues
from farkle.analysis.compare_offers import Pairing, SlowGameError
from farkle.analysis.turn_rows import TurnFollower
from farkle.kernels.evaluate.best_plans import forget_lines, own_pass, own_turns
from farkle.kernels.evaluate.chain import VALUES
from farkle.kernels.evaluate.plans import plan_set
from farkle.kernels.game import NEVER, Lattice, Rules, Situation, ending_of, safe_lead, to_steps, turn_graph
from farkle.kernels.solve.afresh import Passes, workspace
from farkle.kernels.solve.reply import Reply, settle_cycles
from farkle.kernels.turn import Chances, TurnValues, bank_array
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.optimal import best_plan
from farkle.strategies.strategy import Strategy

_SETTLED = 1e-12  # the most that a chance after a farkle may still move
_MOST_ROUNDS = 50
_MOST_SWEEPS = 2000


def _blank_lines(rules: Rules, theirs: TurnFollower) -> Chances:
    """Make `ReplyValues.lines`, with only the rows past the target filled in."""
    lattice, ending, counts = Lattice(rules, 2, 1), ending_of(rules), rules.farkle_counts
    they_have_last_turn = ending.final_turns(2, rules.movers(2) - 1 - theirs.mover)
    leads = safe_lead(rules, 2) if they_have_last_turn else 1
    lines = np.ones((lattice.size, counts, lattice.size + leads, counts))
    for index, count in np.ndindex(lattice.size, counts) if they_have_last_turn else ():
        lines[index, count, lattice.size :] = 1 - theirs.overtaking(lattice.seat_at(index, count), leads)[:, None]
    return lines


def _unsolved(ours: TurnFollower, theirs: TurnFollower, lines: Chances, watcher: Watcher) -> Reply:
    """Follow the opponent's turns, and lay the game out so that solving it fills in `lines`."""
    rules, seats = ours.rules, ours.seats
    lattice, counts, own_rules = Lattice(rules, 2, 1), rules.farkle_counts, rules.for_seat(ours.mover)
    settled = np.zeros((len(seats), len(seats), VALUES))
    for own in range(len(seats)):
        settled[own, :, 0] = theirs.settled(own, ours)[:, 1]
        watcher.advance(Progress("the opponent's turns", own + 1, len(seats)))
    turns = own_turns(own_rules, seats, lines.reshape(len(seats), -1, counts))
    full = np.array([own_pass(own_rules, full=True)])
    return Reply(
        turns=turns,
        passes=Passes(full, full, turns.layers, _SETTLED),
        work=workspace(2, len(turns.highest)),
        theirs=theirs.transitions(settled),
        stays=np.array([lattice.seat_number(seat.after_farkle(rules)) == own for own, seat in enumerate(seats)]),
        to_move=np.ones((len(seats), len(seats), VALUES)),
        waiting=lines.reshape(len(seats), -1),
    )


def _reply_with_offers(
    rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher
) -> ReplyValues:
    game, graph = Pairing(rules, replier, opponent, mover), turn_graph(rules)
    ours, theirs, lattice = game.ours, game.theirs, Lattice(rules, 2, 1)
    lines = np.ones((game.size, 1, game.size + 1, 1))  # only a farkle reads these

    def on_banking(situation: Situation) -> Chances:
        own, other = map(lattice.index_of, situation.seats)
        ends, earliest = ours.ends(own, other, theirs)[..., :1], to_steps(situation.seats[0].least_bank(rules))
        return bank_array(ends, 0, earliest, NEVER, max(len(ends), earliest + 1))[..., 0]

    def settle(own: int, other: int, their_turn: Chances) -> None:
        situation = Situation(rules, (ours.seats[own], ours.seats[other]), mover=mover)
        bank, waiting = on_banking(situation)[..., None], lines[other, 0, :, 0]
        waiting[own] = waiting[own + 1]
        for _ in range(_MOST_ROUNDS):
            assumed = waiting[own]
            turn = TurnValues(graph, bank, bank, np.array([assumed]), situation.ending.limit(situation.scores[0]))
            plans = plan_set([best_plan(turn, to_steps(situation.scores[1]) + 1)])
            waiting[own] = game.settle(own, other, ours.turn(own, other, theirs, plans, 0), their_turn)[1, 0]
            if abs(waiting[own] - assumed) <= _SETTLED:
                break

    for own, their_plans in game.lines(watcher):
        for other in reversed(range(game.size)):
            settle(own, other, theirs.turn(other, own, ours, their_plans, other))
    return ReplyValues(lines, on_banking)


def reply_values(rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher) -> ReplyValues:
    """Solve the game from one seat. `replier` plays that seat's last turn, which no opponent's habits bear on."""
    if rules.piggyback:
        return _reply_with_offers(rules, replier, opponent, mover, watcher)
    ours, theirs = TurnFollower(rules, replier, mover), TurnFollower(rules, opponent, rules.movers(2) - 1 - mover)
    lines, depths = _blank_lines(rules, theirs), 2 * len(ours.seats) - 1
    game = _unsolved(ours, theirs, lines, watcher)
    for sweep in range(1, _MOST_SWEEPS + 1):
        moved = 0.0
        for depth in reversed(range(depths)):
            if rules.penalty:
                forget_lines(game.turns)
            own = np.arange(max(depth - len(ours.seats) + 1, 0), min(depth + 1, len(ours.seats)))
            moved = max(moved, settle_cycles(game, np.column_stack([own, depth - own])))
            watcher.advance(
                Progress(f"best-reply, sweep {sweep}" if sweep > 1 else "best-reply", depths - depth, depths)
            )
        if not rules.penalty or moved <= 10 * _SETTLED:  # one sweep is exact unless scores can fall
            return ReplyValues(lines)
    raise SlowGameError(replier, opponent)
