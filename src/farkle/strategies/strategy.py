"""The interface of a computer player: it gives a plan for each situation."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import Rules, Situation
from farkle.kernels.solve.solitaire import offers_for_points


class Strategy(ABC):
    name: str
    sight = Sight.ALL
    built_in = True  # with no cap, the game's last turn depends on the scores only through their difference

    @abstractmethod
    def plan(self, situation: Situation) -> Plan:
        """Plan the mover's turn. With less than full sight, equal plans are one object, so that they share work."""


def offers_taken(plan: Plan, rules: Rules) -> NDArray[np.bool_]:
    """Say which offers a plan takes: its own choice, or else those that make more points than a fresh turn."""
    return offers_for_points(rules) if plan.offers is None else plan.offers
