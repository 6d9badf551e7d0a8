"""Gather from a table the turns of many positions, in batches. It is `TurnSuccessors` for simulated games."""

from collections.abc import Iterator
from functools import cache, lru_cache
from math import prod

import numpy as np
from numpy.typing import NDArray

from farkle.advice.estimate import Opponents, estimated_lines, final_round_after
from farkle.advice.successors import TurnSuccessors, allow_for_offers, last_turn_lines, last_turn_rows
from farkle.kernels.evaluate.playout import Numbers, code_of, points_of, seat_of
from farkle.kernels.game import Rotation, Seat, Situation, ending_of, every_graph
from farkle.kernels.solve.many_seats import ROUGH_FINAL_ROUND_ERROR
from farkle.kernels.turn import Integers, Stored, layer_exits
from farkle.kernels.turn.batch import Turns, batch_size, stacked, turns_from
from farkle.kernels.turn.exits import LayerExits
from farkle.pipeline.store import StoredTable
from farkle.pipeline.store.header import Checkpoint

_LINE_BYTES = 400 << 20  # of an exact table's lines that are kept
_LINES_KEPT = 8192  # of those that are read one at a time
_BASE, _EARLIEST, _FARKLE_ROW = map(LayerExits._fields.index, ("base", "earliest", "farkle_row"))


