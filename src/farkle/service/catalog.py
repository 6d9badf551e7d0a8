"""Keep a server's rules, tables and strategies. What is missing is made in the background, one thing at a time."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from threading import Event
from typing import Literal

from pydantic import BaseModel

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.pipeline.changes import Changes
from farkle.pipeline.config import PRESETS
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import DamagedHeaderError, DamagedTableError, Header, Location, StoredTable, share_swept
from farkle.service.background import solve_apart
from farkle.service.jobs import Jobs
from farkle.service.lookup import DEFAULT_RULES, Lookup
from farkle.service.variants import DiceSets, Variants, is_variant, require_quick_solve
from farkle.strategies.registry import WITHOUT_A_TABLE, Recipe, built_in
from farkle.strategies.strategy import Strategy
from farkle.text.rules import without_keys


class Readiness(BaseModel):
    state: Literal["ready", "working", "unavailable"]
    progress: float | None = None  # from 0 to 1, where it is known
    message: str = ""


class Catalog:
    """Safe to call from many threads. No method waits for a solve."""

    def __init__(
        self, watcher: Watcher, tables: Sequence[str] = (), configs: Sequence[str] = (), changes: Changes | None = None
    ) -> None:
        """`changes` apply to the tables and configs given, or else to the default rules. The presets stay on offer."""
        named = [(place, Lookup.of(watcher, place, None, changes=changes)) for place in tables]
        for source in configs or ([] if tables else [DEFAULT_RULES]):
            label = f"{PurePath(source).stem} (changed)" if changes else source
            named.append((label, Lookup.of(watcher, None, source, changes=changes)))
        named += [(source, Lookup.of(watcher, None, source)) for source in dict.fromkeys([DEFAULT_RULES, *PRESETS])]
        self._lookups = [lookup for _, lookup in named]
        presets = {lookup.rules: name for name, lookup in named if name in PRESETS}
        self.offered: dict[str, Rules] = {}  # the default first
        for source, lookup in named:
            if lookup.rules not in self.offered.values():
                self.offered[presets.get(lookup.rules) or self._free_name(PurePath(source).stem)] = lookup.rules
        self._tables: dict[tuple[Rules, int], StoredTable] = {}
        self._damaged: dict[tuple[Rules, int], DamagedTableError] = {}
        self._fitted: dict[tuple[str, Rules], object] = {}
        self._jobs, self._variants = Jobs(), Variants()

    def close(self) -> None:
        """Stop the background work. A solve stops at its last checkpoint."""
        self._jobs.close()

    def _free_name(self, stem: str) -> str:
        """Number a name if need be, so that `rules_named` cannot take it for another."""
        taken = {name.lower() for name in (*self.offered, *PRESETS)}
        name, number = stem, len(self.offered)
        while name.lower() in taken:
            number += 1
            name = f"{stem} {number}"
        return name

    def rules_named(self, name: str | None) -> Rules:
        """Find rules on offer by their name in any case, or the default."""
        for offered, rules in self.offered.items():
            if not name or name.lower() == offered.lower():
                return rules
        raise FarkleError(f"the rules on offer are {', '.join(self.offered)}", field="rules")

    def rules_chosen(self, name: str | None, dice_sets: DiceSets | None, target: str | None) -> Rules:
        """Find rules on offer, with any other dice or target. Requests can name no others, so solves are bounded."""
        return self._variants.of(self.rules_named(name), dice_sets, target)

    def require_solvable(self, rules: Rules) -> None:
        """Raise if these are a visitor's other dice or target, whose table is missing and would take long to solve."""
        offered = self.offered.values()
        is_a_visitors = rules not in offered and any(is_variant(rules, other) for other in offered)
        if is_a_visitors and not self.table(rules, 2):
            require_quick_solve(rules)

    def name_of(self, rules: Rules) -> str:
        same = (name for name, offered in self.offered.items() if offered == rules)
        changed = (name for name, offered in self.offered.items() if is_variant(rules, offered))
        return next(chain(same, (f"{name.removesuffix(' (changed)')} (changed)" for name in changed)), "house rules")

    def _lookups_for(self, rules: Rules, players: int) -> list[Lookup]:
        alike = [lookup for lookup in self._lookups if lookup.rules == rules] or self._lookups[:1]
        return [lookup.for_game(rules, players) for lookup in alike]

    def table(self, rules: Rules, players: int) -> StoredTable | None:
        """Open a game's table, or return None if it is missing or known to be damaged."""
        with suppress(DamagedHeaderError):  # `prepare` mends it, or says what is wrong
            return self._opened(rules, players)
        return None

    def best_table(self, rules: Rules, seats: int) -> StoredTable | None:
        """Open the exact table for so many seats, or else the two-player table, which gives the estimate."""
        return self.table(rules, seats) or self.table(rules, min(seats, 2))

    def _opened(self, rules: Rules, players: int) -> StoredTable | None:
        if (rules, players) in self._damaged:
            return None
        if (rules, players) not in self._tables:
            for lookup in self._lookups_for(rules, players):
                if lookup.stored():
                    return self._tables.setdefault((rules, players), lookup.table())
        return self._tables.get((rules, players))

    def set_aside(self, damage: DamagedTableError) -> None:
        """Stop using a table in which damage was found, until `prepare` has dealt with it."""
        for game, table in list(self._tables.items()):
            if table.location == damage.table:
                self._damaged[game] = damage

    def strategy(self, name: str, rules: Rules, players: int) -> Strategy | None:
        """Make a built-in strategy, or return None if `prepare` has yet to make what it needs."""
        kind = built_in(name, rules)
        if not kind.table_for:
            return Recipe(name, rules).make()
        source = self._fitted.get((name, rules)) if kind.fit else self.table(rules, kind.table_for(players))
        return Recipe(name, rules, source).make() if source else None

    def prepare(self, rules: Rules, players: int, strategy: str) -> Readiness:
        """Start on whatever a strategy lacks, and say how far that has got."""
        try:
            return self._prepared(rules, players, strategy)
        except FarkleError as error:
            return Readiness(state="unavailable", message=without_keys(str(error)))

    def _prepared(self, rules: Rules, players: int, strategy: str) -> Readiness:
        kind = built_in(strategy, rules)
        if not kind.table_for:
            return Readiness(state="ready")
        players = kind.table_for(players)
        if not (table := self.table(rules, players)):
            return self._solving(rules, players)
        if kind.fit and (strategy, rules) not in self._fitted:
            fitting = Readiness(state="working", message=f"Working out the {strategy}")
            return self._working((strategy, rules), partial(self._fit, strategy, kind.fit, table), fitting)
        return Readiness(state="ready")

    def _solving(self, rules: Rules, players: int) -> Readiness:
        """Have the server's own table for one or two players solved. For any other, raise what the user has to do."""
        lookup = self._lookups_for(rules, players)[-1]
        damage = self._damage(rules, players)
        if players > 2 or (damage and damage.table != Location.of(lookup.place_to_solve())):
            self._damaged.pop((rules, players), None)  # the user may have repaired it by the next request
            raise damage or FarkleError(f"{WITHOUT_A_TABLE}, and {lookup.missing}")
        self.require_solvable(rules)
        lookup.require_small_solve()
        key = f"table for {players}", rules
        return self._working(key, partial(self._solve, lookup), _progress(lookup.place_to_solve()))

    def _damage(self, rules: Rules, players: int) -> DamagedTableError | DamagedHeaderError | None:
        try:
            self._opened(rules, players)
        except DamagedHeaderError as damage:
            return damage
        return self._damaged.get((rules, players))

    def _working(self, key: tuple[str, Rules], work: Callable[[Event], None], progress: Readiness) -> Readiness:
        if self._jobs.ask(key, work):
            return progress
        return Readiness(state="working", message="Waiting for another solve")

    def _solve(self, lookup: Lookup, stop: Event) -> None:
        solve_apart(lookup.config, lookup.place_to_solve(), stop)
        if not stop.is_set():
            self._damaged.pop((lookup.rules, lookup.players), None)

    def _fit(self, name: str, fit: Callable[[StoredTable], object], table: StoredTable, _stop: Event) -> None:
        try:
            self._fitted[name, table.layout.rules] = fit(table)
        except DamagedTableError as damage:
            self.set_aside(damage)


def _progress(place: Path) -> Readiness:
    with suppress(FarkleError):  # until the solve has written its header
        header = Header.read(Location.of(place))
        sweep = f", sweep {header.sweep.number}" if header.layout.repeats_sweeps else ""
        progress = share_swept(Location.of(place))  # None while it starts and compiles
        return Readiness(state="working", progress=progress, message=f"Solving the game{sweep}")
    return Readiness(state="working", message="Solving the game")
