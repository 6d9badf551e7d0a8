"""Gather from a table the turns of many positions, in batches. It is `TurnSuccessors` for simulated games."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from farkle.advice.estimate import Opponents, estimated_lines
from farkle.advice.successors import KeptLines, allow_for_offers, has_shared_line
from farkle.kernels.evaluate.playout import TURNS_AT, Numbers, code_of, points_of, seat_of, spent_of
from farkle.kernels.game import STEP, Rotation, Seat, Situation, ending_of, every_graph
from farkle.kernels.solve.many_seats import ROUGH_FINAL_ROUND_ERROR
from farkle.kernels.turn import Integers, Stored, layer_exits
from farkle.kernels.turn.batch import Turns, batch_size, mover_first, stacked, turns_from
from farkle.kernels.turn.exits import LayerExits, last_turn_rows
from farkle.pipeline.store import StoredTable
from farkle.pipeline.store.header import Checkpoint
from farkle.strategies.strategy import Strategy

_LINE_BYTES = 400 << 20  # of an exact table's lines that are kept
_BASE, _EARLIEST, _FARKLE_ROW = map(LayerExits._fields.index, ("base", "earliest", "farkle_row"))


class TableTurns:
    """The turns of a game of so many players, by its own table or by the estimate from a two-player one.

    With `for_mover`, they may have the mover's chance alone. A position is given by its mover's seat, as `Situation`
    has it, and by its seats' codes, the mover's first.
    """

    def __init__(self, table: StoredTable, strategies: Sequence[Strategy], *, for_mover: bool) -> None:
        """Each seat's turns have the graph that its strategy plays in."""
        layout, players, self._strategies = table.layout, len(strategies), strategies
        self._single_lines = KeptLines(table, ROUGH_FINAL_ROUND_ERROR, for_mover=for_mover)
        for_mover = self._single_lines.for_mover
        self._table, self._rules, self._lattice = table, layout.rules, layout.lattice
        self._is_exact, self._for_mover = players == layout.players, for_mover
        self._batch_size = batch_size(every_graph(self._rules)[0], 1 if for_mover else players)
        self._exits, self._mixed = cache(self._exits_of), cache(self._read_mixed)
        self._lines_in = cache(self._read_lines)
        codes = (code_of(Seat(score)) for score in range(self._rules.lowest_score, self._rules.target + STEP, STEP))
        seats = ([seat_of(code + counts) for counts in range(1 << TURNS_AT)] for code in codes)
        described = [[Opponents.fields_of(seat, self._lattice) for seat in with_score] for with_score in seats]
        self._by_code = np.moveaxis(np.array(described), -1, 0).copy()  # [field, score, the code's lowest bits]
        # If all of the lines fit in memory, they are read a block of opponents at a time, and else one by one.
        rows, counts = self._lattice.size + layout.safe_lead + 1, self._rules.counter_values
        line_bytes = prod((rows, counts, 1 if for_mover else players, np.dtype(layout.dtype).itemsize))
        self._all_fit = self._lattice.positions * line_bytes <= _LINE_BYTES * self._lattice.size * counts

    def are_mixed(self, movers: Numbers, codes: Numbers) -> NDArray[np.bool_]:
        """Say in which positions perfect play mixes two plans."""
        found, players = np.zeros(len(codes), bool), codes.shape[1]
        if not self._is_exact or players <= 2 or not (mixed := self._mixed()):
            return found
        # Very few are mixed, so only those whose indices fold to the same number as a mixed one's are looked up.
        indices, weights = self._described(codes).indices, self._lattice.size ** np.arange(players)
        suspects = np.isin(indices @ weights, np.array(list(mixed))[:, :players] @ weights)
        for number in np.flatnonzero(suspects):
            found[number] = self._lattice.mix_key(Rotation(movers[number], tuple(indices[number]))) in mixed
        return found

    def batches(self, movers: Numbers, codes: Numbers) -> Iterator[tuple[Integers, Situation, Turns]]:
        """Yield the numbers of some of these positions, the first one's situation, and their turns.

        The positions of a batch have the same mover's seat, spent uses and lead, and as many leaders and chasers.
        """
        scores = points_of(codes[:, 1:])
        reached = scores >= ending_of(self._rules).target
        leads = (scores * reached).max(axis=1, initial=0)
        leaders = (reached & (scores == leads[:, None])).sum(axis=1)
        kinds = np.column_stack(
            [movers, leads, leaders, (reached.cumsum(axis=1) == 0).sum(axis=1), spent_of(codes[:, 0])]
        )
        order = np.lexsort((codes[:, 0], *kinds.T))  # turns from like scores are about as long
        for alike in np.split(order, np.flatnonzero(np.diff(kinds[order], axis=0).any(axis=1)) + 1):
            for first in range(0, len(alike), self._batch_size):
                chosen = alike[first : first + self._batch_size]
                situation = self._situation(int(movers[chosen[0]]), codes[chosen[0]])
                yield chosen, situation, self._turns(situation, codes[chosen])

    def _described(self, codes: Numbers) -> Opponents:
        """Look up some seats. Those at the target or past it are all described as being at it."""
        scores = np.clip((points_of(codes) - self._rules.lowest_score) // STEP, 0, self._by_code.shape[1] - 1)
        return Opponents(*self._by_code[:, scores, codes % (1 << TURNS_AT)])

    def _situation(self, mover: int, codes: Numbers) -> Situation:
        return Situation(self._rules, tuple(map(seat_of, codes.tolist())), mover=mover)

    def _turns(self, situation: Situation, codes: Numbers) -> Turns:
        if not has_shared_line(situation):
            situations = (self._situation(situation.mover, position) for position in codes)
            return stacked([self._single_lines.successors(one).values() for one in situations])
        own_codes, places = np.unique(codes[:, 0], return_inverse=True)
        lead = situation.lead
        exits = np.array([self._exits(code, lead) for code in own_codes.tolist()])[places]
        first_row = 0
        if lead is None:
            least_banks = exits[..., _BASE] + exits[..., _EARLIEST]
            first_row = min(least_banks.min(), exits[..., _FARKLE_ROW].min(), self._lattice.size)
            exits[..., [_BASE, _FARKLE_ROW]] -= first_row
        spent = situation.seats[0].spent
        lines = self._lines(situation, codes[:, 1:], first_row)[:, :, spent:]
        turns = turns_from(
            self._strategies[situation.mover].graph(situation.own_rules, spent),
            mover_first(lines),
            lines.shape[1] - 1,
            exits,
        )
        if not self._rules.piggyback:
            return turns
        situations = (self._situation(situation.mover, position) for position in codes)
        return stacked([allow_for_offers(self._table, one, turns.single(n)) for n, one in enumerate(situations)])

    def _exits_of(self, code: int, lead: int | None) -> Integers:
        # A total of 0 can only be banked after a lift, so one turn serves as a first layer and as a later one.
        row_of = self._lattice.index_of if lead is None else last_turn_rows(lead)
        return np.array(layer_exits(self._rules, seat_of(code), row_of, after_lift=True, lead=lead))

    def _lines(self, situation: Situation, codes: Numbers, first_row: int) -> Stored:
        """Give the line of the lowest score against each set of opponents. It includes every other score's."""
        opponents, mover = self._described(codes)._replace(scores=points_of(codes) // STEP), situation.mover
        if not self._is_exact:
            arguments = situation.with_mover_on(self._lattice.seat_at(0)), opponents, first_row, 0
            return estimated_lines(self._table, *arguments, ROUGH_FINAL_ROUND_ERROR, for_mover=self._for_mover)
        if situation.in_final_round:
            # Those who have finished behind the leaders are all alike, so that more positions share a line.
            has_finished = np.arange(codes.shape[1]) >= len(situation.chasers)
            codes = np.where(has_finished & (points_of(codes) < self._rules.target), 0, codes)
        if situation.in_final_round or not self._all_fit:
            seats = (tuple(map(seat_of, position)) for position in codes.tolist())
            return np.array([self._single_lines.against(mover, others)[0][first_row:] for others in seats])
        blocks, cells = np.divmod(opponents.indices, self._lattice.block_size)
        cells = np.stack([cells, opponents.counters], axis=-1)
        wanted = zip(blocks.tolist(), cells.reshape(len(cells), -1).tolist(), strict=True)
        return np.array([self._lines_in(mover, *block)[*cell, first_row:] for block, cell in wanted])

    def _read_lines(self, mover: int, *block: int) -> Stored:
        lines = self._table.successors(mover, self._lattice.spans(block), 0)
        return np.ascontiguousarray(lines[..., -1:] if self._for_mover else lines)

    def _read_mixed(self) -> set[tuple[int, ...]]:
        layout = self._table.layout
        groups = map(layout.checkpoint_group, range(layout.final_depths, layout.depths))
        return {key for group in groups for key, _ in Checkpoint.read(self._table.location, group).mixes}
