"""The interface of a computer player: it gives a plan for each situation."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import Plan, PlanSet, Sight, plan_set
from farkle.kernels.game import Rules, Seat, Situation, TurnGraph, graph_with_uses, turn_graph
from farkle.kernels.solve.solitaire import offers_for_points


class Strategy(ABC):
    name: str
    sight = Sight.ALL
    built_in = True
    spends_uses = False  # of a badge. If so, its plans have a column for each state of `Situation.graph_with_uses`.

    @property
    def goes_by_differences(self) -> bool:
        """Whether it plays alike at scores that are all higher by as much, once the target no longer matters."""
        return self.built_in or self.sight == Sight.NONE

    def graph(self, rules: Rules, spent: int = 0) -> TurnGraph:
        """Give the graph that its turns go through, under one seat's rules and with so many uses spent."""
        return graph_with_uses(rules, spent) if self.spends_uses else turn_graph(rules)

    @property
    def identity(self) -> str:
        """Text that tells a built-in strategy from every other under the same rules, from one run to the next."""
        return self.name

    @abstractmethod
    def plan(self, situation: Situation) -> Plan:
        """Plan the mover's turn. With less than full sight, equal plans are one object, so that they share work."""

    def plan_many(self, rules: Rules, mover: int, positions: Sequence[tuple[Seat, ...]]) -> PlanSet:
        """Plan turns of a two-player game, for a study of all of them. The next call may overwrite the result."""
        plans = [self.plan(Situation(rules, seats, mover=mover)) for seats in positions]
        return plan_set(plans, offers_for_points(rules) if rules.piggyback else None)

    def forget_plans(self) -> None:  # noqa: B027  (a built-in strategy never changes)
        """Forget any plans that are kept, since the way of playing may have changed."""

    def view_of(self, opponent: Seat) -> Hashable:
        """Give what the plans see of a single opponent who is below the target. Equal views mean equal plans."""
        return {Sight.NONE: None, Sight.LEADER: opponent.score, Sight.ALL: opponent}[self.sight]


def offers_taken(plan: Plan, rules: Rules) -> NDArray[np.bool_]:
    """Say which offers a plan takes: its own choice, or else those that make more points than a fresh turn."""
    return offers_for_points(rules) if plan.offers is None else plan.offers
