"""Find the table that a question is about, solving it on the spot where that takes seconds."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from farkle.cli.output import command_line, note
from farkle.kernels.errors import FarkleError
from farkle.kernels.rules import Rules
from farkle.pipeline.config import MAX_PLAYERS, RunConfig, load_config
from farkle.pipeline.defaults import cached_table
from farkle.pipeline.store.errors import DamagedTableError, MissingTableError, UnfinishedTableError
from farkle.pipeline.store.header import Header
from farkle.pipeline.store.reader import Table

DEFAULT_RULES = "standard"


class Lookup:
    """Knows the rules at once, so that a bad position is refused before anything is solved."""

    def __init__(self, place: str | None, rules: str | None, players: int) -> None:
        if not 2 <= players <= MAX_PLAYERS:
            raise FarkleError(f"give 2 to {MAX_PLAYERS} scores, like 4200,6100, not {players}")
        self._source = rules or DEFAULT_RULES
        self._config = load_config(self._source, players=players)
        self._given = None if place is None else Table.open(place)
        if self._given and rules and self._given.layout.rules != self._config.rules:
            raise FarkleError(f"{place} was solved for other rules than {rules}; give --table or --rules alone")

    @property
    def rules(self) -> Rules:
        return self._given.layout.rules if self._given else self._config.rules

    @contextmanager
    def table(self) -> Iterator[Table]:
        if table := self._given or self._stored():
            _mention_regret(table)
            try:
                yield table
            except DamagedTableError as error:
                if self._given:
                    raise
                raise FarkleError(f"{error}: {self._solve_command(str(table.location))}") from None
        elif self._config.players == 2:
            with _solved_now(self._config) as table:
                yield table
        else:
            raise FarkleError(
                f"there is no finished {self._config.players}-player table for these rules; build it with:"
                f" {self._solve_command(str(cached_table(self._config)) if self._config.output else None)}"
            )

    def _stored(self) -> Table | None:
        """The config's own output if it holds this game, else the cache's table in either precision."""
        config = self._config
        cached = (cached_table(config.model_copy(update={"precision": p})) for p in ("double", "single"))
        for place in filter(None, [config.output, *cached]):
            with suppress(MissingTableError, UnfinishedTableError):
                table = Table.open(place)
                if (table.layout.rules, table.layout.players) == (config.rules, config.players):
                    return table
        return None

    def _solve_command(self, output: str | None) -> str:
        players = str(self._config.players)
        return command_line("solve", self._source, "--players", players, *(["--output", output] if output else []))


def _mention_regret(table: Table) -> None:
    header = Header.read(table.location)
    if header.stalled or header.tally.unsettled_cycles:
        note(f"This table did not settle fully: a move may be up to {header.tally.regret:.1e} short of the best.")


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


@contextmanager
def _solved_now(config: RunConfig) -> Iterator[Table]:
    from farkle.cli.session import open_run, run_remaining_stages
    from farkle.cluster.settings import LocalSettings
    from farkle.pipeline.store.claim import TableBusyError

    cached = cached_table(config)
    with TemporaryDirectory() as scratch:
        place = str(cached if _can_write(cached.parent) else Path(scratch, cached.name))
        note(f"Solving the two-player game into {place}; this takes some seconds.")
        while True:
            try:
                with open_run(config.model_copy(update={"output": place}), LocalSettings()) as run:
                    run_remaining_stages(run)
                break
            except TableBusyError:  # another question got here first
                time.sleep(0.5)
        table = Table.open(place)
        _mention_regret(table)
        yield table
