"""Gather from a table the values of all the positions that one turn can lead to."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray

from farkle.advice.estimate import REACH_STEPS, Opponents, estimated_lines, final_round_after
from farkle.advice.known_opponent import KnownOpponent, for_both_seats
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import FARKLE, STEP, Rules, Seat, Situation, seat_after, to_steps
from farkle.kernels.solve.final_round import Chaser, Leads, by_final_scores, leads_from
from farkle.kernels.solve.long_final_round import EVERY_TURN, long_final_round
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR
from farkle.kernels.turn import (
    Chances,
    Mix,
    RowOf,
    Stored,
    TurnValues,
    first_totals,
    layer_exits,
    rows_past_target,
    turn_values,
)
from farkle.kernels.turn.offers import offers_by_total, totals_that_differ, with_offers
from farkle.pipeline.store import StoredTable

AnyTable = StoredTable | KnownOpponent


@dataclass(frozen=True)
class TurnSuccessors:
    table: AnyTable
    situation: Situation
    line: Stored  # [row, mover's farkle count, seat] as the turn ends, the mover's seat last
    row_of: RowOf
    mix: Mix | None = None

    @classmethod
    def of(cls, table: AnyTable, situation: Situation, highest_turn: int, error: float = FINAL_ROUND_ERROR) -> Self:
        """Read a turn's successors, for turn totals of up to `highest_turn` points.

        A two-player table serves any number of seats, by the estimate. `error` is for its final round.
        """
        if isinstance(table, KnownOpponent):
            return cls._against(table, situation)
        players = table.layout.players
        if len(situation.seats) == players:
            return cls._from_table(table, situation, (situation.scores[0] + highest_turn) // STEP)
        if players != 2:
            raise FarkleError(f"the table is for {players} players, not {len(situation.seats)}")
        return cls._from_estimate(table, situation, highest_turn, error)

    @classmethod
    def _against(cls, opponent: KnownOpponent, situation: Situation) -> Self:
        if situation.lead is None:
            first, row_of = _rows_from_lowest(opponent, situation)
            return cls(opponent, situation, opponent.line(situation, first), row_of)
        leads = leads_from(situation.rules, to_steps(situation.lead), 2)
        return cls(opponent, situation, *_last_turn(situation, leads, leads.nobody_left()[None]))

    @classmethod
    def _from_table(cls, table: StoredTable, situation: Situation, highest: int) -> Self:
        if situation.lead is None:
            first, row_of = _rows_from_lowest(table, situation)
            mix = table.mix(situation.seats, situation.mover) if situation.is_below_target else None
            return cls(table, situation, _ordinary_line(table, situation, first, highest), row_of, mix)
        leads = _leads(table, to_steps(situation.lead), highest)
        after = _final_chances(table, situation, leads, situation.scores[1:].count(situation.lead) + 1)
        return cls(table, situation, *_last_turn(situation, leads, after[None]))

    @classmethod
    def _from_estimate(cls, table: StoredTable, situation: Situation, highest_turn: int, error: float) -> Self:
        position = Situation(situation.rules, situation.seats, mover=situation.mover)  # without the turn so far
        band = REACH_STEPS * STEP
        return cls(table, situation, *_estimated_line(table, position, highest_turn // band * band, error))

    def values(self, *, after_lift: bool = False) -> TurnValues:
        """Value the turn: as it stands, or in its next layer."""
        turn = self._without_offers(after_lift)
        return allow_for_offers(self.table, self.situation, turn) if self.situation.rules.piggyback else turn

    def _without_offers(self, after_lift: bool = False) -> TurnValues:
        rules, mover = self.situation.rules, self.situation.seats[0]
        mover = mover.lifted(rules) if after_lift else mover
        exits = layer_exits(rules, mover, self.row_of, after_lift=after_lift, lead=self.situation.lead)
        return turn_values(self.situation.graph, exits, self.line)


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
        between_two = replace(_against_one(table, pair.mover, seats[1]), situation=pair)._without_offers()
    own, other = map(lattice.index_of, pair.seats)
    region = slice(other, other + 1), slice(own + 1, None), slice(own, own + 1)
    stored = table.offers((pair.mover + 1) % lattice.movers, region)[0, :, 0]
    totals = totals_that_differ(situation.rules, len(turn.bank))
    return with_offers(turn, first_totals(between_two.bank, totals)[:, 0, 1], offers_by_total(pair, stored, totals))


@lru_cache(maxsize=1024)
def _against_one(table: StoredTable, mover: int, opponent: Seat) -> TurnSuccessors:
    """Read the successors of the lowest score against one opponent. They include every other score's."""
    lowest = Situation(table.layout.rules, (table.layout.lattice.seat_at(0), opponent), mover=mover)
    return TurnSuccessors.of(table, lowest, 0)


