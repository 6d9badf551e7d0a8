"""The plans that simulated games look up, worked out as they are first wanted."""

from collections.abc import Sequence
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.game.turn_state import Situation
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate import playout
from farkle.kernels.evaluate.plans import NEVER, Plan, Sight
from farkle.kernels.game.choice_arrays import menu_of
from farkle.kernels.game.hands import choices_of
from farkle.kernels.game.rules import STEP
from farkle.kernels.game.scoring import DICE
from farkle.strategies.registry import Recipe
from farkle.strategies.strategy import Strategy, limits_for

# Room for every position of a two-player game to 10,000 with no penalty: about 450 MB when full.
_SLOTS = 1 << 19
_ROWS = 12_000_000

# Games advance together, this many steps of total score at a time, so that the plans in use stay in the CPU's cache.
_STRIDE = 12


class Playbook:
    """The threads of a process share one. Another process gets an empty copy."""

    def __init__(self, seats: Sequence[Recipe]) -> None:
        self._seats, self._rules, self.players = seats, seats[0].rules, len(seats)
        distinct = list(dict.fromkeys(seats))
        self._strategies = [recipe.make() for recipe in distinct]
        numbers = list(map(distinct.index, seats))
        self._menu = menu_of(choices_of(self._rules))
        self._setup = playout.Setup(
            strategies=np.array(numbers, np.int32),
            sights=np.array([self._strategies[number].sight for number in numbers], np.int32),
            target=self._rules.target // STEP,
            cap=self._rules.capped(NEVER * STEP) // STEP,
            has_final_round=self._rules.has_final_round,
        )
        self._lock = Lock()
        self._empty()

    def __reduce__(self) -> tuple[Any, ...]:
        return Playbook, (self._seats,)

    def _empty(self) -> None:
        """The arrays are new ones, since another thread may still be playing from the old."""
        # Single precision orders the built-in worths to within 1e-7 of a win; a user's may need more.
        kind = np.float32 if all(strategy.built_in for strategy in self._strategies) else np.float64
        self._plans = playout.Plans(
            known=0,
            entries=np.zeros((_SLOTS, playout.OTHER_CHANCE + 1), np.int32),
            worth=np.empty((_ROWS, DICE), kind),
            bank=np.empty((_ROWS, DICE), bool),
            straight=np.empty(_ROWS, kind),
        )
        self._entries = self._rows = 0
        self._shared: dict[int, tuple[Plan, int]] = {}  # by id: the plan, so that the id stays its, and its row

    def _plans_with(self, keys: playout.Numbers) -> playout.Plans:
        """With as many of these as there is room for, and at least the first."""
        with self._lock:
            if self._full:
                self._empty()
            for key in keys:
                slot, found = playout.slot_of(self._plans.entries, self._entries, key)
                if not found and not self._full:
                    self._add(slot, key)
            return self._plans._replace(known=self._entries)

    def play(self, streams: NDArray[np.uint64]) -> playout.Numbers:
        """One finished game for each stream of dice."""
        games = np.zeros((len(streams), playout.STAGE + 1), np.int32)
        games[:, : self.players] = playout.code_of(self._rules.newcomer)
        wants = playout.Wants(np.zeros((len(streams), playout.KEY), np.int32), np.empty(_SLOTS, bool))
        plans = self._plans_with(wants.keys[:0])
        for depth in (*range(_STRIDE, self.players * self._setup.target, _STRIDE), np.iinfo(np.int64).max):
            while waiting := playout.play_games(self._menu, self._setup, plans, games, streams, depth, wants):
                plans = self._plans_with(wants.keys[:waiting])
        if (games[:, playout.STAGE] < playout.OVER).any():
            raise FarkleError(f"a game went on for {playout.MAX_TURNS:,} turns; these strategies hardly ever score")
        return games

    @property
    def _full(self) -> bool:
        return self._entries >= _SLOTS // 2 or self._rows >= 0.98 * _ROWS

    def _add(self, slot: int, key: playout.Numbers) -> None:
        number, stage, *codes = key.tolist()
        rules, strategy = self._rules, self._strategies[number]
        situation = Situation(rules, tuple(map(playout.seat_of, codes[: self.players])))
        plan, mover = strategy.plan(situation), situation.seats[0]
        limits = limits_for(plan, situation, after_straight=stage == playout.AFTER_STRAIGHT)
        chance, other = plan.otherwise or (0, None)
        self._plans.entries[slot] = (
            *(number, stage, *codes),
            self._entries + 1,
            *self._stored(strategy, plan),
            limits.earliest,
            limits.winning,
            plan.richest_on_banking,
            playout.code_of(rules.after_farkle(mover)),
            playout.code_of(rules.after_straight(mover, choices_of(rules).straight * STEP)),
            *(self._stored(strategy, other) if other else (0, 0)),
            round(chance * playout.CHANCE_SCALE),
        )
        self._entries += 1

    def _stored(self, strategy: Strategy, plan: Plan) -> tuple[int, int]:
        """The plan's first row, and how many it has."""
        if id(plan) in self._shared:
            return self._shared[id(plan)][1], len(plan.worth)
        rows = slice(self._rows, self._rows + len(plan.worth))
        self._plans.worth[rows], self._plans.bank[rows] = plan.worth, plan.bank
        if self._rules.secure_straight:
            self._plans.straight[rows] = plan.straight_worths()
        if strategy.sight != Sight.ALL:
            self._shared[id(plan)] = plan, rows.start
        self._rows = rows.stop
        return rows.start, len(plan.worth)
