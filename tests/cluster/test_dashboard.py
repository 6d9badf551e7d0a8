"""The dashboard of a real run, over HTTP."""

import re
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from support.commands import SMALL_PENALTY, SMALL_THREE, write_config

from farkle.pipeline.config import load_config
from farkle.pipeline.progress import SILENT, Progress
from farkle.service.clusters import cluster_settings
from farkle.service.solving import STAGES, open_run


def fetch(run, page):
    with build_opener(ProxyHandler({})).open(
        run.runner.client.dashboard_link.removesuffix("status") + page
    ) as response:
        return response.read().decode()


def figures(page):
    return dict(re.findall(r"<dt>(.*?)</dt>\s*<dd>(.*?)</dd>", page))


def test_the_dashboard_follows_a_run(tmp_path):
    config = load_config(str(write_config(tmp_path, **SMALL_THREE)))
    with open_run(config, cluster_settings({"dashboard": "127.0.0.1:0"}, "", 2, None), SILENT) as run:
        assert 'href="farkle"' in fetch(run, "status")
        assert "Waiting for the first task" in fetch(run, "farkle")

        run.watcher.advance(Progress("sweep", 1000, 29791, seconds_left=3725, positions_per_second=12345.6))
        page = fetch(run, "farkle")
        assert "3 players to 2,000" in page
        assert "1,000 of 29,791" in page
        assert {"Time left": "62.1 min", "Positions per second": "12,346"}.items() <= figures(page).items()

        for stage in STAGES["solve"]:
            stage(run)
        shown, tally = figures(fetch(run, "farkle")), run.header.tally
        assert "The table is complete." in fetch(run, "farkle")
        assert shown["Depth"] == f"{run.layout.depths} of {run.layout.depths}"
        assert shown["Regret"] == f"{tally.regret:.1e}"
        assert int(shown["Mixed cycles"]) == tally.mixed_cycles > 0
        assert shown["Worker threads"] == "2"

        groups = run.runner.client.run_on_scheduler(lambda dask_scheduler: set(dask_scheduler.task_prefixes))
        assert groups - {"sort-cuts", "lanes", "trial"} == {
            "enumerate",
            "sort",
            "sort-merge",
            "sweep-final-round",
            "sweep",
            "checkpoint",
        }


def test_under_a_penalty_the_page_has_the_sweep_and_its_residual(tmp_path):
    config = load_config(str(write_config(tmp_path, **SMALL_PENALTY)))
    with open_run(config, cluster_settings({"dashboard": "127.0.0.1:0"}, "", 2, None), SILENT) as run:
        for stage in STAGES["solve"]:
            stage(run)
        shown = figures(fetch(run, "farkle"))
        assert int(shown["Sweep"]) == run.header.sweep.number > 2
        assert shown["Residual"] == f"{run.header.residual:.1e}"


def test_the_first_visit_starts_the_dashboard_at_whatever_page(tmp_path):
    config = load_config(str(write_config(tmp_path, **SMALL_THREE)))
    for page, expected in (("", 'href="farkle"'), ("farkle?from=a/b", "Waiting for the first task")):
        with open_run(config, cluster_settings({"dashboard": "127.0.0.1:0"}, "", 2, None), SILENT) as run:
            assert expected in fetch(run, page)
            with pytest.raises(HTTPError, match="404"):
                fetch(run, "no-such-page")


def test_a_run_that_nobody_watches_never_loads_bokeh(tmp_path):
    code = "import sys; from farkle.cli.main import run; sys.exit(run(sys.argv[1:]) or 'bokeh.server' in sys.modules)"
    solve = ["solve", write_config(tmp_path, **SMALL_THREE), "--workers", "2"]
    result = subprocess.run([sys.executable, "-c", code, *solve], capture_output=True, text=True, check=True)
    assert "Dashboard: http://127.0.0.1:" in result.stderr
