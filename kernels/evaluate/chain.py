"""Solve a two-player game in which both ways of playing are fixed: a Markov chain over the starts of turns.

A *seat number* is a score index times the number of farkle counts, plus the count. A state is the side to move and
both seat numbers. Each state has two values: side 0's chance of winning, and the mean number of turns still to come.
"""

from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.game import ENDLESS
from farkle.kernels.turn import Chances, Integers
from farkle.kernels.turn.cycle import close_cycle

VALUES = 2

_TILE = 32  # a sweep goes square by square, with this many seat numbers a side, so that it stays in the CPU's cache


class Transitions(NamedTuple):
    """Where one side's turns lead while the game goes on. Opponents against whom it plays alike share a *line*."""

    # [seat number]: its place along an axis of values. Those with no farkles counted come first, by their score index.
    places: Integers
    line: Integers  # [the other's seat number]
    # [line]: for one mover after another, the chances of banking to each score index that is above theirs
    bands: Chances
    band_starts: Integers  # [mover's seat number, and one more]
    first_bank: Integers  # [mover's seat number]: the score index at which the band begins
    farkle_chance: Chances  # [line, mover's seat number, layer]
    farkle_seat: Integers  # [mover's seat number, layer]: the mover's afterwards
    # [the other's seat number, the mover's, value]: what this turn adds, with the games that end at or past the
    # target. Where turns can begin at an offer there are no bands, and this has what every bank adds.
    settled: Chances


@subroutine
def known_part(side: Transitions, mover: int, other: int, after: Chances) -> tuple[float, float]:
    """Add up a state's two values, leaving out a farkle in the first layer.

    after: the values with the other to move, [the place of the mover's new seat, value].
    """
    line, start, stop = side.line[other], side.band_starts[mover], side.band_starts[mover + 1]
    band, banked = side.bands[line, start:stop], after[side.first_bank[mover] :]
    chance, turns, more_chance, more_turns = side.settled[other, mover, 0], side.settled[other, mover, 1], 0.0, 0.0
    for place in range(np.uint64(len(band))):  # the sums take turns, so that one need not wait for the one before
        chance, more_chance = more_chance + band[place] * banked[place, 0], chance
        turns, more_turns = more_turns + band[place] * banked[place, 1], turns
    for layer in range(1, side.farkle_seat.shape[1]):
        farkled = after[side.places[side.farkle_seat[mover, layer]]]
        chance += side.farkle_chance[line, mover, layer] * farkled[0]
        turns += side.farkle_chance[line, mover, layer] * farkled[1]
    return chance + more_chance, turns + more_turns


@subroutine
def update_pair(
    ours: Transitions, theirs: Transitions, values: Chances, first: int, second: int, outcomes: Chances, closed: Chances
) -> bool:
    """Update both states of a pair of seat numbers, side 0's first. Returns as `sweep_chain` does."""
    places = ours.places
    after_ours, after_theirs = values[1, second], values[0, first]
    we_move, they_move = after_theirs[places[second]], after_ours[places[first]]
    our_part, their_part = (
        known_part(ours, first, second, after_ours),
        known_part(theirs, second, first, after_theirs),
    )
    p, our_seat = ours.farkle_chance[ours.line[second], first, 0], ours.farkle_seat[first, 0]
    q, their_seat = theirs.farkle_chance[theirs.line[first], second, 0], theirs.farkle_seat[second, 0]
    if our_seat == first and their_seat == second:
        for side, (chance, turns), farkles in ((0, our_part, p), (1, their_part, q)):
            outcome = outcomes[side]
            outcome[0], outcome[1], outcome[2], outcome[3] = chance, 1 - farkles - chance, turns, farkles
        if close_cycle(outcomes, closed) < ENDLESS:
            return False
        we_move[0], we_move[1] = closed[0, 0], closed[0, 2]
    we_farkled, they_farkled = after_ours[places[our_seat]], after_theirs[places[their_seat]]
    for value in range(VALUES):
        if our_seat != first:
            we_move[value] = our_part[value] + p * we_farkled[value]
        they_move[value] = their_part[value] + q * they_farkled[value]
        if our_seat == first:
            we_move[value] = our_part[value] + p * they_move[value]
    return True


@kernel
def sweep_chain(ours: Transitions, theirs: Transitions, values: Chances, outcomes: Chances, closed: Chances) -> bool:
    """Update `values` from the highest seats down. Returns False if the game can go on for ever.

    values: [side to move, the mover's seat number, the other's place, value]. One sweep is exact unless
    scores can fall. Two players who both farkle are back where they were, and that cycle is closed outright.
    outcomes, [2, 4], and closed, [2, 3], are scratch for it.
    """
    seats, ends = values.shape[1], True
    for last_first in range(seats - 1, -1, -_TILE):
        for last_second in range(seats - 1, -1, -_TILE):
            for first in range(last_first, max(last_first - _TILE, -1), -1):
                for second in range(last_second, max(last_second - _TILE, -1), -1):
                    ends &= update_pair(ours, theirs, values, first, second, outcomes, closed)
    return ends
