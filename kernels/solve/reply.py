"""Solve the best reply to a player whose turns are fixed, by policy iteration in the lanes of the generated pass.

All chances here are the replying player's, who is player 0 of each cycle. A cycle is the two seat numbers, as in
`chain`. Only that player's turn needs a pass, since the opponent's outcome is known.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.evaluate.best_plans import OwnTurns
from farkle.kernels.evaluate.chain import Transitions, known_part
from farkle.kernels.evaluate.offer_turns import OfferTurns, add_turn, look_up_banks, pair_number, store_offers
from farkle.kernels.solve.policy_iteration import Passes, Workspace, play_turn
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.cycle import close_cycle
from farkle.kernels.turn.lanes import EARLIEST, LIMIT, after_farkle, at_start
from farkle.kernels.turn.values import FORBIDDEN

_MOST_ROUNDS = 50  # for one cycle


class Reply(NamedTuple):
    """The game as it is being solved."""

    turns: OwnTurns  # the replying player's: a line for each of the opponent's seat numbers, a mover for each own one
    passes: Passes  # its tolerance is the most that a chance after a farkle may still move
    work: Workspace
    theirs: Transitions
    stays: NDArray[np.bool_]  # [own seat number]: whether a farkle leaves it as it is
    to_move: Chances  # [own seat number, the opponent's place, value]; the second value is not used
    waiting: Chances  # [the opponent's seat number, own seat number]: the memory of the turns' lines


class ReplyOffers(NamedTuple):
    """What a game adds if its turns can begin at an offer. Given None for this, numba compiles no code for offers."""

    ours: OfferTurns
    theirs: OfferTurns
    further: int  # the totals that a pass covers past the last of a turn's banks


@subroutine
def _begin(game: Reply, lane: int, own: int, other: int) -> None:
    """Put a cycle into a lane, with the opponent's outcome and a first guess at the chance after a farkle."""
    theirs, work, turn, places = game.theirs, game.work, game.turns.lanes.turns[0, lane], game.theirs.places
    counts, outcome = game.turns.successors.chances.shape[3], work.outcomes[lane, 1]
    turn[0], turn[1] = other, own
    known, loops = known_part(theirs, other, own, game.to_move[own])[0], 0.0
    farkles, their_seat = theirs.farkle_chance[theirs.line[own], other, 0], theirs.farkle_seat[other, 0]
    if their_seat == other:  # the farkle only hands the dice back
        loops = farkles
    else:
        known += farkles * game.to_move[own, places[their_seat], 0]
    outcome[0], outcome[1], outcome[2] = known, 1 - loops - known, loops
    work.farkle[0, lane], work.loaded_for[0, lane] = after_farkle(game.turns.successors, 0, turn, 0, 0), -1
    if game.stays[own]:  # the chance of being to move is taken to change as it does at the next score up
        higher, guess = own + counts, 0.5
        if higher < len(game.stays):
            guess = game.to_move[higher, places[other], 0]
            if other + counts < len(game.stays):
                guess += game.to_move[own, places[other + counts], 0] - game.to_move[higher, places[other + counts], 0]
        work.farkle[0, lane] = known + loops * min(max(guess, 0.0), 1.0)


@subroutine
def _load_banks(game: Reply, offers: ReplyOffers, cycles: Integers) -> None:
    """Load banks whose values depend on how the opponent answers each offer. They serve any chance after a farkle."""
    lanes, exits, banks, top = game.turns.lanes, game.turns.successors.exits[0], offers.ours, 0
    for lane in range(len(cycles)):
        own, other = cycles[lane, 0], cycles[lane, 1]
        top = max(top, len(banks.ends) - banks.steps[own], exits[own, 0, 0, EARLIEST] + 1, banks.steps[other] + 1)
    lanes.top[0], states = top + offers.further, banks.ends.shape[1]
    for lane in range(len(cycles)):
        own, link = cycles[lane, 0], exits[cycles[lane, 0], 0, 0]
        look_up_banks(banks, own, cycles[lane, 1])
        for total in range(lanes.top[0] + lanes.constants.largest_gain):
            end = banks.ends[min(banks.steps[own] + total, len(banks.ends) - 1)]
            for state in range(states):
                lanes.bank[0, 0, total * states + state, lane] = FORBIDDEN if total < link[EARLIEST] else end[state, 0]
        lanes.limit[0, lane], game.work.loaded_for[0, lane] = link[LIMIT], np.inf


@subroutine
def _store_offers(game: Reply, offers: ReplyOffers, lane: int, own: int, other: int) -> None:
    """Store what each player's offers to a solved cycle are worth. The replying player takes those that gain."""
    chance, banks, rolled = game.work.chances[lane, 0, 0], offers.theirs, game.turns.lanes.rolled[0]
    store_offers(offers.ours, offers.theirs.begun[lane], other, own, 1 - chance, 0.0)
    for before in range(other):
        stored, total = banks.below_target[own, pair_number(before, other)], banks.steps[other] - banks.steps[before]
        for state in range(len(stored)):
            stored[state, 0] = 1 - (max(chance, rolled[total, state, lane]) if banks.may_take[own] else chance)


@subroutine
def _improve(game: Reply, cycles: Integers) -> bool:
    """Choose each lane's policy for its chance after a farkle, and close its cycle. Says whether all have settled."""
    lanes, work, settled = game.turns.lanes, game.work, True
    play_turn(game.turns.successors, cycles, 0, game.passes.full, game.passes, lanes, work)
    for lane in range(len(cycles)):
        outcomes, chances, assumed = work.outcomes[lane], work.chances[lane], work.farkle[0, lane]
        chance, farkles = at_start(lanes, lane, 0, 2), at_start(lanes, lane, 1, 2)
        if game.stays[cycles[lane, 0]]:  # any other farkle leads out of the cycle
            wins = max(chance - farkles * assumed, 0.0)
            outcomes[0, 0], outcomes[0, 1], outcomes[0, 2] = wins, 1 - farkles - wins, farkles
            close_cycle(outcomes, chances)
            chance = min(max(chances[0, 0], 0.0), 1.0)
            work.farkle[0, lane] = outcomes[1, 0] + outcomes[1, 2] * chance
            settled &= abs(work.farkle[0, lane] - assumed) <= game.passes.tolerance
        chances[0, 0], chances[1, 0] = chance, min(outcomes[1, 0] + outcomes[1, 2] * chance, 1.0)
    return settled


@kernel
def settle_cycles(game: Reply, cycles: Integers, offers: ReplyOffers | None, plans: Any) -> float:
    """Solve cycles that do not lead to each other, [cycle, player]. Returns the most that a chance moved.

    With offers, the opponent's turns are worked out here, from a `PlanSet` with a plan for each cycle.
    """
    width, moved = len(game.work.chances), 0.0
    for first in range(0, len(cycles), width):
        group = cycles[first : first + width]
        for lane in range(len(group)):
            if offers is not None:
                add_turn(offers.theirs, plans, first + lane, group[lane, 1], group[lane, 0], lane, False)
            _begin(game, lane, group[lane, 0], group[lane, 1])
        if offers is not None:
            _load_banks(game, offers, group)
        for _ in range(_MOST_ROUNDS):
            if _improve(game, group):
                break
        for lane in range(len(group)):
            own, other, chances = group[lane, 0], group[lane, 1], game.work.chances[lane]
            stored = game.to_move[own, game.theirs.places[other]]
            moved = max(moved, abs(chances[0, 0] - stored[0]))
            stored[0], game.waiting[other, own] = chances[0, 0], chances[1, 0]
            if offers is not None:
                _store_offers(game, offers, lane, own, other)
    return moved
