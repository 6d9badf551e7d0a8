"""An exact comparison, with its tables found and its progress shown, for the commands and the Python API."""

from farkle.analysis.compare import Comparison, compare, require_fit
from farkle.kernels.errors import FarkleError
from farkle.service.lookup import Lookup
from farkle.strategies.registry import Contender, recipes
from farkle.terminal.progress import terminal


def compared(lookup: Lookup, first: Contender, second: Contender) -> Comparison:
    if lookup.players != 2:
        raise FarkleError(f"an exact comparison is for two players, not {lookup.players}; use `farkle simulate`")
    require_fit(lookup.rules)
    with lookup.naming_the_repair():
        ours, theirs = recipes([first, second], lookup.rules, 2, lookup.table_for)
        strategy = ours.make()
        with terminal() as screen:
            return compare(
                lookup.rules, strategy, strategy if theirs is ours else theirs.make(), screen.counter("compare")
            )
