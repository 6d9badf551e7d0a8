"""Run a scheduler and workers as pods, which the driver reaches through the API server's port forwarding."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

import dask
import httpx
import kr8s
from distributed import Client, Security
from distributed.utils import silence_logging_cmgr
from kr8s.objects import APIObject, Pod, Secret, new_class

from farkle.cluster.keys import key_files
from farkle.cluster.manifests import (
    CLUSTER_LABEL,
    COMPONENT_LABEL,
    DASHBOARD_PORT,
    SCHEDULER_PORT,
    dask_cluster,
    metadata,
)
from farkle.cluster.settings import KubernetesSettings
from farkle.cluster.supervision import supervised, wait_until
from farkle.kernels.errors import FarkleError

_OPERATOR_SECONDS = 120
_STUCK = {"CrashLoopBackOff", "CreateContainerConfigError", "ImagePullBackOff", "InvalidImageName"}
_API_ERRORS = (kr8s.ServerError, kr8s.APITimeoutError, httpx.HTTPError)

DaskCluster = new_class("DaskCluster", "kubernetes.dask.org/v1", asyncio=False)


def _why_stuck(pod: APIObject) -> str | None:
    for container in pod.to_dict().get("status", {}).get("containerStatuses", []):
        waiting = container["state"].get("waiting", {})
        if waiting.get("reason") in _STUCK:
            ended = container.get("lastState", {}).get("terminated", {}).get("reason")
            return f"{waiting['reason']}: {waiting.get('message', '')}" + (f" (it ended with {ended})" if ended else "")
    return None


@dataclass
class _Pods:
    """The pods of one component of one cluster."""

    cluster: APIObject
    component: str
    last_seen: float = field(default_factory=time.monotonic)

    def find(self) -> list[Any]:
        labels = {CLUSTER_LABEL: self.cluster.name, COMPONENT_LABEL: self.component}
        return list(Pod.list(namespace=self.cluster.namespace, label_selector=labels, api=self.cluster.api))

    def ready(self) -> list[Any]:
        return [pod for pod in self.find() if pod.ready()]

    def raise_if_stuck(self) -> None:
        """Raise if no pod can ever run. One that only waits for a node is waited for, like a job in a queue."""
        with suppress(*_API_ERRORS):  # an API server that does not answer proves nothing
            reasons = [_why_stuck(pod) for pod in self.find()]
            if reasons and all(reasons):
                raise FarkleError(f"no {self.component} pod can run: {reasons[0]}")
            if reasons:
                self.last_seen = time.monotonic()
            elif time.monotonic() - self.last_seen > _OPERATOR_SECONDS:
                raise FarkleError(
                    f"no {self.component} pod has appeared in namespace {self.cluster.namespace};"
                    " check that the dask operator is running, and the namespace's quota"
                )


@contextmanager
def _created(resource: APIObject | Secret, say: Callable[[str], None]) -> Iterator[None]:
    kind, refused = resource.singular, False
    try:
        try:
            resource.create()
        except kr8s.ServerError as error:
            status = error.response.status_code if error.response else HTTPStatus.INTERNAL_SERVER_ERROR
            refused = status < HTTPStatus.INTERNAL_SERVER_ERROR
            no_crd = kind == "daskcluster" and status == HTTPStatus.NOT_FOUND
            reason = "the dask operator is not installed" if no_crd else error
            raise FarkleError(f"Kubernetes refused the {kind}: {reason}") from None
        yield
    finally:
        try:
            if not refused:  # after a signal or a timeout, it may exist all the same
                with suppress(kr8s.NotFoundError):
                    resource.delete()
        except _API_ERRORS:
            say(f"If it is still there, run: kubectl delete -n {resource.namespace} {kind} {resource.name}")


@contextmanager
def kubernetes_client(settings: KubernetesSettings, name: str, say: Callable[[str], None]) -> Iterator[Client]:
    try:
        api = kr8s.api()
    except (ValueError, KeyError, *_API_ERRORS) as error:
        raise FarkleError(f"cannot use the Kubernetes API: {error}; check KUBECONFIG") from None
    security = Security.temporary()
    secret = Secret({"metadata": metadata(settings, name), "stringData": key_files(security)}, api=api)
    cluster = DaskCluster(dask_cluster(settings, name), api=api)
    try:
        # The forwards close last: each waits for its connections, which end when the pod does.
        with ExitStack() as forwards, _created(secret, say), _created(cluster, say):
            say(f"Created DaskCluster {name} in namespace {cluster.namespace}. Waiting for its pods.")
            schedulers = _Pods(cluster, "scheduler")
            pod = wait_until(schedulers.ready, schedulers.raise_if_stuck)[0]
            port, dashboard = (
                forwards.enter_context(pod.portforward(remote, local_port="auto", address="127.0.0.1"))
                for remote in (SCHEDULER_PORT, DASHBOARD_PORT)
            )
            with (
                dask.config.set({"distributed.dashboard.link": f"http://127.0.0.1:{dashboard}/status"}),
                silence_logging_cmgr(logging.CRITICAL),  # dask logs a traceback when the scheduler is lost
                Client(f"tls://127.0.0.1:{port}", security=security, set_as_default=False) as client,
                supervised(client, _Pods(cluster, "worker").raise_if_stuck),
            ):
                yield client
    except _API_ERRORS as error:
        raise FarkleError(f"cannot use the Kubernetes API: {error}") from None
