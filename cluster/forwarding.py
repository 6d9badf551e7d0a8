"""Reach a pod's ports through the Kubernetes API server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection, HTTPException

from httpx_ws import AsyncWebSocketSession, WebSocketUpgradeError
from kr8s.objects import Pod
from kr8s.portforward import PortForward

from farkle.kernels.errors import FarkleError, cause_of

_ANSWER_SECONDS = 60


class Forward(PortForward):
    """A port forward that asks once for each connection. kr8s's own asks again for ever, without a pause."""

    def __init__(self, pod: Pod, port: int) -> None:
        super().__init__(pod, port, local_port="auto", address="127.0.0.1")
        self._refusal: str | None = None

    @asynccontextmanager
    async def _connect_websocket(self) -> AsyncIterator[AsyncWebSocketSession]:
        pod = self._resource
        await pod.async_exists()  # an ordinary request renews credentials that have expired
        try:
            async with pod.api.open_websocket(
                url=f"pods/{pod.name}/portforward", namespace=pod.namespace, params={"ports": self.remote_port}
            ) as websocket:
                yield websocket
        except WebSocketUpgradeError as error:
            self._refusal = f"{error.response.status_code} {error.response.reason_phrase}"
            raise

    def require_answer(self) -> None:
        """Try a forward to dask's HTTP server. A dask client would only report, much later, that it timed out."""
        try:
            with closing(HTTPConnection("127.0.0.1", self.local_port, timeout=_ANSWER_SECONDS)) as connection:
                connection.request("GET", "/health")
                connection.getresponse()
        except (OSError, HTTPException) as error:
            raise FarkleError(
                f"Kubernetes does not forward the scheduler's port: {self._refusal or cause_of(error)};"
                " check your right to use pods/portforward"
            ) from None
