"""What the players carry from one turn to the next."""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.dice import DiceSet
from farkle.kernels.game.ending import Ending, ending_of
from farkle.kernels.game.horizons import lift_chance, lifts_followed, reach_chances
from farkle.kernels.game.points import STEP, Steps, to_steps
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.step import lift_points
from farkle.kernels.game.turn_graph import TurnGraph, every_graph, reachable, turn_graph
from farkle.kernels.game.use_layers import graph_with_uses

_FINAL_ROUND_MARGIN = 10_000  # points


class Seat(NamedTuple):
    """One player's part of a position. Amounts are in points."""

    score: int
    farkles: int = 0  # in a row; counted only under a penalty
    on_board: bool = True
    spent: int = 0  # uses of their badge
    turns: int = 0  # that they have had; counted only in a game of rounds

    @property
    def counter(self) -> int:
        """The one small count that a table keeps for a seat. No rules have both a penalty and badges."""
        return self.farkles + self.spent

    def standing(self, rules: Rules) -> int:
        """Number the farkles in a row. In a game of rounds, one more than their most stands for being off the board."""
        return rules.farkle_counts if rules.rounds and not self.on_board else self.farkles

    def least_bank(self, rules: Rules, *, after_lift: bool = False, lead: int | None = None) -> int:
        """The smallest turn total that may be banked. `lead` is the score to beat in the final round."""
        least = max(
            0 if after_lift else STEP,
            rules.min_bank,
            0 if self.on_board else rules.opening,
            lead - self.score if rules.must_catch_up and lead is not None else 0,
        )
        return min(least, ending_of(rules).to_hit(self.score) or least)

    def lifted(self, rules: Rules) -> "Seat":
        """Bank a secure straight. It puts the player on the board, and leaves their farkle count as it is."""
        farkles = self.farkles if self.on_board else 0  # a table has cells for a newcomer with any count
        return self._replace(score=rules.capped(self.score + lift_points(rules)), farkles=farkles, on_board=True)

    def layers(self, rules: Rules) -> list["Seat"]:
        """List the seat in each layer of a turn: as it is, then lifted once, and so on while that can matter."""
        seats = [self]
        for _ in range(lifts_followed(rules) if rules.secure_straight else 0):
            seats.append(seats[-1].lifted(rules))
        return seats

    def may_piggyback(self, rules: Rules) -> bool:
        return rules.piggyback and self.on_board

    def at_risk(self, rules: Rules) -> bool:
        """Whether a farkle that comes after a secure straight would be penalised."""
        if not (rules.secure_straight and rules.penalty):
            return False
        return self.lifted(rules).farkles + 1 == rules.penalty.farkles


class Offer(NamedTuple):
    """What a bank leaves for the next player to take over, under piggybacking."""

    total: int  # points
    hand: int


def newcomer(rules: Rules) -> Seat:
    """A player at the start of the game, unless their badge gives them a head start."""
    return Seat(0, on_board=not rules.opening)


def require_seats(rules: Rules, players: int) -> None:
    if players == 1 and not rules.rounds:
        raise FarkleError("one player can play only under ending: rounds; otherwise a game needs two", field="players")
    if (rules.badges or rules.has_unlike_seats) and players != 2:
        what = "badges" if rules.badges else "dice_sets that differ"
        raise FarkleError(f"{what} are for 2 players, not {players}", field="players")


