"""Break "the best option of every choice" into comparisons of two, so that choices share as many as they can.

A choice is split by how many dice of one kind its options leave, then each part by the next kind, and so on.
Rolls that differ in one die then have whole parts in common.
"""

from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from farkle.kernels.game.hands import Hands
from farkle.kernels.game.rolls import Option


class Merges(NamedTuple):
    """The comparisons of one hand. An *entry* is an option, by its place, or from there on a pair's winner."""

    options: list[Option]  # those that add to the turn total, ascending
    pairs: list[tuple[int, int]]  # of earlier entries
    best: list[int | None]  # [choice]: the entry with the best of those options, if it has any


def _splitting_key(hands: Hands, option: Option) -> tuple[int, ...]:
    gain, left = option
    if not hands.loaded:
        return left % hands.full, gain
    kinds = () if left == hands.full else hands.loaded.kinds_in(left)
    return (*map(kinds.count, range(len(hands.loaded.kinds))), gain)


@cache
def merges_of(hands: Hands, hand: int) -> Merges:
    options = sorted(hands.options(hand))
    keyed = sorted((_splitting_key(hands, option), place) for place, option in enumerate(options))
    keys, ranks = [key for key, _ in keyed], {options[place]: rank for rank, (_, place) in enumerate(keyed)}
    # By the ranks of their options
    entries: dict[tuple[int, ...], int] = {(rank,): place for rank, (_, place) in enumerate(keyed)}
    pairs: list[tuple[int, int]] = []

    @cache
    def split_rank(first: int, last: int) -> int:
        """Find the first rank whose key differs from the first's, at the earliest digit at which the last's does."""
        digit = next(digit for digit, value in enumerate(keys[first]) if value != keys[last][digit])
        return bisect_left(keys, (*keys[first][:digit], keys[first][digit] + 1))

    def entry_of(part: tuple[int, ...]) -> int:
        if part not in entries:
            split = bisect_left(part, split_rank(part[0], part[-1]))
            pairs.append((entry_of(part[:split]), entry_of(part[split:])))
            entries[part] = len(entries)
        return entries[part]

    parts = (sorted([ranks[option] for option in choice if option in ranks]) for choice, _ in hands.choices(hand))
    return Merges(options, pairs, [entry_of(tuple(part)) if part else None for part in parts])
