"""Judge from their residuals how the repeated sweeps of a penalty game are getting on."""

from math import ceil, log

from farkle.kernels.solve.limits import SWEEPS
from farkle.pipeline.store import RESIDUAL_GOAL, Header, Layout

_TYPICAL_FALL = 0.03  # of the residual in one sweep, under a usual penalty


def has_stalled(residuals: list[float]) -> bool:
    earlier, recent = residuals[: -SWEEPS.patience], residuals[-SWEEPS.patience :]
    return bool(earlier) and min(recent) >= SWEEPS.progress * min(earlier)


def recent_fall(residuals: list[float]) -> float:
    """Give the share of the residual that each recent sweep left, or 0 while it is too early to tell."""
    if len(residuals) < SWEEPS.patience:
        return 0
    earlier = residuals[-1 - SWEEPS.recent]
    return float((residuals[-1] / earlier) ** (1 / SWEEPS.recent)) if earlier else 1


def sweeps_left(header: Header) -> int:
    """Estimate how many sweeps remain, the present one included. The last only copies, so it is not counted ahead."""
    if header.sweep.last:
        return 1
    residuals = [1.0, *(max(residual, 1e-300) for residual in header.residuals)]
    fall = min(residuals[-1] / residuals[-2], SWEEPS.progress) if len(residuals) > 4 else _TYPICAL_FALL
    return max(1, ceil(log(RESIDUAL_GOAL[header.layout.precision] / residuals[-1]) / log(max(fall, 1e-9))))


def expected_sweeps(layout: Layout) -> int:
    return sweeps_left(Header(layout=layout))
