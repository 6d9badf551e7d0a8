"""Turn Ctrl-C and SIGTERM into an exception that unwinds a run."""

import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

_ECHO_SECONDS = 1.0  # `timeout` and batch systems signal a process and then its group: that is one request


class SignalledError(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def stopping_on_signals() -> Iterator[None]:
    """Raise `SignalledError` in the body on a signal. A run can stop at once, since its last checkpoint stands."""
    received: int | None = None
    deaf_until = 0.0

    def stop(number: int, _frame: FrameType | None) -> None:
        nonlocal received, deaf_until
        if time.monotonic() >= deaf_until:
            received, deaf_until = number, time.monotonic() + _ECHO_SECONDS
            raise SignalledError(number)

    def unraisable(event: "sys.UnraisableHookArgs") -> None:
        """Send the signal again if its exception landed in a finalizer, where Python drops it."""
        if isinstance(event.exc_value, SignalledError):
            # Not os.kill, which on Windows ends the process without running a handler.
            again.append(threading.Timer(_ECHO_SECONDS, signal.raise_signal, (event.exc_value.number,)))
            again[-1].start()
        else:
            previous_hook(event)

    again: list[threading.Timer] = []
    previous_hook, sys.unraisablehook = sys.unraisablehook, unraisable
    previous = {number: signal.signal(number, stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    except Exception:
        if received:  # the workers may have had the signal too, and then closing the cluster can fail
            raise SignalledError(received) from None
        raise
    finally:
        for timer in again:
            timer.cancel()
        sys.unraisablehook = previous_hook
        for number, handler in previous.items():
            signal.signal(number, handler)
