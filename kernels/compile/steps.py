"""List the steps of the looped pass for one dice set.

A step takes the better of two *slots*, adds it times a chance to the hand's mean, and keeps it in a third slot.
A slot is used again once nothing needs what is in it, so that the slots stay in the CPU's cache.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import SECURED, WON, Hands
from farkle.kernels.game.merges import merges_of

FARKLE_SLOT, WON_SLOT, SECURED_SLOT, _UNREAD_SLOT, OPTION_SLOTS = range(5)  # a hand's options are loaded from there on


class Steps(NamedTuple):
    starts: NDArray[np.int64]  # [hand - 1, and one more][its first option, its first step]
    options: NDArray[np.int64]  # [option][gain, hand left]
    slots: NDArray[np.int64]  # [step][read, read, written]
    step_of_choice: NDArray[np.int64]  # [each choice of each hand in turn]: the step that has its chance

    def chances(self, by_choice: NDArray[np.float64]) -> NDArray[np.float64]:
        """Give each step its chance. Most only work towards later steps, and have none."""
        return np.asarray(np.bincount(self.step_of_choice, by_choice, len(self.slots)), float)


def _steps_of_hand(hands: Hands, hand: int) -> tuple[list[tuple[int, int, int]], list[int]]:
    """List one hand's steps, and the step of each of its choices."""
    merges = merges_of(hands, hand)
    # Here the fixed slots are entries too, and come first.
    loaded = OPTION_SLOTS + len(merges.options)
    pairs, step_of_choice = [(a + OPTION_SLOTS, b + OPTION_SLOTS) for a, b in merges.pairs], []
    for (choice, _), best in zip(hands.choices(hand), merges.best, strict=True):
        lefts = {left for _, left in choice} if hand == hands.full else ()
        entry = best + OPTION_SLOTS if best is not None else WON_SLOT if choice == ((0, WON),) else FARKLE_SLOT
        if SECURED in lefts:
            pairs.append((SECURED_SLOT, SECURED_SLOT if best is None else entry))
        elif entry < loaded:
            pairs.append((entry, entry))
        step_of_choice.append(len(pairs) - 1 if SECURED in lefts or entry < loaded else entry - loaded)
    last_read = {entry: step for step, pair in enumerate(pairs) for entry in pair}
    slot_of, free, steps, used = list(range(loaded)), list[int](), [], loaded
    for step, (a, b) in enumerate(pairs):
        free += [slot_of[entry] for entry in {a, b} if entry >= OPTION_SLOTS and last_read[entry] == step]
        if len(slot_of) not in last_read:
            slot_of.append(_UNREAD_SLOT)
        elif free:
            slot_of.append(free.pop())
        else:
            slot_of.append(used)
            used += 1
        steps.append((slot_of[a], slot_of[b], slot_of[-1]))
    return steps, step_of_choice


@cache
def steps_of(*versions: Hands) -> Steps:
    """List the steps of one set's hands, or of several versions of them, one after another."""
    starts, options, slots, step_of_choice = [(0, 0)], [], list[tuple[int, int, int]](), []
    for hands, hand in product(versions, versions[0].every):
        steps, of_choices = _steps_of_hand(hands, hand)
        step_of_choice += [len(slots) + step for step in of_choices]
        options += merges_of(hands, hand).options
        slots += steps
        starts.append((len(options), len(slots)))
    return Steps(np.array(starts), np.array(options, int).reshape(-1, 2), np.array(slots), np.array(step_of_choice))
