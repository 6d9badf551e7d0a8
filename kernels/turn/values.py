"""The array types and constants that all turn code shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Chances = NDArray[np.float64]
Integers = NDArray[np.int64]
Stored = NDArray[np.floating[Any]]
"""Chances in a table's own precision."""

NEGLIGIBLE = 1e-30
"""A regret that never counts, however small the chance: single precision gives out near 1e-38."""

FORBIDDEN = -np.inf
"""The mover's chance on banking, where the rules do not allow it."""


def first_totals(bank: Chances, count: int) -> Chances:
    """Take the first `count` totals of [..., total, column, seat]. The last stands for all that would follow it."""
    return bank.take(np.arange(count), axis=-3, mode="clip")
