"""Compare two strategies exactly. Unlike the other studies, this needs no cluster."""

from collections.abc import Sequence
from contextlib import closing

from farkle.analysis.compare import Comparison, compare_each, require_fit
from farkle.kernels.errors import FarkleError
from farkle.service.lookup import Lookup
from farkle.strategies.registry import Contender, recipes


def compared_with(lookup: Lookup, firsts: Sequence[Contender], second: Contender) -> list[Comparison]:
    if lookup.players != 2:
        raise FarkleError(f"an exact comparison is for two players, not {lookup.players}; use `farkle simulate`")
    require_fit(lookup.rules)
    with closing(lookup.watcher) as watcher:
        *ours, theirs = seats = recipes([*firsts, second], lookup.rules, 2, lookup.table_for)
        made = {recipe: recipe.make() for recipe in dict.fromkeys(seats)}
        return compare_each(lookup.rules, [made[recipe] for recipe in ours], made[theirs], watcher)


def compared(lookup: Lookup, first: Contender, second: Contender) -> Comparison:
    return compared_with(lookup, [first], second)[0]
