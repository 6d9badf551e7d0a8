"""Write the DaskCluster that the dask-kubernetes operator turns into a scheduler pod and worker pods.

The operator reaches a scheduler only to scale it down or to see whether it is idle, and cannot do
so under TLS. So the cluster has a fixed size and no `idleTimeout`.
"""

import io
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from farkle.cluster.keys import tls_options
from farkle.cluster.settings import KubernetesSettings

SCHEDULER_PORT, DASHBOARD_PORT = 8786, 8787
CLUSTER_LABEL, COMPONENT_LABEL = "dask.org/cluster-name", "dask.org/component"  # the operator sets both

_KEYS = "/run/farkle-keys"
_SCHEDULER_RESOURCES = {"cpu": "1", "memory": "2Gi"}


def metadata(settings: KubernetesSettings, name: str) -> dict[str, Any]:
    namespace = {"namespace": settings.namespace} if settings.namespace else {}
    return {"name": name, **namespace, "labels": {"app.kubernetes.io/name": "farkle"}}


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
                    "runAsNonRoot": True,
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
        ["--port", str(SCHEDULER_PORT), "--dashboard-address", f"127.0.0.1:{DASHBOARD_PORT}"],
        claims={},
        ports=[{"name": "tcp-comm", "containerPort": SCHEDULER_PORT, "protocol": "TCP"}],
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
        # Left to itself, the operator would give a tcp:// address.
        env=[{"name": "DASK_SCHEDULER_ADDRESS", "value": f"tls://{name}-scheduler:{SCHEDULER_PORT}"}],
        envFrom=[{"secretRef": {"name": secret}} for secret in settings.secrets],
        resources={
            "requests": {"cpu": str(settings.cores_each), "memory": str(int(settings.memory))},
            "limits": {"memory": str(int(settings.memory))},
        },
    )
    service = {
        "type": "ClusterIP",
        "selector": {CLUSTER_LABEL: name, COMPONENT_LABEL: "scheduler"},
        "ports": [{"name": "tcp-comm", "protocol": "TCP", "port": SCHEDULER_PORT, "targetPort": "tcp-comm"}],
    }
    return {
        "apiVersion": "kubernetes.dask.org/v1",
        "kind": "DaskCluster",
        "metadata": metadata(settings, name),
        "spec": {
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
