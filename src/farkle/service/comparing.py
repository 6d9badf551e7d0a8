"""Compare two strategies exactly. Unlike the other studies, this needs no cluster."""

from contextlib import closing

from farkle.analysis.compare import Comparison, compare, require_fit
from farkle.kernels.errors import FarkleError
from farkle.service.lookup import Lookup
from farkle.strategies.registry import Contender, recipes


def compared(lookup: Lookup, first: Contender, second: Contender) -> Comparison:
    if lookup.players != 2:
        raise FarkleError(f"an exact comparison is for two players, not {lookup.players}; use `farkle simulate`")
    require_fit(lookup.rules)
    with closing(lookup.watcher) as watcher:
        ours, theirs = recipes([first, second], lookup.rules, 2, lookup.table_for)
        strategy = ours.make()
        return compare(lookup.rules, strategy, strategy if theirs is ours else theirs.make(), watcher)
