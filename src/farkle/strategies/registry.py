"""Strategies by name."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from farkle.kernels.errors import FarkleError
from farkle.kernels.game.rules import Rules
from farkle.match.players import strategy_name
from farkle.pipeline.store.reader import Table
from farkle.strategies import simple
from farkle.strategies.card import Card, CardPlayer
from farkle.strategies.custom import Custom, PlanFunction, load_function
from farkle.strategies.optimal import Optimal
from farkle.strategies.strategy import Strategy

Contender = str | PlanFunction
"""A built-in strategy's name, `module:function`, or the function itself."""

Tables = Callable[[int], Table]
"""The table of these rules for so many players."""


class Recipe(NamedTuple):
    """What a strategy is made from. Unlike the strategy, it can be shared by threads and sent to workers."""

    name: str
    rules: Rules
    source: Table | Card | PlanFunction | None = None

    def make(self) -> Strategy:
        match self.source:
            case Table() as table:
                return Optimal(table)
            case Card() as card:
                return CardPlayer(card)
            case None if self.name == "max-points":
                return simple.max_points(self.rules)
            case None if self.name == "one-roll":
                return simple.one_roll(self.rules)
            case None:
                return simple.threshold(self.rules, int(self.name.removeprefix("threshold:")))
            case function:
                return Custom(self.name, function)


def _named(strategy: Contender) -> tuple[str, PlanFunction | None]:
    if not isinstance(strategy, str):
        return getattr(strategy, "__name__", "your strategy"), strategy
    if ":" in strategy and not strategy.strip().lower().startswith("threshold:"):
        return strategy, load_function(strategy)
    try:
        return strategy_name(strategy), None
    except ValueError as error:
        raise FarkleError(f"{error}{', or your own module:function' if ':' not in strategy else ''}") from None


def recipes(strategies: Sequence[Contender], rules: Rules, players: int, tables: Tables) -> list[Recipe]:
    """Seats that play alike share one. Every name is checked before any table is asked for."""
    named = list(map(_named, strategies))
    made = {}
    for name, function in dict.fromkeys(named):
        source: Table | Card | PlanFunction | None = function
        if not function and name == "optimal":
            source = tables(players)
        elif not function and name == "card":
            from farkle.strategies.card_fitting import fit_card  # it needs numba, which games otherwise do not

            source = fit_card(tables(2))
        made[name, function] = Recipe(name, rules, source)
    return [made[key] for key in named]
