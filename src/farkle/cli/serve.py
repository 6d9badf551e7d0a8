"""`farkle serve`."""

import gc
import socket
from contextlib import closing
from typing import Annotated

from typer import Option

from farkle.cli.options import Set
from farkle.cli.signals import SignalledError, stopping_on_signals
from farkle.kernels.errors import FarkleError
from farkle.pipeline.changes import read_changes
from farkle.service.catalog import Catalog
from farkle.terminal.output import note
from farkle.terminal.progress import Terminal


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
    """Serve the game and the advisor to a browser."""
    import uvicorn

    from farkle.web.app import create_app

    if not host.strip():  # to a socket, that would mean every address
        raise FarkleError("--host needs an address, such as 127.0.0.1 or 0.0.0.0")
    with closing(Catalog(Terminal(), table or (), rules or (), read_changes(changes))) as catalog:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except OSError as error:
            raise FarkleError(
                f"cannot listen on {host}, port {port}: {error.strerror}; see --host and --port"
            ) from None
        # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(create_app(catalog, host), log_config=None, ws="none"))
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        gc.freeze()  # or each full collection walks all that was imported, and holds every game up meanwhile
        note(f"Farkle is at http://{shown}:{listener.getsockname()[1]}/ until Ctrl-C.")
        try:
            with listener, stopping_on_signals():
                server.run([listener])
        except SignalledError:
            note("Stopped. Every game is saved.")
