"""Write the DaskCluster that the dask-kubernetes operator turns into a scheduler pod and worker pods.

The operator cannot reach a scheduler under TLS to scale it down, so the cluster has a fixed size.
"""

import io
import os
import sys
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from farkle.cluster import idleness
from farkle.cluster.keys import tls_options
from farkle.cluster.settings import KubernetesSettings

SCHEDULER_PORT, DASHBOARD_PORT = 8786, 8787
CLUSTER_LABEL, COMPONENT_LABEL = "dask.org/cluster-name", "dask.org/component"  # the operator sets both

_IDLE_SECONDS = 300  # without a driver, before the operator deletes the cluster
_ANYONES_FOLDER = "/tmp"  # a worker may run as a user who has no home in the image
_KEYS = "/run/farkle-keys"
_PORTS = {"tcp-comm": SCHEDULER_PORT, "http-dashboard": idleness.IDLENESS_PORT}  # by the names that the operator seeks
_SCHEDULER_RESOURCES = {"cpu": "1", "memory": "2Gi"}


def metadata(settings: KubernetesSettings, name: str) -> dict[str, Any]:
    namespace = {"namespace": settings.namespace} if settings.namespace else {}
    return {"name": name, **namespace, "labels": {"app.kubernetes.io/name": "farkle"}}


def _identity(claims: dict[str, str]) -> dict[str, Any]:
    """Choose a pod's user. One with volumes writes into the driver's folders, so it has to be the driver's user."""
    if not claims or sys.platform == "win32":
        return {"runAsNonRoot": True}
    return {
        "runAsUser": os.getuid(),
        "runAsGroup": os.getgid(),
        "supplementalGroups": os.getgroups(),
        "runAsNonRoot": os.getuid() != 0,
    }


def _pod(
    settings: KubernetesSettings, name: str, role: str, options: list[str], claims: dict[str, str], **container: Any
) -> dict[str, Any]:
    volumes: list[dict[str, Any]] = [{"name": "keys", "secret": {"secretName": name}}]
    mounts = [{"name": "keys", "mountPath": _KEYS, "readOnly": True}]
    for number, (claim, path) in enumerate(claims.items()):
        volumes.append({"name": f"claim-{number}", "persistentVolumeClaim": {"claimName": claim}})
        mounts.append({"name": f"claim-{number}", "mountPath": path})
    return {
        **({"serviceAccountName": settings.service_account} if settings.service_account else {}),
        "automountServiceAccountToken": False,
        "securityContext": _identity(claims),
        "containers": [
            {
                "name": role,
                "image": settings.image,
                "command": ["dask", role, *options, *tls_options(_KEYS)],
                **container,
                "volumeMounts": mounts,
                "securityContext": {
                    "allowPrivilegeEscalation": False,
                    "capabilities": {"drop": ["ALL"]},
                    "seccompProfile": {"type": "RuntimeDefault"},
                },
            }
        ],
        "volumes": volumes,
    }


def dask_cluster(settings: KubernetesSettings, name: str) -> dict[str, Any]:
    """Describe the cluster. Its keys are in a Secret of the same name."""
    scheduler = _pod(
        settings,
        name,
        "scheduler",
        [
            *("--port", str(SCHEDULER_PORT), "--dashboard-address", f"127.0.0.1:{DASHBOARD_PORT}"),
            *("--preload", idleness.__name__),
        ],
        claims={},
        ports=[{"name": port, "containerPort": number, "protocol": "TCP"} for port, number in _PORTS.items()],
        readinessProbe={"tcpSocket": {"port": "tcp-comm"}, "periodSeconds": 5},  # the CRD takes no number here
        resources={"requests": _SCHEDULER_RESOURCES, "limits": {"memory": _SCHEDULER_RESOURCES["memory"]}},
    )
    worker = _pod(
        settings,
        name,
        "worker",
        [
            *("--name", "$(DASK_WORKER_NAME)", "--nthreads", str(settings.cores_each)),
            *("--no-nanny", "--memory-limit", "0"),  # Kubernetes holds the limit, and restarts the worker
            *("--no-dashboard", "--dashboard-address", "127.0.0.1:0"),  # it serves HTTP even with no dashboard
        ],
        claims=settings.volumes,
        workingDir=_ANYONES_FOLDER,
        env=[
            # Left to itself, the operator would give a tcp:// address.
            {"name": "DASK_SCHEDULER_ADDRESS", "value": f"tls://{name}-scheduler:{SCHEDULER_PORT}"},
            {"name": "FARKLE_CACHE", "value": f"{_ANYONES_FOLDER}/farkle"},
        ],
        envFrom=[{"secretRef": {"name": secret}} for secret in settings.secrets],
        resources={
            "requests": {"cpu": str(settings.cores_each), "memory": str(int(settings.memory))},
            "limits": {"memory": str(int(settings.memory))},
        },
    )
    service = {
        "type": "ClusterIP",
        "selector": {CLUSTER_LABEL: name, COMPONENT_LABEL: "scheduler"},
        "ports": [
            {"name": port, "protocol": "TCP", "port": number, "targetPort": port} for port, number in _PORTS.items()
        ],
    }
    return {
        "apiVersion": "kubernetes.dask.org/v1",
        "kind": "DaskCluster",
        "metadata": metadata(settings, name),
        "spec": {
            "idleTimeout": _IDLE_SECONDS,
            "scheduler": {"spec": scheduler, "service": service},
            "worker": {"replicas": settings.count, "spec": worker},
        },
    }


def _quoted(value: Any) -> Any:
    """Quote every string, since kubectl reads YAML 1.1, in which a bare `no` or `on` is not text."""
    if isinstance(value, dict):
        return {key: _quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_quoted(item) for item in value]
    return DoubleQuotedScalarString(value) if isinstance(value, str) else value


def manifest_text(settings: KubernetesSettings, name: str) -> str:
    text = io.StringIO()
    text.write(f"# `farkle solve` also creates the Secret {name}, with fresh TLS keys.\n")
    YAML().dump(_quoted(dask_cluster(settings, name)), text)
    return text.getvalue()
