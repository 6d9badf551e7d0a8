"""Create a table or take up an unfinished one, and commit progress to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from farkle.kernels.errors import FarkleError
from farkle.pipeline.store.arrays import skeleton
from farkle.pipeline.store.claims import LOCK_KEY, TableLostError, claim
from farkle.pipeline.store.errors import MissingTableError
from farkle.pipeline.store.header import Checkpoint, Header, Pace
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.location import PARTIAL_FILE, Location
from farkle.pipeline.store.migration import remove_outdated_files
from farkle.pipeline.version import farkle_version


@dataclass
class Writer:
    """The driver's hold on a table. Tasks write the chunks, and this commits them."""

    location: Location
    header: Header
    is_held: Callable[[], bool]

    def _require_held(self) -> None:
        if not self.is_held():
            raise TableLostError(self.location)

    def commit(self, **changes: Any) -> None:
        """Change the header, which is the moment that work counts."""
        self._require_held()
        header = self.header.model_copy(update=changes)
        header.write(self.location)
        self.header = header

    def commit_depth(self, found: Checkpoint, pace: Pace | None) -> None:
        """Record the next depth, whose chunks must be durable."""
        self._require_held()
        found.write(self.location, self.header.layout, self.header.sweep, self.header.depths_done)
        tally = self.header.tally.plus(found.tally)
        self.commit(depths_done=self.header.depths_done + 1, tally=tally, pace=pace, farkle_version=farkle_version())


def _differences(stored: dict[str, Any], wanted: dict[str, Any]) -> Iterator[str]:
    for key, value in stored.items():
        if isinstance(value, dict) and isinstance(wanted[key], dict):
            yield from _differences(value, wanted[key])
        elif value != wanted[key]:
            yield f"{key} {value} there, {wanted[key]} here"


def existing_header(location: Location, wanted: Layout) -> Header | None:
    """Read the header of the same game's table, or return None if the place is free. Anything else is refused."""
    try:
        header = Header.read(location)
    except MissingTableError:
        # A run that was killed before its first commit leaves its lock and perhaps a half-written file.
        work, lock = LOCK_KEY.split("/")
        names = {name for name in location.names() if not PARTIAL_FILE.fullmatch(name)}
        if names - {work} or set(location.names(work) if names else ()) - {lock}:
            raise FarkleError(f"{location} is neither empty nor a Farkle table; choose another output") from None
        return None
    game = {"rules", "players", "precision"}
    stored, asked = (layout.model_dump(mode="json", include=game) for layout in (header.layout, wanted))
    if differences := list(_differences(stored, asked)):
        raise FarkleError(
            f"{location} holds another game's table ({'; '.join(differences[:3])}); choose another output"
        )
    return header


@contextmanager
def open_for_writing(location: Location, wanted: Layout, rules_name: str | None = None) -> Iterator[Writer]:
    """Claim a table, creating it if need be. An existing one keeps its sizes, since its bytes depend on them."""
    existing_header(location, wanted)  # before the claim, which would leave a file in a stranger's folder
    with claim(location) as is_held:
        header = existing_header(location, wanted)
        writer = Writer(location, header or Header(layout=wanted, rules_name=rules_name), is_held)
        if header is None:
            writer.commit()
        location.remove_partial_files()
        for key, content in skeleton(writer.header.layout).items():
            if location.read(key) != content:
                location.write(key, content)
        remove_outdated_files(location, writer.header.layout)
        writer.commit()  # the table now has this version's format, whichever it was begun in
        yield writer
        location.remove_partial_files()  # of workers that died on the way
