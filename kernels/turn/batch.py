"""Play many unrelated turns perfectly in one go, so that Python's share of the work is spread over them all.

A turn's result does not depend on which other turns are in its batch, to the last bit.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from farkle.kernels.compile.native import native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import TurnGraph
from farkle.kernels.turn.plain import PassCall, TurnValues, in_groups, tops_of
from farkle.kernels.turn.values import FORBIDDEN, Chances, Integers, Stored, first_totals

_TOP_STEP = 8  # tops are rounded up to this, and only turns with the same top share a pass

# glibc gives freed memory back to the system unless it has seen a larger block freed (see M_MMAP_THRESHOLD in
# mallopt(3)). Without this one, which is never touched, a twelfth of a batch's time goes on faulting pages in again.
np.empty(30 << 20, np.uint8)


def batch_size(graph: TurnGraph, seats: int) -> int:
    """Choose how many turns to play in one go: enough to spread Python's work, in arrays of a few megabytes."""
    return min(max(3072 // (graph.size * seats), 64), 512)


@cache
def _spec(graph: TurnGraph, seats: int, columns: int) -> PassSpec:
    """Describe the pass that gives each seat's whole chance."""
    lanes = native_lanes(8, graph.is_small)
    return PassSpec(graph, seats, 8, lanes, full=False, shortcuts=False, bank_by_state=columns > 1)


class Turns(NamedTuple):
    """The `TurnValues` of many turns, with an axis of turns before the others."""

    graph: TurnGraph
    bank: Chances
    lifted: Chances
    after_farkle: Chances
    limit: Integers
    lengths: Integers  # how many totals each turn has; in `bank` and `lifted`, its last one is repeated after them

    def single(self, turn: int) -> TurnValues:
        bank, lifted = (array[turn, : self.lengths[turn]] for array in (self.bank, self.lifted))
        return TurnValues(self.graph, bank, lifted, self.after_farkle[turn], int(self.limit[turn]))

    def tops(self, totals: Any = 0) -> Integers:
        """Count the totals that each turn's pass covers, if it is to get so many right: a number, or [turn]."""
        own = self.after_farkle[:, 0]
        tops = tops_of(self.graph, self.bank, self.lifted, own, self.limit, totals, self.lengths)
        return np.asarray(-(-tops // _TOP_STEP) * _TOP_STEP)

    def values(self, tops: Integers, totals: int, states: slice = slice(None)) -> Chances:
        """Find each seat's chance with best play: [turn, total, state - 1, seat]. From its top on, a turn is banked."""
        graph, (turns, _, columns, seats) = self.graph, self.bank.shape
        spec = _spec(graph, seats, columns)
        compiled, values = native_pass(spec), np.empty((turns, totals, len(graph.every[states]), seats))
        banked = first_totals(self.bank[:, :, states] if columns > 1 else self.bank, totals)
        for top in np.unique(tops).tolist():
            groups = in_groups(np.flatnonzero(tops == top), spec.lanes)
            chosen, covered = groups.ravel(), slice(top + graph.largest_gain)
            bank = self.bank[chosen, covered]
            call = PassCall(spec, top, bank, self.lifted[chosen, covered] if graph.lift else bank, self.limit[chosen])
            by_lane = call.value[: min(top, totals), states].transpose(3, 0, 1, 2)
            farkles = self.after_farkle[groups].transpose(0, 2, 1)
            for number, group in enumerate(groups):
                call.run(farkles[number], compiled, number)
                values[group, :top] = by_lane
            values[chosen, top:] = banked[chosen, top:]
        return values


def stacked(turns: list[TurnValues]) -> Turns:
    """Make a batch of single turns, which have one graph."""
    graph, lengths = turns[0].graph, np.array([max(len(turn.bank), len(turn.lifted)) for turn in turns])
    totals, columns = lengths.max(), max(turn.bank.shape[1] for turn in turns)
    bank = np.empty((len(turns), totals, columns, len(turns[0].after_farkle)))
    for number, turn in enumerate(turns):
        bank[number] = first_totals(turn.bank, totals)
    lifted = np.array([first_totals(turn.lifted, totals) for turn in turns]) if graph.lift else bank
    farkles, limits = np.array([turn.after_farkle for turn in turns]), np.array([turn.limit for turn in turns])
    return Turns(graph, bank, lifted, farkles, limits, lengths)


def turns_from(graph: TurnGraph, lines: Stored, last_rows: Any, exits: Integers) -> Turns:
    """Gather the first layer of many turns. Their later layers are played here, from the last back.

    lines: [turn, row, farkle count, seat], the mover's seat first. last_rows: a number or [turn], the row that
    stands for all after it. exits: [turn, layer, field of `LayerExits`].
    """
    count, rows, counts, seats = lines.shape
    by_row, starts = lines.reshape(-1, seats).astype(np.float64, copy=False), np.arange(count) * rows * counts
    last_rows = np.full(count, last_rows)
    bases, earliest, latest, limits, farkle_rows, farkle_counts = exits.transpose(2, 1, 0)  # each is [layer, turn]
    lengths = np.maximum(last_rows + 1 - bases, earliest + 1).max(axis=0)
    totals, turns = np.arange(lengths.max()), None
    for layer in reversed(range(len(bases))):
        highest = np.minimum(bases[layer] + latest[layer], last_rows)
        places = np.maximum(np.minimum(bases[layer, :, None] + totals, highest[:, None]), 0)
        bank = by_row.take(starts[:, None] + places * counts, axis=0)
        too_little = np.nonzero(totals[: earliest[layer].max()] < earliest[layer, :, None])
        bank[too_little] = [FORBIDDEN, *[0] * (seats - 1)]
        farkled = by_row[starts + farkle_rows[layer].clip(0, last_rows) * counts + farkle_counts[layer]]
        # A lift from the last layer is too rare to matter, and counts as a farkle.
        lifted = farkled[:, None, None] if turns is None else _on_entering(turns)
        turns = Turns(graph, bank[:, :, None], lifted, farkled, limits[layer], lengths)
    assert turns
    return turns


def _on_entering(turns: Turns) -> Chances:
    """Find the chances on entering a layer, which are `lifted` for the layer before."""
    graph, totals = turns.graph, turns.bank.shape[1]
    state = slice(graph.after_lift - 1, graph.after_lift)
    if graph.may_bank(graph.after_lift) and not graph.has_limit:
        values = turns.values(turns.tops(), totals, state)
    else:  # the totals above the top are not simply banked
        values = turns.values(turns.tops(turns.lengths), totals, state)
    own_totals = np.minimum(np.arange(totals), turns.lengths[:, None] - 1)
    return np.asarray(values[np.arange(len(values))[:, None], own_totals])
