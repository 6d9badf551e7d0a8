"""Work out the exact result of one strategy against another, from the Markov chain of their game."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.analysis.compare_rounds import rounds_between
from farkle.analysis.offer_rows import offer_turns
from farkle.analysis.turn_rows import TurnFollower
from farkle.kernels.errors import FarkleError
from farkle.kernels.evaluate.chain import VALUES, sweep_chain
from farkle.kernels.evaluate.offer_turns import add_row
from farkle.kernels.game import Lattice, Rules, ending_of, opening_seats, safe_lead
from farkle.kernels.turn import Chances
from farkle.pipeline.progress import SILENT, Progress, Watcher
from farkle.strategies.strategy import Strategy

MAX_BAND_ENTRIES = 250_000_000
"""Of eight bytes each: the chances of banking to each higher score, from every position."""

# The most that a last sweep may move a chance, and a mean number of turns. Each error is at most that, times the turns.
_SETTLED = np.array([1e-13, 1e-7])
_SWEEPS_BETWEEN_SOLVES = 100
_MOST_SWEEPS = 600


class EndlessGameError(FarkleError):
    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"{first.name} and {second.name} can both go on without scoring, so their game has no end")


class SlowGameError(FarkleError):
    code = "too-long"

    def __init__(self, first: Strategy, second: Strategy) -> None:
        super().__init__(f"some games between {first.name} and {second.name} last too long to work out exactly")


class Comparison(NamedTuple):
    win_first: float  # the first strategy's chance when it moves first; a tie counts half
    win_second: float  # its chance when it moves second
    turns_first: float  # the mean number of turns in the game, both players' together
    turns_second: float

    @property
    def win(self) -> float:
        return (self.win_first + self.win_second) / 2


def _band_entries(rules: Rules) -> int:
    size = Lattice(rules, 2, 1).size
    if rules.piggyback:  # in place of bands: the values at every offer, and those of the last turns
        return size**2 * rules.dice_set.full * (2 * size + safe_lead(rules, 2) * ending_of(rules).has_final_round)
    return (
        rules.movers(2)
        * (size * rules.counter_values) ** 2
        * (size * (1 + rules.most_uses) + 2)
        // (1 + bool(rules.most_uses))
    )


def fits(rules: Rules) -> bool:
    return _band_entries(rules) <= MAX_BAND_ENTRIES


def require_fit(rules: Rules) -> None:
    if not fits(rules):
        raise FarkleError(
            f"this game is too large to compare exactly: it would take {8e-9 * _band_entries(rules):,.1f} GB, and the"
            f" limit is {8e-9 * MAX_BAND_ENTRIES:g} GB; use `farkle simulate`"
        )


def require_comparable(rules: Rules, strategies: Iterable[Strategy]) -> None:
    """Refuse a strategy that can tell apart more positions than a game that goes on past the target can follow."""
    if rules.ending not in ("rounds", "play-off"):
        return
    for strategy in strategies:
        if not strategy.goes_by_differences:
            problem = f"under ending: {rules.ending}, {strategy.name} could go by any pair of scores"
            raise FarkleError(f"{problem}, which are too many to compare exactly; use `farkle simulate`")


class _Pairing:
    """The chain of the game between two players. Side 0 is the first's."""

    def __init__(self, first: TurnFollower, second: TurnFollower) -> None:
        self._players, self._sides = (first, second), [first.transitions(), second.transitions()]
        self._values = np.full((2, len(first.seats), len(first.seats), VALUES), 0.5)  # as in `sweep_chain`

    def add_lines(self, other: int) -> None:
        """Add every turn of both players' against one seat number of their rival's."""
        for side, (player, rival) in enumerate((self._players, self._players[::-1])):
            self._sides[side].settled[other] = player.settled(other, rival)[:, [side, -1]]

    def add_offer_turns(self, watcher: Watcher) -> None:
        """Add all turns of both players' where they can begin at an offer, from the first player's top score down."""
        (first, second), seats = self._players, self._players[0].seats
        ours, theirs = offer_turns(first, second, len(seats)), offer_turns(second, first, 1)
        self._sides = [ours.transitions, theirs.transitions]
        for own in reversed(range(len(seats))):
            our_plans = first.plans([(seats[own], other) for other in seats])
            if first.strategy is second.strategy:  # its next plans may overwrite these
                our_plans = deepcopy(our_plans)
            plans = our_plans, second.plans([(other, seats[own]) for other in seats])
            add_row(ours, theirs, plans, own, self._values)
            watcher.advance(Progress("compare", len(seats) - own, len(seats)))

    def solved(self) -> Chances:
        """Solve the chain. Returns [the side that begins][side 0's chance of winning, the mean number of turns]."""
        rules, (ours, theirs), values = self._players[0].rules, self._sides, self._values
        strategies, downward = [player.strategy for player in self._players], np.arange(len(ours.line))[::-1].copy()
        for sweep in range(1, _MOST_SWEEPS + 1):
            before = values.copy()
            if not sweep_chain(ours, theirs, values, downward):
                raise EndlessGameError(*strategies)
            # One sweep is exact unless scores can fall.
            if not rules.penalty or (np.abs(values - before).max(axis=(0, 1, 2)) <= _SETTLED).all():
                opening = opening_seats(rules, 2)
                starts = [Lattice(rules, 2, 1).seat_number(opening[player.mover]) for player in self._players]
                return np.asarray(values[[0, 1], starts, ours.places[starts[::-1]]])
            if sweep % _SWEEPS_BETWEEN_SOLVES == 0:
                from farkle.kernels.solve.long_chain import solve_chain  # it loads scipy, which few games need

                values = solve_chain(self._sides, values, rules.farkle_counts)
        raise SlowGameError(*strategies)


