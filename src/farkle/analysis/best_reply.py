"""Work out the best reply to a strategy in a two-player game.

The opponent's turns are fixed, so each is a row of chances. The replying player's are solved with the ordinary
pass, from the end of the game back. All chances here are the replying player's.
"""

from functools import partial

import numpy as np

from farkle.advice.known_opponent import ReplyValues
from farkle.analysis.compare import SlowGameError
from farkle.analysis.offer_rows import offer_turns
from farkle.analysis.turn_rows import TurnFollower
from farkle.kernels.evaluate.best_plans import forget_lines, lattice_exits, own_pass, own_turns
from farkle.kernels.evaluate.chain import VALUES
from farkle.kernels.evaluate.offer_turns import OfferTurns, look_up_banks
from farkle.kernels.game import FARKLE, Lattice, Rules, Situation, ending_of, safe_lead, seat_after, to_steps
from farkle.kernels.solve.policy_iteration import Passes, workspace
from farkle.kernels.solve.reply import Reply, ReplyOffers, settle_cycles
from farkle.kernels.turn import Chances, bank_array
from farkle.kernels.turn.offers import totals_past_banks
from farkle.pipeline.progress import Progress, Watcher
from farkle.strategies.strategy import Strategy

_SETTLED = 1e-12  # the most that a chance after a farkle may still move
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
    transitions = theirs.transitions()
    for own in () if rules.piggyback else range(len(seats)):  # turns with offers are added as the game is solved
        transitions.settled[own, :, 0] = theirs.settled(own, ours)[:, 1]
        watcher.advance(Progress("the opponent's turns", own + 1, len(seats)))
    turns = own_turns(own_rules, lattice_exits(own_rules, seats), lines.reshape(len(seats), -1, counts))
    # A full pass gives two components on rolling. Those of the chance come first.
    turns = turns._replace(lanes=turns.lanes._replace(rolled=turns.lanes.rolled.repeat(2, axis=-1)))
    full = np.array([own_pass(own_rules, full=True)])
    farkled = [lattice.seat_number(seat_after(ending_of(rules), seat, FARKLE)) for seat in seats]
    return Reply(
        turns=turns,
        passes=Passes(full, full, turns.layers, _SETTLED),
        work=workspace(2, len(turns.highest)),
        theirs=transitions,
        stays=np.equal(farkled, range(len(seats))),
        to_move=np.ones((len(seats), len(seats), VALUES)),
        waiting=lines.reshape(len(seats), -1),
    )


def _on_banking(banks: OfferTurns, situation: Situation) -> Chances:
    """Give `ReplyValues.with_offers`."""
    own, other = map(Lattice(situation.rules, 2, 1).index_of, situation.seats)
    look_up_banks(banks, own, other)
    ends, earliest = banks.ends[banks.steps[own] :, :, :1], to_steps(situation.seats[0].least_bank(situation.rules))
    return bank_array(ends, earliest, max(len(ends), earliest + 1))[..., 0]


def reply_values(rules: Rules, replier: Strategy, opponent: Strategy, mover: int, watcher: Watcher) -> ReplyValues:
    """Solve the game from one seat. `replier` plays that seat's last turn, which no opponent's habits bear on."""
    ours, theirs = TurnFollower(rules, replier, mover), TurnFollower(rules, opponent, rules.movers(2) - 1 - mover)
    seats, lines = ours.seats, _blank_lines(rules, theirs)
    game, depths, offers = _unsolved(ours, theirs, lines, watcher), 2 * len(seats) - 1, None
    if rules.piggyback:
        turns = offer_turns(theirs, ours, len(seats), len(game.work.chances))
        game = game._replace(theirs=turns.transitions)
        offers = ReplyOffers(offer_turns(ours, theirs, len(seats)), turns, totals_past_banks(rules))
    for sweep in range(1, _MOST_SWEEPS + 1):
        moved = 0.0
        for depth in reversed(range(depths)):
            if rules.penalty:
                forget_lines(game.turns)
            own = np.arange(max(depth - len(seats) + 1, 0), min(depth + 1, len(seats)))
            cycles = np.column_stack([own, depth - own])
            plans = theirs.plans([(seats[other], seats[own]) for own, other in cycles.tolist()]) if offers else None
            moved = max(moved, settle_cycles(game, cycles, offers, plans))
            watcher.advance(
                Progress(f"best-reply, sweep {sweep}" if sweep > 1 else "best-reply", depths - depth, depths)
            )
        if not rules.penalty or moved <= 10 * _SETTLED:  # one sweep is exact unless scores can fall
            return ReplyValues(lines, partial(_on_banking, offers.ours) if offers else None)
    raise SlowGameError(replier, opponent)
