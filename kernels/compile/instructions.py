"""List the instructions of the looped pass for one graph.

An instruction takes the better of two *slots*, adds it times a chance to the state's mean, and keeps it in a third.
A slot is used again once nothing needs what is in it, so that the slots stay in the CPU's cache.

A state's options and instructions are in the order of the most that they can gain. Near the target the pass then stops
at those that are sure to win.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import LIFTED, WON, Option, TurnGraph
from farkle.kernels.game.merges import merges_of

FARKLE_SLOT, WON_SLOT, LIFTED_SLOT, _UNREAD_SLOT, OPTION_SLOTS = range(5)  # a state's options are loaded from there on


class Instructions(NamedTuple):
    """The instructions of some states. A *row* is one of those states."""

    options: NDArray[np.int64]  # [option][gain, next state]
    slots: NDArray[np.int64]  # [instruction][read, read, written]
    # [row, gain][option, instruction]: the first of each that can gain that much. The last gain is more than any can.
    starts: NDArray[np.int64]
    instruction_of_choice: NDArray[np.int64]  # [each choice of each row in turn]: the instruction that has its chance
    start_of_choice: NDArray[np.int64]  # likewise: its row and its richest gain, as a flat index into `starts`

    def chances(self, by_choice: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Give each instruction's chance, 0 for most; and [row, gain]: that of a roll which can gain so much."""
        by_gain = np.bincount(self.start_of_choice, by_choice, self.starts[..., 0].size).reshape(len(self.starts), -1)
        by_instruction = np.bincount(self.instruction_of_choice, by_choice, len(self.slots))
        return np.asarray(by_instruction, float), np.asarray(by_gain[:, ::-1].cumsum(axis=1)[:, ::-1], float)


def _pairs_of(graph: TurnGraph, state: int) -> tuple[list[tuple[int, int]], list[int]]:
    """Give a state's `Merges` a pair for every choice. Here the fixed slots are entries too, and come first.

    Returns the pairs, and the place of each choice's among them.
    """
    merges = merges_of(graph, state)
    loaded = OPTION_SLOTS + len(merges.options)
    pairs, of_choices = [(a + OPTION_SLOTS, b + OPTION_SLOTS) for a, b in merges.pairs], []
    for (choice, _), best in zip(graph.choices(state), merges.best, strict=True):
        lifts = bool(graph.lift) and (graph.lift, LIFTED) in choice
        entry = best + OPTION_SLOTS if best is not None else WON_SLOT if choice == ((0, WON),) else FARKLE_SLOT
        if lifts:
            pairs.append((LIFTED_SLOT, LIFTED_SLOT if best is None else entry))
        elif entry < loaded:
            pairs.append((entry, entry))
        of_choices.append(len(pairs) - 1 if lifts or entry < loaded else entry - loaded)
    return pairs, of_choices


def _slots_of(pairs: list[tuple[int, int]], order: list[int], loaded: int) -> list[tuple[int, int, int]]:
    """Choose the slots of some pairs that are taken in this order. So many entries are in their slots already."""
    last_reader = {entry: pair for pair in order for entry in pairs[pair]}
    slot_of, free, instructions, used = [*range(loaded), *[_UNREAD_SLOT] * len(pairs)], list[int](), [], loaded
    for pair in order:
        a, b = pairs[pair]
        free += [slot_of[entry] for entry in {a, b} if entry >= OPTION_SLOTS and last_reader[entry] == pair]
        if loaded + pair in last_reader and free:
            slot_of[loaded + pair] = free.pop()
        elif loaded + pair in last_reader:
            slot_of[loaded + pair], used = used, used + 1
        instructions.append((slot_of[a], slot_of[b], slot_of[loaded + pair]))
    return instructions


@lru_cache(16)
def instructions_of(*versions: TurnGraph) -> Instructions:
    """List the instructions of one graph, or of several versions of it, one after another."""
    options, slots = list[Option](), list[tuple[int, int, int]]()
    starts, instruction_of_choice, start_of_choice = [], [], []
    every_gain = np.arange(versions[0].largest_gain + 2)
    for row, (graph, state) in enumerate(product(versions, versions[0].every)):
        own_options, (pairs, of_choices) = merges_of(graph, state).options, _pairs_of(graph, state)
        richest = [*[0] * OPTION_SLOTS, *(gain for gain, _ in own_options)]  # by entry
        loaded = len(richest)
        for a, b in pairs:
            richest.append(max(richest[a], richest[b]))
        by_pair = np.array(richest[loaded:])
        order = by_pair.argsort(kind="stable")
        firsts = np.searchsorted(richest[OPTION_SLOTS:loaded], every_gain), by_pair[order].searchsorted(every_gain)
        starts.append(np.column_stack(firsts) + np.array([len(options), len(slots)]))
        instruction_of_choice.append(len(slots) + order.argsort()[of_choices])
        start_of_choice.append(row * len(every_gain) + by_pair[of_choices])
        options += own_options
        slots += _slots_of(pairs, order.tolist(), loaded)
    by_choice = map(np.concatenate, (instruction_of_choice, start_of_choice))
    return Instructions(np.array(options, int).reshape(-1, 2), np.array(slots), np.array(starts), *by_choice)
