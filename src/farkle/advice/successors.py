"""Gather from a table the values of all the positions that one turn can lead to."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from farkle.advice.estimate import REACH_STEPS, Opponents, estimated_lines
from farkle.advice.known_opponent import KnownOpponent, for_both_seats
from farkle.advice.play_off import play_off_line, play_off_rows
from farkle.advice.rounds import rounds_line
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import FARKLE, STEP, Seat, Situation, graph_with_uses, seat_after, to_steps
from farkle.kernels.solve.final_round import Chaser, Leads, last_turn_lines, leads_from
from farkle.kernels.solve.long_final_round import EVERY_TURN, long_final_round
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR
from farkle.kernels.turn import Mix, RowOf, Stored, TurnValues, first_totals, layer_exits, rows_past_target, turn_values
from farkle.kernels.turn.exits import last_turn_rows
from farkle.kernels.turn.offers import offers_by_total, totals_that_differ, with_offers
from farkle.pipeline.store import StoredTable

AnyTable = StoredTable | KnownOpponent

_LINES_KEPT = 8192


class TurnSuccessors(NamedTuple):
    table: AnyTable
    situation: Situation
    line: Stored  # [row, mover's counter, seat] as the turn ends, the mover's seat last
    row_of: RowOf

    @classmethod
    def of(
        cls, table: AnyTable, situation: Situation, highest_turn: int, error: float = FINAL_ROUND_ERROR
    ) -> "TurnSuccessors":
        """Read a turn's successors, for turn totals of up to `highest_turn` points.

        A two-player table serves any number of seats, by the estimate. `error` is for its final round.
        """
        players, lead, highest = table.layout.players, situation.lead, (situation.scores[0] + highest_turn) // STEP
        if players not in (min(len(situation.seats), 2), len(situation.seats)):
            raise FarkleError(f"the table is for {players} players, not {len(situation.seats)}")
        if isinstance(table, StoredTable) and situation.rules.rounds:
            return cls(table, situation, *rounds_line(table, situation, highest_turn, error))
        if isinstance(table, StoredTable) and situation.ending.is_play_off and lead is not None:
            return cls(table, situation, *play_off_line(table, situation, highest_turn))
        first, row_of = _rows_from_lowest(table, situation) if lead is None else (0, last_turn_rows(lead))
        if len(situation.seats) != players:
            position, band = situation.with_mover_on(situation.seats[0]), REACH_STEPS * STEP  # without the turn so far
            line = _estimated_line(table, position, first, highest_turn // band * band, error)
        elif lead is None:
            line = _ordinary_line(table, situation, first, highest)
        else:
            line = _last_turn_line(table, situation, _leads(table, to_steps(lead), highest))
        return cls(table, situation, line, row_of)

    @property
    def mix(self) -> Mix | None:
        """The two ways between which perfect play tosses a coin in this turn, if it does. Two players never do."""
        table, situation = self.table, self.situation
        may_mix = table.layout.players > 2 and situation.is_below_target
        return table.mix(situation.seats, situation.mover) if may_mix and isinstance(table, StoredTable) else None

    def values(self, *, after_lift: bool = False) -> TurnValues:
        """Value the turn: as it stands, or in its next layer."""
        mover = self.situation.seats[0]
        return self.values_from(mover.lifted(self.situation.rules) if after_lift else mover, after_lift=after_lift)

    def values_from(self, mover: Seat, *, after_lift: bool) -> TurnValues:
        """Value the layer in which the mover is on this seat."""
        turn = self._without_offers(mover, after_lift)
        return allow_for_offers(self.table, self.situation, turn) if self.situation.rules.piggyback else turn

    def _without_offers(self, mover: Seat, after_lift: bool) -> TurnValues:
        exits = layer_exits(self.situation.rules, mover, self.row_of, after_lift=after_lift, lead=self.situation.lead)
        return turn_values(graph_with_uses(self.situation.own_rules, mover.spent), exits, self.line[:, mover.spent :])


def has_shared_line(situation: Situation) -> bool:
    """Say whether a turn's line is part of that of the lowest score against the same opponents."""
    return not situation.rules.rounds and not (situation.ending.is_play_off and situation.in_final_round)


class KeptLines:
    """Reads and keeps the line of the lowest score against some opponents. It includes every other score's line."""

    def __init__(self, table: AnyTable, error: float = FINAL_ROUND_ERROR, *, for_mover: bool = True) -> None:
        """With `for_mover`, a line has only the seats that the mover's own chance needs."""
        self._table, self._error = table, error
        # What an offer is worth depends on the next player's chance.
        self.for_mover = for_mover and not table.layout.rules.piggyback
        self.against = lru_cache(_LINES_KEPT)(self._read)

    def successors(self, situation: Situation, highest_score: int = 0) -> TurnSuccessors:
        """Give a turn's successors. They reach at least to `highest_score`, in points."""
        if not has_shared_line(situation):
            highest_turn = max(highest_score - situation.scores[0], 0)
            return TurnSuccessors.of(self._table, situation, highest_turn, self._error)
        return TurnSuccessors(
            self._table, situation, *self.against(situation.mover, situation.seats[1:], highest_score)
        )

    def _read(self, mover: int, opponents: tuple[Seat, ...], highest_score: int = 0) -> tuple[Stored, RowOf]:
        lowest = self._table.layout.lattice.seat_at(0)
        situation = Situation(self._table.layout.rules, (lowest, *opponents), mover=mover)
        found = TurnSuccessors.of(self._table, situation, max(highest_score - lowest.score, 0), self._error)
        return np.ascontiguousarray(found.line[..., -1:] if self.for_mover else found.line), found.row_of


