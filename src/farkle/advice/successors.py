"""Gather from a table the values of all the positions that one turn can lead to."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import STEP, Seat, Situation, hands_of, to_steps
from farkle.kernels.solve.final_round import ByTies, Chaser, Leads, by_final_score, chances_on_demand, leads_from
from farkle.kernels.turn import Mix, RowOf, Stored, TurnValues, exits_by_straights, turn_values
from farkle.pipeline.store import StoredTable


@dataclass(frozen=True)
class TurnSuccessors:
    situation: Situation
    line: Stored  # [row, mover's farkle count, seat] as the turn ends, the mover's seat last
    row_of: RowOf
    mix: Mix | None = None

    @classmethod
    def of(cls, table: StoredTable, situation: Situation, highest_turn: int) -> Self:
        """Read a turn's successors. They are exact for turn totals of up to `highest_turn` points."""
        if len(situation.seats) != table.layout.players:
            raise FarkleError(f"the table is for {table.layout.players} players, not {len(situation.seats)}")
        highest = (situation.scores[0] + highest_turn) // STEP
        if situation.lead is not None:
            return cls(situation, *_last_turn(table, situation, situation.lead // STEP, highest))
        mix = table.mix(situation.seats) if situation.is_below_target else None
        return cls(situation, *_ordinary_turn(table, situation, highest), mix)

    def values(self, *, after_straight: bool = False) -> TurnValues:
        """Value the turn as it stands, or once the mover has held a secure straight."""
        rules, mover = self.situation.rules, self.situation.seats[0]
        mover = mover.after_straight(rules) if after_straight else mover
        exits = exits_by_straights(rules, mover, self.row_of, after_straight=after_straight, lead=self.situation.lead)
        return turn_values(hands_of(rules), exits, self.line)


def _leads(table: StoredTable, first: int, highest: int) -> Leads:
    """Choose the leading scores to cover, in steps: from `first` to a safe lead beyond the highest in question."""
    layout, highest = table.layout, max(first, highest)
    # A little way past the target the stored leads still serve: one turn would have to build three
    # quarters of a safe lead and another to wipe out a whole one.
    if highest <= layout.final_grid.target + layout.safe_lead // 4:
        highest = layout.final_grid.target
    return leads_from(layout.rules, first, highest - first + layout.safe_lead)


def _final_chances(table: StoredTable, remaining: tuple[Seat, ...], leads: Leads, most_ties: int) -> ByTies:
    """Give the final round's chances for these remaining players: stored where they are, else worked out."""
    if not remaining:
        return leads.nobody_left
    layout, offered = table.layout, table.layout.final_grid.beyond_target
    chasers = tuple(Chaser(to_steps(seat.score), seat.at_risk(layout.rules)) for seat in remaining)
    stored = min(max(offered.first + offered.count - leads.first, 0), leads.count)
    parts: list[ByTies] = []
    if stored:
        parts.append(partial(table.final_round, chasers, Leads(leads.first, stored, capped=False)))
    if stored < leads.count:
        far = Leads(leads.first + stored, leads.count - stored, leads.capped)
        parts.append(chances_on_demand(layout.rules, layout.players, far, chasers, most_ties))
    return {ties: np.concatenate([part(ties) for part in parts]) for ties in range(1, most_ties + 1)}.__getitem__


def _for_any_count(situation: Situation, rows: Stored) -> Stored:
    return np.repeat(rows[:, None], situation.rules.farkle_counts, axis=1)


def _ordinary_turn(table: StoredTable, situation: Situation, highest: int) -> tuple[Stored, RowOf]:
    rules, lattice = situation.rules, table.layout.lattice
    mover, opponents = situation.seats[0], situation.seats[1:]
    first = min(lattice.index_of(mover), lattice.index_of(mover.after_farkle(rules)), lattice.size)
    line = table.line(opponents, first)
    leads = _leads(table, rules.target // STEP, highest) if situation.ending.has_final_round else None
    if leads and leads != table.layout.final_grid.beyond_target:
        beyond = _final_chances(table, opponents, leads, 1)(1)
        line = np.concatenate([line[: lattice.size - first], _for_any_count(situation, beyond)])
    return line, lambda seat: lattice.index_of(seat) - first


def _last_turn(table: StoredTable, situation: Situation, lead: int, highest: int) -> tuple[Stored, RowOf]:
    remaining, seats = situation.ending.turns_left(situation.scores), len(situation.seats)
    leaders = [seat for seat in range(remaining, seats) if situation.scores[seat] == lead * STEP]
    leads = _leads(table, lead, highest)
    after = _final_chances(table, situation.seats[1:remaining], leads, len(leaders) + 1)
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    to_seats = np.zeros((remaining + 1, seats))
    to_seats[:remaining, :remaining] = np.eye(remaining)
    to_seats[remaining, leaders] = 1 / len(leaders)
    line = np.roll(by_final_score(leads, after, len(leaders), lead) @ to_seats, -1, axis=-1)
    return _for_any_count(situation, line), lambda seat: seat.score // STEP - lead + 1
