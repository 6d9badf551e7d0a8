"""A table as an xarray."""

import dask.array
import numpy as np
import xarray

from farkle.advice.caveats import table_caveats
from farkle.kernels.errors import FarkleError
from farkle.pipeline.store import Header, StoredTable, coordinates


def labelled(table: StoredTable) -> xarray.DataArray:
    """Wrap a table as a lazy xarray. Reads are checked, where plain zarr would give a lost chunk as NaN."""
    layout, plain = table.layout, StoredTable(table.location, table.layout)
    if layout.rules.rounds:
        problem = "a table of rounds has an array for each number of turns left, and none by the scores"
        raise FarkleError(f"{problem}; xarray.open_datatree shows them under turns_left")
    spec = layout.win

    def chunk(block_info: dict[None, dict[str, list[tuple[int, int]]]]) -> object:
        return plain.read(spec, tuple(slice(*span) for span in block_info[None]["array-location"]))

    chunks = dask.array.core.normalize_chunks(spec.chunks, spec.shape)
    values = dask.array.map_blocks(chunk, chunks=chunks, dtype=spec.dtype, meta=np.empty(0, spec.dtype))
    labels = {name: list(labels) for name, labels in coordinates(layout) if name in spec.dimensions}
    # The rules are JSON text, since a netCDF file cannot hold a dict.
    attributes = {"rules": layout.rules.model_dump_json(), "players": layout.players, "precision": layout.precision}
    if version := Header.read(table.location).farkle_version:
        attributes["farkle_version"] = version
    if caveats := table_caveats(table):
        attributes["notes"] = " ".join(caveats)
    return xarray.DataArray(values, labels, spec.dimensions, "win", attributes)
