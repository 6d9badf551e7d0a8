"""dask's own Graph and Status pages during a sweep, in Chromium."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from support.browser import DESKTOP, chromium, photograph
from support.commands import SMALL_THREE, write_config

from farkle.cluster.settings import LocalSettings
from farkle.pipeline.config import load_config
from farkle.pipeline.progress import SILENT
from farkle.pipeline.stages import sweep_tasks
from farkle.pipeline.stages.checkpoint import gather_depth
from farkle.pipeline.stages.sweep import sweep_graph
from farkle.pipeline.store import LAST_SWEEP
from farkle.service.solving import STAGES, open_run

pytestmark = pytest.mark.servers

# The columns of what a page draws, once there is something to draw.
DRAWN = """columns => {
    const models = (window.Bokeh?.documents ?? []).flatMap(page => [...page.all_models]);
    const sources = models.filter(model => model.type == "ColumnDataSource").map(model => new Map(
        model.data instanceof Map ? model.data : Object.entries(model.data)
    ));
    const found = sources.find(data => columns.every(column => data.get(column)?.length));
    return found && Object.fromEntries(columns.map(column => [column, Array.from(found.get(column))]));
}"""


def drawn(page, *columns):
    return page.wait_for_function(DRAWN, arg=list(columns), timeout=60_000).json_value()


@pytest.fixture
def halted_sweep(tmp_path, monkeypatch):
    """A run whose workers stand still in the middle of its sweep."""
    reached, go_on, solve_piece = Event(), Event(), sweep_tasks.solve_piece
    config = load_config(str(write_config(tmp_path, **SMALL_THREE)))
    with open_run(config, LocalSettings(workers=2, dashboard="127.0.0.1:0"), SILENT) as run:

        def halting(table, sweep, piece):
            if piece in run.layout.pieces(run.layout.depths // 2):
                reached.set()
                go_on.wait()
            return solve_piece(table, sweep, piece)

        monkeypatch.setattr(sweep_tasks, "solve_piece", halting)
        with ThreadPoolExecutor(1) as driver:
            solving = driver.submit(lambda: [stage(run) for stage in STAGES["solve"]])
            try:
                assert reached.wait(120)
                yield run
            finally:
                go_on.set()
        solving.result()


def test_the_pages_show_the_sweeps_graph_and_its_stages(halted_sweep):
    run, link = halted_sweep, halted_sweep.runner.client.dashboard_link
    graph = sweep_graph(run.table, LAST_SWEEP, range(run.layout.depths))
    stages = Counter(task.key[0].rpartition("-")[0] for task in graph)
    with chromium() as browser:
        page = browser.new_page(viewport=DESKTOP)
        page.goto(link.replace("status", "graph"))
        nodes = drawn(page, "name", "state")
        edges = page.evaluate(
            """() => [...Bokeh.documents[0].all_models].find(model => model.glyph?.type == "MultiLine")
                .data_source.get_length()"""
        )
        photograph(page, "graph")
        # dask has forgotten the checkpoints that are committed, since no task waits for them.
        shown = [task for task in graph if task.key[1] >= run.header.depths_done or task.func is not gather_depth]
        assert nodes["name"].count("sweep") == stages["sweep"] > 20
        assert {"waiting", "processing", "memory"} <= set(nodes["state"])
        assert edges >= sum(len(task.dependencies) for task in shown) > len(graph)

        page.goto(link)
        bars = drawn(page, "name", "all", "done")
        photograph(page, "status")
        totals = dict(zip(bars["name"], bars["all"], strict=True))
        assert totals.keys() == stages.keys()
        assert totals["sweep"] == stages["sweep"]
