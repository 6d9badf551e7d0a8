"""Play one game by the table of another. docs/analysis.md says how the differences between their rules are bridged.

The *home* rules are those that the table was solved for.
"""

import numpy as np

from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import Plan
from farkle.kernels.game import BLANK, Lattice, Rules, Seat, Situation, newcomer, turn_graph
from farkle.kernels.turn import Integers
from farkle.strategies.strategy import Strategy

# Play for a final round has an answer to every position of these endings too.
_ALSO_SERVES = {"final-round": ("immediate", "equal-turns")}


def _obstacle(home: Rules, rules: Rules) -> str | None:
    if home.dice != rules.dice:
        return f"it is for {home.dice} dice, and this game has {rules.dice}"
    if home.dice_sets and home.dice_sets != rules.dice_sets:
        return "it is for loaded dice that this game does not have"
    if home.badges:
        return "it is for a game with badges"
    if home.rounds:
        return "it is for a game of rounds"
    if home.target < rules.target:
        return f"it plays to {home.target:,}, so it has no moves for a game to {rules.target:,}"
    if rules.ending != home.ending and rules.ending not in _ALSO_SERVES.get(home.ending, ()):
        return f"it is for the ending {home.ending}, and this game's is {rules.ending}"
    if home.score_cap is not None and home.cap - home.target < rules.cap - rules.target:
        return f"it has no moves past its score_cap of {home.cap:,}, and this game goes further past its target"
    return None


def require_playable(name: str, home: Rules, rules: Rules) -> None:
    """Refuse a strategy whose table has no sensible move for some turn under these rules."""
    if obstacle := _obstacle(home, rules):
        raise FarkleError(f"{name} cannot play under these rules: {obstacle}")


def _home_columns(home: Rules, rules: Rules) -> Integers:
    """Find the home state that each state looks like: [state - 1] -> state - 1. Each of the rules has one dice set."""
    known = {state: column for column, state in enumerate(turn_graph(home).states)}
    columns = []
    for state in turn_graph(rules).states:
        if not home.dice_sets:  # with fair dice, a hand is just its number of dice
            state = state._replace(hand=rules.dice_set.size(state.hand))
        columns.append(known[state if state in known else state._replace(memory=BLANK)])
    return np.array(columns)


class Borrowed(Strategy):
    """Values each total and number of dice as a player at the home table would, as far from the target."""

    def __init__(self, name: str, rules: Rules, home: Rules, at_home: Strategy) -> None:
        require_playable(name, home, rules)
        self.name, self._rules, self._home, self._at_home = name, rules, home, at_home
        self._lowest = Lattice(home, 2, 1).lowest_on_board
        seats = range(len(rules.by_seat))
        self._columns = [_home_columns(home.for_seat(seat), rules.for_seat(seat)) for seat in seats]
        self._bankable = [turn_graph(home.for_seat(seat)).bank_mask for seat in seats]

    @property
    def identity(self) -> str:
        return f"{self._at_home.name} under {self._home.model_dump_json()}"

    def _home_seat(self, seat: Seat, *, is_stored: bool) -> Seat:
        """Find the seat that this one looks like. If `is_stored`, its score must be one that the table has."""
        home = self._home
        score = seat.score + home.target - self._rules.target
        if is_stored and score == 0 and (not seat.on_board or seat == newcomer(home)):
            return newcomer(home)
        if is_stored:
            score = max(score, self._lowest if home.opening or home.penalty or score > 0 else 0)
        return Seat(score, min(seat.farkles, home.farkle_counts - 1))

    def _plan_here(self, plan: Plan, seat: int) -> Plan:
        columns = self._columns[seat]
        return plan._replace(
            worth=plan.worth.take(columns, axis=1),
            bank=(plan.bank & self._bankable[seat]).take(columns, axis=1),
            otherwise=plan.otherwise and (plan.otherwise[0], self._plan_here(plan.otherwise[1], seat)),
            offers=np.zeros((1, len(columns)), bool) if plan.offers is None else plan.offers.take(columns, axis=1),
        )

    def plan(self, situation: Situation) -> Plan:
        home, (mover, *others) = self._home, situation.seats
        # A last turn is worked out from how far the mover is behind, so it needs no score of the table's.
        seats = [self._home_seat(mover, is_stored=not situation.in_final_round)]
        seats += [self._home_seat(seat, is_stored=True) for seat in others]
        plan = self._at_home.plan(Situation(home, tuple(seats), mover=situation.mover % home.movers(len(seats))))
        return self._plan_here(plan, situation.mover % len(self._columns))
