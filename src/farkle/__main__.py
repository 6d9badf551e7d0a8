"""The process of the `farkle` command, and of `python -m farkle`."""

import atexit
import gc
import sys
from io import TextIOWrapper

from farkle.cli.signals import SignalledError, leave_at_once, stopping_soon_on_signals
from farkle.terminal.status_line import showing_work, status_line


def main() -> None:
    status = 0

    @atexit.register  # before any other, so that it runs last
    def skip_teardown() -> None:
        # After a failure or a signal, an abandoned task may still be running code that the teardown would free.
        if status:
            leave_at_once(status)

    # dask, bokeh and numba make a million lasting objects. Searching those for garbage, as they are imported
    # and again on exit, would be a quarter of a small solve.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="replace")  # a name or a path may have letters that the terminal lacks
    # The command is named before typer has loaded. A server prints no answer, and is not to be waited for.
    word = sys.argv[1] if sys.argv[1:] and sys.argv[1].isalpha() else "farkle"
    command = None if word == "serve" else word
    try:
        with showing_work(command), stopping_soon_on_signals(status_line().end):
            from farkle.cli.main import run  # only now, since loading it can take seconds

            status = run(sys.argv[1:])
    except SignalledError as stop:
        status = 128 + stop.number
    sys.exit(status)


if __name__ == "__main__":
    main()
