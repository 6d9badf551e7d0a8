"""Break "the best option of every choice" into comparisons of two, so that choices share as many as they can.

A choice is split by how many dice of one kind its options leave, then each part by the next kind, and so on.
Rolls that differ in one die then have whole parts in common.
"""

from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from farkle.kernels.game.explore import Option
from farkle.kernels.game.turn_graph import TurnGraph


class Merges(NamedTuple):
    """The comparisons of one state. An *entry* is an option, by its place, or from there on a pair's winner."""

    options: list[Option]  # those that add to the turn total, ascending
    pairs: list[tuple[int, int]]  # of earlier entries
    best: list[int | None]  # [choice]: the entry with the best of those options, if it has any


def _splitting_key(graph: TurnGraph, option: Option) -> tuple[int, ...]:
    gain, onward = option
    if not graph.loaded:
        return onward % graph.size, gain
    kinds = () if onward == graph.size else graph.loaded.kinds_in(graph.states[onward - 1].hand)
    return (*map(kinds.count, range(len(graph.loaded.kinds))), onward, gain)


@cache
def merges_of(graph: TurnGraph, state: int) -> Merges:
    options = sorted(graph.options(state))
    keyed = sorted((_splitting_key(graph, option), place) for place, option in enumerate(options))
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

    parts = (sorted([ranks[option] for option in choice if option in ranks]) for choice, _ in graph.choices(state))
    return Merges(options, pairs, [entry_of(tuple(part)) if part else None for part in parts])
