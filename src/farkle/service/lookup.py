"""Find the table that a question is about, solving it on the spot where that takes seconds."""

import atexit
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile, mkdtemp
from typing import Self

from farkle.cli.output import command_line, note
from farkle.kernels.errors import FarkleError
from farkle.kernels.game.rules import MAX_PLAYERS, Rules
from farkle.pipeline.config import PRESETS, READY_RUNS, RunConfig, load_config
from farkle.pipeline.planning.defaults import cached_table, output_of
from farkle.pipeline.store.errors import DamagedTableError, MissingTableError, UnfinishedTableError
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.reader import Table
from farkle.pipeline.store.warm import WarmTable

DEFAULT_RULES = "standard"


def place_of(name: str, players: int | None = None) -> str:
    """A table's own folder or URL, or that of the config, ready run or preset that `solve` was given."""
    path = Path(name).expanduser()
    is_config = path.is_file() or (name.lower() in PRESETS | READY_RUNS and not path.exists())
    return str(output_of(load_config(name, players=players))) if is_config else name


class Lookup:
    """Knows the rules at once, so that a bad position is refused before anything is solved."""

    def __init__(self, config: RunConfig, source: str | None = None, given: Table | None = None) -> None:
        self.config, self._source, self._given = config, source, given
        self.rules, self.players = config.rules, config.players
        self._opened: WarmTable | None = None

    @classmethod
    def of(cls, place: str | None, rules: str | None, players: int | None = None) -> Self:
        """From the options --table and --rules. Without `players`, as many as the table or the config has."""
        if players is not None:
            _check_players(players)
        config = load_config(rules or DEFAULT_RULES, players=players)
        if place is None:
            return cls(config, rules)
        given = Table.open(place)
        if rules and given.layout.rules != config.rules:
            raise FarkleError(f"{place} was solved for other rules than {rules}; give --table or --rules alone")
        if players not in (None, given.layout.players):
            raise FarkleError(f"the table is for {given.layout.players} players, not {players}")
        return cls(RunConfig(rules=given.layout.rules, players=given.layout.players), rules, given)

    def for_game(self, rules: Rules, players: int) -> "Lookup":
        if (rules, players) == (self.rules, self.players):
            return self
        _check_players(players)
        if rules == self.rules:
            return Lookup(self.config.model_copy(update={"players": players}), self._source)
        return Lookup(RunConfig(rules=rules, players=players))

    def stored(self) -> Table | None:
        """The table given, else the config's own output if it holds this game, else the cache's in either precision."""
        if self._given:
            return self._given
        cached = (cached_table(self.config.model_copy(update={"precision": p})) for p in ("double", "single"))
        for place in filter(None, [self.config.output, *cached, _stand_ins.get(cached_table(self.config))]):
            with suppress(MissingTableError, UnfinishedTableError):
                table = Table.open(place)
                if (table.layout.rules, table.layout.players) == (self.rules, self.players):
                    return table
        return None

    @property
    def missing(self) -> str:
        output = str(cached_table(self.config)) if self.config.output else None
        return (
            f"there is no finished {self.players}-player table for these rules (`farkle plan` says what one takes);"
            f" build it with: {self._solve_command(output)}"
        )

    def table(self, *, solve_any: bool = False) -> WarmTable:
        if self._opened:
            return self._opened
        if not (table := self.stored()):
            if self.players > 2 and not solve_any:
                raise FarkleError(self.missing)
            table = self._solved_now()
        header = Header.read(table.location)
        if header.stalled or header.tally.unsettled_cycles:
            note(f"This table did not settle fully: a move may be up to {header.tally.regret:.1e} short of the best.")
        self._opened = WarmTable(table.location, table.layout)
        return self._opened

    def table_for(self, players: int) -> WarmTable:
        return self.for_game(self.rules, players).table()

    @contextmanager
    def naming_the_repair(self) -> Iterator[None]:
        """A user who never named the table has no solve to run again."""
        try:
            yield
        except DamagedTableError as error:
            if self._given:
                raise
            raise FarkleError(f"{error}: {self._solve_command(str(error.table))}") from None

    def _solve_command(self, output: str | None) -> str:
        presets = (name for name in PRESETS if load_config(name).rules == self.rules)
        source = self._source or next(presets, "YOUR-CONFIG")
        return command_line("solve", source, "--players", str(self.players), *(["--output", output] if output else []))

    def place_to_solve(self) -> Path:
        """In the cache, or if that cannot be written, in a folder that lasts as long as this process."""
        cached = cached_table(self.config)
        if not _can_write(cached.parent):
            _stand_ins[cached] = _scratch() / cached.name
        return _stand_ins.get(cached, cached)

    def _solved_now(self) -> Table:
        from farkle.pipeline.store.claim import TableBusyError
        from farkle.service.solving import open_run, run_remaining_stages, within_this_process

        place = str(self.place_to_solve())
        kept = "; it is kept for next time" if place == str(cached_table(self.config)) else ""
        note(f"Solving the {self.players}-player game into {place}{kept}.")
        while True:
            try:
                with open_run(self.config.model_copy(update={"output": place}), within_this_process()) as run:
                    run_remaining_stages(run)
                return Table.open(place)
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
