"""Round and pack a piggyback table's offers, which are too many for a page as they stand.

An offer is kept as its *edge*: by how much taking it raises the logarithm of the taker's odds, or 0 if starting
afresh is better. Rounding that moves a chance by at most an eighth of `EDGE_UNIT`. worker/table.js unpacks them.
"""

import zlib
from base64 import b64encode
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from farkle.advice.estimate import pair_chances
from farkle.kernels.solve.many_seats import LEAST_CHANCE
from farkle.kernels.turn import Chances, Stored
from farkle.pipeline.store import StoredTable

EDGE_UNIT = 1 / 1024
"""Edges are whole numbers of this. The largest, between the least chance and the greatest, still fits 16 bits."""

EDGE_ZERO = 128  # stands for a difference of 0, so that small differences of either sign have the same high byte


def log_odds(chances: Stored) -> Chances:
    chances = np.clip(chances.astype(np.float64), LEAST_CHANCE, 1 - LEAST_CHANCE)
    return np.log(chances / (1 - chances))


def edges_of(offers: Stored, afresh: Stored) -> NDArray[np.int32]:
    """Round the taker's chances on taking some offers to edges over their chances on starting afresh."""
    return np.rint(np.maximum(log_odds(offers) - log_odds(afresh), 0) / EDGE_UNIT).astype(np.int32)


@lru_cache(maxsize=2)
def packed_offers(table: StoredTable) -> list[list[str]]:
    """Pack the edges: [taker's seat][taker's score]. A turn needs only one of these, so each is unpacked alone."""
    return [list(map(_packed, _edges_by_taker(table, seat))) for seat in range(table.layout.lattice.movers)]


def _edges_by_taker(table: StoredTable, seat: int) -> Iterator[NDArray[np.int32]]:
    """Yield, for each score of the taker's, [banker's score, banker's score before, hand - 1]."""
    lattice, afresh = table.layout.lattice, pair_chances(table)[seat, :, 0, :, 0, None, None]
    spans, full = list(map(lattice.span, range(lattice.blocks_per_axis))), lattice.rules.dice_set.full
    for takers in spans:
        edges = np.zeros((takers.stop - takers.start, lattice.size, lattice.size, full), np.int32)
        for bankers in spans:
            offers = table.offers(seat, (takers, bankers, slice(bankers.stop)))
            edges[:, bankers, : bankers.stop] = edges_of(offers, afresh[takers, bankers])
        yield from edges


def _packed(edges: NDArray[np.int32]) -> str:
    """Deflate one taker's edges as 16-bit differences along both scores: all the low bytes, then all the high bytes.

    They run by the hand, then by the banker's score before, then by each higher score.
    """
    banked = np.triu(np.ones(edges.shape[:2], bool), 1)
    differences = np.diff(np.diff(edges.T * banked, axis=1, prepend=0) * banked, axis=2, prepend=0)
    planes = (differences[:, banked].ravel() + EDGE_ZERO).astype("<u2").view(np.uint8).reshape(-1, 2).T
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    return b64encode(deflater.compress(planes.tobytes()) + deflater.flush()).decode()
