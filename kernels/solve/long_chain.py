"""Solve the linear system of a Markov chain that takes thousands or millions of steps to end.

Sweeps alone would need about as many rounds as the chain has steps. But the error that they leave lies in only a few
directions, such as "the same player's chance is too high everywhere", and GMRES finds those in some dozens of sweeps.
"""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from scipy.sparse.linalg import LinearOperator, gmres

from farkle.kernels.evaluate.chain import VALUES, Transitions, sweep_chain
from farkle.kernels.solve.limits import GMRES
from farkle.kernels.turn import Chances


def solve_chain(
    sides: Sequence[Transitions], values: Chances, farkle_counts: int, after_sweep: Callable[[], None] = lambda: None
) -> Chances:
    """Solve a chain from a guess at its values, as in `sweep_chain`. The caller must check: it may fall short."""
    # A sweep down the scores reads what banks lead to afresh, and a sweep back up does so for penalties.
    numbers = np.arange(values.shape[1]).reshape(-1, farkle_counts)[:, ::-1]
    orders, idle = (numbers[::-1], numbers), [side._replace(settled=np.zeros_like(side.settled)) for side in sides]

    def moved(sides: Sequence[Transitions], before: Chances) -> Chances:
        after = before.copy()
        for order in orders:
            sweep_chain(sides[0], sides[1], after, order.flatten())
        after_sweep()
        return after - before

    def undone(error: Chances) -> Chances:
        """Say how much of an error in one value the sweeps take back."""
        return -moved(idle, error.repeat(VALUES).reshape(values.shape))[..., 0].ravel()

    system = LinearOperator(shape=(values.size // VALUES,) * 2, matvec=undone, dtype=np.float64)
    solve = partial(gmres, system, rtol=GMRES.share_left, restart=GMRES.directions, maxiter=GMRES.restarts)
    corrections = [solve(moves)[0] for moves in moved(sides, values).reshape(-1, VALUES).T]
    return np.asarray(values + np.column_stack(corrections).reshape(values.shape))
