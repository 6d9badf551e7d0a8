"""Solve the best reply to a player whose turns are fixed, by policy iteration in the lanes of the generated pass.

All chances here are the replying player's. Seat numbers are as in `chain`.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.evaluate.best_plans import OwnTurns
from farkle.kernels.evaluate.chain import Transitions, known_part
from farkle.kernels.turn import Chances
from farkle.kernels.turn.cycle import close_cycle
from farkle.kernels.turn.lanes import after_farkle, at_start, run_pass
from farkle.kernels.turn.layers import load_turns

SETTLED = 1e-12
"""The most that a chance after a farkle may still move."""

MOST_ROUNDS = 50
"""For one cycle."""

_HEADROOM = 0.1  # a turn's horizon allows for the guess to be low by this share of the losing chance


class Reply(NamedTuple):
    """The game as it is being solved."""

    turns: OwnTurns  # the replying player's: a line for each of the opponent's seat numbers, a mover for each own one
    full_pass: int
    theirs: Transitions
    stays: NDArray[np.bool_]  # [own seat number]: whether a farkle leaves it as it is
    to_move: Chances  # [own seat number, the opponent's place, value]; the second value is not used
    waiting: Chances  # [the opponent's seat number, own seat number]: the memory of the turns' lines


class Scratch(NamedTuple):
    known: Chances  # [lane]: the opponent's turn, but for a farkle that only hands the dice back
    loops: Chances  # [lane]: the chance of such a farkle
    farkle: Chances  # [lane]: the chance after one's own farkle
    chance: Chances  # [lane]: the chance when one is to move
    outcomes: Chances  # these two are for `close_cycle`
    closed: Chances


def scratch_for(turns: OwnTurns) -> Scratch:
    known, loops, farkle, chance = np.zeros((4, len(turns.highest)))
    return Scratch(known, loops, farkle, chance, np.zeros((2, 3)), np.zeros((2, 2)))


@subroutine
def _begin(game: Reply, scratch: Scratch, lane: int, own: int, other: int) -> None:
    """Put a state into a lane, with the opponent's turn from it and a first guess at the chance after a farkle."""
    theirs, turn, places = game.theirs, game.turns.lanes.turns[0, lane], game.theirs.places
    counts = game.turns.successors.chances.shape[3]
    turn[0], turn[1] = other, own
    known, loops = known_part(theirs, other, own, game.to_move[own])[0], 0.0
    farkles, their_seat = theirs.farkle_chance[theirs.line[own], other, 0], theirs.farkle_seat[other, 0]
    if their_seat == other:
        loops = farkles
    else:
        known += farkles * game.to_move[own, places[their_seat], 0]
    scratch.known[lane], scratch.loops[lane] = known, loops
    scratch.farkle[lane] = after_farkle(game.turns.successors, 0, turn, 0, 0)
    if game.stays[own]:  # the chance of being to move is taken to change as it does at the next score up
        higher, guess = own + counts, 0.5
        if higher < len(game.stays):
            guess = game.to_move[higher, places[other], 0]
            if other + counts < len(game.stays):
                guess += game.to_move[own, places[other + counts], 0] - game.to_move[higher, places[other + counts], 0]
        scratch.farkle[lane] = known + loops * min(max(guess, 0.0), 1.0)
    game.turns.highest[lane] = -1


@subroutine
def _improve(game: Reply, scratch: Scratch) -> bool:
    """Choose each lane's policy for its chance after a farkle, and close its cycle. Says whether all have settled."""
    turns, lanes, outcomes = game.turns, game.turns.lanes, scratch.outcomes
    width, outgrown, settled = len(turns.highest), False, True
    for lane in range(width):
        outgrown |= scratch.farkle[lane] > turns.highest[lane]
    if outgrown:
        for lane in range(width):
            turns.highest[lane] = scratch.farkle[lane] + _HEADROOM * (1 - scratch.farkle[lane])
        load_turns(turns.successors, 0, lanes, 0, turns.highest, turns.layers)
    for lane in range(width):
        lanes.farkle[0, 0, lane] = scratch.farkle[lane]
    run_pass(game.full_pass, lanes, 0, ())
    for lane in range(width):
        assumed, known, loops = scratch.farkle[lane], scratch.known[lane], scratch.loops[lane]
        chance, farkles = at_start(lanes, lane, 0, 2), at_start(lanes, lane, 1, 2)
        if game.stays[lanes.turns[0, lane, 1]]:  # any other farkle leads out of the cycle
            wins = max(chance - farkles * assumed, 0.0)
            outcomes[0, 0], outcomes[0, 1], outcomes[0, 2] = wins, 1 - farkles - wins, farkles
            outcomes[1, 0], outcomes[1, 1], outcomes[1, 2] = known, 1 - loops - known, loops
            close_cycle(outcomes, scratch.closed)
            chance = min(max(scratch.closed[0, 0], 0.0), 1.0)
            scratch.farkle[lane] = known + loops * chance
            settled &= abs(scratch.farkle[lane] - assumed) <= SETTLED
        scratch.chance[lane] = chance
    return settled


@kernel
def settle_depth(game: Reply, scratch: Scratch, depth: int) -> float:
    """Solve the states whose seat numbers add up to this. Returns the most that a chance moved."""
    seats, width, moved = len(game.stays), len(scratch.known), 0.0
    last = min(depth, seats - 1)
    for first in range(max(depth - seats + 1, 0), last + 1, width):
        for lane in range(width):
            own = min(first + lane, last)  # spare lanes repeat the last state
            _begin(game, scratch, lane, own, depth - own)
        for _ in range(MOST_ROUNDS):
            if _improve(game, scratch):
                break
        for lane in range(min(width, last + 1 - first)):
            own, chance = first + lane, scratch.chance[lane]
            stored = game.to_move[own, game.theirs.places[depth - own]]
            moved, stored[0] = max(moved, abs(chance - stored[0])), chance
            game.waiting[depth - own, own] = min(scratch.known[lane] + scratch.loops[lane] * chance, 1.0)
    return moved
