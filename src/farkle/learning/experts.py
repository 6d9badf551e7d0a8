"""The computer opponents and the judge of an environment, which remember the turns that they have worked out.

A learner often runs many copies of an environment in one process. They share these, and so their work and memory.
"""

from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import Any, Self
from weakref import WeakValueDictionary

from farkle.advice.move_values import USUAL_TOTALS, MoveValues, turns_that_fit
from farkle.game.engine import Decision, Game, Reply
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import STEP, Seat, Situation
from farkle.pipeline.store import StoredTable
from farkle.strategies.decide import TurnPlan, decide, plan_turn
from farkle.strategies.registry import Recipe


def _cut_short(plan: Plan) -> Plan:
    """Keep a plan's usual totals only. The rest would take most of the memory."""
    return plan._replace(
        worth=plan.worth[:USUAL_TOTALS].copy(),
        bank=plan.bank[:USUAL_TOTALS].copy(),
        straight=None if plan.straight is None else plan.straight[:USUAL_TOTALS].copy(),
        otherwise=plan.otherwise and (plan.otherwise[0], _cut_short(plan.otherwise[1])),
    )


class Opponent:
    """Plays a strategy's moves. `opponent_for` makes it."""

    def __init__(self, recipe: Recipe) -> None:
        self.name, self._recipe, self._strategy = recipe.name, recipe, recipe.make()
        self._lock = Lock()  # a strategy serves one thread at a time
        self._planned = lru_cache(turns_that_fit(recipe.rules))(self._plan)

    def __reduce__(self) -> tuple[Any, ...]:
        return opponent_for, (self._recipe,)

    def __deepcopy__(self, copied: object) -> Self:
        return self

    def _plan(self, seats: tuple[Seat, ...], mover: int) -> TurnPlan:
        plan, limits, graph = plan_turn(self._strategy, Situation(self._recipe.rules, seats, mover=mover))
        # What a use is worth depends on totals far beyond those of the roll's own holds.
        return TurnPlan(plan if self._recipe.rules.most_uses else _cut_short(plan), limits, graph)

    def move(self, game: Game, draw: Callable[[], float]) -> Decision | Reply:
        """Choose the mover's move. `draw` is as in `decide`."""
        is_usual = True
        for hold in game.holds:
            if game.turn + hold.points >= USUAL_TOTALS * STEP:
                is_usual = False
        with self._lock:
            if callable(self._recipe.source) and not game.aside:
                self._planned.cache_clear()  # a user's function may have learnt since its last turn, as in self-play
                self._strategy.forget_plans()
            planned = self._planned(game.turn_rules.seats, game.turn_rules.mover) if is_usual else None
            return decide(self._strategy, game, draw, planned)


class Judge(MoveValues):
    """Values the moves by a table. `judge_for` makes it."""

    def __reduce__(self) -> tuple[Any, ...]:
        return judge_for, (self._table,)

    def __deepcopy__(self, copied: object) -> Self:
        return self


_opponents: WeakValueDictionary[object, Opponent] = WeakValueDictionary()
_judges: WeakValueDictionary[object, Judge] = WeakValueDictionary()


def _identity(source: object) -> object:
    """Give what tells one table from another, however often each was opened."""
    return (str(source.location), source.layout) if isinstance(source, StoredTable) else source


def opponent_for(recipe: Recipe) -> Opponent:
    if callable(recipe.source):  # a user's function may have changed since an earlier environment asked it
        return Opponent(recipe)
    return _opponents.setdefault((recipe.name, recipe.rules, _identity(recipe.source)), Opponent(recipe))


def judge_for(table: StoredTable) -> Judge:
    return _judges.setdefault(_identity(table), Judge(table))
