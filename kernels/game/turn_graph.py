"""One turn as a graph of states. The passes, the evaluators and the studies see the rules only through it.

Arrays have the state as an axis, at index state - 1. An *option* is what a hold leads to, and a *choice* is
all the options of one roll. Rolls with the same options are one choice.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.dice import DiceSet
from farkle.kernels.game.ending import ending_of
from farkle.kernels.game.explore import LIFTED, WON, Choice, Option, State, explore
from farkle.kernels.game.points import Steps, to_steps
from farkle.kernels.game.rolls import rolls_of
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.step import BLANK, Memory, lift_points, obstacle_to_bank, tries

START = -1
"""The index of the start state along an array's axis of states."""

# These act between turns or on the turn total, so games that differ only in them share a graph.
_OUTSIDE_A_TURN = (
    "target",
    "ending",
    "rounds",
    "opening",
    "min_bank",
    "must_catch_up",
    "head_starts",
    "penalty",
    "score_cap",
)


@dataclass(frozen=True)
class TurnGraph:
    """A turn's states, and the choices that a roll can offer in each."""

    states: tuple[State, ...]
    by_state: tuple[tuple[tuple[Choice, float], ...], ...]  # [state - 1] -> (choice, the weight of its throws)
    bankable: tuple[bool, ...]  # [state - 1]
    lift: Steps  # what an option that is LIFTED adds to the banked score; 0 if there is none
    after_lift: int  # the state in which the next layer begins
    loaded: DiceSet | None  # None in a game with fair dice only
    has_limit: bool = False  # one turn total wins at once, and no hold may pass it
    # A badge's uses add layers of states, as `use_layers` explains. These three describe the last layer.
    below: "TurnGraph | None" = None  # the graph of the states that come before it
    uses: int = 0  # that are left
    turn_percent: int = 100  # what the turn total counts on banking

    def __hash__(self) -> int:
        return self._hash  # every cached look-up asks, and the tuples are long

    @cached_property
    def _hash(self) -> int:
        return hash((self.by_state, self.bankable, self.has_limit))

    @property
    def size(self) -> int:
        """How many states there are. The last is the start state, so this is also its number."""
        return len(self.states)

    @property
    def first(self) -> int:
        """How many states come before the last layer's."""
        return self.below.size if self.below else 0

    def with_layer(
        self,
        states: Sequence[State],
        by_state: Sequence[tuple[tuple[Choice, float], ...]],
        bankable: Sequence[bool],
        uses: int,
        turn_percent: int = 100,
    ) -> "TurnGraph":
        joined = (*self.states, *states), (*self.by_state, *by_state), (*self.bankable, *bankable)
        return TurnGraph(*joined, self.lift, self.after_lift, self.loaded, self.has_limit, self, uses, turn_percent)

    @cached_property
    def last_layer(self) -> "TurnGraph":
        """This graph with no choices in the states below its last layer, whose values a pass takes as given."""
        return replace(self, by_state=((),) * self.first + self.by_state[self.first :]) if self.below else self

    @cached_property
    def layers(self) -> list["TurnGraph"]:
        """List the layers from the lowest, each as the graph that ends with it."""
        return [*self.below.layers, self] if self.below else [self]

    @cached_property
    def layers_in_reach(self) -> list["TurnGraph"]:
        """List the `layers` that a turn can come to. A use that banks, for one, never leads to an ordinary state.

        The layer under the last is always among them, for the sake of its sure farkle.
        """
        found, onwards = [], {self.size, self.first}
        for layer in reversed(self.layers):
            own = range(layer.first + 1, layer.size + 1)
            if not onwards.isdisjoint(own):
                found.append(layer)
                onwards.update(onward for state in own for _, onward in layer.options(state))
        return found[::-1]

    @property
    def every(self) -> range:
        return range(1, self.size + 1)

    @cached_property
    def _numbers(self) -> dict[tuple[int, Memory], int]:
        return {(hand, memory): number for number, (hand, memory) in enumerate(self.states, 1)}

    def state_of(self, hand: int, memory: Memory = BLANK) -> int:
        """Find a state, in the last layer if there are several."""
        return self._numbers[hand, memory]

    @cached_property
    def blank_states(self) -> list[int]:
        """[hand - 1]: the hand's state when the turn remembers nothing."""
        return [number for (_, memory), number in self._numbers.items() if memory == BLANK]

    @property
    def remembers(self) -> bool:
        return len(self.blank_states) < self.size

    @property
    def is_small(self) -> bool:
        """Whether it qualifies for straight-line code: fair dice, and one state for each number of them."""
        return not self.loaded and not self.below and not self.remembers

    def may_bank(self, state: int) -> bool:
        return self.bankable[state - 1]

    @cached_property
    def bank_mask(self) -> NDArray[np.bool_]:
        """`bankable` as an array."""
        return np.array(self.bankable)

    def choices(self, state: int) -> tuple[tuple[Choice, float], ...]:
        return self.by_state[state - 1]

    @cached_property
    def _throws(self) -> list[float]:
        return [sum(ways for _, ways in choices) for choices in self.by_state]

    def throws(self, state: int) -> float:
        """The weight of all throws of a state together."""
        return self._throws[state - 1]

    @cached_property
    def chances(self) -> NDArray[np.float64]:
        """[each choice of each state in turn]: its chance."""
        return np.array([ways / self.throws(state) for state in self.every for _, ways in self.choices(state)])

    @cached_property
    def _options(self) -> list[set[Option]]:
        every_option = (set(chain.from_iterable(choice for choice, _ in choices)) for choices in self.by_state)
        return [{option for option in options if option[1] < LIFTED} for options in every_option]

    def options(self, state: int) -> set[Option]:
        """The state's options that lead to another state."""
        return self._options[state - 1]

    @cached_property
    def lifting(self) -> NDArray[np.bool_]:
        """[state - 1]: whether a roll can lead to the next layer."""
        if not self.lift:
            return np.zeros(self.size, bool)
        return np.array([any((self.lift, LIFTED) in choice for choice, _ in choices) for choices in self.by_state])

    def _chance_of(self, wanted: Choice, state: int) -> float:
        # The choices are sorted, so a farkle and an instant win come first.
        return dict(self.choices(state)[:2]).get(wanted, 0) / self.throws(state)

    def farkle_chance(self, state: int) -> float:
        return self._chance_of((), state)

    def overshoot_chance(self, state: int, most: Steps) -> float:
        """The chance of a roll whose every hold gains more than this."""
        return sum(ways for choice, ways in self.choices(state) if choice and choice[0][0] > most) / self.throws(state)

    @cached_property
    def least_farkle(self) -> float:
        return min(map(self.farkle_chance, self.every))

    def win_chance(self, state: int) -> float:
        """The chance that a roll of a state wins on the spot."""
        return self._chance_of(((0, WON),), state)

    @cached_property
    def instant_win(self) -> float:
        """The most that `win_chance` is for any state."""
        return max(map(self.win_chance, self.every[self.first :]))

    @cached_property
    def largest_gain(self) -> Steps:
        """The most that one hold is worth."""
        return Steps(max((gain for state in self.every for gain, _ in self.options(state)), default=1))


