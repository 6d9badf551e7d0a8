"""Every seat's chances at any point of one turn, worked out from the table's later positions."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.final_round import Leads, last_turn, leads_from
from farkle.kernels.rules import STEP, Rules
from farkle.kernels.turn import FORBIDDEN, Chances, Mix, bank_values, chances_of, roll_outcomes
from farkle.pipeline.store.reader import Table
from farkle.play.position import Position


@dataclass(frozen=True)
class Outlook:
    """All chances are by seat, mover first."""

    rules: Rules
    bank: Chances  # [turn total in steps, seat]; the last row holds for all higher totals
    after_farkle: Chances
    mix: Mix | None = None

    @classmethod
    def of(cls, table: Table, position: Position, highest_turn: int) -> Self:
        """Exact for turn totals up to `highest_turn` points."""
        if len(position.scores) != table.layout.players:
            raise FarkleError(f"the table is for {table.layout.players} players, not {len(position.scores)}")
        highest = (position.scores[0] + highest_turn) // STEP
        if position.in_final_round:
            return cls(position.rules, *_last_turn(table, position, highest))
        return cls(position.rules, *_ordinary_turn(table, position, highest), table.mix(position.scores))

    def banking(self, turn: int) -> Chances | None:
        """None where the rules do not allow it."""
        chances = self.bank[min(turn // STEP, len(self.bank) - 1)]
        return None if chances[0] == FORBIDDEN else chances

    def rolling(self, turn: int, dice: int) -> Chances:
        own = float(self.after_farkle[0])
        outcomes = (self.mix or Mix(own, own, 0)).outcomes(self.rules, self.bank, turn // STEP)
        return np.minimum(chances_of(outcomes[dice - 1], self.after_farkle), 1)

    def rolling_if(self, turn: int, dice: int, own_after_farkle: float) -> float:
        """The mover's chance as one side of a mix reckons it."""
        outcome = roll_outcomes(self.rules, self.bank, turn // STEP, np.array([own_after_farkle]))[0, dice - 1]
        return float(outcome[0] + outcome[-1] * own_after_farkle)


def _leads(table: Table, first: int, highest: int) -> Leads:
    """The leading scores from `first` to a safe lead beyond the highest in question, in steps."""
    return leads_from(table.layout.rules, first, max(highest - first, 0) + table.layout.safe_lead)


def _ordinary_turn(table: Table, position: Position, highest: int) -> tuple[Chances, Chances]:
    rules, lattice = position.rules, table.layout.lattice
    score, *opponents = position.scores
    line, own_index = table.line(position.scores), lattice.index_of(score)
    if rules.has_final_round and highest * STEP > rules.target:
        leads = _leads(table, rules.target // STEP, highest)
        beyond = table.final_line(tuple(points // STEP for points in opponents), leads, 1)(1)
        line = np.concatenate([line[: lattice.size - own_index], leads.closed(beyond)])
    bank = bank_values(rules, score, line, lattice.bank_base(score) - own_index)
    return bank, np.roll(line[0], 1).astype(np.float64)


def _last_turn(table: Table, position: Position, highest: int) -> tuple[Chances, Chances]:
    steps = np.array(position.scores) // STEP
    remaining = position.players_to_move
    lead = int(steps.max())
    leaders = np.flatnonzero(steps == lead)
    leads = _leads(table, lead, highest)
    after = table.final_line(tuple(steps[1:remaining].tolist()), leads, len(leaders) + 1)
    bank, after_farkle = last_turn(leads, after, len(leaders), lead, int(steps[0]))
    # The leaders' joint chance is shared equally; whoever has finished behind them has none.
    to_seats = np.zeros((remaining + 1, len(steps)))
    to_seats[:remaining, :remaining] = np.eye(remaining)
    to_seats[remaining, leaders] = 1 / len(leaders)
    line = np.roll(bank @ to_seats, -1, axis=-1)
    return bank_values(position.rules, position.scores[0], line, 0), after_farkle @ to_seats
