"""Find, list, add and remove the tables that this machine knows of."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import Changes
from farkle.pipeline.config import RunConfig, load_config, names_a_config
from farkle.pipeline.planning.places import (
    bookmark,
    is_in_own_folder,
    known_places,
    known_places_of,
    output_of,
    remove_bookmarks,
)
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import (
    DamagedHeaderError,
    DamagedTableError,
    Header,
    Location,
    MissingTableError,
    StoredTable,
    remove_table,
    require_every_file,
)
from farkle.pipeline.units import counted


class Found(NamedTuple):
    location: Location
    header: Header

    def is_for(self, config: RunConfig) -> bool:
        return (self.header.layout.rules, self.header.layout.players) == (config.rules, config.players)


class Listed(NamedTuple):
    location: Location
    header: Header
    bytes: int
    state: Literal["complete", "unfinished", "damaged"]


def _at(location: Location) -> Found:
    return Found(location, Header.read(location))


def tables_of(config: RunConfig, *more: Path) -> Iterator[Found]:
    """Yield a game's tables, finished or not: the config's output, then those at the known places and at `more`."""
    output = None if config.output is None else Location.of(config.output)
    for location in dict.fromkeys(filter(None, [output, *known_places_of(config), *map(Location.of, more)])):
        # A place that the user did not name may be unplugged or out of reach, which must not stop an answer.
        with suppress(MissingTableError if location == output else FarkleError):
            if (found := _at(location)).is_for(config):
                yield found


def named_tables(name: str, players: int | None = None, changes: Changes | None = None) -> Iterator[Found]:
    """Yield what a TABLE stands for: the table at a folder or URL, or a config's tables. There is at least one."""
    if not names_a_config(name):
        found = _at(Location.of(name))
        if players not in (None, found.header.layout.players):
            raise FarkleError(
                f"the table is for {counted(found.header.layout.players, 'player')}, not {players}", field="players"
            )
        if changes and not found.is_for(load_config(name, changes)):
            raise FarkleError(f"{name} was solved for other rules than `set` asks for", field="set")
        yield found
        return
    config = load_config(name, changes, players=players)
    tables = tables_of(config)
    if not (first := next(tables, None)):
        other = _at(output_of(config))  # most often this raises, since there is no table
        raise FarkleError(f"{other.location} holds another game's table, and this game has none", field="table")
    yield first
    yield from tables


def named_table(name: str, players: int | None = None, changes: Changes | None = None) -> Found:
    return next(named_tables(name, players, changes))


def finished_table(name: str, players: int | None = None, changes: Changes | None = None) -> StoredTable:
    """Open the first finished table that a TABLE stands for."""
    unfinished = []
    for found in named_tables(name, players, changes):
        if found.header.complete:
            return StoredTable.finished(*found)
        unfinished.append(found)
    return StoredTable.finished(*unfinished[0])  # which raises, with the command that finishes it


def finished_elsewhere(config: RunConfig) -> Location | None:
    """Find a finished table of a config's game, unless it is the one that the config solves to."""
    anywhere = config.model_copy(update={"output": None})
    finished = [location for location, header in tables_of(anywhere) if header.complete]
    return finished[0] if finished and output_of(config) not in finished else None


def listed_tables(watcher: Watcher) -> Iterator[Listed]:
    """Describe every known table. One that cannot be read is only mentioned to the watcher."""
    for location in known_places():
        try:
            yield _listed(_at(location))
        except MissingTableError:
            pass  # its bookmark stays, since a disk that is unplugged may come back
        except FarkleError as error:
            watcher.say(f"Left out: {error}")


def _listed(found: Found) -> Listed:
    sizes = found.location.sizes()
    try:
        if found.header.complete:
            require_every_file(found.location, found.header.layout, sizes)
    except DamagedTableError:
        return Listed(*found, sum(sizes.values()), "damaged")
    return Listed(*found, sum(sizes.values()), "complete" if found.header.complete else "unfinished")


def add(name: str) -> Location:
    """Remember a table that was solved elsewhere, or moved."""
    location, header = named_table(name)
    bookmark(location, header.layout)
    return location


def forget(place: str) -> Location:
    location = Location.of(place)
    if not remove_bookmarks(location):
        raise FarkleError(f"{location} is not among the places that were added or solved to", field="place")
    return location


def _own_table(name: str, players: int | None, changes: Changes | None) -> Found:
    """Find the table that a config solves to. Others of its game answer its questions, but are not its own."""
    config = load_config(name, changes, players=players)
    output, others = output_of(config), []
    for found in named_tables(name, players, changes):
        if found.location == output and found.header.layout.precision == config.precision:
            return found
        others.append(str(found.location))
    raise FarkleError(
        f"{name} has no {config.precision}-precision table of its own at {output}, so nothing was removed;"
        f" to remove another table of this game, name its place: {', '.join(others)}",
        field="table",
    )


def remove(name: str, players: int | None = None, changes: Changes | None = None) -> tuple[Location, list[str]]:
    """Remove one table. Returns its place, and the names of the files there that were not the table's and stay."""
    try:
        location, header = (_own_table if names_a_config(name) else named_table)(name, players, changes)
        others = remove_table(location, header.layout)
    except DamagedHeaderError:
        if names_a_config(name) or not is_in_own_folder(location := Location.of(name)):
            raise
        others = remove_table(location, None)  # it is ours, whatever it held
    remove_bookmarks(location)
    return location, others
