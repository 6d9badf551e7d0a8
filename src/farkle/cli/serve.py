"""`farkle serve`."""

import gc
import socket
from contextlib import closing
from io import StringIO
from typing import Annotated

from rich.console import Console
from typer import Option

from farkle.cli.options import Set
from farkle.cli.signals import SignalledError, stopping_on_signals
from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import read_changes
from farkle.service.catalog import Catalog
from farkle.service.lookup import DEFAULT_RULES
from farkle.terminal.output import note
from farkle.terminal.progress import Terminal


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    both = host == "::" and socket.has_dualstack_ipv6()
    try:
        listener = socket.create_server((host, port), family=family, dualstack_ipv6=both)
    except OSError as error:
        raise FarkleError(f"cannot listen on {host}, port {port}: {error.strerror}; see --host and --port") from None
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def announce(host: str, port: int) -> None:
    """Print where the server is, with a QR code if a phone can reach it and the terminal can draw one."""
    import segno

    from farkle.web.addresses import hosts_for, is_loopback, url_of

    first, *others = hosts_for(host)
    note(f"Farkle is at {url_of(first, port)} until Ctrl-C.")
    for other in others:
        note(f"It is also at {url_of(other, port)}")
    console = Console(stderr=True, highlight=False)
    if not is_loopback(first) and not console.options.ascii_only:
        code = StringIO()
        segno.make_qr(url_of(first, port)).terminal(code, compact=True)
        # The blocks are the code's light parts, so it would be a negative on a light terminal.
        console.print(code.getvalue(), style="bright_white on black", end="")


def serve(
    host: Annotated[
        str, Option(help="The address to listen on; 0.0.0.0 lets phones on your network in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    table: Annotated[list[str] | None, Option(metavar="PLACE", help="A table to offer. May be repeated.")] = None,
    rules: Annotated[
        list[str] | None, Option(metavar="CONFIG", help="A config to offer besides the presets. May be repeated.")
    ] = None,
    changes: Set = None,
) -> None:
    """Serve the page, which plays, keeps score and advises, and the JSON API."""
    import uvicorn

    from farkle.web.app import create_app

    if not host.strip():  # to a socket, that would mean every address
        raise FarkleError("--host needs an address, such as 127.0.0.1 or 0.0.0.0")
    with closing(Catalog(Terminal(), table or (), rules or (), read_changes(changes))) as catalog:
        listener = _listen(host, port)
        server = uvicorn.Server(uvicorn.Config(create_app(catalog, host), log_config=None, ws="none"))
        gc.freeze()  # or each full collection walks all that was imported, and holds every game up meanwhile
        if changes and not rules and not table:
            offered = next(iter(catalog.offered))
            note(f'--set changes only {DEFAULT_RULES}, offered as "{offered}". To change other rules, give --rules.')
        announce(host, listener.getsockname()[1])
        try:
            with listener, stopping_on_signals():
                server.run([listener])
        except SignalledError:
            note("Stopped. Every game is saved.")