def _compared_in_rounds(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher) -> Comparison:
    win, turns = begun = rounds_between(rules, first, second, watcher)
    loss, other_turns = (
        begun if first is second or rules.has_unlike_seats else rounds_between(rules, second, first, watcher)
    )
    return Comparison(win, 1 - loss, turns, other_turns)


def compare_each(
    rules: Rules, firsts: Sequence[Strategy], second: Strategy, watcher: Watcher = SILENT
) -> list[Comparison]:
    """Compare several strategies with one. With unlike seats under equal turns, only the games they begin count."""
    if rules.rounds:
        return [_compared_in_rounds(rules, first, second, watcher) for first in firsts]
    last = rules.movers(2) - 1
    seats = range(1 if rules.has_unlike_seats else last + 1)  # of the firsts; with unlike seats they keep the first
    seated = dict.fromkeys([*product(firsts, seats), *((second, last - mover) for mover in seats)])
    players = {(strategy, mover): TurnFollower(rules, strategy, mover) for strategy, mover in seated}
    # One chain gives the game whoever begins it. Only under equal turns does each seating need its own.
    pairings = {
        (first, mover): _Pairing(players[first, mover], players[second, last - mover])
        for first, mover in product(firsts, seats)
    }
    numbers = len(players[second, last].seats)
    if rules.piggyback:
        for pairing in pairings.values():
            pairing.add_offer_turns(watcher)
    else:
        for other in range(numbers):  # the second strategy's turns are followed once for all pairings
            for pairing in pairings.values():
                pairing.add_lines(other)
            watcher.advance(Progress("compare", other + 1, numbers))
    found = {seating: pairing.solved() for seating, pairing in pairings.items()}
    return [Comparison(*np.ravel([found[first, 0][0], found[first, seats[-1]][1]], "F").tolist()) for first in firsts]


def compare(rules: Rules, first: Strategy, second: Strategy, watcher: Watcher = SILENT) -> Comparison:
    return compare_each(rules, [first], second, watcher)[0]
