"""Explore `step`: find the states that a turn can come to, and sort each state's rolls into choices.

States are numbered from 1 by how many dice they have, and the start state is the last. Where a turn remembers
nothing, a state's number is therefore that of its hand.
"""

from functools import cache, lru_cache
from itertools import combinations_with_replacement, compress, islice, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.dice import FACES, JOKER, Die, face_of
from farkle.kernels.game.points import STEP
from farkle.kernels.game.rolls import FACE_CODES, rolls_of
from farkle.kernels.game.rules import Rules
from farkle.kernels.game.step import BLANK, Edge, Memory, step

MAX_STATES = 600

Option = tuple[int, int]
"""The steps gained and the next state, or in place of that state one of the next two."""
LIFTED = 4000  # the steps go to the banked score, and the turn goes on in the next layer
WON = 4001  # the hold wins the game
_PER_GAIN = 4096  # an option is packed as gain x this + what it leads to
_NO_OPTION = np.iinfo(np.int32).max  # more than any packed option

Choice = tuple[Option, ...]
"""The options of one roll, ascending; empty for a farkle."""


class State(NamedTuple):
    """Where a turn stands between two rolls, apart from its total."""

    hand: int
    memory: Memory = BLANK


class StateChoices(NamedTuple):
    choices: list[Choice]  # the distinct ones that a state's rolls offer, ascending
    of_roll: NDArray[np.intp]  # [roll, as `rolls_of` lists them]: its place among those


def _groups(size: int, jokers: int) -> list[tuple[int, ...]]:
    """List the groups of faces that so many dice can show, if so many of them have a joker."""
    groups = combinations_with_replacement(range(1, JOKER + 1) if jokers else FACES, size)
    return [group for group in groups if group.count(JOKER) <= jokers]


@lru_cache(MAX_STATES)
def _edges_of(rules: Rules, memory: Memory, size: int, jokers: int) -> list[list[Edge]]:
    """List the edges of each of those groups."""
    return [step(rules, memory, faces) for faces in _groups(size, jokers)]


