"""Keep other sites' pages, and oversized requests, away from the server."""

import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from farkle.web.addresses import is_loopback

MAX_BODY = 10_000  # bytes

# The companion solves in workers that it starts from a blob, and they compile WebAssembly.
_SCRIPTS = "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self' blob:"
_POLICY = f"default-src 'self'; {_SCRIPTS}; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        machine = socket.gethostname().lower()
        short = machine.partition(".")[0]
        self._app, self._names = app, {"localhost", host.lower(), machine, short, f"{short}.local"}
        self._on_network = not is_loopback(host)

    def _is_ours(self, host: str) -> bool:
        """Whether a Host header is one of our names or an address. Another site can point a name of its own here."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            name = name.removesuffix(".")
            # The name that a machine announces by mDNS need not be its host name, and no site can own such a name.
            announced = self._on_network and name.endswith(".local")
            return announced or name in self._names or bool(ip_address(name))
        except ValueError:
            return False

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._is_ours(host):
            return 403, "this server does not go by that name; give the name to --host"
        # Following a link to one of our pages is the only thing that another site may do.
        link = headers.get("sec-fetch-mode") == "navigate" and not scope["path"].startswith("/api")
        foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and not link
        if foreign or headers.get("origin", f"//{host}").partition("//")[2] != host:
            return 403, "requests from other sites are refused"
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > MAX_BODY:
            return 413, f"a request must state its length, of at most {MAX_BODY:,} bytes"
        return None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, with_headers)
