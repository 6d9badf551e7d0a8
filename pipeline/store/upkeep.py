"""Check that a table's files are all there, and remove a table."""

from contextlib import suppress

from farkle.pipeline.folders import is_system_file
from farkle.pipeline.store.arrays import skeleton
from farkle.pipeline.store.claims import LOCK_KEY, claim
from farkle.pipeline.store.errors import DamagedTableError
from farkle.pipeline.store.layout import Layout
from farkle.pipeline.store.location import Location


def require_every_file(location: Location, layout: Layout, listed: dict[str, int]) -> None:
    """Refuse a finished table that has lost a chunk or a checkpoint. `listed` is its `sizes`; no chunk is read."""
    keys = [chunk.key for array in layout.chance_arrays for chunk in array.chunks_in(())]
    keys += [chunk.key for chunk in layout.offer_chunks]
    keys += [f"{layout.checkpoint_group(depth)}/zarr.json" for depth in range(layout.depths)]
    for key in keys:
        if key not in listed and not location.has(key):  # a web server need not list its files
            raise DamagedTableError(location, f"{key} is missing")


def _parts(location: Location, layout: Layout | None) -> set[str]:
    """Name a table's arrays and groups: by its layout, or if that is lost by their own metadata."""
    if layout:
        return {key.partition("/")[0] for key in skeleton(layout)}
    return {name for name in location.names() if location.has(f"{name}/zarr.json")}


def remove_table(location: Location, layout: Layout | None) -> list[str]:
    """Remove a table's own files, unless a run is writing it. Returns the names of the others, which stay."""
    work, lock = LOCK_KEY.split("/")
    with claim(location):
        location.remove_partial_files()
        for name in _parts(location, layout) - {work}:
            location.remove(name)
        for name in set(location.names(work)) - {lock}:
            location.remove(f"{work}/{name}")
        location.remove("zarr.json")  # last, so that a removal that was cut short can be run again
    location.remove(work)  # Windows cannot remove the lock while it is held
    others = location.names()
    if location.folder and not others:
        with suppress(OSError):  # a mount point stays, and so does a folder that holds a system's own
            for file in location.folder.iterdir():
                if is_system_file(file.name):
                    file.unlink()
            location.folder.rmdir()
    return others
