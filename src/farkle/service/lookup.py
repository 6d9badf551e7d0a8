"""Find the table that a question is about, solving it on the spot where that takes seconds."""

import atexit
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp

from farkle.advice.caveats import table_caveats, why_not_exact
from farkle.advice.estimate import needs_no_table
from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import MAX_PLAYERS, MAX_SEATS, Lattice, Rules, Situation, require_seats
from farkle.pipeline.changes import Changes, as_options
from farkle.pipeline.config import RunConfig, load_config, names_a_config, nearest_preset
from farkle.pipeline.planning.places import default_place, own_places
from farkle.pipeline.planning.rough_cost import rough_cost
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import (
    Header,
    Location,
    MissingTableError,
    StoredTable,
    TableBusyError,
    WarmTable,
    resume_command,
)
from farkle.pipeline.units import counted, duration, size
from farkle.service.inventory import finished_table, tables_of

DEFAULT_RULES = "standard"

_MOST_POSITIONS_UNASKED = 20_000_000  # some minutes and under 1 GB, with most rules
_MOST_SECONDS_UNASKED, _MOST_BYTES_UNASKED = 900, 2e9  # for two players, whose cost can be estimated at once


class Lookup:
    """Finds or solves one game's table. It knows the rules at once, so a bad question is refused before any solve."""

    def __init__(
        self, config: RunConfig, watcher: Watcher, source: Sequence[str] = (), given: StoredTable | None = None
    ) -> None:
        """`source` is the words that name this config in a command, if the user gave any."""
        self.config, self.watcher, self._source, self._given = config, watcher, source, given
        self.rules, self.players = config.rules, config.players
        require_seats(self.rules, self.players)
        self.opened: WarmTable | None = None  # once `table` has been called
        self._by_players = {self.players: self}  # the same rules' lookups, so that each table is opened once

    @classmethod
    def of(
        cls,
        watcher: Watcher,
        place: str | None,
        rules: str | None,
        players: int | None = None,
        changes: Changes | None = None,
    ) -> "Lookup":
        """Look up by a TABLE, by rules, or by both. Without `players`, as many as the table or config has.

        A two-player table may be given for any number of players, since it gives the estimate.
        """
        if players is not None:
            _check_players(players)
        if place is None:
            source = rules or DEFAULT_RULES
            config = load_config(source, changes, players=players and min(players, MAX_PLAYERS))
            require_seats(config.rules, players or config.players)
            lookup = cls(config, watcher, [source, *as_options(changes or {})])
            return lookup.for_game(lookup.rules, players or lookup.players)
        given = _table_named(place, players, changes)
        if rules and given.layout.rules != load_config(rules, changes).rules:
            raise FarkleError(
                f"{place} was solved for other rules than {rules}; give the table or `rules` alone", field="rules"
            )
        lookup = cls(RunConfig(rules=given.layout.rules, players=given.layout.players), watcher, given=given)
        return lookup.for_game(lookup.rules, players or lookup.players)

    def for_game(self, rules: Rules, players: int) -> "Lookup":
        _check_players(players)
        if rules != self.rules:
            return Lookup(RunConfig(rules=rules), self.watcher).for_game(rules, players)
        if players not in self._by_players:
            other = Lookup(self.config.model_copy(update={"players": players}), self.watcher, self._source)
            self._by_players[players], other._by_players = other, self._by_players
        return self._by_players[players]

    def stored(self) -> StoredTable | None:
        """Find a finished table: the one given, else the config's output, else any that this machine knows of."""
        if self._given or self.players > self.rules.most_players:
            return self._given
        not_exact = []
        for location, header in tables_of(self.config, *_stand_ins.values()):
            if header.complete and not header.shortfall:
                return StoredTable.finished(location, header)
            if header.complete and not self._is_ours_to_prove(location, header):
                not_exact.append(StoredTable.finished(location, header))
        if not_exact:
            return not_exact[0]
        with suppress(MissingTableError):  # any other fault there would stop the solve that comes next
            Header.read(Location.of(default_place(self.config)))
        return None

    def _is_ours_to_prove(self, location: Location, header: Header) -> bool:
        """Whether a question takes up a table whose error was never bounded, as it would an unfinished one."""
        is_unproved = self.players == 2 and header.layout.repeats_sweeps and header.error_bound is None
        return is_unproved and location in map(Location.of, own_places(self.config))

    @property
    def missing(self) -> str:
        """Say that there is no finished table, with the command that finishes or builds one."""
        if self.players > self.rules.most_players:
            limit = f"there are exact tables for at most {self.rules.most_players} players, not {self.players}"
            if self.rules.most_players == MAX_PLAYERS:
                return limit
            return f"under {'piggyback' if self.rules.piggyback else f'ending: {self.rules.ending}'} {limit}"
        problem = f"there is no finished {self.players}-player table for these rules"
        if begun := next(tables_of(self.config), None):
            return f"{problem}; finish the one that was begun with: {resume_command(begun.location)}"
        preset, changes = nearest_preset(self.rules)
        words = [*(self._source or [preset, *as_options(changes)]), "--players", str(self.players)]
        if self.config.output and not self._is_as_written():  # that output is meant for another game
            words += ["--output", str(default_place(self.config))]
        return f"{problem} (`farkle plan` says what one takes); build it with: {command_line('solve', *words)}"

    def _is_as_written(self) -> bool:
        """Say whether this is the game of its config file, with no other players or rules."""
        return len(self._source) == 1 and load_config(self._source[0]).players == self.players

    def can_have_table(self) -> bool:
        """Say whether there is a finished table, or the game is small enough to solve one without being asked to."""
        if self.players > self.rules.most_players:
            return False
        return Lattice(self.rules, self.players, 1).positions <= _MOST_POSITIONS_UNASKED or bool(self.stored())

    def require_small_solve(self) -> None:
        """Raise, with the command that builds the table, unless it may be solved without being asked for."""
        if self.players > 2:
            raise MissingTableError(self.missing)
        cost = rough_cost(self.rules)
        if cost.cpu_seconds > _MOST_SECONDS_UNASKED or cost.bytes > _MOST_BYTES_UNASKED:
            limit = f"{duration(_MOST_SECONDS_UNASKED)} and {size(_MOST_BYTES_UNASKED)}"
            problem = f"this game takes {cost}, and only those up to {limit} are solved unasked: {self.missing}"
            raise FarkleError(problem, code="too-large")

    def table(self, *, solve_any: bool = False) -> WarmTable:
        if self.opened:
            return self.opened
        if not (table := self.stored()):
            if not solve_any:
                self.require_small_solve()
            table = self._solved_now()
        self.opened = WarmTable(table.location, table.layout, table.shortfall)
        for caveat in table_caveats(self.opened):
            self.watcher.warn(caveat)
        return self.opened

    def best_table(self, *, exact: bool = False) -> WarmTable:
        """Open the exact table if there is one or `exact` insists, or else the two-player table for the estimate."""
        table = self.table() if exact or self.opened or self.stored() else self.table_for(min(self.players, 2))
        if exact:
            self.require_exact()
        return table

    def require_exact(self) -> None:
        """Refuse to go on if the table has been opened, and is not exact."""
        if self.opened and (fault := why_not_exact(self.opened)):
            raise FarkleError(f"this needs an exact table. {fault}", code="not-exact")

    def table_to_answer(self, situation: Situation, *, exact: bool) -> WarmTable:
        """Open the table for one question. In the final round the two-player table can be exact too."""
        return self.best_table(exact=exact and not needs_no_table(situation))

    def table_for(
        self, players: int, source: str | None = None, check: Callable[[Rules], None] = lambda _: None
    ) -> WarmTable:
        """Open the table for so many players: of these rules, or of another preset, rules file or table.

        `check` sees the other rules before anything is solved.
        """
        if source is None:
            return self.for_game(self.rules, players).table()
        check(load_config(source).rules)
        place, rules = (None, source) if names_a_config(source) else (source, None)
        return Lookup.of(self.watcher, place, rules, players).table()

    def place_to_solve(self) -> Path:
        """Choose a place of farkle's own that can be written, or else one that lasts as long as this process."""
        default = default_place(self.config)
        for place in (default, *own_places(self.config)):
            if _can_write(place.parent):
                return place
        return _stand_ins.setdefault(default, _scratch() / default.name)

    def _solved_now(self) -> StoredTable:
        from farkle.service.clusters import within_this_process  # these two need dask, which advice does not
        from farkle.service.solving import build

        place = self.place_to_solve()
        kept = "" if place in _stand_ins.values() else "; it is kept for next time"
        cost = f" It takes {rough_cost(self.rules)}." if self.players == 2 else ""
        self.watcher.say(f"Solving the {self.players}-player game into {place}{kept}.{cost}")
        while True:
            try:
                build(
                    self.config.model_copy(update={"output": str(place)}),
                    within_this_process(watched=self.players > 2),
                    self.watcher,
                )
                return StoredTable.open(place)
            except TableBusyError:  # another question got here first
                time.sleep(0.5)


_stand_ins: dict[Path, Path] = {}  # for default places that cannot be written


def _table_named(place: str, players: int | None, changes: Changes | None) -> StoredTable:
    """Open a TABLE for so many players, or its two-player table if it has none for them."""
    if players is None or players == 2 or (players == 1 and names_a_config(place)):
        return finished_table(place, players, changes)
    if not names_a_config(place):
        table = finished_table(place, None, changes)
        require_seats(table.layout.rules, players)
        if table.layout.players not in (min(players, 2), players):
            raise FarkleError(
                f"the table is for {counted(table.layout.players, 'player')}, not {players}", field="players"
            )
        return table
    if players <= MAX_PLAYERS:
        with suppress(MissingTableError):
            return finished_table(place, players, changes)
    return finished_table(place, 2, changes)


def _check_players(players: int) -> None:
    if not 1 <= players <= MAX_SEATS:
        raise FarkleError(f"a game has 2 to {MAX_SEATS} players, or 1 under ending: rounds, not {players}")


@cache
def _scratch() -> Path:
    folder = mkdtemp()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
