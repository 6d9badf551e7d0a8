"""Perfect play, and its estimate for larger games, as strategies."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from farkle.advice.rounds import every_turn
from farkle.advice.successors import AnyTable, KeptLines
from farkle.kernels.evaluate.plans import ROUNDING, Plan, PlanSet, plan_set
from farkle.kernels.game import START, Lattice, Rotation, Rules, Seat, Situation, to_steps, turn_graph
from farkle.kernels.solve.many_seats import FINAL_ROUND_ERROR, ROUGH_FINAL_ROUND_ERROR
from farkle.kernels.turn import Stored, TurnValues, first_totals, layer_exits
from farkle.kernels.turn.batch import turns_from
from farkle.kernels.turn.offers import totals_past_banks
from farkle.pipeline.store import StoredTable
from farkle.strategies.strategy import Strategy

if TYPE_CHECKING:
    from farkle.kernels.evaluate.best_plans import LinePlanner
    from farkle.kernels.turn.offer_lanes import Offers


def best_plan(turn: TurnValues, situation: Situation) -> Plan:
    """Plan the best way to play one layer, and to answer any offer that the last player's score allows."""
    worth, banked, rolling = turn.own_chances(to_steps(situation.scores[-1]) + 1 if situation.rules.piggyback else 0)
    lifted = first_totals(turn.lifted, len(worth))[:, 0, 0] if turn.graph.lift else None
    banks, offers = worth <= banked, None
    if len(rolling):
        offers = rolling > rolling[0, START]
        banks = worth <= banked + ROUNDING * worth  # a player who could as well wait must not do so for ever
        # Once the next player will take any offer, more points change nothing against perfect play. They are still
        # to be preferred, so rounding must not tell such totals apart.
        worth = np.where(np.abs(worth - worth[-1]) <= ROUNDING * worth, worth[-1], worth)
    return Plan(worth, banks, lifted, rolls_until_ahead=False, offers=offers)


class Optimal(Strategy):
    """Plays by the table. It remembers what it has worked out, so one object serves one thread at a time."""

    name = "optimal"
    spends_uses = True
    _final_round_error = FINAL_ROUND_ERROR

    def __init__(self, table: AnyTable) -> None:
        self._table, self._rules = table, table.layout.rules
        self._lines, self._planner = KeptLines(table, self._final_round_error), cache(self._new_planner)

    def plan(self, situation: Situation) -> Plan:
        successors = self._lines.successors(situation)
        # A total of 0 can only be banked after a lift, so one plan serves as a first layer and as a later one.
        turn = successors.values_from(situation.seats[0], after_lift=True)
        if not (mix := successors.mix):
            return best_plan(turn, situation)
        low, high = (turn._replace(after_farkle=np.array([assumed])) for assumed in (mix.low, mix.high))
        return best_plan(low, situation)._replace(otherwise=(mix.weight, best_plan(high, situation)))

    def plan_many(self, rules: Rules, mover: int, positions: Sequence[tuple[Seat, ...]]) -> PlanSet:
        """Plan turns before the final round all together, in compiled code."""
        if rules.rounds and isinstance(self._table, StoredTable):
            return _plans_by_lead(self._table, mover, positions)
        lacks_offers = rules.piggyback and not isinstance(self._table, StoredTable)
        if lacks_offers or max(other for _, other in positions).score >= rules.target:
            return super().plan_many(rules, mover, positions)
        if rules.for_seat(mover).badge.uses:
            return self._plans_with_uses(mover, positions)
        planner, numbers = self._planner(mover)
        return planner.plans(np.array([(numbers[other], numbers[own]) for own, other in positions]))

    def _plans_with_uses(self, mover: int, positions: Sequence[tuple[Seat, ...]]) -> PlanSet:
        """Plan turns in batches that have as many uses left. Every plan gets the columns of the most uses."""
        rules, lattice, plans = self._rules.for_seat(mover), self._table.layout.lattice, {}
        for spent in {own.spent for own, _ in positions}:
            chosen = [seats for seats in positions if seats[0].spent == spent]
            lines = np.array([self._lines.against(mover, seats[1:])[0][:, spent:] for seats in chosen])
            exits = np.array([layer_exits(rules, own, lattice.index_of) for own, _ in chosen])
            turns = turns_from(self.graph(rules, spent), lines, lines.shape[1] - 1, exits)
            worths = np.zeros((*turns.bank.shape[:2], self.graph(rules).size))
            worths[..., : turns.graph.size] = turns.values(turns.tops(), worths.shape[1])[..., 0]
            banks = worths <= turns.bank[..., 0].take(range(worths.shape[2]), axis=2, mode="clip")
            for seats, worth, bank, length in zip(chosen, worths, banks, turns.lengths, strict=True):
                plans[seats] = Plan(worth[:length], bank[:length], rolls_until_ahead=False)
        return plan_set([plans[seats] for seats in positions])

    def _new_planner(self, mover: int) -> tuple["LinePlanner", dict[Seat, int]]:
        """Read all of the lines for one seat of the table. Returns their planner, and its number for each `Seat`."""
        from farkle.kernels.evaluate.best_plans import LinePlanner, lattice_exits  # games otherwise need no numba

        rules, table, seats = self._rules, self._table, self._table.layout.lattice.numbered_seats
        lines = np.array([self._lines.against(mover, (other,))[0][..., -1] for other in seats], np.float64)
        movers = [*seats, *sorted({lifted for seat in seats for lifted in seat.layers(rules)}.difference(seats))]
        offers = _offers(table, mover, lines.shape[1]) if rules.piggyback and isinstance(table, StoredTable) else None
        # A total of 0 can only be banked after a lift, so one plan serves as a first layer and as a later one.
        exits = lattice_exits(rules, movers, after_lift=rules.secure_straight)
        return LinePlanner(rules.for_seat(mover), exits, lines, offers), {seat: n for n, seat in enumerate(movers)}


