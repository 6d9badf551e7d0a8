"""Solve a two-player game in which both ways of playing are fixed: a Markov chain over the starts of turns.

A *seat number* is a score index times the number of values that a counter takes, plus the counter. A state is the side
to move and both seat numbers. It has two values: side 0's chance of winning, and the mean number of turns to come.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from farkle.kernels.compile.jit import kernel, subroutine
from farkle.kernels.evaluate.follow import Follower, TurnEnds
from farkle.kernels.evaluate.turn_set import turn_set
from farkle.kernels.game import ENDLESS, STEP, Lattice, Rules, TurnGraph, newcomer, to_steps, turn_graph
from farkle.kernels.turn import Chances, Integers

VALUES = 2

_TILE = 32  # a sweep goes square by square, with this many seat numbers a side, so that it stays in the CPU's cache


class Transitions(NamedTuple):
    """Where one side's turns lead while the game goes on. Opponents against whom it plays alike share a *line*."""

    # [seat number]: its place along an axis of values. They are in the order of the counter, and then of the score.
    places: Integers
    line: Integers  # [the other's seat number]
    # [line]: for one mover after another, the chances of banking to each score index that is above theirs.
    # Under badges a band has every later place, since spending a use raises the counter.
    bands: Chances
    band_starts: Integers  # [mover's seat number, and one more]
    first_bank: Integers  # [mover's seat number]: the place at which the band begins
    farkle_chance: Chances  # [line, mover's seat number, layer]
    farkle_seat: Integers  # [mover's seat number, layer]: the mover's afterwards
    # [the other's seat number, the mover's, value]: what this turn adds, with the games that end at or past the
    # target. Where turns can begin at an offer there are no bands, and this has what every bank adds.
    settled: Chances


