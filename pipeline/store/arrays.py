"""Read a table's zarr arrays with checks, and write them in whole chunks."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.core.buffer import Buffer
from zarr.storage import MemoryStore, StorePath

from farkle.kernels.game import STEP
from farkle.pipeline.store.errors import DamagedTableError
from farkle.pipeline.store.layout import ABSENT, PADDING, ArraySpec, Chunk, Layout, Region
from farkle.pipeline.store.location import Location, group_metadata


def _files_of(spec: ArraySpec, values: NDArray[Any] | None = None) -> dict[str, bytes]:
    """Encode an array as zarr would store it, keyed from the array's own folder."""
    files: dict[str, Buffer] = {}
    array = zarr.create_array(
        MemoryStore(files),
        shape=spec.shape,
        chunks=spec.chunks,
        dtype=spec.dtype,
        dimension_names=spec.dimensions,
        # zarr reads a missing chunk as the fill value, so the fill must be something never stored.
        fill_value=np.nan if spec.holds_chances else ABSENT,
        # Chances hardly compress. zstd alone lets flipped bits through; crc32c does not.
        compressors=[Crc32cCodec()] if spec.holds_chances else [ZstdCodec(level=1), Crc32cCodec()],
    )
    if values is not None:
        array[...] = values
    return {key: content.to_bytes() for key, content in files.items()}


@cache
def _metadata(spec: ArraySpec) -> bytes:
    return _files_of(spec)["zarr.json"]


@lru_cache(maxsize=32)
def _open(location: Location, spec: ArraySpec) -> Any:
    """Open an array without reading its metadata, which follows from the layout."""
    return zarr.Array.from_dict(StorePath(location.zarr_store(), spec.path), json.loads(_metadata(spec)))


def coordinates(layout: Layout) -> Iterator[tuple[str, Any]]:
    yield "seat", range(layout.players)
    if layout.rules.rounds:
        for remaining in range(1, layout.final_depths + 1):
            yield f"turns_left/{remaining}/lead", STEP * np.arange(-layout.safe_lead, layout.safe_lead + 1)
        return
    rules, scores = layout.rules, layout.lattice.scores.copy()
    if rules.penalty and rules.opening:
        scores[0] = rules.penalty.floor - STEP  # a label of its own for "not on the board": 0 is taken
    for dimension in layout.win.dimensions[:-1]:
        labels = {"mover": range(1, layout.players + 1), "score": scores}
        yield dimension, labels.get(dimension.partition("_")[0], range(rules.counter_values))
    if rules.piggyback:
        yield from (("banked_from", scores), ("dice", range(1, rules.dice_set.full + 1)))
    grid = layout.final_grid
    for remaining in range(1, layout.final_depths + 1):
        group = f"final_round/{remaining}"
        yield f"{group}/ties", range(1, layout.players - remaining + 1)
        yield f"{group}/lead", STEP * (grid.leads.first + np.arange(grid.leads.count))
        for seat, axis in enumerate(grid.score_axes(remaining)):
            yield f"{group}/chaser_{seat}", STEP * np.array(axis)


def skeleton(layout: Layout) -> dict[str, bytes]:
    """Make the files through which other programs see a table: groups, array metadata and coordinates."""
    arrays = layout.chance_arrays + ([] if layout.rules.rounds else [layout.cycles, layout.lists])
    if layout.rules.piggyback:
        arrays.append(layout.offers)
    files = {f"{spec.path}/zarr.json": _metadata(spec) for spec in arrays}
    for path, labels in coordinates(layout):
        spec = ArraySpec(path, (path.rpartition("/")[2],), (len(labels),), (len(labels),), "int64")
        files |= {f"{path}/{key}": content for key, content in _files_of(spec, np.array(labels)).items()}
    levels = [f"{layout.final_group}/{remaining}" for remaining in range(1, layout.final_depths + 1)]
    groups = ["work", "checkpoints", *([layout.final_group, *levels] if levels else [])]
    return {f"{group}/zarr.json": group_metadata({}) for group in groups} | files


@dataclass(frozen=True)
class Arrays:
    location: Location
    layout: Layout

    def read(self, spec: ArraySpec, region: Region) -> NDArray[Any]:
        """Read a region, or raise if any of its values is missing or damaged."""
        values = self._read_if_intact(spec, region)
        if isinstance(values, str):
            for chunk in spec.chunks_in(region):
                if isinstance(fault := self._read_if_intact(spec, chunk.region), str):
                    raise DamagedTableError(self.location, f"chunk {chunk.key} {fault}")
            raise DamagedTableError(self.location, f"part of {spec.path} {values}")
        return values

    def _read_if_intact(self, spec: ArraySpec, region: Region) -> NDArray[Any] | str:
        try:
            values: NDArray[Any] = _open(self.location, spec)[region]
        except (ValueError, RuntimeError):
            return "fails its checksum"
        present = np.isfinite(values) if spec.holds_chances else values != ABSENT
        return values if present.all() else "is missing or incomplete"

    def write(self, spec: ArraySpec, region: Region, values: NDArray[Any]) -> None:
        """Write whole chunks. A task that runs twice writes the same bytes twice, each by a rename."""
        _open(self.location, spec)[region] = values

    def read_records(self, chunk: Chunk) -> NDArray[Any]:
        records = self.read(chunk.array, chunk.region).ravel()
        return np.asarray(records[records != PADDING])

    def write_records(self, chunk: Chunk, records: NDArray[Any]) -> None:
        padded = np.full(chunk.array.chunks, PADDING, chunk.array.dtype)
        padded.reshape(-1)[: len(records)] = records
        self.write(chunk.array, chunk.region, padded)
