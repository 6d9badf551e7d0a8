"""The time left, on a clock that the test keeps."""

import pytest

from farkle.pipeline.config import RunConfig
from farkle.pipeline.planning.defaults import layout_for
from farkle.pipeline.stages import pace
from farkle.pipeline.store import Header


def test_the_time_left_allows_for_the_longer_passes_of_a_long_game(monkeypatch):
    layout = layout_for(RunConfig(rules={"preset": "minimal", "target": 100_000}))
    blocks = [block for depth in layout.lattice.blocks_by_depth for block in depth]
    # A position costs a fixed part, and a pass over the hindmost player's deficit and a little of the way to go.
    steps = [(48 * (max(block) - min(block)), layout.lattice.size - 48 * min(block)) for block in blocks]
    costs = [
        layout.positions_of(b) * (10 + gap / 25 + to_go / 80) for b, (gap, to_go) in zip(blocks, steps, strict=True)
    ]
    now, header = 0, Header(layout=layout)
    monkeypatch.setattr(pace.time, "monotonic", lambda: now)
    speed = pace.Speedometer(header)
    for block, cost in zip(blocks[:45], costs, strict=False):  # the first twentieth
        now += cost
        speed.add(block)
    at_this_speed = (layout.lattice.positions - speed.done) / speed.positions_per_second
    assert at_this_speed < 0.5 * sum(costs[45:])
    assert speed.seconds_left(header) == pytest.approx(sum(costs[45:]), rel=0.25)