@cache
def turn_graph(rules: Rules) -> TurnGraph:
    """Work out the graph of a turn in which no use is spent. Where the seats are unlike, ask `Rules.for_seat` first."""
    return replace(_weighed(within_a_turn(rules)), has_limit=ending_of(rules).is_exact)


def within_a_turn(rules: Rules) -> Rules:
    """Keep only the rules that a turn's states and choices depend on, until a use is spent."""
    left_out = _OUTSIDE_A_TURN if rules.badge.combinations else (*_OUTSIDE_A_TURN, "badges")
    return Rules.model_construct(**{key: value for key, value in rules if key not in left_out})


def every_graph(rules: Rules) -> list[TurnGraph]:
    """List the graph of each seat, or the one graph of seats that are alike."""
    return list(map(turn_graph, rules.by_seat))


def has_small_graphs(rules: Rules) -> bool:
    """Say whether a game is solved by straight-line code. All of its passes must take as many turns at once."""
    return every_graph(rules)[0].is_small and not rules.most_uses


@lru_cache(16)
def _weighed(rules: Rules) -> TurnGraph:
    dice, (states, after_lift, explored), by_state = rules.dice_set, explore(rules), []
    for state, (choices, of_roll) in zip(states, explored, strict=True):
        ways = np.bincount(of_roll, rolls_of(dice, state.hand).ways)
        if not choices[0]:
            ways = with_tries(ways, tries(rules, dice.size(state.hand)))
        by_state.append(tuple(pair for pair in zip(choices, ways.tolist(), strict=True) if pair[1]))
    return TurnGraph(
        states=tuple(states),
        by_state=tuple(by_state),
        bankable=tuple(not obstacle_to_bank(rules, dice.size(hand), memory) for hand, memory in states),
        lift=to_steps(lift_points(rules)),
        after_lift=states.index(after_lift) + 1,
        loaded=dice if rules.dice_sets else None,
    )


def with_tries(ways: NDArray[Any], count: int) -> NDArray[Any]:
    """Weigh a state's choices for so many tries together. The first choice is a farkle.

    Nothing is decided between tries, so they need no states.
    """
    miss = ways[0] / ways.sum()
    scales = np.full(len(ways), float(sum(miss**earlier for earlier in range(count))))
    scales[0] = miss ** (count - 1)
    return np.asarray(ways * scales)


def extensions(choices: list[Choice]) -> dict[Choice, list[Choice]]:
    """Arrange choices in a tree, each under its largest subset, so that finding their best options shares work."""
    children: dict[Choice, list[Choice]] = defaultdict(list)
    for choice in choices:
        subsets = [other for other in choices if set(other) < set(choice)]
        children[max(subsets, key=len, default=())].append(choice)
    return children


@cache
def reachable(graph: TurnGraph, totals: int) -> NDArray[np.bool_]:
    """Work out whether a turn can come to each total in each state: [total in steps, state - 1]."""
    options = [(state - 1, gain, onward - 1) for state in graph.every for gain, onward in graph.options(state)]
    rolled, gains, onwards = np.array(options, int).reshape(-1, 3).T
    reached = np.zeros((totals + graph.largest_gain, graph.size), bool)
    reached[0, START] = True
    for total in range(totals):
        if graph.lift and reached[total, graph.lifting].any():
            reached[total, graph.after_lift - 1] = True
        open_to_it = reached[total, rolled]
        reached[total + gains[open_to_it], onwards[open_to_it]] = True
    return reached[:totals]
