"""Run a scheduler and workers as pods, which the driver reaches through the API server's port forwarding."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

import dask
import httpx
import kr8s
from distributed import Client, Security
from distributed.utils import silence_logging_cmgr
from kr8s.objects import APIObject, Pod, Secret, new_class

from farkle.cluster.forwarding import Forward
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
from farkle.cluster.supervision import SILENT_SECONDS, Supervisor, wait_until
from farkle.kernels.errors import FarkleError, cause_of

_OPERATOR_SECONDS = 120
_REQUEST_SECONDS = 60
_STUCK = {"CrashLoopBackOff", "CreateContainerConfigError", "ImagePullBackOff", "InvalidImageName"}
_API_ERRORS = (kr8s.ServerError, kr8s.APITimeoutError, httpx.HTTPError)

DaskCluster = new_class("DaskCluster", "kubernetes.dask.org/v1", asyncio=False)


def _why_stuck(pod: APIObject) -> str | None:
    for container in pod.to_dict().get("status", {}).get("containerStatuses", []):
        waiting = container["state"].get("waiting", {})
        if waiting.get("reason") in _STUCK:
            ended = container.get("lastState", {}).get("terminated", {}).get("reason")
            hint = f" (it ended with {ended})" if ended else ""
            if ended == "Error":
                hint += "; see `kubectl logs`, and check that the image has this version of farkle-solver"
            return f"{waiting['reason']}: {waiting.get('message', '')}{hint}"
    return None


@dataclass
class _Pods:
    """The pods of one component of one cluster."""

    cluster: APIObject
    component: str
    missing_since: float | None = None

    def find(self) -> list[Any]:
        labels = {CLUSTER_LABEL: self.cluster.name, COMPONENT_LABEL: self.component}
        return list(Pod.list(namespace=self.cluster.namespace, label_selector=labels, api=self.cluster.api))

    def ready(self) -> list[Any]:
        return [pod for pod in self.find() if pod.ready()]

    def _seconds_missing(self) -> float:
        self.missing_since = self.missing_since or time.monotonic()
        return time.monotonic() - self.missing_since

    def raise_if_stuck(self) -> None:
        """Raise if no pod can ever run. One that only waits for a node is waited for, like a job in a queue."""
        try:
            reasons = [_why_stuck(pod) for pod in self.find()]
        except _API_ERRORS as error:  # an API server that does not answer proves nothing, for a while
            if self._seconds_missing() > SILENT_SECONDS:
                raise FarkleError(f"cannot use the Kubernetes API: {cause_of(error)}") from None
            return
        if reasons and all(reasons):
            raise FarkleError(f"no {self.component} pod can run: {reasons[0]}")
        if reasons:
            self.missing_since = None
        elif self._seconds_missing() > _OPERATOR_SECONDS:
            raise FarkleError(
                f"no {self.component} pod has appeared in namespace {self.cluster.namespace};"
                " check that the dask operator is running, and the namespace's quota and pod security level"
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


def _keys(settings: KubernetesSettings, cluster: APIObject, security: Security) -> Secret:
    """Make the Secret of a cluster that exists. Kubernetes deletes it with its owner, whoever deletes that."""
    owner = {"apiVersion": cluster.version, "kind": cluster.kind, "name": cluster.name, "uid": cluster.metadata.uid}
    owned = {**metadata(settings, cluster.name), "ownerReferences": [owner]}
    return Secret({"metadata": owned, "stringData": key_files(security)}, api=cluster.api)


@contextmanager
def kubernetes_client(
    settings: KubernetesSettings, name: str, say: Callable[[str], None], deadline: float | None
) -> Iterator[Client]:
    try:
        api = kr8s.api()
    except (ValueError, KeyError, *_API_ERRORS) as error:
        raise FarkleError(f"cannot use the Kubernetes API: {cause_of(error)}; check KUBECONFIG") from None
    api.timeout = _REQUEST_SECONDS  # kr8s has none of its own
    security, cluster = Security.temporary(), DaskCluster(dask_cluster(settings, name), api=api)
    try:
        # The forwards close last: each waits for its connections, which end when the pod does.
        with ExitStack() as forwards, _created(cluster, say), _created(_keys(settings, cluster, security), say):
            say(f"Created DaskCluster {name} in namespace {cluster.namespace}. Waiting for its pods.")
            schedulers = _Pods(cluster, "scheduler")
            pod = wait_until(schedulers.ready, schedulers.raise_if_stuck, deadline)[0]
            port = forwards.enter_context(Forward(pod, SCHEDULER_PORT))
            dashboard = Forward(pod, DASHBOARD_PORT)
            link = f"http://127.0.0.1:{forwards.enter_context(dashboard)}/status"
            dashboard.require_answer()
            with (
                dask.config.set({"distributed.dashboard.link": link}),
                silence_logging_cmgr(logging.CRITICAL),  # dask logs a traceback when the scheduler is lost
                Client(f"tls://127.0.0.1:{port}", security=security, set_as_default=False) as client,
            ):
                supervisor = Supervisor(client, _Pods(cluster, "worker").raise_if_stuck)
                supervisor.wait_for_a_worker(deadline)
                with supervisor.watching():
                    yield client
    except _API_ERRORS as error:
        raise FarkleError(f"cannot use the Kubernetes API: {cause_of(error)}") from None
