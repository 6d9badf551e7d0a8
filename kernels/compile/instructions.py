"""List the instructions of the looped pass for one graph.

For each total the pass first copies the value of every option into a *slot*. An instruction then takes the better of
two slots, adds it times a chance to its state's mean, and keeps it in a third slot.

The options, and each state's instructions, are in the order of the most that they can gain. Near the target the pass
then stops at those that are sure to win.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import TurnGraph
from farkle.kernels.game.merges import NO_ENTRY, Members, Numbers, comparisons_of, members_of

FARKLE_SLOT, WON_SLOT, LIFTED_SLOT, _UNREAD_SLOT, OPTION_SLOTS = range(5)  # the options are copied from there on


class Instructions(NamedTuple):
    """The instructions of every state. An axis of gains ends with one that is more than any option has."""

    options: Numbers  # [option][gain, next state]
    option_starts: Numbers  # [gain]: the first option that gains that much or more
    slots: Numbers  # [instruction][read, read, written]
    starts: Numbers  # [state - 1, gain]: the state's first instruction that can gain that much or more
    instruction_of_choice: Numbers  # [each choice of each state in turn]: the instruction that has its chance
    start_of_choice: Numbers  # likewise: its state and its richest gain, as a flat index into `starts`

    def chances(self, by_choice: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Give each instruction's chance, 0 for many; and [state - 1, gain]: that of a roll which can gain so much."""
        by_gain = np.bincount(self.start_of_choice, by_choice, self.starts.size).reshape(self.starts.shape)
        by_instruction = np.bincount(self.instruction_of_choice, by_choice, len(self.slots))
        return np.asarray(by_instruction, float), np.asarray(by_gain[:, ::-1].cumsum(axis=1)[:, ::-1], float)


class _Pairs(NamedTuple):
    """`Comparisons` with a pair for every choice. Here the fixed slots are entries too, and come first."""

    reads: Numbers  # [pair, 2]: entries
    state_index: Numbers  # [pair]
    richest: Numbers  # [pair]
    of_choice: Numbers  # [choice]: its pair


def _pairs_of(graph: TurnGraph, members: Members) -> _Pairs:
    found, first_pair = comparisons_of(graph, members), OPTION_SLOTS + len(members.options)
    richest = np.pad(found.richest, (OPTION_SLOTS, 0))
    without_members = np.select([members.lifts, members.wins], [LIFTED_SLOT, WON_SLOT], FARKLE_SLOT)
    entry = np.where(found.best == NO_ENTRY, without_members, found.best + OPTION_SLOTS)  # [choice]
    # Only a pair has a chance, so a choice with one entry compares that with itself.
    lacks_pair = members.lifts | (entry < first_pair)
    shape = (graph.size, len(richest), len(richest))
    wanted = np.ravel_multi_index((members.state_index, np.where(members.lifts, LIFTED_SLOT, entry), entry), shape)
    distinct, places = np.unique(wanted[lacks_pair], return_inverse=True)
    states, firsts, seconds = np.unravel_index(distinct, shape)
    entry[lacks_pair] = len(richest) + places
    return _Pairs(
        np.vstack([found.pairs + OPTION_SLOTS, np.column_stack([firsts, seconds])]),
        np.append(found.state_index, states),
        np.append(richest[first_pair:], richest[seconds]),
        entry - first_pair,
    )


def instructions_for(graph: TurnGraph, members: Members) -> Instructions:
    """List the instructions of a graph whose choices have these members, which may be fewer than all."""
    pairs, first_pair = _pairs_of(graph, members), OPTION_SLOTS + len(members.options)
    gains = graph.largest_gain + 2
    start_of_pair = pairs.state_index * gains + pairs.richest
    # Among equals the order of `Comparisons` is kept, in which an instruction seldom waits for the one before.
    order = start_of_pair.argsort(kind="stable")
    place_of_pair = order.argsort()
    starts = start_of_pair[order].searchsorted(np.arange(graph.size * gains)).reshape(graph.size, gains)
    # Each state numbers the winners that are read again from the same slot on.
    is_read = np.bincount(pairs.reads.ravel(), minlength=first_pair + len(order))[first_pair:][order] > 0
    read_before = np.append(0, is_read.cumsum())
    own_number = read_before[:-1] - read_before[starts[pairs.state_index[order], 0]]
    written = np.where(is_read, first_pair + own_number, _UNREAD_SLOT)
    slot_of_entry = np.append(np.arange(first_pair), written[place_of_pair])
    # An option that gains nothing and stays in its layer takes a farkle. Its state has no value yet at this total.
    slot_of_entry[OPTION_SLOTS:first_pair][(members.options[:, 0] == 0) & (members.options[:, 1] > graph.first)] = (
        FARKLE_SLOT
    )
    return Instructions(
        members.options,
        members.options[:, 0].searchsorted(np.arange(gains)),
        np.column_stack([slot_of_entry[pairs.reads[order]], written]),
        starts,
        place_of_pair[pairs.of_choice],
        start_of_pair[pairs.of_choice],
    )


@lru_cache(32)
def instructions_of(graph: TurnGraph) -> Instructions:
    """List the instructions that weigh every option."""
    return instructions_for(graph, members_of(graph))