def opening_seats(rules: Rules, players: int) -> tuple[Seat, ...]:
    """The seats at the start of a game, the first player's first. A head start is rounded down to whole steps."""
    starts = (to_steps(rules.target * rules.for_seat(seat).badge.head_start // 100) for seat in range(players))
    return tuple(Seat(STEP * steps) if steps else newcomer(rules) for steps in starts)


def first_step(rules: Rules) -> Steps:
    """The lowest score that a player other than a newcomer can have; at most the target."""
    if rules.penalty:
        return to_steps(rules.penalty.floor)
    if rules.head_starts or any(seat.score for seat in opening_seats(rules, 2)):
        return Steps(1)
    first_bank = to_steps(min(newcomer(rules).least_bank(rules), rules.target))
    return min(first_bank, to_steps(lift_points(rules))) if rules.secure_straight else first_bank


def can_end(rules: Rules) -> bool:
    """Whether every newcomer can put points on the board, and under an exact target can make the last 50."""
    least = to_steps(newcomer(rules).least_bank(rules))

    def can_score(graph: TurnGraph) -> bool:
        reached = reachable(graph, least + rules.dice * graph.largest_gain + 1)
        without_banking = bool(graph.lifting[-1] or graph.win_chance(graph.size))
        if graph.has_limit and all(gain > 1 for gain, _ in graph.options(graph.size)):
            return False
        return bool(reached[least:, graph.bank_mask].any()) or without_banking

    return all(map(can_score, every_graph(rules)))


@cache
def scoring_chance(rules: Rules, *, on_board: bool = False) -> float:
    """Bound the chance that a player on 0 can bank a turn or wins in it, with the best of the dice sets."""
    least = to_steps(Seat(0, on_board=on_board).least_bank(rules))

    def with_graph(graph: TurnGraph) -> float:
        without_banking = max(lift_chance(graph) if graph.lift else 0, graph.instant_win)
        return max(float(reach_chances(graph, most=least).take(least, mode="clip")), without_banking)

    return max(map(with_graph, every_graph(rules)))


@dataclass(frozen=True)
class Situation:
    """A position together with its rules. This is what a strategy is shown. Amounts are in points."""

    rules: Rules
    seats: tuple[Seat, ...]  # mover first, then in playing order
    mover: int = field(default=0, kw_only=True)  # the mover's seat, from 0, where that matters; else always 0

    @property
    def scores(self) -> tuple[int, ...]:
        return tuple(seat.score for seat in self.seats)

    @property
    def own_rules(self) -> Rules:
        """The rules with the mover's dice and badge."""
        return self.rules.for_seat(self.mover)

    @property
    def dice_set(self) -> DiceSet:
        return self.own_rules.dice_set

    @property
    def uses(self) -> tuple[int, ...]:
        """The uses that each seat's badge has left, the mover's first."""
        badges = (self.rules.for_seat((self.mover + later) % 2).badge for later in range(len(self.seats)))
        return tuple(badge.uses - seat.spent for badge, seat in zip(badges, self.seats, strict=True))

    @property
    def graph(self) -> TurnGraph:
        """The graph of the turn, if no use is spent in it."""
        return turn_graph(self.own_rules)

    @property
    def graph_with_uses(self) -> TurnGraph:
        return graph_with_uses(self.own_rules, self.seats[0].spent)

    @property
    def ending(self) -> Ending:
        return ending_of(self.rules)

    @property
    def lead(self) -> int | None:
        """The score to beat in the final round; None before it."""
        return self.ending.lead(self.scores)

    @property
    def in_final_round(self) -> bool:
        return self.lead is not None

    @property
    def chasers(self) -> tuple[Seat, ...]:
        """The players who have a last turn after this one, if the final round has begun or this turn begins it."""
        return self.seats[1 : 1 + self.ending.chasers(self.scores, self.mover)]

    @property
    def in_last_round(self) -> bool:
        """Whether this is the mover's last turn in a game of rounds."""
        return self.seats[0].turns + 1 == self.rules.rounds

    @property
    def later_seats(self) -> tuple[Seat, ...]:
        """The players who come after the mover in this round."""
        return self.seats[1 : len(self.seats) - self.mover]

    @property
    def score_to_pass(self) -> int | None:
        """The least score with which the mover leads, or wins alone, if this may be their last turn; else None."""
        if self.in_last_round:
            return max(self.scores[1:]) + STEP if len(self.seats) > 1 else self.rules.target
        return None if self.lead is None else self.ending.score_to_pass(self.lead)

    def with_mover_on(self, seat: Seat) -> "Situation":
        return Situation(self.rules, (seat, *self.seats[1:]), mover=self.mover)

    @property
    def is_below_target(self) -> bool:
        """Whether every score is. Only then is the position in the table's main array."""
        return not self.rules.rounds and not self.ending.is_reached(max(self.scores))

    @property
    def totals(self) -> NDArray[np.int64]:
        """A column of turn totals, from 0 to well past what the game needs, for a strategy to decide on."""
        goal = max(self.scores[1:], default=self.rules.target) if self.rules.rounds else self.lead or self.rules.target
        needed = max(goal - self.seats[0].score, 0)
        stops_at_goal = self.rules.ending in ("immediate", "exact-target") and all(self.graph.bankable)
        margin = 0 if stops_at_goal else _FINAL_ROUND_MARGIN
        return np.arange(0, max(needed + margin, self.rules.min_bank) + STEP, STEP)[:, None]

    @property
    def dice_left(self) -> NDArray[np.int64]:
        """A row with the number of dice in each state, to go with `totals`."""
        dice_set = self.dice_set
        return np.array([dice_set.size(state.hand) for state in self.graph.states])
