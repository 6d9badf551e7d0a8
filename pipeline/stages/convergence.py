"""Decide when the repeated sweeps of a penalty game stop."""

from math import ceil, log

from farkle.pipeline.store import RESIDUAL_GOAL, Header, Layout, Precision

_PATIENCE = 12  # sweeps
_PROGRESS = 0.95  # the residual must fall to this share of its best within that many, or the sweeps have stalled
_TYPICAL_FALL = 0.03  # of the residual in one sweep, under a usual penalty


def is_time_for_last_sweep(residuals: list[float], precision: Precision) -> bool:
    """Whether the residual has met its goal, or has stalled, as it can with three players or more."""
    earlier, recent = residuals[:-_PATIENCE], residuals[-_PATIENCE:]
    stalled = bool(earlier) and min(recent) > _PROGRESS * min(earlier)
    return stalled or residuals[-1] <= RESIDUAL_GOAL[precision]


def sweeps_left(header: Header) -> int:
    """Estimate how many sweeps remain, the present one included. The last only copies, so it is not counted ahead."""
    if header.sweep.last:
        return 1
    residuals = [1.0, *header.residuals]
    fall = min(residuals[-1] / residuals[-2], _PROGRESS) if len(residuals) > 4 else _TYPICAL_FALL
    return max(1, ceil(log(RESIDUAL_GOAL[header.layout.precision] / max(residuals[-1], 1e-300)) / log(max(fall, 1e-9))))


def expected_sweeps(layout: Layout) -> int:
    return sweeps_left(Header(layout=layout))
