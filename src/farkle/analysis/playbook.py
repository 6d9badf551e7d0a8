"""Work out the plans that simulated games look up, as the games come to need them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from threading import Condition
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.advice.successors import has_shared_line
from farkle.analysis.luck import LuckMeter
from farkle.analysis.table_turns import TableTurns
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.evaluate.plans import Plan, Sight, limits_for
from farkle.kernels.game import Seat, Situation, ending_of, opening_seats, to_steps
from farkle.kernels.game.choice_arrays import choice_arrays
from farkle.kernels.turn import Chances, TurnValues, first_totals
from farkle.kernels.turn.batch import Turns
from farkle.pipeline.store import StoredTable
from farkle.strategies.optimal import Estimate, Optimal, best_plan
from farkle.strategies.registry import Recipe
from farkle.strategies.strategy import Strategy, offers_taken

# Room for every position of a two-player game to 10,000 with no penalty: about 450 MB when full.
_SLOTS = 1 << 19
_WORTHS = 72_000_000

# Games advance together, so that the plans in use stay in the CPU's cache. Their scores' sum rises this many steps
# at a time for each opponent.
_STRIDE = 12

_LOGGED_ROLLS = 1 << 18

_PERFECT = Plan(np.empty(0), np.empty(0, bool), rolls_until_ahead=False)  # as `limits_for` sees a table's plan


class Games(NamedTuple):
    """Some games in play. Each array has a row for each game."""

    states: playout.Numbers
    streams: NDArray[np.uint64]  # the dice
    luck: Chances  # [game, seat]; 0 unless the playbook measures it


class Playbook:
    """A cache of plans, from which the threads of one process play games."""

    def __init__(self, seats: Sequence[Recipe], judge: StoredTable | None = None, start: Sequence[Seat] = ()) -> None:
        """With a table as `judge`, it also measures the games' luck. `start` has the seats that games begin with."""
        self._rules, self.players = seats[0].rules, len(seats)
        self._start = start or opening_seats(self._rules, self.players)
        made = {recipe: recipe.make() for recipe in seats}
        sets = [made[recipe].graph(self._rules.for_seat(seat)) for seat, recipe in enumerate(seats)]
        self._width = max(graph.size for graph in sets)
        self._movers = self._rules.movers(self.players)
        numbers = [seat if self._movers > 1 else seats.index(recipe) for seat, recipe in enumerate(seats)]
        self._strategies = [made[recipe] for recipe in seats]  # by number
        sights = [self._strategies[number].sight for number in numbers]
        self._arrays, self.ending = (choice_arrays(sets[0]), choice_arrays(sets[-1])), ending_of(self._rules)
        by_lead = [strategy.goes_by_differences and self.players > 1 for strategy in self._strategies]
        self._setup = playout.Setup(
            np.array(numbers, np.int32),
            np.array(sights, np.int32),
            np.array(by_lead, np.int32),
            self.ending,
            to_steps(self._rules.cap),
        )
        # The strategies that play straight from a table have their plans worked out in batches.
        batched = {
            recipe: TableTurns(recipe.source, [strategy] * self.players, for_mover=True)
            for recipe, strategy in made.items()
            if type(strategy) in (Optimal, Estimate)
        }
        self._table_turns = {number: batched[seats[number]] for number in numbers if seats[number] in batched}
        self._table_limits = cache(self._limits_of_best_plan)
        self._luck_meter = LuckMeter(judge, self._strategies) if judge else None
        # Single precision orders the built-in worths to within 1e-7 of a win; a user's may need more.
        kind = np.float32 if all(strategy.built_in for strategy in self._strategies) else np.float64
        rows = _WORTHS // self._width
        self._plans = playout.Plans(
            known=0,
            entries=np.zeros((_SLOTS, playout.OTHER_CHANCE + 1), np.int32),
            worth=np.empty((rows, self._width), kind),
            bank=np.empty((rows, self._width), bool),
            lift_worths=np.empty(rows, kind),
        )
        self._lock, self._readers = Condition(), 0  # how many threads are playing from the plans
        self._entries = self._rows = 0
        self._shared: dict[int, tuple[Plan, int]] = {}  # by id: the plan, so that the id stays its, and its row

    def new_games(self, streams: NDArray[np.uint64]) -> Games:
        states = np.zeros((len(streams), playout.PHASE + 1), np.int32)
        states[:, : self.players] = list(map(playout.code_of, self._start))
        return Games(states, streams, np.zeros((len(streams), self.players if self._luck_meter else 0)))

    def play(self, games: Games, leg: int, legs: int, report: Callable[[float], None]) -> None:
        """Play games on, in place, through one of so many equal legs of the way to the target. The last ends them.

        `report` is told what share of the leg is done, before each plan or batch of them is worked out.
        """
        stride = _STRIDE * max(self.players - 1, 1)
        depths = [*range(stride, self.players * to_steps(self._rules.target), stride), playout.LAST_DEPTH]
        wants = playout.Wants(np.zeros((len(games.streams), playout.KEY), np.int32), np.empty(_SLOTS, bool))
        logged = np.empty((_LOGGED_ROLLS if self._luck_meter else 0, playout.GAME + 1), np.int32)
        log = playout.Log(logged, np.zeros(1, np.int64))
        scores = np.empty(self.players, np.int64)
        of_leg = depths[len(depths) * leg // legs : len(depths) * (leg + 1) // legs]
        for number, depth in enumerate(of_leg):
            report_now, wanted = partial(report, number / len(of_leg)), wants.keys[:0]
            while True:
                with self._plans_with(wanted, report_now) as plans:
                    waiting = playout.play_games(
                        self._arrays, self._setup, plans, *games[:2], depth, wants, log, scores
                    )
                if waiting == playout.NO_END:
                    problem = f"a game went on for {playout.MAX_TURNS:,} turns, as these strategies hardly ever bank"
                    raise FarkleError(problem, code="too-long")
                if self._luck_meter and (waiting == playout.LOG_FULL or (not waiting and depth == of_leg[-1])):
                    self._luck_meter.add(logged[: log.filled[0]], games.luck, report_now)
                    log.filled[0] = 0
                if not waiting:
                    break
                wanted = wants.keys[: max(waiting, 0)]

    def _empty(self) -> None:
        """Forget every plan."""
        self._plans.entries[:, playout.SERIAL] = 0
        self._entries = self._rows = 0
        self._shared.clear()

    @property
    def _full(self) -> bool:
        return self._entries >= _SLOTS // 2 or self._rows >= 0.95 * len(self._plans.worth)

    @contextmanager
    def _plans_with(self, keys: playout.Numbers, before_each: Callable[[], None]) -> Iterator[playout.Plans]:
        """Lend the plans, having added those for as many of these keys as there is room for, and at least one."""
        with self._lock:
            if len(keys):
                self._lock.wait_for(lambda: not (self._full and self._readers))
                if self._full:
                    self._empty()
            found = np.empty(len(keys), bool)
            playout.find_known(self._plans.entries, self._entries, keys, found)
            for number in np.unique(keys[~found, 0]).tolist():
                self._add_all(number, keys[~found & (keys[:, 0] == number)], before_each)
            plans = self._plans._replace(known=self._entries)
            self._readers += 1
        try:
            yield plans
        finally:
            with self._lock:
                self._readers -= 1
                self._lock.notify_all()

    def _add_all(self, number: int, keys: playout.Numbers, before_each: Callable[[], None]) -> None:
        """Add one strategy's plans for some keys, until there is no more room."""
        one_by_one = keys
        if table_turns := self._table_turns.get(number):
            movers, codes = np.full(len(keys), number % self._movers, np.int32), keys[:, 2 : 2 + self.players]
            mixed = table_turns.are_mixed(movers, codes)
            one_by_one, keys = keys[mixed], keys[~mixed]
            for chosen, situation, turns in table_turns.batches(movers[~mixed], codes[~mixed]):
                if self._full:
                    return
                before_each()
                if not self._rules.piggyback and has_shared_line(situation):
                    self._add_batch(keys[chosen], situation, turns)
                    continue
                for turn, key in enumerate(keys[chosen].tolist()):  # each has its own limits, or must answer offers
                    if not self._full:
                        self._add(key, turns.single(turn))
        for key in one_by_one.tolist():
            if self._full:
                return
            before_each()
            self._add(key)

    def _enter(self, entries: playout.Numbers) -> None:
        playout.add_entries(self._plans.entries, self._entries, entries)
        self._entries += len(entries)

    def _limits(self, plan: Plan, situation: Situation, phase: int) -> tuple[int, ...]:
        """Give an entry's columns from EARLIEST to AFTER_A_LIFT."""
        limits, mover = limits_for(plan, situation, after_lift=phase == playout.AFTER_LIFT), situation.seats[0]
        lifted = playout.code_of(mover.lifted(self._rules))
        return limits.earliest, limits.winning, limits.to_hit, plan.richest_on_banking, lifted

    def _limits_of_best_plan(
        self, mover: int, lead: int | None, chasers: int, phase: int, code: int
    ) -> tuple[int, ...]:
        """Give the `_limits` of a table's plan. Of the opponents, only the lead and the number of chasers count."""
        seats = playout.seat_of(code), *[Seat(0)] * chasers, *[Seat(lead or 0)] * (self.players - 1 - chasers)
        return self._limits(_PERFECT, Situation(self._rules, seats, mover=mover), phase)

    def _add_batch(self, keys: playout.Numbers, situation: Situation, turns: Turns) -> None:
        """Add the best plans for a batch of `TableTurns`, or for as many of them as fit."""
        plans, tops = self._plans, turns.tops()
        lengths = np.minimum(tops + turns.graph.largest_gain, turns.lengths)
        ends = self._rows + lengths.cumsum()
        count = min(_SLOTS // 2 - self._entries, int(np.sum(ends <= len(plans.worth))))
        entries = np.zeros((count, plans.entries.shape[1]), np.int32)
        entries[:, : playout.KEY] = keys[:count]
        entries[:, playout.ROW], entries[:, playout.ROWS] = (ends - lengths)[:count], lengths[:count]
        values = turns.values(tops, min(tops.max(), lengths.max()))
        playout.store_best_plans(plans, entries, values[..., 0], np.ascontiguousarray(turns.bank[..., 0]))
        if turns.graph.lift:
            lifted = first_totals(turns.lifted, lengths.max())[:count, :, 0, 0]
            plans.lift_worths[self._rows : ends[count - 1]] = lifted[np.arange(lengths.max()) < lengths[:count, None]]
        limits = partial(self._table_limits, situation.mover, situation.lead, len(situation.chasers))
        entries[:, playout.EARLIEST : playout.AFTER_A_LIFT + 1] = [limits(*key) for key in keys[:count, 1:3].tolist()]
        self._rows = int(ends[count - 1])
        self._enter(entries)

    def _add(self, key: list[int], turn: TurnValues | None = None) -> None:
        """Add one plan: the strategy's own, or the best for a turn that has been read from its table already."""
        number, phase, *codes = key
        rules, strategy = self._rules, self._strategies[number]
        situation = Situation(rules, tuple(map(playout.seat_of, codes[: self.players])), mover=number % self._movers)
        plan = best_plan(turn, situation) if turn else strategy.plan(situation)
        may_piggyback = situation.seats[0].may_piggyback(rules)
        chance, other = plan.otherwise or (0, None)
        entry = (
            *key,
            0,  # the serial number, which it gets as it is entered
            *self._stored(strategy, plan),
            *self._limits(plan, situation, phase),
            *(self._stored_offers(offers_taken(plan, rules)) if may_piggyback else (0, 0)),
            *(self._stored(strategy, other) if other else (0, 0)),
            round(chance * playout.CHANCE_SCALE),
        )
        self._enter(np.array([entry], np.int32))

    def _stored_offers(self, offers: NDArray[np.bool_]) -> tuple[int, int]:
        """Copy the offers that a plan takes into rows of `bank`. Returns the first row, and how many there are."""
        first, self._rows = self._rows, self._rows + len(offers)
        self._plans.bank[first : self._rows] = offers
        return first, len(offers)

    def _stored(self, strategy: Strategy, plan: Plan) -> tuple[int, int]:
        """Copy a plan into the arrays, unless it is there. Returns its first row, and how many it has."""
        if id(plan) in self._shared:
            return self._shared[id(plan)][1], len(plan.worth)
        rows = slice(self._rows, self._rows + len(plan.worth))
        states = slice(plan.worth.shape[1])
        self._plans.worth[rows, states], self._plans.bank[rows, states] = plan.worth, plan.bank
        if len(self._arrays[0].lifts) or len(self._arrays[1].lifts):
            self._plans.lift_worths[rows] = plan.lift_worths()
        if strategy.sight != Sight.ALL:
            self._shared[id(plan)] = plan, rows.start
        self._rows = rows.stop
        return rows.start, len(plan.worth)
