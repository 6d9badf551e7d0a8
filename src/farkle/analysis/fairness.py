"""Find the head starts that make a game fairest."""

from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import Rules, first_step, newcomer
from farkle.pipeline.store import StoredTable

_HIGHEST = {2: 200_000, 3: 5000, 4: 2500}  # the most that is tried, by players


class HeadStart(NamedTuple):
    points: tuple[int, ...]  # by seat; the first player gets none
    chances: tuple[float, ...]


def with_head_starts(rules: Rules) -> Rules:
    """Change the rules so that their table also holds the scores below the opening."""
    return rules if first_step(rules) <= 1 else rules.model_copy(update={"head_starts": True})


def fairest_head_start(table: StoredTable) -> HeadStart:
    """Find, among the scores that the table holds, those that leave the seats' chances closest together."""
    lattice, players = table.layout.lattice, table.layout.players
    start = lattice.index_of(newcomer(table.layout.rules))
    tried = np.flatnonzero((lattice.scores > 0) & (lattice.scores <= _HIGHEST[players])).tolist()
    indices = [start, *tried]
    box = table.chances((slice(start, start + 1), *[slice(indices[-1] + 1)] * (players - 1)))
    chances = box[*(slice(None), 0) * players][0][np.ix_(*[indices] * (players - 1))].reshape(-1, players)
    best = int(np.ptp(chances, axis=1).argmin())
    points = list(product(lattice.scores[indices].tolist(), repeat=players - 1))[best]
    return HeadStart((0, *points), tuple(chances[best].tolist()))