class TableTurns:
    """The turns of a game of so many players, by its own table or by the estimate from a two-player one.

    With `for_mover`, they may have the mover's chance alone. A position is given by its mover's seat, as `Situation`
    has it, and by its seats' codes, the mover's first.
    """

    def __init__(self, table: StoredTable, players: int, *, for_mover: bool) -> None:
        layout = table.layout
        for_mover &= not layout.rules.piggyback  # what an offer is worth depends on the next player's chance
        self._table, self._rules, self._lattice = table, layout.rules, layout.lattice
        self._is_exact, self._for_mover = players == layout.players, for_mover
        self._seats = slice(-1 if for_mover else 0, None)  # of a line, in which the mover is last
        self._batch_size = batch_size(every_graph(self._rules)[0], 1 if for_mover else players)
        self._exits, self._mixed = cache(self._exits_of), cache(self._read_mixed)
        self._last_turn = lru_cache(_LINES_KEPT)(self._read_last_turn)
        self._lowest_code, highest = code_of(Seat(self._rules.lowest_score)), code_of(Seat(self._rules.target))
        seats = map(seat_of, range(self._lowest_code, highest + 1))
        self._by_code = np.array([Opponents.fields_of(seat, self._lattice) for seat in seats]).T.copy()
        # If all of the lines fit in memory, they are read a block of opponents at a time, and else one by one.
        rows, counts = self._lattice.size + layout.safe_lead + 1, self._rules.farkle_counts
        line_bytes = prod((rows, counts, 1 if for_mover else players, np.dtype(layout.dtype).itemsize))
        all_fit = self._lattice.positions // (self._lattice.size * counts) * line_bytes <= _LINE_BYTES
        self._edge = layout.block_size if all_fit else 1
        self._lines_in = lru_cache(None if all_fit else _LINES_KEPT // counts ** (players - 1) + 1)(self._read_lines)

    def are_mixed(self, movers: Numbers, codes: Numbers) -> NDArray[np.bool_]:
        """Say in which positions perfect play mixes two plans."""
        found, players = np.zeros(len(codes), bool), codes.shape[1]
        if not self._is_exact or players == 2 or not (mixed := self._mixed()):
            return found
        # Very few are mixed, so only those whose indices fold to the same number as a mixed one's are looked up.
        indices, weights = self._described(codes).indices, self._lattice.size ** np.arange(players)
        suspects = np.isin(indices @ weights, np.array(list(mixed))[:, :players] @ weights)
        for number in np.flatnonzero(suspects):
            found[number] = self._lattice.mix_key(Rotation(movers[number], tuple(indices[number]))) in mixed
        return found

    def batches(self, movers: Numbers, codes: Numbers) -> Iterator[tuple[Integers, Situation, Turns]]:
        """Yield the numbers of some of these positions, the first one's situation, and their turns.

        The positions of a batch have the same mover's seat and lead, and as many leaders and chasers.
        """
        scores = points_of(codes[:, 1:])
        reached = scores >= ending_of(self._rules).target
        leads = (scores * reached).max(axis=1)
        leaders = (reached & (scores == leads[:, None])).sum(axis=1)
        kinds = np.column_stack([movers, leads, leaders, reached.argmax(axis=1)])
        order = np.lexsort((codes[:, 0], *kinds.T))  # turns from like scores are about as long
        for alike in np.split(order, np.flatnonzero(np.diff(kinds[order], axis=0).any(axis=1)) + 1):
            for first in range(0, len(alike), self._batch_size):
                chosen = alike[first : first + self._batch_size]
                situation = self._situation(int(movers[chosen[0]]), codes[chosen[0]])
                yield chosen, situation, self._turns(situation, codes[chosen])

    def _described(self, codes: Numbers) -> Opponents:
        """Look up some seats. Those at the target or past it are all described as being at it."""
        return Opponents(*self._by_code.take(codes - self._lowest_code, axis=1, mode="clip"))

    def _situation(self, mover: int, codes: Numbers) -> Situation:
        return Situation(self._rules, tuple(map(seat_of, codes.tolist())), mover=mover)

    def _turns(self, situation: Situation, codes: Numbers) -> Turns:
        own_codes, places = np.unique(codes[:, 0], return_inverse=True)
        lead = situation.lead
        exits = np.array([self._exits(code, lead) for code in own_codes.tolist()])[places]
        # The line of the lowest score includes every other score's.
        lowest = situation.with_mover_on(self._lattice.seat_at(0))
        if situation.in_final_round:
            lines = self._last_turn_lines(lowest, codes)
        else:
            least_banks = exits[..., _BASE] + exits[..., _EARLIEST]
            first_row = min(least_banks.min(), exits[..., _FARKLE_ROW].min(), self._lattice.size)
            exits[..., [_BASE, _FARKLE_ROW]] -= first_row
            lines = self._ordinary_lines(lowest, self._described(codes[:, 1:]), first_row)
        mover_first = lines if self._for_mover else np.roll(lines, 1, axis=-1)
        turns = turns_from(situation.graph, mover_first, lines.shape[1] - 1, exits)
        if not self._rules.piggyback:
            return turns
        situations = (self._situation(situation.mover, position) for position in codes)
        return stacked([allow_for_offers(self._table, one, turns.single(n)) for n, one in enumerate(situations)])

    def _exits_of(self, code: int, lead: int | None) -> Integers:
        # A total of 0 can only be banked after a lift, so one turn serves as a first layer and as a later one.
        row_of = self._lattice.index_of if lead is None else last_turn_rows(lead)
        return np.array(layer_exits(self._rules, seat_of(code), row_of, after_lift=True, lead=lead))

    def _ordinary_lines(self, lowest: Situation, opponents: Opponents, first_row: int) -> Stored:
        if not self._is_exact:
            arguments = self._table, lowest, opponents, first_row, 0, ROUGH_FINAL_ROUND_ERROR
            return estimated_lines(*arguments, for_mover=self._for_mover)
        blocks, cells = np.divmod(opponents.indices, self._edge)
        cells = np.stack([cells, opponents.farkles], axis=-1)
        wanted = zip(blocks.tolist(), cells.reshape(len(cells), -1).tolist(), strict=True)
        return np.array([self._lines_in(lowest.mover, *block)[*cell, first_row:] for block, cell in wanted])

    def _read_lines(self, mover: int, *block: int) -> Stored:
        region = tuple(slice(n * self._edge, min((n + 1) * self._edge, self._lattice.size)) for n in block)
        return np.ascontiguousarray(self._table.successors(mover, region, 0)[..., self._seats])

    def _last_turn_lines(self, lowest: Situation, codes: Numbers) -> Stored:
        is_leader = points_of(codes[:, 1:]) == lowest.lead
        if not self._is_exact:
            arguments = self._table, lowest, self._described(codes[:, 1:]), 0, ROUGH_FINAL_ROUND_ERROR
            leads, after = final_round_after(*arguments, for_mover=self._for_mover)
            return last_turn_lines(self._rules, leads, after, is_leader)[..., self._seats]
        # Those who have finished behind the leaders are all alike, so that more positions share a line.
        has_finished = np.arange(is_leader.shape[1]) >= len(lowest.chasers)
        lost = has_finished & ~is_leader & (points_of(codes[:, 1:]) < self._rules.target)
        opponents = np.where(lost, 0, codes[:, 1:]).tolist()
        return np.array([self._last_turn(lowest.mover, *position) for position in opponents])

    def _read_last_turn(self, mover: int, *opponents: int) -> Stored:
        lowest = Situation(self._rules, (self._lattice.seat_at(0), *map(seat_of, opponents)), mover=mover)
        return np.ascontiguousarray(TurnSuccessors.of(self._table, lowest, 0).line[..., self._seats])

    def _read_mixed(self) -> set[tuple[int, ...]]:
        layout = self._table.layout
        groups = map(layout.checkpoint_group, range(layout.final_depths, layout.depths))
        return {key for group in groups for key, _ in Checkpoint.read(self._table.location, group).mixes}
