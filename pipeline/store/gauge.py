"""Note in a table's folder how far its sweep has got, for other programs to show. Checkpoints can be far apart."""

import time
from contextlib import suppress

from farkle.pipeline.store.location import Location
from farkle.pipeline.store.writer import Writer

_KEY = "work/progress"
_SECONDS_BETWEEN_WRITES = 0.5


class Gauge:
    """Writes the note, and removes it when it is closed. A table in an object store gets none."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._next_write = writer, 0.0

    def set(self, share: float) -> None:
        if share and self._writer.location.folder and time.monotonic() > self._next_write and self._writer.is_held():
            self._writer.location.write(_KEY, f"{share:.4f}".encode())
            self._next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES

    def close(self) -> None:
        if folder := self._writer.location.folder:
            with suppress(OSError):  # a note that stays does no harm
                (folder / _KEY).unlink()


def share_swept(location: Location) -> float | None:
    """Read the share of all positions that a run has solved. None before the first of them, and after the run."""
    note = location.read(_KEY)
    return float(note) if note else None
