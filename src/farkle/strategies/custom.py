"""A user's own strategy."""

import pkgutil
import sys
from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from farkle.game.turn_state import Situation
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game.scoring import DICE
from farkle.strategies.strategy import Strategy

PlanFunction = Callable[[Situation], Any]
"""Returns a `Plan`, or just its `(worth, bank)`."""

Rule = Callable[[Situation, int, int], Any]
"""Of the situation, the turn total with the hold, and the dice left."""


def from_rule(banks: Rule, worth: Rule | None = None) -> PlanFunction:
    """Lift a rule for one decision into a strategy. Without `worth`, it keeps the most points."""

    @wraps(banks)
    def planned(situation: Situation) -> Plan:
        totals, dice_left = situation.totals, range(1, DICE + 1)

        def everywhere(rule: Rule, kind: type) -> Any:
            answers = [rule(situation, turn, dice) for turn in totals[:, 0].tolist() for dice in dice_left]
            if None in answers:
                raise TypeError("the rule returned None")
            return np.array(answers, kind).reshape(-1, DICE)

        return Plan(everywhere(worth, float) if worth else totals + np.zeros(DICE), everywhere(banks, bool))

    return planned


def load_function(name: str) -> PlanFunction:
    """`module:function`, from the current folder or from whatever is installed."""
    module, _, function = name.rpartition(":")
    if "" not in sys.path:
        sys.path.append("")
    try:
        found: PlanFunction = pkgutil.resolve_name(f"{module.removesuffix('.py')}:{function}")
    except Exception as error:
        raise FarkleError(f"cannot load the strategy {name}: {type(error).__name__}: {error}") from None
    return found


class Custom(Strategy):
    built_in = False

    def __init__(self, name: str, function: PlanFunction) -> None:
        self.name, self._function = name, function

    def plan(self, situation: Situation) -> Plan:
        try:
            returned = self._function(situation)
        except Exception as error:
            scores = ",".join(map(str, situation.scores))
            raise FarkleError(f"{self.name} failed at scores {scores}: {type(error).__name__}: {error}") from error
        try:
            return _checked(Plan(*returned) if isinstance(returned, tuple) else None)
        except (TypeError, ValueError):
            raise FarkleError(
                f"{self.name} must return (worth, bank): numbers and booleans that broadcast to [turn totals, {DICE}];"
                " for a rule about one decision, use farkle.from_rule"
            ) from None


def _checked(plan: Plan | None) -> Plan:
    """The kernels check neither shapes nor types."""
    if plan is None or plan.otherwise or np.asarray(plan.bank).dtype != bool:
        raise TypeError
    rows, dice = np.broadcast_shapes(np.shape(plan.worth), np.shape(plan.bank), (1, DICE))
    worth, bank = np.empty((rows, dice)), np.empty((rows, dice), bool)
    worth[...], bank[...] = plan.worth, plan.bank
    straight = None if plan.straight is None else np.zeros(rows) + np.reshape(plan.straight, -1)
    if not rows or np.isnan(worth).any() or (straight is not None and len(straight) != rows):
        raise ValueError
    return Plan(worth, bank, straight, bool(plan.richest_on_banking), bool(plan.rolls_until_ahead))
