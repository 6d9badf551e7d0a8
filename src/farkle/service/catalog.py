"""Keep a server's rules, tables and strategies. What is missing is made in the background, one thing at a time."""

import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from threading import RLock
from typing import Literal

from pydantic import BaseModel

from farkle.kernels.errors import FarkleError
from farkle.kernels.game import Rules
from farkle.pipeline.changes import Changes
from farkle.pipeline.config import PRESETS
from farkle.pipeline.progress import Watcher
from farkle.pipeline.store import Header, Location, StoredTable
from farkle.service.lookup import DEFAULT_RULES, Lookup
from farkle.strategies.registry import Recipe, built_in
from farkle.strategies.strategy import Strategy

MAX_WAITING = 8


class Readiness(BaseModel):
    state: Literal["ready", "working", "unavailable"]
    progress: float | None = None  # from 0 to 1, where it is known
    message: str = ""


class Catalog:
    """Safe to call from many threads. No method waits for a solve."""

    def __init__(
        self, watcher: Watcher, tables: Sequence[str] = (), configs: Sequence[str] = (), changes: Changes | None = None
    ) -> None:
        """`changes` apply to the tables and configs given, or else to the default rules. The presets stay on offer."""
        named = [(place, Lookup.of(watcher, place, None, changes=changes)) for place in tables]
        for source in configs or ([] if tables else [DEFAULT_RULES]):
            label = f"{PurePath(source).stem} (changed)" if changes else source
            named.append((label, Lookup.of(watcher, None, source, changes=changes)))
        named += [(source, Lookup.of(watcher, None, source)) for source in dict.fromkeys([DEFAULT_RULES, *PRESETS])]
        self._lookups = [lookup for _, lookup in named]
        presets = {lookup.rules: name for name, lookup in named if name in PRESETS}
        self.offered: dict[str, Rules] = {}  # the default first; a request can name nothing else, so solves are bounded
        for source, lookup in named:
            name = presets.get(lookup.rules, PurePath(source).stem)
            if lookup.rules not in self.offered.values():
                taken = name in self.offered or (name.lower() in PRESETS and lookup.rules not in presets)
                self.offered[f"{name} {len(self.offered) + 1}" if taken else name] = lookup.rules
        self._tables: dict[tuple[Rules, int], StoredTable] = {}
        self._fitted: dict[tuple[str, Rules], object] = {}
        self._jobs: dict[tuple[str, Rules], Future[None]] = {}
        self._worker, self._lock = ThreadPoolExecutor(1), RLock()
        self._solving: subprocess.Popen[str] | None = None

    def close(self) -> None:
        """Stop the background work. A solve stops at its last checkpoint."""
        self._worker.shutdown(wait=False, cancel_futures=True)
        if self._solving:
            self._solving.terminate()

    def _lookups_for(self, rules: Rules, players: int) -> list[Lookup]:
        alike = [lookup for lookup in self._lookups if lookup.rules == rules] or self._lookups[:1]
        return [lookup.for_game(rules, players) for lookup in alike]

    def table(self, rules: Rules, players: int) -> StoredTable | None:
        if (rules, players) not in self._tables:
            for lookup in self._lookups_for(rules, players):
                if lookup.stored():
                    return self._tables.setdefault((rules, players), lookup.table())
        return self._tables.get((rules, players))

    def strategy(self, name: str, rules: Rules, players: int) -> Strategy | None:
        """Make a built-in strategy, or return None if `prepare` has yet to make what it needs."""
        kind = built_in(name)
        if not kind.table_for:
            return Recipe(name, rules).make()
        source = self._fitted.get((name, rules)) if kind.fit else self.table(rules, kind.table_for(players))
        return Recipe(name, rules, source).make() if source else None

    def prepare(self, rules: Rules, players: int, strategy: str) -> Readiness:
        """Start on whatever a strategy lacks, and say how far that has got."""
        kind = built_in(strategy)
        if not kind.table_for:
            return Readiness(state="ready")
        players = kind.table_for(players)
        if not (table := self.table(rules, players)):
            lookup = self._lookups_for(rules, players)[-1]
            if players > 2:
                return Readiness(state="unavailable", message=lookup.missing)
            return self._working(("table", rules), partial(self._solve, lookup), _progress(lookup.place_to_solve()))
        if kind.fit and (strategy, rules) not in self._fitted:
            fitting = Readiness(state="working", message=f"Working out the {strategy}")
            return self._working((strategy, rules), partial(self._fit, strategy, kind.fit, table), fitting)
        return Readiness(state="ready")

    def _working(self, key: tuple[str, Rules], work: Callable[[], None], progress: Readiness) -> Readiness:
        with self._lock:
            job = self._jobs.get(key)
            if job and job.done() and (error := self._jobs.pop(key).exception()):
                return Readiness(state="unavailable", message=str(error))  # asking again tries again
            if not job and sum(not job.done() for job in self._jobs.values()) < MAX_WAITING:
                job = self._jobs[key] = self._worker.submit(work)
            if not any(other.running() for other in self._jobs.values() if other is not job):
                return progress
        return Readiness(state="working", message="Waiting for another solve")

    def _solve(self, lookup: Lookup) -> None:
        """Solve a table in a process of its own, so that games go on at full speed."""
        with TemporaryDirectory() as folder:
            config = Path(folder, "run.yaml")
            config.write_text(lookup.config.model_dump_json(include={"rules", "players", "precision"}), "utf-8")
            command = [sys.executable, "-m", "farkle", "solve", str(config), "--output", str(lookup.place_to_solve())]
            self._solving = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
            said = self._solving.communicate()[1]
        if self._solving.returncode:
            raise FarkleError(f"the solve failed: {said.strip().rpartition(chr(10))[2].removeprefix('error: ')}")

    def _fit(self, name: str, fit: Callable[[StoredTable], object], table: StoredTable) -> None:
        self._fitted[name, table.layout.rules] = fit(table)


def _progress(place: Path) -> Readiness:
    with suppress(FarkleError):  # until the solve has written its header
        header = Header.read(Location.of(place))
        sweep = f", sweep {header.sweep.number}" if header.layout.rules.penalty else ""
        progress = header.depths_done / header.layout.depths
        return Readiness(state="working", progress=progress, message=f"Solving the game{sweep}")
    return Readiness(state="working", message="Solving the game")