def _leads(table: StoredTable, first: int, highest: int) -> Leads:
    """Choose the leading scores to cover, in steps: from `first` to a safe lead beyond the highest in question."""
    layout, highest = table.layout, max(first, highest)
    # A little way past the target the stored leads still serve: one turn would have to build three
    # quarters of a safe lead and another to wipe out a whole one.
    if highest <= layout.final_grid.target + layout.safe_lead // 4:
        highest = layout.final_grid.target
    return leads_from(layout.rules, first, highest - first + layout.safe_lead)


def _final_chances(table: StoredTable, situation: Situation, leads: Leads, most_ties: int) -> Stored:
    """Give the final round after the mover's turn, [ties - 1, leading score, chance]: stored, or else worked out."""
    if not (remaining := situation.chasers):
        return leads.nobody_left()
    layout, offered = table.layout, table.layout.final_grid.beyond_target
    chasers = tuple(Chaser(to_steps(seat.score), seat.at_risk(layout.rules)) for seat in remaining)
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


def _ordinary_line(table: StoredTable, situation: Situation, first: int, highest: int) -> Stored:
    layout = table.layout
    line = table.line(situation.mover, situation.seats[1:], first)
    leads = _leads(table, layout.final_grid.target, highest) if situation.chasers else None
    if leads and leads != layout.final_grid.beyond_target:
        beyond = rows_past_target(_final_chances(table, situation, leads, 1)[0], layout.players)
        for_any_count = beyond[:, None].repeat(layout.rules.farkle_counts, axis=1)
        return np.concatenate([line[: layout.lattice.size - first], for_any_count])
    return line


def last_turn_lines(rules: Rules, leads: Leads, after: Stored, is_leader: NDArray[np.bool_]) -> Chances:
    """Make the lines of last turns against the first of some leads: [position, row, mover's farkle count, seat].

    `after` is the round that follows, as in `long_final_round`. is_leader: [position, opponent]. The mover's seat
    is last.
    """
    positions, ties = np.arange(len(after)), is_leader.sum(axis=1)
    ends, _ = by_final_scores(leads, after, positions, ties, 0 * positions)
    lines = np.empty((*ends.shape[:2], rules.farkle_counts, is_leader.shape[1] + 1))
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    lines[..., :-1] = ends[:, :, None, -1:] * (is_leader / ties[:, None])[:, None, None]
    lines[..., : ends.shape[-1] - 2] = ends[:, :, None, 1:-1]
    lines[..., -1] = ends[:, :, None, 0]
    return lines


def last_turn_rows(lead: int) -> RowOf:
    """Number the rows of a last turn's line against this score."""
    return lambda seat: (seat.score - lead) // STEP + 1


def _last_turn(situation: Situation, leads: Leads, after: Stored) -> tuple[Stored, RowOf]:
    is_leader = np.array([situation.scores[1:]]) == situation.lead
    return last_turn_lines(situation.rules, leads, after, is_leader)[0], last_turn_rows(leads.first * STEP)


@lru_cache(maxsize=8)
def _estimated_line(table: StoredTable, situation: Situation, highest_turn: int, error: float) -> tuple[Stored, RowOf]:
    """Estimate one line. It is kept, because each roll of a turn asks for it and its final round is slow."""
    opponents = Opponents.of(situation, table.layout.lattice)
    if situation.in_final_round:
        return _last_turn(situation, *final_round_after(table, situation, opponents, highest_turn, error))
    first, row_of = _rows_from_lowest(table, situation)
    return estimated_lines(table, situation, opponents, first, highest_turn, error)[0], row_of
