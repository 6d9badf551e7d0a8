"""Find the head starts that make a game fairest."""

from itertools import product
from typing import NamedTuple

import numpy as np

from farkle.kernels.game import Rules, first_step, newcomer, opening_seats
from farkle.pipeline.store import StoredTable

_HIGHEST = {2: 200_000, 3: 5000, 4: 2500, 5: 1200}  # the most that is tried, by players


class HeadStart(NamedTuple):
    points: tuple[int, ...]  # by seat; the favourite gets none
    chances: tuple[float, ...]


def with_head_starts(rules: Rules) -> Rules:
    """Change the rules so that their table also holds the scores below the opening."""
    return rules if first_step(rules) <= 1 else rules.model_copy(update={"head_starts": True})


def fairest_head_start(table: StoredTable) -> HeadStart:
    """Find, among the scores that the table holds, those that leave the seats' chances closest together."""
    lattice, players = table.layout.lattice, table.layout.players
    start = lattice.index_of(newcomer(table.layout.rules))
    tried = np.flatnonzero((lattice.scores > 0) & (lattice.scores <= _HIGHEST[players])).tolist()
    favourite = int(table.position(opening_seats(lattice.rules, players)).argmax())
    indices = [[start] if seat == favourite else [start, *tried] for seat in range(players)]
    box = table.chances(0, tuple(slice(each[-1] + 1) for each in indices))
    chances = box[*(slice(None), 0) * players][np.ix_(*indices)].reshape(-1, players)
    best = int(np.ptp(chances, axis=1).argmin())
    points = list(product(*(lattice.scores[each].tolist() for each in indices)))[best]
    return HeadStart(points, tuple(chances[best].tolist()))
