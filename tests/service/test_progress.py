"""Progress within one task, as the terminal and the server's pages get it."""

import time
from contextlib import closing
from types import SimpleNamespace

import pytest
from support.commands import SMALL_THREE, write_config

from farkle.pipeline import shares
from farkle.pipeline.config import load_config
from farkle.pipeline.progress import SILENT, Watcher
from farkle.pipeline.store import gauge
from farkle.service.catalog import Catalog
from farkle.service.clusters import within_this_process
from farkle.service.jobs import Jobs
from farkle.service.lookup import Lookup
from farkle.service.solving import build


class Recorder(Watcher):
    def __init__(self, look):
        self._look, self.seen = look, []

    def advance(self, progress):
        if progress.stage == "sweep":
            self.seen.append((progress.share, self._look()))


@pytest.fixture
def slow_tasks(monkeypatch):
    """Make each part of a block take long enough to be reported, and to reach the driver before the next."""
    real = shares.share_reporter

    def share_reporter():
        report = real()
        return lambda share: (report(share), time.sleep(0.2))

    monkeypatch.setattr("farkle.pipeline.stages.sweep_tasks.share_reporter", share_reporter)
    monkeypatch.setattr(gauge, "_SECONDS_BETWEEN_WRITES", 0)


def test_a_solve_of_one_depth_moves_the_bar(slow_tasks, tmp_path, monkeypatch):
    source = str(write_config(tmp_path, rules={"preset": "minimal", "target": 1150}, output=None))
    config, place = load_config(source), Lookup.of(SILENT, None, source).place_to_solve()
    monkeypatch.setattr(Jobs, "ask", lambda *_: True)  # the server leaves the solve to this test
    with closing(Catalog(SILENT, [], [source])) as catalog:
        watcher = Recorder(lambda: catalog.prepare(config.rules, 2, "optimal").progress)
        table = build(config.model_copy(update={"output": str(place)}), within_this_process(watched=False), watcher)
    assert table.header.layout.depths == 1
    in_terminal, on_page = zip(*watcher.seen, strict=True)
    assert list(in_terminal) == sorted(in_terminal)
    assert in_terminal[-1] == pytest.approx(1)
    for shown in (in_terminal, on_page):
        assert len({share for share in shown if share and share < 0.99}) >= 2
    assert gauge.share_swept(table.location) is None


def test_progress_moves_through_the_final_round_and_ends_at_the_last_position(tmp_path):
    config, seen = load_config(str(write_config(tmp_path, **SMALL_THREE))), []
    watcher = SimpleNamespace(say=print, close=list, advance=seen.append)
    layout = build(config, within_this_process(watched=False), watcher).header.layout
    tasks = layout.piece_count(0) + layout.piece_count(1)
    final_round = {(progress.done, progress.total) for progress in seen if progress.stage == "final round"}
    assert final_round == {(done, tasks) for done in range(tasks)}
    assert seen[-1][:3] == ("sweep", 29791, 29791)