class _Explorer:
    """Explores the turn of rules that have one dice set."""

    def __init__(self, rules: Rules) -> None:
        self._rules, self._dice = rules, rules.dice_set
        self._table = cache(self._options_table)
        # By the number of dice and the memory: the edges of each roll of faces
        self._edges: dict[tuple[int, Memory], list[list[Edge]]] = {}
        # Every hand is a state, even one that no hold leaves, since a strategy has a column for each.
        unexplored, after_lift = {(size, BLANK) for size in range(1, rules.dice + 1)}, set[Memory]()
        any_dice = rules.model_copy(update={"dice_sets": None})  # `step` goes by faces, so all sets share its work
        while unexplored:
            size, memory = unexplored.pop()
            rolls = self._edges[size, memory] = _edges_of(any_dice, memory, size, self._dice.jokers)
            edges = {edge for edges in rolls for edge in edges if not edge.wins}
            unexplored |= {self._after(size, edge) for edge in edges} - self._edges.keys()
            after_lift |= {edge.memory for edge in edges if edge.secure}
            if sum(self._dice.sizes.count(size) for size, _ in (*self._edges, *unexplored)) > MAX_STATES:
                raise FarkleError(f"rules: a turn would have too much to remember: over {MAX_STATES} states")
        if len(after_lift) > 1:
            raise FarkleError("rules: secure_straight cannot be combined with confirm.points above a straight's")
        self.after_lift = State(self._dice.full, min(after_lift, default=BLANK))

        def order(state: State) -> tuple[Any, ...]:
            return self._dice.size(state.hand), state.memory == BLANK, state == self.after_lift, *state[::-1]

        hands = range(1, self._dice.full + 1)
        found = (State(hand, memory) for size, memory in self._edges for hand in hands if self._dice.size(hand) == size)
        self.states = sorted(found, key=order)
        # States of one size and memory are numbered in a row, so the number is this plus the hand.
        self._offsets = {
            (self._dice.size(hand), memory): number - hand for number, (hand, memory) in enumerate(self.states, 1)
        }

    def _after(self, size: int, edge: Edge) -> tuple[int, Memory]:
        return size - sum(edge.held) or self._rules.dice, edge.memory

    def _options_table(self, size: int, memory: Memory) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """Tabulate the edges. Returns the number of each packed group of faces, and [rolled, held, way] -> option.

        An option is packed, and its state still lacks the hand. It is 0 where the faces are no hold. The
        same dice can be set aside in two ways if a die may be put back.
        """
        groups = [group for count in range(size, 0, -1) for group in _groups(count, self._dice.jokers)]
        numbers = np.zeros(FACE_CODES[JOKER] * size + 1, np.int16)
        numbers[[sum(FACE_CODES[face] for face in group) for group in groups]] = range(len(groups))
        rolls = self._edges[size, memory]
        ways = 1 + any(edge.puts_back for edges in rolls for edge in edges)
        options = np.zeros((len(rolls), len(groups), ways), np.int32)
        for number, edges in enumerate(rolls):
            for edge in edges:
                packed = WON
                if not edge.wins:
                    onward = LIFTED if edge.secure else self._offsets[self._after(size, edge)]
                    packed = edge.points // STEP * _PER_GAIN + onward
                options[number, numbers[FACE_CODES[1:] @ edge.held], int(edge.puts_back)] = packed
        return numbers, options

    def choices(self, state: State) -> StateChoices:
        dice, kinds, rolls = self._dice, self._dice.kinds_in(state.hand), rolls_of(self._dice, state.hand)
        subsets = list(product((0, 1), repeat=len(kinds)))[1:]  # of the dice, to hold; the last is all of them
        hands = np.array([dice.hand_after(kinds, compress(kinds, subset)) for subset in subsets], np.int32)
        numbers, table = self._table(len(kinds), state.memory)
        held = numbers[FACE_CODES[face_of(rolls.marks)] @ np.array(subsets, np.int32).T]
        options = table[held[:, -1:], held]  # [roll, subset, way]
        options += hands[:, None] * ((options > 0) & (options % _PER_GAIN < LIFTED))
        rows, row_of_roll = _distinct_rows(options.reshape(len(options), -1))
        # With its options ascending, each once and then zeros, equal choices have equal rows.
        rows[(rows == WON).any(axis=1)] = WON
        rows[rows == 0] = _NO_OPTION
        rows.sort(axis=1)
        rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = _NO_OPTION
        rows.sort(axis=1)
        rows, place_of_row = _distinct_rows(np.where(rows == _NO_OPTION, 0, rows).astype(">i4"))
        unpacked = {packed: divmod(packed, _PER_GAIN) for packed in np.unique(rows).tolist()}
        in_turn = map(unpacked.__getitem__, rows[rows > 0].tolist())
        choices = [tuple(islice(in_turn, count)) for count in np.count_nonzero(rows, axis=1).tolist()]
        return StateChoices(choices, place_of_row[row_of_roll])


def _distinct_rows(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """List the distinct rows in the order of their bytes, and give each row's place in that list."""
    as_bytes = rows.view(f"V{rows[0].nbytes}").ravel().tolist()
    distinct = sorted(set(as_bytes))
    places = dict(zip(distinct, range(len(distinct)), strict=True))
    found = np.frombuffer(bytearray().join(distinct), rows.dtype).reshape(len(distinct), -1)
    return found, np.fromiter(map(places.__getitem__, as_bytes), np.intp)


class Explored(NamedTuple):
    states: list[State]
    after_lift: State  # in which the next layer begins
    by_state: list[StateChoices]


def explore(rules: Rules) -> Explored:
    """Explore the turn of rules that have one dice set. Sets that differ only in their weights share the work."""
    dice = rules.dice_set
    stand_ins = tuple(
        Die(weights=(kind + 1, 1, 1, 1, 1, 1), joker=dice.kinds[kind].joker) for kind in sorted(dice.kind_by_place)
    )
    return _explored(rules.model_copy(update={"dice_sets": (stand_ins,)}))


@lru_cache(16)
def _explored(rules: Rules) -> Explored:
    explorer = _Explorer(rules)
    return Explored(explorer.states, explorer.after_lift, list(map(explorer.choices, explorer.states)))
