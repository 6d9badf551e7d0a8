"""All that one turn can lead to, gathered from the table's later positions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from farkle.game.turn_state import Situation
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.hands import choices_of
from farkle.kernels.game.rules import STEP, Seat
from farkle.kernels.solve.final_round import Leads, endings, leads_from
from farkle.kernels.turn.plain import Mix, Stored, Turn, stages_of, turn_along
from farkle.pipeline.store.reader import Table


@dataclass(frozen=True)
class Outlook:
    position: Situation
    line: Stored  # [row, mover's farkle count, seat] as the turn ends, the mover's seat last
    row_of: Callable[[Seat], int]
    mix: Mix | None = None

    @classmethod
    def of(cls, table: Table, position: Situation, highest_turn: int) -> Self:
        """Exact for gains of up to `highest_turn` points."""
        if len(position.seats) != table.layout.players:
            raise FarkleError(f"the table is for {table.layout.players} players, not {len(position.seats)}")
        highest = (position.scores[0] + highest_turn) // STEP
        if position.lead is not None:
            return cls(position, *_last_turn(table, position, position.lead // STEP, highest))
        mix = table.mix(position.seats) if position.scores[0] < position.rules.target else None
        return cls(position, *_ordinary_turn(table, position, highest), mix)

    def turn(self, straight: int = 0) -> Turn:
        """The turn as it stands, or once the mover has secured a straight worth so many points."""
        rules, mover = self.position.rules, self.position.seats[0]
        mover = rules.after_straight(mover, straight) if straight else mover
        stages = stages_of(rules, mover, self.row_of, after_straight=bool(straight), lead=self.position.lead)
        return turn_along(choices_of(rules), stages, self.line)


def _leads(table: Table, first: int, highest: int) -> Leads:
    """The leading scores from `first` to a safe lead beyond the highest in question, in steps."""
    layout, highest = table.layout, max(first, highest)
    # A little way past the target the stored leads still serve: one turn would have to build three
    # quarters of a safe lead and another to wipe out a whole one.
    if highest <= layout.final_grid.target + layout.safe_lead // 4:
        highest = layout.final_grid.target
    return leads_from(layout.rules, first, highest - first + layout.safe_lead)


def _for_any_count(position: Situation, rows: Stored) -> Stored:
    return np.repeat(rows[:, None], position.rules.farkle_counts, axis=1)


def _ordinary_turn(table: Table, position: Situation, highest: int) -> tuple[Stored, Callable[[Seat], int]]:
    rules, lattice = position.rules, table.layout.lattice
    mover, opponents = position.seats[0], position.seats[1:]
    first = min(lattice.index_of(mover), lattice.index_of(rules.after_farkle(mover)), lattice.size)
    line = table.line(opponents, first)
    leads = _leads(table, rules.target // STEP, highest) if rules.has_final_round else None
    if leads and leads != table.layout.final_grid.beyond_target:
        beyond = table.final_line(opponents, leads, 1)(1)
        line = np.concatenate([line[: lattice.size - first], _for_any_count(position, beyond)])
    return line, lambda seat: lattice.index_of(seat) - first


def _last_turn(table: Table, position: Situation, lead: int, highest: int) -> tuple[Stored, Callable[[Seat], int]]:
    remaining, seats = position.players_to_move, len(position.seats)
    leaders = [seat for seat in range(remaining, seats) if position.scores[seat] == lead * STEP]
    leads = _leads(table, lead, highest)
    after = table.final_line(position.seats[1:remaining], leads, len(leaders) + 1)
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    to_seats = np.zeros((remaining + 1, seats))
    to_seats[:remaining, :remaining] = np.eye(remaining)
    to_seats[remaining, leaders] = 1 / len(leaders)
    line = np.roll(endings(leads, after, len(leaders), lead) @ to_seats, -1, axis=-1)
    return _for_any_count(position, line), lambda seat: seat.score // STEP - lead + 1
