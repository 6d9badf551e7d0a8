"""Solve and check the blocks of a two-player game under piggybacking.

Besides its chances, a position stores its *offers*: the mover's chance on rolling at each turn total and
hand that the other player can have banked. The total is given by the score that they banked it from.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import (
    FULL,
    STEP,
    Block,
    Lattice,
    Rotation,
    Situation,
    ending_of,
    further_totals,
    hands_of,
    safe_lead,
)
from farkle.kernels.solve.block import BlockResult, Sources
from farkle.kernels.solve.certificate import Findings, findings_of
from farkle.kernels.turn import Chances, Integers, Stored, bank_array, exits_of
from farkle.kernels.turn.offers import (
    OfferPass,
    OfferTurn,
    changing_totals,
    offers_by_total,
    totals_that_differ,
    with_offers,
)

ReadOffers = Callable[[int, tuple[slice, ...]], Stored]
"""From the mover's seat and a region of [mover's score, other's score, other's score before], gives [..., hand]."""

_TOLERANCE = 1e-12  # the most that a chance after a farkle may still move
_ROUNDS = 50


class _Turns:
    """What the turns of one rotation of a block lead to. Rows are the mover's scores, from the block's first."""

    def __init__(self, lattice: Lattice, rotation: Rotation, first: int, sources: Sources, offers: ReadOffers) -> None:
        """The rows below index `first` are left to be solved."""
        self.lattice, self.mover = lattice, rotation.mover
        self.own, self.other = own, other = lattice.spans(rotation.numbers)
        unsolved = ((0, 0), (first - own.start, 0), (0, 0))
        # [other's cell, row, seat], the mover's seat last
        self.lines = np.pad(sources.lines(self.mover, (other,), first)[:, 0, :, 0], unsolved)
        # [other's cell, row, mover's cell, hand - 1]
        ahead = offers((self.mover + 1) % lattice.movers, (other, slice(first, None), own))
        self.offers = np.pad(ahead, (*unsolved, (0, 0)))

    def exits(self, cell: int, other: int) -> tuple[Chances, Chances]:
        """Gather one turn's bank array without offers, [total, seat], and its `offers_by_total`."""
        lattice, line = self.lattice, self.lines[other, :, ::-1]
        seats = lattice.seat_at(self.own.start + cell), lattice.seat_at(self.other.start + other)
        exits = exits_of(lattice.rules, seats[0], lambda seat: lattice.index_of(seat) - self.own.start, False, None)
        totals = totals_that_differ(lattice.rules, max(len(line) - exits.base, exits.earliest + 1))
        pair, stored = Situation(lattice.rules, seats, mover=self.mover), self.offers[other, cell + 1 :, cell]
        return bank_array(line, exits.base, exits.earliest, exits.latest, totals), offers_by_total(pair, stored, totals)

    def offered_totals(self, other: int) -> Integers:
        """List the total that the other player banked, in steps, for each score that they can have come from."""
        index, scores = self.other.start + other, self.lattice.scores
        return np.asarray((scores[index] - scores[:index]) // STEP)

    def may_piggyback(self, cell: int) -> bool:
        return self.lattice.seat_at(self.own.start + cell).may_piggyback(self.lattice.rules)


def _close_cycle(both: OfferPass, after_farkle: Chances) -> tuple[Chances, Chances, float]:
    """Settle the two turns of a cycle by policy iteration, from a guess at each mover's chance after a farkle.

    Returns that chance, what rolling gives, and how far the last round still moved the chance.
    """
    for _ in range(_ROUNDS):
        rolled = both.rolling(after_farkle)
        own, farkles = rolled[0, FULL]
        # One mover's chance after a farkle is the other's chance of losing.
        wins = own - farkles * after_farkle  # through banking
        loses = 1 - farkles - wins
        solved = np.maximum(loses[::-1] + farkles[::-1] * wins, 0) / (1 - farkles.prod())
        moved, after_farkle = float(np.abs(solved - after_farkle).max()), solved
        if moved <= _TOLERANCE:
            break
    return after_farkle, rolled[:, :, 0], moved


def solve_block_with_offers(
    lattice: Lattice, block: Block, work_list: NDArray[np.int32], sources: Sources, read_offers: ReadOffers
) -> BlockResult:
    """Solve the cycles of a work list, in its order. The two turns of a cycle share a pass."""
    rules, hands, rotations = lattice.rules, hands_of(lattice.rules), lattice.rotations(block)
    spec = PassSpec(hands, seats=1, itemsize=8, lanes=2, full=True, shortcuts=False, offers=True)
    inputs = [_Turns(lattice, part, lattice.span(part.numbers[0]).stop, sources, read_offers) for part in rotations]
    result = BlockResult()
    for rotation, turns in zip(rotations, inputs, strict=True):
        cells = turns.own.stop - turns.own.start, turns.other.stop - turns.other.start
        result.chances[rotation] = np.full((*cells, 2), np.nan, turns.lines.dtype)
        result.offers[rotation] = np.zeros((*cells, turns.other.stop, hands.full), turns.lines.dtype)
    # Perfect play banks long before a turn that is played for its total alone would. `verify` goes twice as far.
    tail = max(further_totals(rules), safe_lead(rules, 2) if ending_of(rules).has_final_round else 0)
    for first, second in zip(*(cells.tolist() for cells in np.divmod(work_list, lattice.block_size)), strict=True):
        cycle = [(0, first, second), (-1, second, first)]
        banks, offered_totals = [], [inputs[turn].offered_totals(other) for turn, _, other in cycle]
        for turn, cell, other in cycle:
            bank, offered = inputs[turn].exits(cell, other)
            banks.append(np.minimum(bank[:, :1], 1 - offered))
        highest = [changing_totals(bank) for bank in banks] + [
            totals[0] + 1 for totals in offered_totals if len(totals)
        ]
        rows = np.arange(max(map(len, banks)))
        lanes = np.stack([bank.take(rows, axis=0, mode="clip") for bank in banks], axis=-1)[:, :, None]
        guess = np.array([inputs[turn].lines[other, cell + 1, 1] for turn, cell, other in cycle], float)
        after_farkle, rolled, moved = _close_cycle(OfferPass(spec, lanes, max(highest) + tail), guess)
        result.regret = max(result.regret, moved)
        result.unsettled_cycles += moved > _TOLERANCE
        for lane, (turn, cell, other) in enumerate(cycle):
            before, totals = inputs[-1 - turn], offered_totals[lane]
            chances = rolled[0, FULL, lane], after_farkle[1 - lane]
            result.chances[rotations[turn]][cell, other] = before.lines[cell, other] = chances
            if inputs[turn].may_piggyback(cell):
                offers = result.offers[rotations[turn]][cell, other]
                offers[: len(totals)] = rolled[totals, :, lane]
                before.offers[cell, other] = offers[before.own]
    return result


def certify_block_with_offers(
    lattice: Lattice, rotation: Rotation, sources: Sources, read_offers: ReadOffers
) -> tuple[Findings, tuple[int, ...]]:
    """Play a block's turns again for both seats. Returns the worst faults, and the scores that are furthest off."""
    turns = _Turns(lattice, rotation, lattice.span(rotation.numbers[0]).start, sources, read_offers)
    stored = sources.finished(rotation.mover, (turns.own, turns.other))[:, 0, :, 0]
    offers = read_offers(rotation.mover, (turns.own, turns.other, slice(turns.other.stop)))
    best, residual = np.zeros((2, *stored.shape[:2]))
    for cell, other in product(*map(range, stored.shape[:2])):
        bank, offered = turns.exits(cell, other)
        after_farkle = turns.lines[other, cell, ::-1].astype(np.float64)
        turn = OfferTurn(hands_of(lattice.rules), with_offers(bank, bank[:, 1], offered), after_farkle)
        rolled = turn.rolling(np.append(0, turns.offered_totals(other)))
        expected = rolled[1:, :, 0] * turns.may_piggyback(cell)
        best[cell, other] = rolled[0, FULL, 0]
        gaps = rolled[0, FULL] - stored[cell, other], expected - offers[cell, other, : len(expected)]
        residual[cell, other] = max(np.abs(gap).max(initial=0) for gap in gaps)
    furthest = np.add(np.unravel_index(residual.argmax(), residual.shape), (turns.own.start, turns.other.start))
    return findings_of(stored.reshape(-1, 2), best.ravel(), residual.ravel()), tuple(lattice.scores[furthest].tolist())
