"""Measure the CPU time of work that may be shorter than one tick of the CPU clock, which is 15.6 ms on Windows."""

import time
from collections.abc import Callable


def _tick() -> float:
    """Find the CPU clock's step by waiting for one. `time.get_clock_info` gives only the unit that it counts in."""
    start = time.process_time()
    while (now := time.process_time()) == start:
        pass
    return now - start


class Stopwatch:
    def __init__(self) -> None:
        self._tick = _tick()

    def seconds_of(self, work: Callable[[], object]) -> float:
        """Give the CPU seconds of some work. The CPU clock fixes them to within a tick, and the wall clock the rest."""
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        work()
        cpu, wall = time.process_time() - cpu_start, time.perf_counter() - wall_start
        return min(max(wall, cpu - self._tick), cpu + self._tick)
