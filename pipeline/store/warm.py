"""A table that keeps what it has read, for programs that ask many questions."""

from dataclasses import dataclass, field
from threading import Lock
from typing import Any

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from farkle.kernels.turn import Mix
from farkle.pipeline.store.layout import ArraySpec, Chunk, Region
from farkle.pipeline.store.reader import StoredTable

MEMORY = 512 << 20
"""Bytes of chunks that one process keeps, over all its tables."""


@dataclass(frozen=True)
class WarmTable(StoredTable):
    # Tells this opening from a later one of the same place, which may have been solved anew.
    _opening: object = field(default_factory=object, repr=False)

    def __hash__(self) -> int:
        return hash(self._opening)

    def read(self, spec: ArraySpec, region: Region) -> NDArray[Any]:
        spans = [*region, *[slice(None)] * (len(spec.shape) - len(region))]
        bounds = [span.indices(length)[:2] for span, length in zip(spans, spec.shape, strict=True)]
        values = np.empty([max(stop - start, 0) for start, stop in bounds], spec.dtype)
        for chunk in spec.chunks_in(region) if values.size else ():
            into, out_of = [], []
            for (start, stop), number, edge in zip(bounds, chunk.numbers, spec.chunks, strict=True):
                corner = number * edge
                low, high = max(start, corner), min(stop, corner + edge)
                into.append(slice(low - start, high - start))
                out_of.append(slice(low - corner, high - corner))
            values[*into] = self._chunk(chunk)[*out_of]
        return values

    @cached(LRUCache(MEMORY, getsizeof=lambda values: values.nbytes), lock=Lock())
    def _chunk(self, chunk: Chunk) -> NDArray[Any]:
        return super().read(chunk.array, chunk.region)

    @cached(LRUCache(4096), lock=Lock())
    def _mixes(self, group: str) -> dict[tuple[int, ...], Mix]:
        return super()._mixes(group)