class Side:
    """Lays out one side's turns as transitions. `line` is as it is there."""

    def __init__(self, rules: Rules, mover: int, line: Sequence[int], graph: TurnGraph | None = None) -> None:
        """`graph` is that of the side's turns, if they spend uses."""
        lattice, lines, self._target = Lattice(rules, 2, 1), max(line) + 1, to_steps(rules.target)
        self.follower, self.lattice = Follower(graph or turn_graph(rules.for_seat(mover))), lattice
        # Below the target, a turn's layers and limits are the same against any opponent.
        self.turns = turn_set(rules, mover, [(seat, newcomer(rules)) for seat in lattice.numbered_seats])
        scores, farkled_to = self.turns.layers.score, self.turns.farkled_to
        self.farkle_seats = np.array([list(map(lattice.seat_number, seats)) for seats in self.turns.after_farkle])
        first_banks = np.maximum(scores[:, :1] + 1, to_steps(lattice.lowest_on_board))
        self._in_band = np.arange(scores.min(), self._target) >= first_banks  # [mover, column of `TurnEnds.banked`]
        self._in_band &= not rules.piggyback  # see `offer_turns`
        self._below, stop = self._in_band.shape[1], lattice.size
        places = np.arange(len(line)).reshape(rules.counter_values, -1).T.ravel()
        if rules.most_uses:
            self._in_band, stop = np.arange(len(line)) > places[:, None], len(line)
        self._transitions = Transitions(
            places=places,
            line=np.array(line),
            bands=np.zeros((lines, np.count_nonzero(self._in_band))),
            band_starts=np.append(0, self._in_band.sum(axis=1).cumsum()),
            first_bank=stop - self._in_band.sum(axis=1),
            farkle_chance=np.zeros((lines, *farkled_to.shape)),
            farkle_seat=np.where(farkled_to < self._target, self.farkle_seats, 0),
            settled=np.empty(0),
        )

    def add_line(self, line: int, ends: TurnEnds) -> Chances:
        """Enter how a line's turns end. Returns the chances of ending at or past the target, [mover, steps past it]."""
        scores, farkled_to, below = ends.banked, self.turns.farkled_to, self._below
        if scores.shape[1] < (columns := max(below + 1, farkled_to.max() + 1 - ends.lowest)):
            scores = np.pad(scores, ((0, 0), (0, columns - scores.shape[1])))
        # After a lift, even a farkle can leave the mover past the target.
        turns, _ = past = np.nonzero(farkled_to >= self._target)
        np.add.at(scores, (turns, farkled_to[past] - ends.lowest), ends.farkled[past])
        banked = self._by_place(scores, ends) if self.lattice.rules.most_uses else scores[:, :below]
        self._transitions.bands[line] = banked[self._in_band]
        self._transitions.farkle_chance[line] = ends.farkled * (farkled_to < self._target)
        return scores[:, below:]

    def _by_place(self, banked: Chances, ends: TurnEnds) -> Chances:
        """Lay out how turns end under badges: [mover, place]. Those that win by a use are added to `banked`.

        banked: [mover, score in steps], up to the target at least. `ends.spending` must reach that far too.
        """
        layers, target, movers = self.turns.layers, self._target, np.arange(len(banked))
        by_counter = np.zeros((len(banked), self.lattice.rules.counter_values + ends.spending.shape[1], 2 * target + 1))
        by_counter[movers, layers.spent, :target] = banked[:, :target]
        for further in range(1, ends.spending.shape[1]):
            scores = layers.score + np.arange(target + 1)
            by_counter[movers[:, None], layers.spent[:, None] + further, scores] = ends.spending[:, further]
        banked[:, target] += by_counter[:, :, target:].sum(axis=(1, 2))
        by_index = by_counter[:, : self.lattice.rules.counter_values, self.lattice.scores // STEP]
        return np.asarray(by_index.reshape(len(banked), -1))

    def transitions(self) -> Transitions:
        """Give the transitions for one game, with nothing `settled` yet. All games share the lines, even later ones."""
        seats = len(self._transitions.line)
        return self._transitions._replace(settled=np.zeros((seats, seats, VALUES)))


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
def update_pair(ours: Transitions, theirs: Transitions, values: Chances, first: int, second: int) -> bool:
    """Update both states of a pair of seat numbers, side 0's first. Returns as `sweep_chain` does."""
    places = ours.places
    after_ours, after_theirs = values[1, second], values[0, first]
    we_move, they_move = after_theirs[places[second]], after_ours[places[first]]
    our_part = known_part(ours, first, second, after_ours)
    their_part = known_part(theirs, second, first, after_theirs)
    p, our_seat = ours.farkle_chance[ours.line[second], first, 0], ours.farkle_seat[first, 0]
    q, their_seat = theirs.farkle_chance[theirs.line[first], second, 0], theirs.farkle_seat[second, 0]
    # Two players who both farkle may be back where they were. That cycle is closed outright.
    is_cycle, leaves = our_seat == first and their_seat == second, 1 - p + p * (1 - q)
    we_farkled, they_farkled = after_ours[places[our_seat]], after_theirs[places[their_seat]]
    for value in range(VALUES):
        if is_cycle:
            we_move[value] = (our_part[value] + p * their_part[value]) / leaves
        elif our_seat != first:
            we_move[value] = our_part[value] + p * we_farkled[value]
        they_move[value] = their_part[value] + q * they_farkled[value]
        if our_seat == first:
            we_move[value] = our_part[value] + p * they_move[value]
    return not is_cycle or leaves >= ENDLESS


@kernel
def sweep_chain(ours: Transitions, theirs: Transitions, values: Chances, order: Integers) -> bool:
    """Update `values`, with each side's seat numbers in some order. Returns False if the game can go on for ever.

    values: [side to move, the mover's seat number, the other's place, value]. One sweep from the highest seat
    numbers down is exact unless scores can fall.
    """
    ends = True
    for first_tile in range(0, len(order), _TILE):
        for second_tile in range(0, len(order), _TILE):
            for first in order[first_tile : first_tile + _TILE]:
                for second in order[second_tile : second_tile + _TILE]:
                    ends &= update_pair(ours, theirs, values, first, second)
    return ends
