"""Work out the plans that simulated games look up, as the games come to need them."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.evaluate.plans import Plan, Sight, limits_for
from farkle.kernels.game import Situation, ending_of, every_graph, newcomer, to_steps
from farkle.kernels.game.choice_arrays import NONE, choice_arrays
from farkle.strategies.registry import Recipe
from farkle.strategies.strategy import Strategy, offers_taken

# Room for every position of a two-player game to 10,000 with no penalty: about 450 MB when full.
_SLOTS = 1 << 19
_WORTHS = 72_000_000

# Games advance together, this many steps of total score at a time, so that the plans in use stay in the CPU's cache.
_STRIDE = 12


class Playbook:
    """A cache of plans, from which the threads of one process play games."""

    def __init__(self, seats: Sequence[Recipe]) -> None:
        self._rules, self.players = seats[0].rules, len(seats)
        sets = every_graph(self._rules)
        self._width = max(graph.size for graph in sets)
        made = {recipe: recipe.make() for recipe in seats}
        self._movers = self._rules.movers(self.players)
        numbers = [seat if self._movers > 1 else seats.index(recipe) for seat, recipe in enumerate(seats)]
        self._strategies = [made[recipe] for recipe in seats]  # by number
        sights = [self._strategies[number].sight for number in numbers]
        self._arrays, self.ending = (choice_arrays(sets[0]), choice_arrays(sets[-1])), ending_of(self._rules)
        self._setup = playout.Setup(
            np.array(numbers, np.int32), np.array(sights, np.int32), self.ending, to_steps(self._rules.cap)
        )
        self._lock = Lock()
        self._empty()

    def _empty(self) -> None:
        """Forget every plan. The arrays are new ones, since another thread may still be playing from the old."""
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
        self._entries = self._rows = 0
        self._shared: dict[int, tuple[Plan, int]] = {}  # by id: the plan, so that the id stays its, and its row

    def _plans_with(self, keys: playout.Numbers, before_each: Callable[[], None]) -> playout.Plans:
        """Add plans for as many of these keys as there is room for, and at least the first."""
        with self._lock:
            if self._full:
                self._empty()
            for key in keys:
                slot, found = playout.slot_of(self._plans.entries, self._entries, key)
                if not found and not self._full:
                    before_each()
                    self._add(slot, key)
            return self._plans._replace(known=self._entries)

    def new_games(self, count: int) -> playout.Numbers:
        games = np.zeros((count, playout.PHASE + 1), np.int32)
        games[:, : self.players] = playout.code_of(newcomer(self._rules))
        return games

    def play(
        self, games: playout.Numbers, streams: NDArray[np.uint64], leg: int, legs: int, report: Callable[[float], None]
    ) -> None:
        """Play games on, in place, through one of so many equal legs of the way to the target. The last ends them.

        `report` is told what share of the leg is done, before each plan is worked out.
        """
        depths = [*range(_STRIDE, self.players * to_steps(self._rules.target), _STRIDE), np.iinfo(np.int64).max]
        wants = playout.Wants(np.zeros((len(streams), playout.KEY), np.int32), np.empty(_SLOTS, bool))
        plans = self._plans_with(wants.keys[:0], lambda: None)
        of_leg = depths[len(depths) * leg // legs : len(depths) * (leg + 1) // legs]
        for number, depth in enumerate(of_leg):
            while waiting := playout.play_games(self._arrays, self._setup, plans, games, streams, depth, wants):
                if waiting == NONE:
                    problem = f"a game went on for {playout.MAX_TURNS:,} turns; these strategies hardly ever score"
                    raise FarkleError(problem)
                plans = self._plans_with(wants.keys[:waiting], partial(report, number / len(of_leg)))

    @property
    def _full(self) -> bool:
        return self._entries >= _SLOTS // 2 or self._rows >= 0.95 * len(self._plans.worth)

    def _add(self, slot: int, key: playout.Numbers) -> None:
        number, stage, *codes = key.tolist()
        rules, strategy = self._rules, self._strategies[number]
        situation = Situation(rules, tuple(map(playout.seat_of, codes[: self.players])), mover=number % self._movers)
        plan, mover = strategy.plan(situation), situation.seats[0]
        limits = limits_for(plan, situation, after_lift=stage == playout.AFTER_LIFT)
        chance, other = plan.otherwise or (0, None)
        self._plans.entries[slot] = (
            *(number, stage, *codes),
            self._entries + 1,
            *self._stored(strategy, plan),
            limits.earliest,
            limits.winning,
            limits.to_hit,
            plan.richest_on_banking,
            playout.code_of(mover.after_farkle(rules)),
            playout.code_of(mover.lifted(rules)),
            *(self._stored_offers(offers_taken(plan, rules)) if mover.may_piggyback(rules) else (0, 0)),
            *(self._stored(strategy, other) if other else (0, 0)),
            round(chance * playout.CHANCE_SCALE),
        )
        self._entries += 1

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
