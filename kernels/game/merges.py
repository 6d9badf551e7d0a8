"""Break "the best option of every choice" into comparisons of two, so that a state's choices share as many as they can.

A choice is split by how many dice of one kind its options leave, then each part by the next kind, and so on.
Rolls that differ in one die then have whole parts in common.
"""

from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game.explore import LIFTED, WON
from farkle.kernels.game.rules import MAX_DICE
from farkle.kernels.game.turn_graph import TurnGraph

NO_ENTRY = -1

Numbers = NDArray[np.int64]


class Members(NamedTuple):
    """A graph's choices as flat arrays. A *member* is one option of one choice, if it leads to a state."""

    options: Numbers  # [option][gain, next state]: those of all states, ascending
    choice: Numbers  # [member]: its choice, ascending. The choices of each state in turn are numbered from 0.
    option: Numbers  # [member]
    state_index: Numbers  # [choice]: state - 1
    lifts: NDArray[np.bool_]  # [choice]: whether it also has the option that leads to the next layer
    wins: NDArray[np.bool_]  # [choice]: whether it wins on the spot

    def only(self, places: Numbers) -> "Members":
        """Keep the members at some places."""
        return self._replace(choice=self.choice[places], option=self.option[places])


@lru_cache(32)
def members_of(graph: TurnGraph) -> Members:
    choices = [choice for weighed in graph.by_state for choice, _ in weighed]
    gains, onwards = np.fromiter(chain.from_iterable(chain.from_iterable(choices)), np.int64).reshape(-1, 2).T
    choice = np.repeat(np.arange(len(choices)), list(map(len, choices)))
    adds = onwards < LIFTED
    packed, option = np.unique(gains[adds] * LIFTED + onwards[adds], return_inverse=True)
    lifts, wins = (np.bincount(choice[onwards == kind], minlength=len(choices)) > 0 for kind in (LIFTED, WON))
    state_index = np.repeat(np.arange(graph.size), list(map(len, graph.by_state)))
    return Members(np.column_stack(np.divmod(packed, LIFTED)), choice[adds], option, state_index, lifts, wins)


class Comparisons(NamedTuple):
    """The comparisons of all states. An *entry* is an option, by its number, or from there on a pair's winner."""

    pairs: Numbers  # [pair, 2]: earlier entries, of which the first wins a tie
    state_index: Numbers  # [pair]
    richest: Numbers  # [entry]: the largest gain among its options
    best: Numbers  # [choice]: the entry with the best of its members, or NO_ENTRY if it has none


def _splitting_keys(graph: TurnGraph, options: Numbers) -> Numbers:
    """Give each option a number. A choice is split where the highest binary digit of these differs."""
    by_state = np.arange(graph.size + 1) % graph.size  # the start state comes first
    if graph.loaded:
        dice_left = np.zeros(graph.size + 1, np.int64)  # how many of each kind, as digits; none after hot dice
        for state, (hand, _) in enumerate(graph.states[:-1], 1):
            for kind in graph.loaded.kinds_in(hand):
                dice_left[state] += 1 << MAX_DICE.bit_length() * (MAX_DICE - kind)
        by_state = dice_left << graph.size.bit_length() | np.arange(graph.size + 1)
    for layer in graph.layers[1:]:  # the highest digits, so that a choice is first split by the uses that it spends
        by_state[layer.first + 1 :] += 1 << MAX_DICE.bit_length() * (MAX_DICE + 1) + graph.size.bit_length()
    gains, onwards = options.T
    return np.asarray(by_state[onwards] << int(gains.max(initial=0)).bit_length() | gains)


def comparisons_of(graph: TurnGraph, members: Members) -> Comparisons:
    """Join the parts of every choice two at a time, from single options up, until each choice is one part.

    The pairs of one round of joining are numbered in a row, and none of them reads another.
    """
    keys = _splitting_keys(graph, members.options)
    ranks = keys.argsort().argsort()
    order = np.argsort(members.choice * len(keys) + ranks[members.option])
    choice, entry = members.choice[order], members.option[order]  # [part]
    key, richest = keys[entry], members.options[:, 0]
    pairs, state_index = np.empty((0, 2), np.int64), np.empty(0, np.int64)
    never = np.iinfo(np.int64).max
    while (has_neighbour := choice[1:] == choice[:-1]).any():
        # Two neighbours are joined when they are more alike than either is to its other neighbour.
        distance = np.where(has_neighbour, key[1:] ^ key[:-1], never)
        around = np.pad(distance, 1, constant_values=never)
        left = np.flatnonzero((distance < around[:-2]) & (distance < around[2:]))
        shape = (graph.size, len(richest), len(richest))
        joined = np.ravel_multi_index((members.state_index[choice[left]], entry[left], entry[left + 1]), shape)
        distinct, places = np.unique(joined, return_inverse=True)
        states, firsts, seconds = np.unravel_index(distinct, shape)
        entry[left] = len(richest) + places
        pairs = np.vstack([pairs, np.column_stack([firsts, seconds])])
        state_index = np.append(state_index, states)
        richest = np.append(richest, np.maximum(richest[firsts], richest[seconds]))
        choice, entry, key = (np.delete(by_part, left + 1) for by_part in (choice, entry, key))
    best = np.full(len(members.state_index), NO_ENTRY)
    best[choice] = entry
    return Comparisons(pairs, state_index, richest, best)
