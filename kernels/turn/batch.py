"""Play turns perfectly from Python, given what banking and farkling lead to.

`Turns` plays many unrelated turns in one go, so that Python's share of the work is spread over them all.
`TurnValues` is a single turn, which is played as a batch of one.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from farkle.kernels.compile.native import native_lanes, native_pass
from farkle.kernels.compile.passes import PassSpec
from farkle.kernels.game import NEVER, TurnGraph
from farkle.kernels.turn.exits import LayerExits
from farkle.kernels.turn.plain import PassCall, plain_spec, tops_of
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
    return PassSpec(graph, seats, 8, lanes, full=False, shortcuts=False, bank_by_state=columns > 1 and not graph.below)


class Turns(NamedTuple):
    """The `TurnValues` of many turns, with an axis of turns before the others."""

    graph: TurnGraph
    bank: Chances
    lifted: Chances
    after_farkle: Chances
    limit: Integers
    lengths: Integers  # how many totals each turn has; in `bank` and `lifted`, its last one is repeated after them
    later_farkles: Chances | None = None  # [turn, further uses spent, seat]: like `after_farkle`, under badges

    def single(self, turn: int) -> "TurnValues":
        totals = self.lengths[turn]
        bank, lifted = self.bank[turn, :totals], self.lifted[turn, :totals]
        return TurnValues(self.graph, bank, lifted, self.after_farkle[turn], int(self.limit[turn]))

    def tops(self, totals: Any = 0) -> Integers:
        """Count the totals that each turn's pass covers, if it is to get so many right: a number, or [turn]."""
        own = self.after_farkle[:, 0]
        tops = tops_of(self.graph, self.bank, self.lifted, own, self.limit, totals, self.lengths)
        return np.asarray(-(-tops // _TOP_STEP) * _TOP_STEP)

    def values(self, tops: Integers, totals: int, states: slice = slice(None)) -> Chances:
        """Find each seat's chance with best play: [turn, total, state - 1, seat]. From its top on, a turn is banked.

        A turn's result does not depend on which other turns are in its batch, to the last bit.
        """
        graph, (turns, _, columns, seats) = self.graph, self.bank.shape
        values = np.empty((turns, totals, len(graph.every[states]), seats))
        banked = first_totals(self.bank[:, :, states] if columns > 1 else self.bank, totals)
        for top in set(tops.tolist()):
            (chosen,) = (tops == top).nonzero()
            self._play(_spec(graph, seats, columns), top, chosen, states, values, must_roll=False)
            if top < totals:
                values[chosen, top:] = banked[chosen, top:]
        return values

    def outcomes(self, totals: int = 1, *, must_roll: bool = False) -> Chances:
        """Find what best play leads to, from each of the first so many totals and each state.

        Returns *outcomes*, [turn, total, state - 1, seat + 1]: each seat's chance through banking alone, and last the
        chance of a farkle. Of the chances after a farkle, only the mover's is read.
        """
        graph, (turns, _, columns, seats), own = self.graph, self.bank.shape, self.after_farkle[:, 0]
        top = int(tops_of(graph, self.bank, self.lifted, own, self.limit, totals, self.lengths).max())
        outcomes = np.empty((turns, totals, graph.size, seats + 1))
        self._play(plain_spec(graph, seats, columns), top, np.arange(turns), slice(None), outcomes, must_roll)
        outcomes[..., 0] -= outcomes[..., -1] * own[:, None, None]
        return np.maximum(outcomes, 0, out=outcomes)

    def _play(self, spec: PassSpec, top: int, chosen: Integers, states: slice, out: Chances, must_roll: bool) -> None:
        """Run a pass over the chosen turns, and write their totals below the top to `out`."""
        # The last turn fills any lanes that are left over.
        chosen = chosen.take(np.arange(-(-len(chosen) // spec.lanes) * spec.lanes), mode="clip")
        covered, compiled = slice(top + self.graph.largest_gain), native_pass(spec)
        bank = self.bank[chosen, covered]
        lifted = self.lifted[chosen, covered] if self.graph.lift or self.graph.below else bank
        call = PassCall(spec, top, bank, lifted, self.limit[chosen])
        by_lane = (call.rolled if must_roll else call.value)[: min(top, out.shape[1]), states].transpose(3, 0, 1, 2)
        groups = chosen.reshape(-1, spec.lanes)
        farkles = self.after_farkle.take(groups, axis=0).transpose(0, 2, 1)
        for number in range(len(groups)):
            call.run(farkles[number], compiled, number)
            out[groups[number], :top] = by_lane


def turns_from(graph: TurnGraph, lines: Stored, last_rows: Any, exits: Integers) -> Turns:
    """Gather the first layer of many turns. Their later layers are played here, from the last back.

    lines: [turn, row, counter, seat], the mover's seat first. last_rows: a number or [turn], the row that
    stands for all after it. exits: [turn, layer, field of `LayerExits`]. Under badges, the counter is that of the
    further uses that the mover spends.
    """
    rows, counts, seats = lines.shape[1:]
    by_place = lines.reshape(-1, seats).astype(np.float64, copy=False)
    starts = np.arange(0, len(by_place), rows * counts)
    bases, earliest, latest, limits, farkle_rows, farkle_counts = exits.T  # each is [layer, turn]
    lengths = np.maximum(last_rows - bases, earliest).max(axis=0) + 1
    # For a single turn, Python's `max` of a list takes a fraction of the time of NumPy's.
    totals, highest = np.arange(max(lengths.tolist())), np.minimum(bases + latest, last_rows)
    farkle_places = starts + np.minimum(np.maximum(farkle_rows, 0), last_rows) * counts + farkle_counts

    def layer(number: int, own: TurnGraph = graph) -> Turns:
        """Gather the layer after so many lifts, or the one that `own` ends with."""
        spent, counted = graph.uses - own.uses, totals * own.turn_percent // 100
        banked_rows = np.maximum(np.minimum(bases[number, :, None] + counted, highest[number, :, None]), 0)
        bank = by_place.take(starts[:, None] + spent + banked_rows * counts, axis=0)
        too_little = totals[: max(earliest[number].tolist())] < earliest[number, :, None]
        bank[too_little.nonzero()] = [FORBIDDEN, *[0] * (seats - 1)]
        farkled = by_place.take(farkle_places[number] + spent, axis=0)
        return Turns(own, bank[:, :, None], farkled[:, None, None], farkled, limits[number], lengths)

    if graph.below:
        return _with_uses([layer(0, own) for own in graph.layers_in_reach])
    turns = layer(0)
    for chances in play_layers(map(layer, range(len(bases) - 1, 0, -1))):
        turns = turns._replace(lifted=chances[:, :, :1])
    return turns


def _with_uses(layers: list[Turns]) -> Turns:
    """Play the layers that uses lead to, from the lowest. Returns the last of the layers, with all below it."""
    graph, (count, totals, _, seats) = layers[-1].graph, layers[-1].bank.shape
    lifted, banks = np.zeros((count, totals, graph.first, seats)), np.zeros((count, totals, graph.size, seats))
    farkles = np.zeros((count, graph.uses + 1, seats))
    for turns in layers:
        own = slice(turns.graph.first, turns.graph.size)
        banks[:, :, own], farkles[:, graph.uses - turns.graph.uses] = turns.bank, turns.after_farkle
        if turns.graph is not graph:
            turns = turns._replace(lifted=lifted[:, :, : own.start]) if own.start else turns
            lifted[:, :, own] = _up_to_lengths(turns, turns.values(turns.tops(), totals, own))
    return layers[-1]._replace(bank=banks, lifted=lifted, later_farkles=farkles)


def _up_to_lengths(turns: Turns, chances: Chances) -> Chances:
    """Repeat each turn's last total in its chances, [turn, total, ...]."""
    count, totals = chances.shape[:2]
    if turns.lengths.min() == totals:
        return chances
    return np.asarray(chances[np.arange(count)[:, None], np.minimum(np.arange(totals), turns.lengths[:, None] - 1)])


def play_layers(layers: Iterable[Turns]) -> Iterator[Chances]:
    """Work back through some layers, from the last. Yields each one's chances: [turn, total, state, seat].

    The states run from the one in which a layer is entered to START. A lift from the last layer is too rare to
    matter, so that layer's `lifted` should be its chances after a farkle. The others' are not read.
    """
    chances = None
    for turns in layers:
        if chances is not None:
            turns = turns._replace(lifted=chances[:, :, :1])
        graph, totals = turns.graph, turns.bank.shape[1]
        banks_above_top = graph.may_bank(graph.after_lift) and not graph.has_limit
        tops = turns.tops(0 if banks_above_top else turns.lengths)
        chances = _up_to_lengths(turns, turns.values(tops, totals, slice(graph.after_lift - 1, None)))
        yield chances


def chances_of(outcomes: Chances, after_farkle: Chances) -> Chances:
    """Add up each seat's whole chance: through banking, and through a farkle."""
    return outcomes[..., :-1] + outcomes[..., -1:] * after_farkle


class Mix(NamedTuple):
    """Play a turn as if the chance after a farkle were `high` with chance `weight`, else `low`."""

    low: float
    high: float
    weight: float


class TurnValues(NamedTuple):
    """Each seat's chance after each way out of one layer of a turn."""

    graph: TurnGraph
    # [total, column, seat]. There is one column, or one for each state if a bank's value depends on it.
    bank: Chances
    # [total, column, seat]: on entering a later layer; unused if the graph has none. There is one column after a lift,
    # and one for each state below the first layer's under badges.
    lifted: Chances
    after_farkle: Chances  # [seat]
    limit: int = NEVER

    def banking(self, total: int, state: int) -> Chances:
        return np.asarray(self.bank[min(total, len(self.bank) - 1), (state - 1) % self.bank.shape[1]])

    def outcomes(self, totals: int, own_after_farkle: float) -> Chances:
        """Find the outcomes of rolling at the first so many totals, with the best choices for a chance after a farkle.

        Returns [total, state - 1, seat + 1].
        """
        arrays = np.array([[own_after_farkle]]), np.array([self.limit]), np.array([len(self.bank)])
        turns = Turns(self.graph, self.bank[None], self.lifted[None], *arrays)
        return np.asarray(turns.outcomes(totals, must_roll=True)[0])

    def rolling(self, totals: int | Integers, mix: Mix | None = None) -> Chances:
        """Find each seat's chance when the mover rolls at each total: [..., state - 1, seat]."""
        count = int(np.max(totals)) + 1
        if not mix:
            return chances_of(self.outcomes(count, self.after_farkle[0])[totals], self.after_farkle)
        low, high = (self.outcomes(count, assumed)[totals] for assumed in (mix.low, mix.high))
        return chances_of(low + mix.weight * (high - low), self.after_farkle)

    def own_chances(self, totals: int = 0) -> tuple[Chances, Chances, Chances]:
        """Find the mover's chance with best play, on banking, and on rolling. Each is [total, state - 1 or column].

        The first two go on for as long as they bear on a decision, and the last has so many totals.
        """
        graph, bank, lifted = self.graph, self.bank[None, ..., :1], self.lifted[None, ..., :1]
        top = int(tops_of(graph, bank, lifted, self.after_farkle[0], self.limit, totals, len(self.bank))[0])
        call = PassCall(plain_spec(graph, 1, bank.shape[2], own=True), top, bank, lifted, self.limit)
        value = call.run(self.after_farkle[0]).value[: max(len(self.bank), len(self.lifted)), :, 0, 0]
        banked = first_totals(self.bank, len(value))[..., 0]
        value[top:] = banked[top:]
        return value, banked, call.rolled[:totals, :, 0, 0]


def mover_first(lines: Stored) -> Stored:
    """Move the mover's seat from the end of the last axis to its start."""
    return np.concatenate([lines[..., -1:], lines[..., :-1]], axis=-1) if lines.shape[-1] > 1 else lines


def turn_values(graph: TurnGraph, layers: list[LayerExits], line: Stored) -> TurnValues:
    """Gather a turn's values from its line, [row, counter, seat], in which the mover's seat is last."""
    return turns_from(graph, mover_first(line)[None], len(line) - 1, np.array([layers])).single(0)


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
