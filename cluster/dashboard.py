"""The Farkle page of the dask dashboard."""

import time
from datetime import timedelta
from importlib import resources
from typing import Any

import jinja2
from distributed import Client, Scheduler
from tornado import web

from farkle.pipeline.store.header import Header

_PAGE = "farkle"
_SECONDS_BETWEEN_UPDATES = 1.0


class _Handler(web.RequestHandler):
    def initialize(self, scheduler: Scheduler, template: jinja2.Template, navigation: dict[str, Any]) -> None:
        self._scheduler, self._template, self._navigation = scheduler, template, navigation

    def get(self) -> None:
        run = self._scheduler.get_metadata([_PAGE], None)
        threads = self._scheduler.total_nthreads
        self.write(self._template.render(run=run, threads=threads, **self._navigation))


def _add_page(dask_scheduler: Scheduler) -> None:
    """Runs on the scheduler, so that it works for one that we did not start."""
    try:
        from distributed.dashboard.scheduler import template_variables
    except ImportError:  # a scheduler without bokeh has no dashboard to add to
        return
    navigation = template_variables(dask_scheduler)  # memoized: this is the dashboard's own menu
    if _PAGE in navigation["pages"]:
        return
    navigation["pages"].insert(0, _PAGE)
    templates = jinja2.Environment(loader=jinja2.PackageLoader("distributed.http"), autoescape=True)
    templates.filters["clock"] = lambda seconds: timedelta(seconds=round(seconds))
    template = templates.from_string((resources.files("farkle.cluster") / "dashboard.html").read_text("utf-8"))
    arguments = {"scheduler": dask_scheduler, "template": template, "navigation": navigation}
    dask_scheduler.http_application.add_application(web.Application([(f".*/{_PAGE}", _Handler, arguments)]))


class DashboardPage:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._next_update = 0.0
        self._depths_shown = -1
        client.run_on_scheduler(_add_page)

    def show(self, header: Header, **progress: Any) -> None:
        if time.monotonic() < self._next_update and header.depths_done == self._depths_shown:
            return
        self._next_update, self._depths_shown = (time.monotonic() + _SECONDS_BETWEEN_UPDATES, header.depths_done)
        layout = header.layout
        game = {"players": layout.players, "target": layout.rules.target, "precision": layout.precision}
        depths = {"depths_done": header.depths_done, "depths": layout.depths}
        sweeps = {"sweep": header.sweep.number if layout.rules.penalty else None, "residual": header.residual}
        self._client.set_metadata([_PAGE], {**game, **depths, **sweeps, **header.tally.model_dump(), **progress})
