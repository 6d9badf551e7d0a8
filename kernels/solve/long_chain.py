"""Solve the linear system of a Markov chain that takes thousands or millions of steps to end.

Sweeps alone would need about as many rounds as the chain has steps. But the error that they leave lies in only a few
directions, such as "the same player's chance is too high everywhere", and GMRES finds those in some dozens of sweeps.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from farkle.kernels.solve.limits import GMRES
from farkle.kernels.turn import Chances


def fixed_point(sweep: Callable[[Chances], Chances], added: Chances) -> Chances:
    """Solve x = sweep(x) + added, for a linear `sweep`. The caller must check the result, which may fall short."""
    size = len(added)
    system = LinearOperator(shape=(size, size), matvec=lambda x: x - sweep(x), dtype=np.float64)
    return np.asarray(gmres(system, added, rtol=GMRES.share_left, restart=GMRES.directions, maxiter=GMRES.restarts)[0])
