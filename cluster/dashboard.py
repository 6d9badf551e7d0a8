"""Start the dask dashboard when it is first visited, and give it a Farkle page."""

import time
from importlib import resources
from typing import Any
from urllib.parse import urlunsplit

import jinja2
from distributed import Client, Scheduler
from tornado import web

from farkle.pipeline.progress import Progress, Watcher
from farkle.pipeline.store import Header
from farkle.pipeline.units import duration

_PAGE = "farkle"
_SECONDS_BETWEEN_UPDATES = 1.0


class _Handler(web.RequestHandler):
    def initialize(self, scheduler: Scheduler, template: jinja2.Template, navigation: dict[str, Any]) -> None:
        self._scheduler, self._template, self._navigation = scheduler, template, navigation

    def get(self) -> None:
        run = self._scheduler.get_metadata([_PAGE], None)
        threads = self._scheduler.total_nthreads
        # The figures outlast a driver that was killed, but its connection does not.
        stopped = run and not run["complete"] and run["client"] not in self._scheduler.clients
        self.write(self._template.render(run=run, stopped=stopped, threads=threads, **self._navigation))


class _Unvisited(web.Application):
    """Stands in for a dashboard that nobody has opened. Loading bokeh would be a sixth of a small solve."""

    def __init__(self, scheduler: Scheduler) -> None:
        super().__init__([(".*", _FirstVisit)])
        self._scheduler, self.wants_page = scheduler, False

    def give_way(self) -> None:
        from distributed.dashboard.scheduler import connect

        scheduler = self._scheduler
        if self in scheduler.http_application.applications:  # two first visits can arrive together
            scheduler.http_application.applications.remove(self)
            connect(scheduler.http_application, scheduler.http_server, scheduler)
            if self.wants_page:
                _add_page(scheduler)


class _FirstVisit(web.RequestHandler):
    application: _Unvisited

    def get(self) -> None:
        self.application.give_way()
        # To the same page, by a relative address, which also holds behind a proxy.
        self.redirect(urlunsplit(("", "", f"./{self.request.path.rpartition('/')[2]}", self.request.query, "")))


def start_on_first_visit(scheduler: Scheduler) -> None:
    """Give a dashboard to a scheduler of this process that was started without one."""
    scheduler.http_application.add_application(_Unvisited(scheduler))


def _add_page(dask_scheduler: Scheduler) -> None:
    """Add the page. This runs on the scheduler, so that it also works for one that we did not start."""
    for application in dask_scheduler.http_application.applications:
        if isinstance(application, _Unvisited):
            application.wants_page = True
            return
    try:
        from distributed.dashboard.scheduler import template_variables
    except ImportError:  # a scheduler without bokeh has no dashboard to add to
        return
    navigation = template_variables(dask_scheduler)  # memoized: this is the dashboard's own menu
    if _PAGE in navigation["pages"]:
        return
    navigation["pages"].insert(0, _PAGE)
    templates = jinja2.Environment(loader=jinja2.PackageLoader("distributed.http"), autoescape=True)
    templates.filters["duration"] = duration
    template = templates.from_string((resources.files("farkle.cluster") / "dashboard.html").read_text("utf-8"))
    arguments = {"scheduler": dask_scheduler, "template": template, "navigation": navigation}
    dask_scheduler.http_application.add_application(web.Application([(f".*/{_PAGE}", _Handler, arguments)]))


class DashboardPage(Watcher):
    """Shows a run's progress on the page, and passes it on to another watcher."""

    def __init__(self, client: Client, header: Header, other: Watcher, resume: str) -> None:
        """`resume` is the command that the page offers once the run has stopped."""
        self._client, self._header, self._other, self._resume = client, header, other, resume
        self._next_update = 0.0
        client.run_on_scheduler(_add_page)

    def say(self, message: str) -> None:
        self._other.say(message)

    def advance(self, progress: Progress) -> None:
        self._other.advance(progress)
        header = progress.header or self._header
        if time.monotonic() < self._next_update and header is self._header:
            return
        self._next_update, self._header = time.monotonic() + _SECONDS_BETWEEN_UPDATES, header
        layout, figures = header.layout, progress._replace(header=None)._asdict()
        game = {"title": layout.title, "precision": layout.precision}
        depths = {"depths_done": header.depths_done, "depths": layout.depths}
        sweeps = {"sweep": header.sweep.number if layout.repeats_sweeps else None, "residual": header.residual}
        state = {"client": self._client.id, "complete": header.complete, "resume": self._resume}
        tally = header.tally.model_dump()
        self._client.set_metadata([_PAGE], {**state, **game, **depths, **sweeps, **tally, **figures})
