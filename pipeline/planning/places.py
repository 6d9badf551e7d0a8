"""Choose where a new table goes, and remember where the tables solved on this machine are.

Farkle has two folders of its own for tables, one in the user's data and one in the cache. A table
anywhere else is found by its *bookmark*: a file in the data folder that holds the table's folder or URL.
"""

import hashlib
import os
from pathlib import Path

from farkle.kernels.compile.codecache import cache_folder
from farkle.kernels.game import Lattice
from farkle.pipeline.config import RunConfig
from farkle.pipeline.folders import data_folder
from farkle.pipeline.store import Layout, Location
from farkle.pipeline.store.migration import rules_for_a_name

MAX_CACHED_POSITIONS = 200_000
"""A two-player table of this size is solved again in under a minute."""


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _name(game: RunConfig | Layout, precision: str) -> str:
    # Keys that are absent stay out of the name, so that a later version's new keys do not change it.
    rules = rules_for_a_name(game.rules).model_dump_json(exclude_defaults=True)
    return f"{game.players}-players-{precision}-{_digest(rules.encode())}"


def _own_folders() -> tuple[Path, Path]:
    return data_folder() / "tables", cache_folder() / "tables"


def own_places(config: RunConfig) -> tuple[Path, Path]:
    """Give a table's place in the data folder, and in the cache."""
    lasting, cached = (folder / f"{_name(config, config.precision)}.zarr" for folder in _own_folders())
    return lasting, cached


def default_place(config: RunConfig) -> Path:
    """Choose the place of a table with no `output`: where it was begun, or else by how long it takes to solve."""
    lasting, cached = own_places(config)
    for place in (lasting, cached):
        if os.path.exists(place / "zarr.json"):  # noqa: PTH110  (Path.exists raises in a folder that is closed to us)
            return place
    is_quick = config.players == 2 and not config.rules.piggyback
    is_quick &= Lattice(config.rules, 2, 1).positions <= MAX_CACHED_POSITIONS
    return cached if is_quick else lasting


def output_of(config: RunConfig) -> Location:
    return Location.of(default_place(config) if config.output is None else config.output)


def is_in_own_folder(location: Location) -> bool:
    return location.folder is not None and location.folder.parent in [folder.resolve() for folder in _own_folders()]


def _bookmarks(pattern: str) -> list[Path]:
    return _matching(data_folder() / "bookmarks", pattern)


def _matching(folder: Path, pattern: str) -> list[Path]:
    try:
        return sorted(folder.glob(pattern))
    except OSError:  # a folder that is closed to us offers no tables
        return []


def bookmark(location: Location, layout: Layout) -> None:
    """Remember a table's place. Each has a file of its own, so runs that start together need no lock."""
    place = os.fsencode(location.url)
    file = data_folder() / "bookmarks" / f"{_name(layout, layout.precision)}.{_digest(place)}"
    if location.folder not in [(folder / f"{file.stem}.zarr").resolve() for folder in _own_folders()]:
        file.parent.mkdir(parents=True, exist_ok=True)
        if not (file.exists() and file.read_bytes() == place):  # on a full disk, writing it again would empty it
            file.write_bytes(place)


def remove_bookmarks(location: Location) -> bool:
    """Remove a place's bookmarks, and say whether it had any."""
    files = _bookmarks(f"?-players-*.{_digest(os.fsencode(location.url))}")
    for file in files:
        file.unlink(missing_ok=True)
    return bool(files)


def _places(names: list[str]) -> list[Location]:
    """List the places whose names match these patterns. URLs come last, since they may be slow to answer."""
    found = []
    for name in names:
        found += [Location.of(place) for folder in _own_folders() for place in _matching(folder, f"{name}.zarr")]
        urls = (os.fsdecode(file.read_bytes()) for file in _bookmarks(f"{name}.*"))
        found += [Location(url) for url in urls if url]  # one that is being written is empty
    return sorted(dict.fromkeys(found), key=lambda location: location.folder is None)


def known_places() -> list[Location]:
    """List every place where a table was begun. It may be gone, or hold another by now."""
    return _places(["?-players-*"])


def known_places_of(config: RunConfig) -> list[Location]:
    """List those of one game, in the config's precision first."""
    return _places([_name(config, precision) for precision in dict.fromkeys([config.precision, "double", "single"])])
