"""The strategy card: what is printed on it, and a player who does just what it says."""

from bisect import bisect_right
from dataclasses import dataclass

import numpy as np

from farkle.game.checks import require_usual_ending
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.plans import Plan, Sight
from farkle.kernels.game import NEVER, STEP, Memory, Rules, Seat, Situation, ending_of, turn_graph
from farkle.kernels.turn import Integers
from farkle.strategies.strategy import Strategy

GO = NEVER * STEP
"""In place of a total to bank from: do not stop short of the target."""

ByDice = tuple[int, ...]
"""Points, by the number of dice left, from 1."""

OPENING, DANGER, FINISH = "opening", "danger", "finish"
Row = int | str
"""A band of the mover's scores, or one of: not on the board; a farkle from a penalty; reaching the target."""

CHASE = "chase"
"""In the final round."""

OWING = "owing"
Holding = tuple[int, ...] | str
"""The faces of a set that later dice may join, or OWING while a combination is still to be confirmed."""

_MARGIN = 512  # steps that a plan covers past the target


def require_plain_game(rules: Rules, what: str) -> None:
    """Refuse a game in which the scores and the number of dice left do not say enough for a card or a plot."""
    if rules.badges:
        raise FarkleError(f"{what} is not worked out for a game with badges")
    require_usual_ending(rules, what)
    if rules.has_unlike_seats or rules.dice_set.is_mixed:
        raise FarkleError(f"{what} goes by the number of dice left, so it needs dice_sets in which all dice are alike")


@dataclass(frozen=True, eq=False)
class Card:
    rules: Rules
    bands: tuple[int, ...]  # the lowest score of each; the first takes all lower ones too
    # A hold counts as its points plus a bonus: by the least turn total, with the hold, that it is for; or CHASE
    bonuses: dict[int | str, ByDice]
    # [row, the opponent's band]: the turn total to bank from; for FINISH, the score
    stops: dict[tuple[Row, int], ByDice]
    # Where the turn remembers something: what that adds to a bonus, and to a stop
    added_bonuses: dict[Holding, ByDice]
    added_stops: dict[Holding, ByDice]

    def band_of(self, score: int) -> int:
        return max(bisect_right(self.bands, score) - 1, 0)

    def row_of(self, mover: Seat) -> Row:
        if not mover.on_board:
            return OPENING
        in_danger = self.rules.farkle_counts > 1 and mover.farkles + 1 == self.rules.farkle_counts
        return DANGER if in_danger else self.band_of(mover.score)


def holdings_of(memory: Memory) -> list[Holding]:
    """List what the card tells apart of a turn's memory."""
    return [holding for holding in (memory.held_set, OWING if memory.owed else ()) if holding]


def _added(rows: dict[Holding, ByDice], rules: Rules) -> Integers:
    """Add up what some rows give each state: [state - 1]."""
    return np.array(
        [
            sum(rows[holding][dice - 1] for holding in holdings_of(memory) if holding in rows)
            for dice, memory in turn_graph(rules).states
        ]
    )


class CardPlayer(Strategy):
    """Plays by the card. With more than two players, the leading opponent stands for the card's one opponent."""

    name, sight = "card", Sight.LEADER

    def __init__(self, card: Card) -> None:
        self._card, rules = card, card.rules
        self._totals = np.arange(0, rules.target - rules.lowest_score + _MARGIN * STEP, STEP)[:, None]
        self._columns = np.array([state.hand - 1 for state in turn_graph(rules).states])  # by the dice left
        totals = self._totals + _added(card.added_bonuses, rules)
        self._worth = np.empty((len(self._totals), len(self._columns)))
        for least in sorted(key for key in card.bonuses if isinstance(key, int)):
            self._worth[least // STEP :] = totals[least // STEP :] + np.take(card.bonuses[least], self._columns)
        chasing = totals + np.array(card.bonuses.get(CHASE, [0] * rules.dice), float)[self._columns]
        self._chase = Plan(chasing, np.ones(chasing.shape, bool), richest_on_banking=True)
        self._plans: dict[tuple[Seat, int], Plan] = {}

    def plan(self, situation: Situation) -> Plan:
        if situation.in_final_round:
            return self._chase
        key = situation.seats[0], self._card.band_of(max(situation.scores[1:]))
        if key not in self._plans:
            self._plans[key] = self.plan_against(*key)
        return self._plans[key]

    def view_of(self, opponent: Seat) -> int:
        return self._card.band_of(opponent.score)

    def plan_against(self, mover: Seat, band: int) -> Plan:
        card = self._card
        added = _added(card.added_stops, card.rules)
        bank = self._totals >= np.take(card.stops[card.row_of(mover), band], self._columns) + added
        if ending_of(card.rules).has_final_round:
            reaching = slice(max(card.rules.target - mover.score, 0) // STEP, None)
            scores = mover.score + self._totals[reaching]
            bank[reaching] = scores >= np.minimum(
                np.take(card.stops[FINISH, band], self._columns) + added, card.rules.cap
            )
        return Plan(self._worth, bank, richest_on_banking=True)