def _plans_by_lead(table: StoredTable, mover: int, positions: Sequence[tuple[Seat, ...]]) -> PlanSet:
    """Plan some turns of a game of rounds, which all have as many turns left and the same standing for the other."""
    from farkle.kernels.evaluate.best_plans import LinePlanner

    rules, grid, (first, other) = table.layout.rules, table.layout.rounds_grid, positions[0]
    line = grid.line(
        every_turn(table)[table.layout.final_depths - first.turns - other.turns - 1], other.standing(rules)
    )
    standings, leads = np.transpose(
        [(own.standing(rules), to_steps(own.score - other.score)) for own, other in positions]
    )
    exits = np.array([grid.exits(n, leads, after_lift=rules.secure_straight) for n in range(grid.standings)])
    turns = np.arange(len(positions))
    planner = LinePlanner(rules.for_seat(mover), exits[standings, turns], line[None])
    return planner.plans(np.column_stack([0 * turns, turns]))


def _offers(table: StoredTable, mover: int, rows: int) -> "Offers":
    """Read all the offers that a mover can make, as one block. A line has so many rows."""
    from farkle.kernels.turn.offer_lanes import offers_of

    rules, lattice, size = table.layout.rules, table.layout.lattice, table.layout.lattice.size
    table = StoredTable(table.location, table.layout)  # they are read once, so no chunk need be kept

    def read(seat: int, _: tuple[slice, ...]) -> Stored:
        """Read a block at a time, since nothing is stored for a bank that would lower the score."""
        found = np.zeros((size, size, size, turn_graph(rules).size), table.layout.dtype)
        for span in map(lattice.span, range(lattice.blocks_per_axis)):
            found[:, span, : span.stop] = table.offers(seat, (slice(0, size), span, slice(0, span.stop)))
        return found

    whole, further = Lattice(rules, 2, size), totals_past_banks(rules)
    return offers_of(whole, [Rotation(mover, (0, 0))], read, rows - size, further, is_solved=True)


class Estimate(Optimal):
    """Plays any number of opponents by a two-player table."""

    name = "estimate"
    _final_round_error = ROUGH_FINAL_ROUND_ERROR


class BestReply(Optimal):
    """Plays as well as can be against one known opponent."""

    name = "best-reply"
