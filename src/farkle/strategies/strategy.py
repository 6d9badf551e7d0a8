"""What every computer player is: a plan for each situation."""

from abc import ABC, abstractmethod

from farkle.game.turn_state import Situation
from farkle.kernels.evaluate.plans import Limits, Plan, Sight, limits_of


class Strategy(ABC):
    name: str
    sight = Sight.ALL
    built_in = True  # with no cap, the game's last turn depends on the scores only through their difference

    @abstractmethod
    def plan(self, situation: Situation) -> Plan:
        """With less than full sight, equal plans are one object, so that work on them can be shared."""


def limits_for(plan: Plan, situation: Situation, *, after_straight: bool = False) -> Limits:
    rules, (mover, following, *_) = situation.rules, situation.seats
    last = following.score >= rules.target
    return limits_of(
        rules, mover, situation.lead, last=last, chases=plan.rolls_until_ahead, after_straight=after_straight
    )
