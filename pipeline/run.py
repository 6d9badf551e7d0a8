"""What the stages share during one run: the cluster, the hold on the table, and the deadline."""

import time
from dataclasses import replace

from farkle.pipeline.graph import Runner
from farkle.pipeline.store import Header, Layout, Writer
from farkle.pipeline.workers import table_for_tasks


class OutOfTimeError(Exception):
    """The deadline has passed, or would before the next checkpoint."""


class Run:
    def __init__(self, runner: Runner, writer: Writer, deadline: float | None) -> None:
        """`deadline` is on `time.monotonic`'s clock."""
        self.runner, self.watcher, self.writer, self.deadline = runner, runner.watcher, writer, deadline
        self.layout, self._first_header = writer.header.layout, writer.header
        self.table = table_for_tasks(runner.client, writer.location, self.layout, writes=True)
        runner.checks.append(self._check_deadline)

    @property
    def header(self) -> Header:
        return self.writer.header

    def change_layout(self, layout: Layout) -> None:
        """Commit a layout that differs in nothing that the stored work depends on."""
        self.writer.commit(layout=layout)
        self.layout, self.table = layout, replace(self.table, layout=layout)

    def _check_deadline(self) -> None:
        # A run that can work reaches one checkpoint however short its time, so that resuming ends.
        may_stop = self.header is not self._first_header or not self.runner.has_workers
        if may_stop and self.deadline is not None and time.monotonic() > self.deadline:
            raise OutOfTimeError
