"""Mark the cases of a test by how long they take."""

import pytest


def slow_or_full_size(cases, *, longest):
    """Mark the `longest` of some cases `full_size`, and the others `slow`."""
    assert set(longest) <= set(cases)
    return [pytest.param(case, marks=pytest.mark.full_size if case in longest else pytest.mark.slow) for case in cases]