_lines_between_two = lru_cache(maxsize=4)(KeptLines)


def allow_for_offers(table: AnyTable, situation: Situation, turn: TurnValues) -> TurnValues:
    """Allow for what each bank offers. With more than two seats, an offer counts as it would between two."""
    seats, lattice = situation.seats, table.layout.lattice
    if situation.in_final_round and not situation.chasers:
        return turn
    if isinstance(table, KnownOpponent):
        on_banking = table.values_for(situation.mover).with_offers
        return turn._replace(bank=for_both_seats(on_banking(situation))) if on_banking else turn
    pair = Situation(situation.rules, seats[:2], mover=int(situation.mover == len(seats) - 1))
    between_two = turn
    if len(seats) > 2:
        between_two = _lines_between_two(table).successors(pair)._without_offers(seats[0], False)
    own, other = map(lattice.index_of, pair.seats)
    region = slice(other, other + 1), slice(own + 1, None), slice(own, own + 1)
    stored = table.offers((pair.mover + 1) % lattice.movers, region)[0, :, 0]
    totals = totals_that_differ(situation.rules, len(turn.bank))
    return with_offers(turn, first_totals(between_two.bank, totals)[:, 0, 1], offers_by_total(pair, stored, totals))


def _leads(table: AnyTable, first: int, highest: int) -> Leads:
    """Choose the leading scores to cover, in steps: from `first` to a safe lead beyond the highest in question."""
    layout, highest = table.layout, max(first, highest)
    # A little way past the target the stored leads still serve: one turn would have to build three
    # quarters of a safe lead and another to wipe out a whole one.
    if highest <= layout.final_grid.target + layout.safe_lead // 4:
        highest = layout.final_grid.target
    return leads_from(layout.rules, first, highest - first + layout.safe_lead)


def _final_chances(table: StoredTable, situation: Situation, leads: Leads, most_ties: int) -> Stored:
    """Give the final round after the mover's turn, [ties - 1, leading score, chance]: stored, or else worked out."""
    layout, offered = table.layout, table.layout.final_grid.beyond_target
    if situation.ending.is_play_off:
        return play_off_rows(table, situation.mover, np.array([situation.scores[1:]]) // STEP, np.array(leads.scores))
    chasers = tuple(Chaser(to_steps(seat.score), seat.at_risk(layout.rules)) for seat in situation.chasers)
    following = (situation.mover + 1) % layout.lattice.movers
    stored = min(max(offered.first + offered.count - leads.first, 0), leads.count)
    parts: list[Stored] = []
    if stored:
        near = Leads(leads.first, stored, capped=False)
        parts.append(np.array([table.final_round(following, chasers, near, ties) for ties in range(1, most_ties + 1)]))
    if stored < leads.count:
        far = Leads(leads.first + stored, leads.count - stored, leads.capped)
        rules, unused = layout.rules.for_seat(following), np.zeros((1, len(chasers) + 1, far.count))
        parts.append(long_final_round(rules, far, np.array([chasers]), unused, most_ties - 1, EVERY_TURN, False)[0])
    return np.concatenate(parts, axis=1)


def _rows_from_lowest(table: AnyTable, situation: Situation) -> tuple[int, RowOf]:
    """Find the index of the lowest score that the turn can end on, and number the rows from there."""
    lattice, mover = table.layout.lattice, situation.seats[0]
    farkled = seat_after(situation.ending, mover, FARKLE)
    first = min(lattice.index_of(mover), lattice.index_of(farkled), lattice.size)
    return first, lambda seat: lattice.index_of(seat) - first


def _ordinary_line(table: AnyTable, situation: Situation, first: int, highest: int) -> Stored:
    if isinstance(table, KnownOpponent):
        return table.line(situation, first)
    layout = table.layout
    line = table.line(situation.mover, situation.seats[1:], first)
    leads = _leads(table, layout.final_grid.target, highest) if situation.chasers else None
    if leads and leads != layout.final_grid.beyond_target:
        beyond = rows_past_target(_final_chances(table, situation, leads, 1)[0], layout.players)
        for_any_count = beyond[:, None].repeat(layout.rules.farkle_counts, axis=1)
        return np.concatenate([line[: layout.lattice.size - first], for_any_count])
    return line


def _last_turn_line(table: AnyTable, situation: Situation, leads: Leads) -> Stored:
    is_leader = np.array([situation.scores[1:]]) == situation.lead
    after: Stored = leads.nobody_left()
    if situation.chasers and isinstance(table, StoredTable):
        after = _final_chances(table, situation, leads, int(is_leader.sum()) + 1)
    return np.asarray(last_turn_lines(situation.rules, leads, after[None], is_leader)[0])


@lru_cache(maxsize=8)
def _estimated_line(table: StoredTable, situation: Situation, first: int, highest_turn: int, error: float) -> Stored:
    """Estimate one line. It is kept, because each roll of a turn asks for it and its final round is slow."""
    opponents = Opponents.of(situation, table.layout.lattice)
    return np.asarray(estimated_lines(table, situation, opponents, first, highest_turn, error)[0])
