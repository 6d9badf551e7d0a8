"""The yardstick: CPU time for one plain pass over one Farkle turn on this machine.

The pass is the textbook one, compiled by numba: scalar float64, the mover's win chance only,
140 turn totals, each distinct set of holds of the standard rules visited once. Do not tune it:
every published ratio is measured against it.
"""

import time

import numba
import numpy as np
from numpy.typing import NDArray

from farkle.kernels.game import turn_graph
from farkle.kernels.turn import Integers
from farkle.pipeline.config import load_config

_TOTALS = 140
_PASSES = 500

Floats = NDArray[np.float64]


def _tables() -> tuple[Integers, Integers, Integers, Floats]:
    graph = turn_graph(load_config("standard").rules)
    offsets: list[int] = []
    sets, starts, weights = [0], [0], []
    for hand in graph.every:
        for choice, ways in graph.choices(hand):
            offsets += [gain * 6 + left - 1 for gain, left in choice]
            sets.append(len(offsets))
            weights.append(ways / graph.throws(hand))
        starts.append(len(weights))
    return np.array(offsets), np.array(sets), np.array(starts), np.array(weights)


def _passes(
    count: int, best: Floats, bank: Floats, offsets: Integers, sets: Integers, starts: Integers, weights: Floats
) -> None:
    for _ in range(count):
        for total in range(_TOTALS - 1, -1, -1):
            for dice in range(6):
                roll = 0.0
                for choice in range(starts[dice], starts[dice + 1]):
                    top = bank[0]
                    for hold in range(sets[choice], sets[choice + 1]):
                        top = max(top, best[total * 6 + offsets[hold]])
                    roll += weights[choice] * top
                best[total * 6 + dice] = max(roll, bank[total])


def yardstick_seconds() -> float:
    passes = numba.njit(_passes)
    bank = 1 / (1 + np.exp(-np.arange(_TOTALS + 61) / 35))
    arguments = (np.repeat(bank, 6), bank, *_tables())
    timings = []
    for _ in range(8):
        start = time.process_time()
        passes(_PASSES, *arguments)
        timings.append((time.process_time() - start) / _PASSES)
    return float(np.median(timings[1:]))  # the first compiles
