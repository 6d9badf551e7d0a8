"""Gather from a table the values of all the positions that one turn can lead to."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from farkle.advice.estimate import final_round_after, line_below_target
from farkle.advice.known_opponent import KnownOpponent, for_both_seats
from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, Situation, to_steps
from farkle.kernels.solve.final_round import ByTies, Chaser, Leads, by_final_score, chances_on_demand, leads_from
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR
from farkle.kernels.turn import Mix, RowOf, Stored, TurnValues, first_totals, layer_exits, rows_past_target, turn_values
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
        return cls(opponent, situation, *_last_turn(situation, leads, leads.nobody_left))

    @classmethod
    def _from_table(cls, table: StoredTable, situation: Situation, highest: int) -> Self:
        if situation.lead is None:
            first, row_of = _rows_from_lowest(table, situation)
            mix = table.mix(situation.seats, situation.mover) if situation.is_below_target else None
            return cls(table, situation, _ordinary_line(table, situation, first, highest), row_of, mix)
        leads = _leads(table, to_steps(situation.lead), highest)
        after = _final_chances(table, situation, leads, len(_leaders(situation)) + 1)
        return cls(table, situation, *_last_turn(situation, leads, after))

    @classmethod
    def _from_estimate(cls, table: StoredTable, situation: Situation, highest_turn: int, error: float) -> Self:
        if situation.lead is not None:
            leads, after = final_round_after(table, situation, highest_turn, len(_leaders(situation)), error)
            return cls(table, situation, *_last_turn(situation, leads, after))
        first, row_of = _rows_from_lowest(table, situation)
        beyond: Stored = np.ones((1, 1))
        if situation.chasers:
            beyond = final_round_after(table, situation, highest_turn, 0, error)[1](1)
        below = line_below_target(table, situation, first)
        return cls(table, situation, _joined(situation, below, beyond), row_of)

    def values(self, *, after_lift: bool = False) -> TurnValues:
        """Value the turn: as it stands, or in its next layer."""
        turn = self._without_offers(after_lift)
        return self._with_offers(turn) if self.situation.rules.piggyback else turn

    def _without_offers(self, after_lift: bool = False) -> TurnValues:
        rules, mover = self.situation.rules, self.situation.seats[0]
        mover = mover.lifted(rules) if after_lift else mover
        exits = layer_exits(rules, mover, self.row_of, after_lift=after_lift, lead=self.situation.lead)
        return turn_values(self.situation.graph, exits, self.line)

    def _with_offers(self, turn: TurnValues) -> TurnValues:
        """Allow for what each bank offers. With more than two seats, an offer counts as it would between two."""
        table, situation = self.table, self.situation
        seats, lattice = situation.seats, table.layout.lattice
        if situation.in_final_round and not situation.chasers:
            return turn
        if isinstance(table, KnownOpponent):
            on_banking = table.values_for(situation.mover).with_offers
            return turn._replace(bank=for_both_seats(on_banking(situation))) if on_banking else turn
        pair = Situation(situation.rules, seats[:2], mover=int(situation.mover == len(seats) - 1))
        between_two = turn if len(seats) == 2 else TurnSuccessors.of(table, pair, 0)._without_offers()
        own, other = map(lattice.index_of, pair.seats)
        region = slice(other, other + 1), slice(own + 1, None), slice(own, own + 1)
        stored = table.offers((pair.mover + 1) % lattice.movers, region)[0, :, 0]
        totals = totals_that_differ(situation.rules, len(turn.bank))
        return with_offers(turn, first_totals(between_two.bank, totals)[:, 0, 1], offers_by_total(pair, stored, totals))


def _leads(table: StoredTable, first: int, highest: int) -> Leads:
    """Choose the leading scores to cover, in steps: from `first` to a safe lead beyond the highest in question."""
    layout, highest = table.layout, max(first, highest)
    # A little way past the target the stored leads still serve: one turn would have to build three
    # quarters of a safe lead and another to wipe out a whole one.
    if highest <= layout.final_grid.target + layout.safe_lead // 4:
        highest = layout.final_grid.target
    return leads_from(layout.rules, first, highest - first + layout.safe_lead)


def _final_chances(table: StoredTable, situation: Situation, leads: Leads, most_ties: int) -> ByTies:
    """Give the final round's chances for the players after the mover: stored where they are, else worked out."""
    if not (remaining := situation.chasers):
        return leads.nobody_left
    layout, offered = table.layout, table.layout.final_grid.beyond_target
    chasers = tuple(Chaser(to_steps(seat.score), seat.at_risk(layout.rules)) for seat in remaining)
    following = (situation.mover + 1) % layout.lattice.movers
    stored = min(max(offered.first + offered.count - leads.first, 0), leads.count)
    parts: list[ByTies] = []
    if stored:
        parts.append(partial(table.final_round, following, chasers, Leads(leads.first, stored, capped=False)))
    if stored < leads.count:
        far = Leads(leads.first + stored, leads.count - stored, leads.capped)
        parts.append(chances_on_demand(layout.rules.for_seat(following), layout.players, far, chasers, most_ties))
    return {ties: np.concatenate([part(ties) for part in parts]) for ties in range(1, most_ties + 1)}.__getitem__


def _for_any_count(situation: Situation, rows: Stored) -> Stored:
    return np.repeat(rows[:, None], situation.rules.farkle_counts, axis=1)


def _joined(situation: Situation, below_target: Stored, final_round: Stored) -> Stored:
    beyond = rows_past_target(final_round, len(situation.seats))
    return np.concatenate([below_target, _for_any_count(situation, beyond)])


def _rows_from_lowest(table: AnyTable, situation: Situation) -> tuple[int, RowOf]:
    """Find the index of the lowest score that the turn can end on, and number the rows from there."""
    lattice, mover = table.layout.lattice, situation.seats[0]
    first = min(lattice.index_of(mover), lattice.index_of(mover.after_farkle(situation.rules)), lattice.size)
    return first, lambda seat: lattice.index_of(seat) - first


def _ordinary_line(table: StoredTable, situation: Situation, first: int, highest: int) -> Stored:
    layout = table.layout
    line = table.line(situation.mover, situation.seats[1:], first)
    leads = _leads(table, layout.final_grid.target, highest) if situation.chasers else None
    if leads and leads != layout.final_grid.beyond_target:
        beyond = _final_chances(table, situation, leads, 1)(1)
        return _joined(situation, line[: layout.lattice.size - first], beyond)
    return line


def _leaders(situation: Situation) -> list[int]:
    """List the seats that lead in the final round."""
    return [seat for seat, score in enumerate(situation.scores) if seat and score == situation.lead]


def _last_turn(situation: Situation, leads: Leads, after: ByTies) -> tuple[Stored, RowOf]:
    remaining, leaders = 1 + len(situation.chasers), _leaders(situation)
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    to_seats = np.zeros((remaining + 1, len(situation.seats)))
    to_seats[:remaining, :remaining] = np.eye(remaining)
    to_seats[remaining, leaders] = 1 / len(leaders)
    line = np.roll(by_final_score(leads, after, len(leaders), leads.first) @ to_seats, -1, axis=-1)
    return _for_any_count(situation, line), lambda seat: seat.score // STEP - leads.first + 1
