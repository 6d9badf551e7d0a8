"""The interface of a computer player: it gives a plan for each situation."""

from abc import ABC, abstractmethod

from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import Situation


class Strategy(ABC):
    name: str
    sight = Sight.ALL
    built_in = True  # with no cap, the game's last turn depends on the scores only through their difference

    @abstractmethod
    def plan(self, situation: Situation) -> Plan:
        """Plan the mover's turn. With less than full sight, equal plans are one object, so that they share work."""
