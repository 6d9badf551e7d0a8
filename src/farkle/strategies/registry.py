"""The built-in strategies by name. The commands, the server and the pages all take their list from here."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import MAX_TARGET, Rules, read_points
from farkle.pipeline.store import MissingTableError, StoredTable
from farkle.strategies import simple
from farkle.strategies.borrowed import Borrowed, require_playable
from farkle.strategies.card import CardPlayer, require_plain_game
from farkle.strategies.custom import Custom, PlanFunction, load_function
from farkle.strategies.optimal import BestReply, Estimate, Optimal
from farkle.strategies.strategy import Strategy

Contender = str | PlanFunction
"""A built-in strategy's name, `module:function`, or the function itself."""


class Recipe(NamedTuple):
    """What a strategy is made from. Unlike the strategy, it can be shared by threads and sent to workers."""

    name: str
    rules: Rules
    source: Any = None  # a built-in strategy's table, or what was fitted to it; or a user's function

    def make(self) -> Strategy:
        if callable(self.source):
            return Custom(self.name, self.source, self.rules.dice)
        strategy = _kind(self.name).make(self)
        return Borrowed(self.name, self.rules, self.source.layout.rules, strategy) if _home(self.name) else strategy


class BuiltIn(NamedTuple):
    title: str  # in a menu
    make: Callable[[Recipe], Strategy]
    table_for: Callable[[int], int] | None = None  # players in the game -> players in the table that it needs
    fit: Callable[[StoredTable], object] | None = None  # a slow step from that table to what it plays by
    takes_points: bool = False  # it is written NAME:POINTS
    takes_rules: bool = False  # written NAME:RULES, it plays by the table of those rules
    check: Callable[[Rules], None] = lambda _: None  # refuses rules that it cannot play under


def _fit_card(table: StoredTable) -> object:
    from farkle.strategies.card_fitting import fit_card  # it needs numba, which games otherwise do not

    return fit_card(table)


def _threshold(recipe: Recipe) -> Strategy:
    return simple.threshold(recipe.rules, int(recipe.name.partition(":")[2]))


BUILT_IN = {
    "optimal": BuiltIn(
        "Optimal (perfect play)", lambda recipe: Optimal(recipe.source), lambda players: players, takes_rules=True
    ),
    "estimate": BuiltIn(
        "Estimate (nearly perfect, any number)",
        lambda recipe: Estimate(recipe.source),
        partial(min, 2),
        takes_rules=True,
    ),
    "card": BuiltIn(
        "The strategy card",
        lambda recipe: CardPlayer(recipe.source),
        lambda _: 2,
        _fit_card,
        check=partial(require_plain_game, what="the card"),
    ),
    "max-points": BuiltIn("Max-points (per turn)", lambda recipe: simple.max_points(recipe.rules)),
    "one-roll": BuiltIn("One-roll (looks ahead)", lambda recipe: simple.one_roll(recipe.rules)),
    "threshold": BuiltIn("Threshold", _threshold, takes_points=True),
}
STRATEGY_NAMES = ", ".join(
    [*(f"{name}:N" if kind.takes_points else name for name, kind in BUILT_IN.items()), "optimal:RULES"]
)
WITHOUT_A_TABLE = "choose the strategy estimate, which plays nearly as well: optimal needs an exact table"


class UnknownStrategyError(FarkleError, ValueError):
    code = "unknown-strategy"


def _kind(name: str) -> BuiltIn:
    return BUILT_IN[name.partition(":")[0]]


def _home(name: str) -> str:
    """Give the preset, rules file or table by which a strategy plays, or "" if it plays by the game's own."""
    return name.partition(":")[2] if _kind(name).takes_rules else ""


def with_absolute_path(name: str) -> str:
    """Name a built-in strategy so that its rules file or table, if it has one, is found from any folder."""
    home = _home(name)
    if home and (Path(home).is_file() or Path(home, "zarr.json").is_file()):
        return f"{name.removesuffix(home)}{Path(home).resolve()}"
    return name


def built_in(name: str, rules: Rules) -> BuiltIn:
    """Look up a strategy for the server, which must not open files that a request names."""
    if _home(name):
        raise FarkleError("a player who goes by other rules is not available in the browser; use `farkle play`")
    _kind(name).check(rules)
    return _kind(name)


def strategy_name(text: str) -> str:
    """Read a built-in strategy's name, and give its usual spelling."""
    typed, colon, rest = text.strip().partition(":")
    name, points = typed.lower(), rest.lower()
    if colon and name in BUILT_IN and BUILT_IN[name].takes_rules:
        if not rest.strip():
            raise ValueError(f"{name}: needs a preset, a rules file or a table, as in {name}:standard")
        return f"{name}:{rest.strip()}"
    if name == BestReply.name:
        raise ValueError(f"{name} is only for `farkle compare`, against some other strategy")
    if name not in BUILT_IN or (colon and not BUILT_IN[name].takes_points):
        raise UnknownStrategyError(f"{text[:40]!r} is no strategy; choose from {STRATEGY_NAMES}")
    if not BUILT_IN[name].takes_points:
        return name
    if not points or not 0 <= read_points(points) <= MAX_TARGET:
        raise ValueError(f"{name} needs points from 0 to {MAX_TARGET:,}, as in {name}:350")
    return f"{name}:{read_points(points)}"


def _own_function(name: str) -> PlanFunction:
    try:
        return load_function(name)
    except FarkleError as error:
        if name.partition(":")[0] not in BUILT_IN:
            raise
        raise FarkleError(f"only optimal and estimate can play by other rules, and {error}") from None


def _named(strategy: Contender) -> tuple[str, PlanFunction | None]:
    if not isinstance(strategy, str):
        return getattr(strategy, "__name__", "your strategy"), strategy
    try:
        return strategy_name(strategy), None
    except UnknownStrategyError as error:
        if ":" in strategy and not strategy.rpartition(":")[2][:1].isdigit():
            return strategy, _own_function(strategy)
        raise UnknownStrategyError(f"{error}, or your own module:function") from None
    except ValueError as error:
        raise FarkleError(error) from None


def own_strategies(strategies: Sequence[Contender], rules: Rules) -> Iterator[Strategy]:
    """Make those of some strategies that are a user's own. They need no table."""
    for name, function in map(_named, strategies):
        if function:
            yield Recipe(name, rules, function).make()


def recipes(
    strategies: Sequence[Contender], rules: Rules, players: int, tables: Callable[..., StoredTable]
) -> list[Recipe]:
    """Make each seat's recipe; seats that play alike share one. `tables` is as `Lookup.table_for`."""
    named = list(map(_named, strategies))  # every name is checked before any table is solved
    for name, function in named:
        if not function:
            _kind(name).check(rules)
    made = {}
    for name, function in dict.fromkeys(named):
        source: object = function
        if not function and (kind := _kind(name)).table_for:
            try:
                if home := _home(name):
                    table = tables(kind.table_for(players), home, partial(require_playable, name, rules=rules))
                else:
                    table = tables(kind.table_for(players))
            except MissingTableError as error:
                if _home(name):
                    instead = f"estimate:{_home(name)} needs only the two-player table, but " * (players > 2)
                    raise MissingTableError(f"{instead}for {name}, {error}") from None
                raise MissingTableError(f"{WITHOUT_A_TABLE}, and {error}") from None
            source = kind.fit(table) if kind.fit else table
        made[name, function] = Recipe(name, rules, source)
    return [made[key] for key in named]
