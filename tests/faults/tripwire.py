"""Signal a process at a chosen point of its work, known by the files of the store that it touches."""

import itertools
import re
import signal
import sys
import threading
from dataclasses import dataclass


@dataclass(frozen=True)
class Tripwire:
    """A setup for `Process`. A write trips it when the file is written but not yet renamed into place."""

    action: str  # "read" or "write"
    key: str  # a pattern for how the file's key in table.zarr starts
    count: int = 1
    number: int = signal.SIGSTOP
    delay: float = 0

    def __call__(self):
        wanted, argument = {"read": ("open", 0), "write": ("os.rename", 1)}[self.action]
        pattern, seen = re.compile(rf"table\.zarr/(?!.*\.partial$){self.key}"), itertools.count(1)

        def hook(event, arguments):
            if event == "open" and arguments[1] is None:  # os.open, which is for fsync
                return
            if event == wanted and pattern.search(str(arguments[argument])) and next(seen) == self.count:
                if self.delay:
                    threading.Timer(self.delay, signal.raise_signal, (self.number,)).start()
                else:
                    signal.raise_signal(self.number)

        sys.addaudithook(hook)


MID_SWEEP = Tripwire("write", "win/c/", 20)
