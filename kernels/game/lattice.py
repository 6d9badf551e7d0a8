"""Number the positions that a table stores, and cut them into blocks.

A position is one index per seat, mover first, into the scores that a player can have below the
target. A farkle rotates it; its rotations are a *cycle*. A block with its rotations is one task.
Each seat also has a counter, of farkles in a row or of a badge's spent uses. A block holds all counts of its scores.
Under equal turns or with unlike seats a position also says which seat is to move, so no two rotations are alike.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import gcd, prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.points import STEP
from farkle.kernels.game.position import Seat, first_step
from farkle.kernels.game.rules import Rules

MOST_CHAIN_ENTRIES = 150_000_000
"""Positions times scores, in a game that is solved outright. That can take up to about 2 GB."""

Block = tuple[int, ...]
"""A block's number along each seat's axis."""


def rotated(items: tuple[int, ...], places: int = 1) -> tuple[int, ...]:
    """Rotate the seats to how they stand that many turns later."""
    places %= len(items)
    return items[places:] + items[:places]


class Rotation(NamedTuple):
    """A block or a position as one of its players sees it."""

    mover: int  # that player's seat where it matters, else 0
    numbers: tuple[int, ...]  # the block's, or the position's indices; the mover's first


@dataclass(frozen=True)
class Lattice:
    """The positions below the target, as a grid with one axis of scores for each seat."""

    rules: Rules
    players: int
    block_size: int  # scores along each edge of a block

    @property
    def _has_off_board_index(self) -> int:
        """1 if index 0 is the newcomer's alone, with the other scores following in steps; else 0."""
        return int(not self.rules.penalty or self.rules.opening > 0)

    @cached_property
    def lowest_on_board(self) -> int:
        """The lowest score, in points, from which indices and scores rise together."""
        return first_step(self.rules) * STEP

    @cached_property
    def scores(self) -> NDArray[np.int64]:
        """The scores along each axis, in points. A game of rounds has none, since only its leads are stored."""
        if self.rules.rounds:
            return np.zeros(0, np.int64)
        on_board = range(self.lowest_on_board, self.rules.target, STEP)
        return np.array([*[0] * self._has_off_board_index, *on_board], np.int64)

    @property
    def size(self) -> int:
        return len(self.scores)

    @property
    def score_tuples(self) -> int:
        return int(self.size**self.players)

    @cached_property
    def movers(self) -> int:
        return self.rules.movers(self.players)

    def rotations(self, numbers: tuple[int, ...]) -> list[Rotation]:
        """List the distinct rotations of a block or a position, in playing order from the first seat's."""
        return list(dict.fromkeys(Rotation(turn % self.movers, rotated(numbers, turn)) for turn in range(len(numbers))))

    def rotation_count(self, numbers: tuple[int, ...]) -> int:
        """Count the `rotations`, which is the number of turns after which the same one comes round again."""
        for turns in range(self.movers, self.players, self.movers):
            if rotated(numbers, turns) == numbers:
                return turns
        return self.players

    def canonical_block(self, block: Block) -> Block:
        """The block whose task solves this one: the least of its rotations that have the first seat to move."""
        return min([block[turn:] + block[:turn] for turn in range(0, self.players, self.movers)])

    def mix_key(self, position: Rotation) -> tuple[int, ...]:
        """The name under which a position's mix is recorded."""
        return (*position.numbers, position.mover) if self.movers > 1 else position.numbers

    def position_of(self, mix_key: tuple[int, ...]) -> Rotation:
        return Rotation(mix_key[-1] if self.movers > 1 else 0, mix_key[: self.players])

    @cached_property
    def counter_values(self) -> list[int]:
        """[seat]: how many values its counter takes. An array's axis has room for the most, and repeats the last."""
        return [self.rules.for_seat(seat).counter_values for seat in range(self.players)]

    @property
    def positions(self) -> int:
        return self.movers * self.score_tuples * prod(self.counter_values)

    @property
    def can_be_solved_outright(self) -> bool:
        """Whether the Markov chain of a two-player game fits in memory. A position can lead to every score."""
        return self.positions // self.movers * self.size <= MOST_CHAIN_ENTRIES

    def index_of(self, seat: Seat) -> int:
        """A seat's place on an axis; scores from the target upward continue past its end."""
        if not seat.on_board or (seat.score == 0 and not self.rules.penalty):
            return 0
        return (seat.score - self.lowest_on_board) // STEP + self._has_off_board_index

    def seat_at(self, index: int, counter: int = 0) -> Seat:
        farkles, spent = (counter, 0) if self.rules.penalty else (0, counter)
        return Seat(int(self.scores[index]), farkles, index > 0 or not self.rules.opening, spent)

    def seat_number(self, seat: Seat) -> int:
        """Number a seat by its score's index, and then by its counter."""
        return self.index_of(seat) * self.rules.counter_values + seat.counter

    @property
    def numbered_seats(self) -> list[Seat]:
        """List the seats by their `seat_number`. Off the board there is no farkle count, so that seat repeats."""
        seats = (self.seat_at(*place) for place in product(range(self.size), range(self.rules.counter_values)))
        return [seat if seat.on_board else seat._replace(farkles=0) for seat in seats]

    @property
    def blocks_per_axis(self) -> int:
        return -(-self.size // self.block_size)

    @property
    def block_depths(self) -> int:
        return self.players * (self.blocks_per_axis - 1) + 1 if self.size else 0

    def block_of(self, indices: tuple[int, ...]) -> Block:
        return tuple(index // self.block_size for index in indices)

    def depth_of(self, block: Block) -> int:
        """How many blocks lie between this one and the endgame's."""
        return self.block_depths - 1 - sum(block)

    def span(self, block_number: int) -> slice:
        """The indices that a block covers along one axis."""
        return slice(block_number * self.block_size, min((block_number + 1) * self.block_size, self.size))

    def spans(self, block: Block) -> tuple[slice, ...]:
        return tuple(map(self.span, block))

    @cached_property
    def blocks_by_depth(self) -> list[list[Block]]:
        """For each depth, the blocks that stand for their rotations."""
        depths: list[list[Block]] = [[] for _ in range(self.block_depths)]
        for block in product(range(self.blocks_per_axis), repeat=self.players):
            if block == self.canonical_block(block):
                depths[self.depth_of(block)].append(block)
        return depths

    @cached_property
    def block_counts(self) -> list[int]:
        """Count each depth's entries of `blocks_by_depth` without listing them, which takes seconds in a large game.

        By Burnside's lemma that is the mean, over the rotations, of how many blocks a rotation leaves as they are.
        """
        turns, unchanged = range(0, self.players, self.movers), np.zeros(self.block_depths, np.int64)
        for turn in turns if self.size else ():
            free = gcd(turn, self.players)  # the seats whose numbers are free; the other seats repeat them
            by_sum = np.ones(1, np.int64)
            for _ in range(free):
                by_sum = np.convolve(by_sum, np.ones(self.blocks_per_axis, np.int64))
            unchanged[:: self.players // free] += by_sum
        return [int(count) for count in unchanged // len(turns)]

    def blocks_ahead(self, block: Block) -> set[Block]:
        """List the blocks one depth nearer the endgame that must be solved before this one."""
        return {
            self.canonical_block((*block[:seat], number + 1, *block[seat + 1 :]))
            for seat, number in enumerate(block)
            if number + 1 < self.blocks_per_axis
        }
