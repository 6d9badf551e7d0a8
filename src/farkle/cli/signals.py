"""Turn Ctrl-C and SIGTERM into an exception that unwinds a run."""

import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import NoReturn

_ECHO_SECONDS = 1.0  # `timeout` and batch systems signal a process and then its group: that is one request
_PATIENCE_SECONDS = 1.0  # for compiled code to return after a signal
_STOPS = (signal.SIGINT, signal.SIGTERM)


class SignalledError(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def stopping_on_signals() -> Iterator[Callable[[], int | None]]:
    """Raise `SignalledError` in the body on a signal. A run can stop at once, since its last checkpoint stands.

    The function gives the signal that was raised in this way, if any.
    """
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
    previous = {number: signal.signal(number, stop) for number in _STOPS}
    try:
        yield lambda: received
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


def leave_at_once(status: int) -> NoReturn:
    """End the process without waiting for its threads."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, ValueError):  # its reader has gone, or it is closed
            stream.flush()
    os._exit(status)


@contextmanager
def stopping_soon_on_signals(before_leaving: Callable[[], None]) -> Iterator[None]:
    """Do as `stopping_on_signals` does, but end the process if the body is too busy to be unwound.

    Python runs no handler while its main thread is in compiled code or in the compiler, so another thread listens
    too. It never cuts short a part of the body that has a handler of its own, as a solve has to cancel its jobs.
    """
    listener, sender = socket.socketpair()
    sender.setblocking(False)

    def listen() -> None:
        with listener:
            while message := listener.recv(1):
                number = message[0]
                if number in _STOPS and signal.getsignal(number) is handler:
                    time.sleep(_PATIENCE_SECONDS)
                    if not received() and signal.getsignal(number) is handler:
                        before_leaving()
                        leave_at_once(128 + number)

    with sender, stopping_on_signals() as received:
        handler = signal.getsignal(signal.SIGINT)
        previous = signal.set_wakeup_fd(sender.fileno())  # each signal's number is written there as it arrives
        try:
            threading.Thread(target=listen, name="farkle-signals", daemon=True).start()
            yield
        finally:
            signal.set_wakeup_fd(previous)
    if number := received():  # typer catches the exception, and takes any signal for Ctrl-C
        raise SignalledError(number)
