"""Load a user's own strategy, and check what it returns."""

import pkgutil
import sys
from collections.abc import Callable
from functools import wraps
from itertools import count, product
from typing import Any

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import MAX_TURN_STEPS, STEP, Situation
from farkle.kernels.turn import Integers
from farkle.strategies.strategy import Strategy

PlanFunction = Callable[[Situation], Any]
"""A strategy as a user writes it. It returns a `Plan`, or just its `(worth, bank)`."""

Rule = Callable[[Situation, int, int], Any]
"""A function of the situation, the turn total with the hold, and the dice left."""

_ASKED_TWICE_EVERY = 17  # a prime, so that the sample does not follow one line of the table


def from_rule(banks: Rule, worth: Rule | None = None) -> PlanFunction:
    """Lift a rule for one decision into a strategy. Without `worth`, it keeps the most points."""

    @wraps(banks)
    def planned(situation: Situation) -> Plan:
        totals, dice_left = situation.totals, situation.dice_left
        # Many states can have the same number of dice, and the rule is asked once for all of them.
        turns, counts = totals[:, 0].tolist(), range(1, dice_left[-1] + 1)

        def everywhere(rule: Rule, kind: type) -> Any:
            answers = [rule(situation, turn, dice) for turn in turns for dice in counts]
            if None in answers:
                raise TypeError("the rule returned None")
            return np.array(answers, kind).reshape(len(totals), -1).take(dice_left - 1, axis=1)

        return Plan(everywhere(worth, float) if worth else totals + np.zeros(len(dice_left)), everywhere(banks, bool))

    # A decorator copies attributes, so this one says which function it is about.
    planned.made_from = planned, [banks] if worth is None else [banks, worth]  # type: ignore[attr-defined]
    return planned


def _ignores_situation(function: PlanFunction, dice: int) -> bool:
    """Say whether a function is from rules that answer for every turn total and dice without reading the situation."""
    planned, rules = getattr(function, "made_from", (function, []))
    if planned is not function or not rules:
        return False
    read = []

    class Watched(Situation):
        def __getattribute__(self, name: str) -> Any:
            read.append(name)
            raise LookupError(name)

    watched = object.__new__(Watched)
    try:
        for rule, steps, dice_left in product(rules, range(MAX_TURN_STEPS), range(1, dice + 1)):
            rule(watched, STEP * steps, dice_left)
    except Exception:  # a fault of the rule's own is reported if a real situation brings it out
        return False
    return not read


def load_function(name: str) -> PlanFunction:
    """Import `module:function` from the current folder, or from whatever is installed."""
    module, _, function = name.rpartition(":")
    if "" not in sys.path:
        sys.path.append("")
    try:
        found: PlanFunction = pkgutil.resolve_name(f"{module.removesuffix('.py')}:{function}")
    except Exception as error:
        raise FarkleError(f"cannot load the strategy {name}: {type(error).__name__}: {error}") from None
    if not callable(found):
        raise FarkleError(f"the strategy {name} is no function")
    return found


class Custom(Strategy):
    built_in = False

    def __init__(self, name: str, function: PlanFunction, dice: int) -> None:
        self.name, self._function = name, function
        self._calls = count()
        self._dice_left: dict[int, Integers] = {}  # by the mover's seat
        self.sight = Sight.NONE if _ignores_situation(function, dice) else Sight.ALL
        self._plans: dict[tuple[int, int], Plan] = {}  # without sight: by the mover's seat and the number of totals

    def plan(self, situation: Situation) -> Plan:
        if self.sight == Sight.ALL:
            return self._new_plan(situation)
        if (key := (situation.mover, len(situation.totals))) not in self._plans:
            self._plans[key] = self._new_plan(situation)
        return self._plans[key]

    def forget_plans(self) -> None:
        self._plans.clear()

    def _new_plan(self, situation: Situation) -> Plan:
        """Plan a turn. A plan stands for every time that its position comes, so a sample is asked for twice."""
        plan, number = self._ask(situation), next(self._calls)
        sampled = number < _ASKED_TWICE_EVERY or number % _ASKED_TWICE_EVERY == 0
        if sampled and not _alike(plan, self._ask(situation)):
            raise FarkleError(
                f"{self.name} gave two different answers at scores {','.join(map(str, situation.scores))};"
                " a strategy must give the same answer whenever it is asked, so it cannot be random"
            )
        return plan

    def _ask(self, situation: Situation) -> Plan:
        try:
            returned = self._function(situation)
        except Exception as error:
            scores = ",".join(map(str, situation.scores))
            raise FarkleError(f"{self.name} failed at scores {scores}: {type(error).__name__}: {error}") from error
        dice = situation.rules.dice
        if situation.mover not in self._dice_left:
            self._dice_left[situation.mover] = situation.dice_left
        try:
            return _checked(Plan(*returned) if isinstance(returned, tuple) else None, self._dice_left[situation.mover])
        except (TypeError, ValueError):
            raise FarkleError(
                f"{self.name} must return (worth, bank): numbers and booleans that broadcast to [turn totals, {dice}];"
                " for a rule about one decision, use farkle.from_rule"
            ) from None


def _alike(first: tuple[Any, ...], second: tuple[Any, ...]) -> bool:
    return all(map(np.array_equal, first, second))


def _by_state(given: Any, dice_left: Integers) -> Any:
    """Give an array that has a column for each number of dice one for each state, of which there may be more."""
    return np.take(given, dice_left - 1, axis=-1) if np.shape(given)[-1:] == (dice_left[-1],) else given


def _checked(plan: Plan | None, dice_left: Integers) -> Plan:
    """Give a plan the shapes and types that the kernels take on trust, or raise TypeError or ValueError."""
    if plan is None or plan.otherwise or np.asarray(plan.bank).dtype != bool:
        raise TypeError
    states = len(dice_left)
    if states > dice_left[-1]:
        plan = plan._replace(**{key: _by_state(getattr(plan, key), dice_left) for key in ("worth", "bank", "offers")})
    rows, dice = np.broadcast(plan.worth, plan.bank, dice_left[None]).shape
    worth, bank = np.empty((rows, dice)), np.empty((rows, dice), bool)
    worth[...], bank[...] = plan.worth, plan.bank
    straight = None if plan.straight is None else np.zeros(rows) + np.reshape(plan.straight, -1)
    if not rows or np.isnan(worth).any() or (straight is not None and len(straight) != rows):
        raise ValueError
    offers = None if plan.offers is None else np.zeros((1, states), bool) | plan.offers
    if offers is not None and (offers.dtype != bool or offers.ndim != 2 or not len(offers)):
        raise TypeError
    return Plan(worth, bank, straight, bool(plan.richest_on_banking), bool(plan.rolls_until_ahead), offers=offers)
