"""Find the table that a question is about, solving it on the spot where that takes seconds."""

import atexit
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Self

from farkle.kernels.errors import FarkleError, command_line
from farkle.kernels.game import MAX_PLAYERS, Rules
from farkle.pipeline.config import PRESETS, READY_RUNS, RunConfig, load_config
from farkle.pipeline.planning.defaults import cached_table, output_of
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import (
    Header,
    MissingTableError,
    StoredTable,
    TableBusyError,
    UnfinishedTableError,
    WarmTable,
)

DEFAULT_RULES = "standard"


def place_of(name: str, players: int | None = None) -> str:
    """Find where a table is, from its own folder or URL, or from the config, ready run or preset that solves it."""
    path = Path(name).expanduser()
    is_config = path.is_file() or (name.lower() in PRESETS | READY_RUNS and not path.exists())
    return str(output_of(load_config(name, players=players))) if is_config else name


class Lookup:
    """Finds or solves one game's table. It knows the rules at once, so a bad question is refused before any solve."""

    def __init__(
        self, config: RunConfig, watcher: Watcher, source: str | None = None, given: StoredTable | None = None
    ) -> None:
        self.config, self.watcher, self._source, self._given = config, watcher, source, given
        self.rules, self.players = config.rules, config.players
        self._opened: WarmTable | None = None

    @classmethod
    def of(cls, watcher: Watcher, place: str | None, rules: str | None, players: int | None = None) -> Self:
        """Look up by a table's place, by rules, or by both. Without `players`, as many as the table or config has."""
        if players is not None:
            _check_players(players)
        config = load_config(rules or DEFAULT_RULES, players=players)
        if place is None:
            return cls(config, watcher, rules)
        given = StoredTable.open(place)
        if rules and given.layout.rules != config.rules:
            raise FarkleError(
                f"{place} was solved for other rules than {rules}; give the table or `rules` alone", field="rules"
            )
        if players not in (None, given.layout.players):
            raise FarkleError(f"the table is for {given.layout.players} players, not {players}")
        return cls(RunConfig(rules=given.layout.rules, players=given.layout.players), watcher, rules, given)

    def for_game(self, rules: Rules, players: int) -> "Lookup":
        if (rules, players) == (self.rules, self.players):
            return self
        _check_players(players)
        if rules == self.rules:
            return Lookup(self.config.model_copy(update={"players": players}), self.watcher, self._source)
        return Lookup(RunConfig(rules=rules, players=players), self.watcher)

    def stored(self) -> StoredTable | None:
        """Find a finished table: the one given, else the config's output, else the cache's in either precision."""
        if self._given:
            return self._given
        cached = (cached_table(self.config.model_copy(update={"precision": p})) for p in ("double", "single"))
        for place in filter(None, [self.config.output, *cached, _stand_ins.get(cached_table(self.config))]):
            with suppress(MissingTableError, UnfinishedTableError):
                table = StoredTable.open(place)
                if (table.layout.rules, table.layout.players) == (self.rules, self.players):
                    return table
        return None

    @property
    def missing(self) -> str:
        presets = (name for name in PRESETS if load_config(name).rules == self.rules)
        source = self._source or next(presets, "YOUR-CONFIG")
        output = ["--output", str(cached_table(self.config))] if self.config.output else []
        return (
            f"there is no finished {self.players}-player table for these rules (`farkle plan` says what one takes);"
            f" build it with: {command_line('solve', source, '--players', str(self.players), *output)}"
        )

    def table(self, *, solve_any: bool = False) -> WarmTable:
        if self._opened:
            return self._opened
        if not (table := self.stored()):
            if self.players > 2 and not solve_any:
                raise MissingTableError(self.missing)
            table = self._solved_now()
        header = Header.read(table.location)
        if header.stalled or header.tally.unsettled_cycles:
            self.watcher.say(
                f"This table did not settle fully: a move may be up to {header.tally.regret:.1e} short of the best."
            )
        self._opened = WarmTable(table.location, table.layout)
        return self._opened

    def table_for(self, players: int) -> WarmTable:
        return self.for_game(self.rules, players).table()

    def place_to_solve(self) -> Path:
        """Choose a place in the cache, or if that cannot be written, in a folder that lasts as long as this process."""
        cached = cached_table(self.config)
        if not _can_write(cached.parent):
            _stand_ins[cached] = _scratch() / cached.name
        return _stand_ins.get(cached, cached)

    def _solved_now(self) -> StoredTable:
        from farkle.service.clusters import within_this_process  # these two need dask, which advice does not
        from farkle.service.solving import build

        place = str(self.place_to_solve())
        kept = "; it is kept for next time" if place == str(cached_table(self.config)) else ""
        self.watcher.say(f"Solving the {self.players}-player game into {place}{kept}.")
        while True:
            try:
                build(self.config.model_copy(update={"output": place}), within_this_process(), self.watcher)
                return StoredTable.open(place)
            except TableBusyError:  # another question got here first
                time.sleep(0.5)


_stand_ins: dict[Path, Path] = {}  # for places in a cache that cannot be written


def _check_players(players: int) -> None:
    if not 2 <= players <= MAX_PLAYERS:
        raise FarkleError(f"a game has 2 to {MAX_PLAYERS} players, not {players}")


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
