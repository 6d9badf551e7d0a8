"""A stand-in for a Kubernetes cluster with the dask operator. Usage: kubernetes_stand_in.py FOLDER PORT

It serves the few API calls that a run makes, has the operator's own code turn a DaskCluster into pod
specs, and runs each pod's command as a process. What exists at any time is mirrored under FOLDER.
Some namespaces and images stand for a fault or a setting; see where they are named below.
"""

import asyncio
import logging
import os
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

from aiohttp import web
from dask_kubernetes.operator.controller import controller
from dask_kubernetes.operator.validation import validate_cluster_name

FOLDER, PORT = Path(sys.argv[1]), int(sys.argv[2])
SECRETS = "/api/v1/namespaces/{namespace}/secrets"
PODS = "/api/v1/namespaces/{namespace}/pods"
CLUSTERS = "/apis/kubernetes.dask.org/v1/namespaces/{namespace}/daskclusters"

routes = web.RouteTableDef()
pods, processes, timers, clusters, owners = [], [], [], {}, {}


@routes.get("/version/")
async def version(request):
    return web.json_response({"gitVersion": "v1.33.0"})


@routes.post(SECRETS)
async def create_secret(request):
    secret = await request.json()
    folder = FOLDER / "secrets" / secret["metadata"]["name"]
    folder.mkdir(parents=True)
    for name, content in secret["stringData"].items():
        (folder / name).write_text(content)
    owners[folder] = [owner["uid"] for owner in secret["metadata"].get("ownerReferences", [])]
    await run_pods(clusters[folder.name], request.match_info["namespace"])  # they have waited for their volume
    return web.json_response(secret)


@routes.delete(SECRETS + "/{name}")
async def delete_secret(request):
    shutil.rmtree(folder := FOLDER / "secrets" / request.match_info["name"])
    del owners[folder]
    return web.json_response({})


async def run_pod(deployment, namespace, service):
    template = deployment["spec"]["template"]
    (container,) = template["spec"]["containers"]
    pod = {"metadata": {**template["metadata"], "namespace": namespace}, "status": {"phase": "Pending"}}
    pods.append(pod)
    if container["image"] == "absent":
        waiting = {"reason": "ImagePullBackOff", "message": 'Back-off pulling image "absent"'}
        pod["status"]["containerStatuses"] = [{"state": {"waiting": waiting}}]
        return
    if container["image"] == "waits-for-a-node":
        return
    env = {item["name"]: item["value"].replace(f"//{service}:", "//127.0.0.1:") for item in container.get("env", [])}
    command = [re.sub(r"\$\((\w+)\)", lambda match: env[match[1]], word) for word in container["command"]]
    env.pop("FARKLE_CACHE", None)  # these pods share the tests' file system, and their compiled code
    volumes = {volume["name"]: volume for volume in template["spec"]["volumes"]}
    for mount in container["volumeMounts"]:
        files = FOLDER / "secrets" / volumes[mount["name"]]["secret"]["secretName"]
        command = [word.replace(mount["mountPath"], str(files)) for word in command]
    program = Path(sys.executable).with_name(command[0])
    processes.append(await asyncio.create_subprocess_exec(program, *command[1:], env=os.environ | env))
    if probe := container.get("readinessProbe"):
        ports = {port["name"]: port["containerPort"] for port in container["ports"]}
        pod["probed_port"] = ports[probe["tcpSocket"]["port"]]


@routes.post(CLUSTERS)
async def create_cluster(request):
    namespace, cluster = request.match_info["namespace"], await request.json()
    if namespace == "no-operator":
        raise web.HTTPNotFound
    name = cluster["metadata"]["name"]
    validate_cluster_name(name)
    (FOLDER / "clusters" / name).mkdir(parents=True)
    cluster["metadata"] |= {"uid": f"uid-of-{name}", "namespace": namespace}
    clusters[name] = cluster
    if namespace == "hasty":
        timers.append(asyncio.create_task(shut_down_when_idle(name, cluster["spec"])))
    return web.json_response(cluster)


async def shut_down_when_idle(name, spec):
    """Run the operator's own timer, with a timeout that is a little over a client's heartbeat."""

    async def address(*_, port_name="tcp-comm", **__):
        (target,) = (port["targetPort"] for port in spec["scheduler"]["service"]["ports"] if port["name"] == port_name)
        ports = spec["scheduler"]["spec"]["containers"][0]["ports"]
        return f"tcp://127.0.0.1:{next(port['containerPort'] for port in ports if port['name'] == target)}"

    async def get(*_, **__):
        return SimpleNamespace(delete=lambda: remove_cluster(name))

    controller.get_scheduler_address, controller.DaskCluster = address, SimpleNamespace(get=get)
    while name in clusters:
        hasty = {"idleTimeout": spec["idleTimeout"] / 40}
        await controller.daskcluster_autoshutdown(hasty, name, "hasty", logging.getLogger())
        await asyncio.sleep(0.5)


async def run_pods(cluster, namespace):
    name, spec = cluster["metadata"]["name"], cluster["spec"]
    service = controller.build_scheduler_service_spec(name, spec["scheduler"]["service"], {}, {})
    scheduler = controller.build_scheduler_deployment_spec(name, spec["scheduler"]["spec"], {}, {})
    assert service["spec"]["selector"].items() <= scheduler["metadata"]["labels"].items()
    workers = [
        controller.build_worker_deployment_spec(name, namespace, name, str(number), spec["worker"]["spec"], {}, {})
        for number in range(spec["worker"]["replicas"])
    ]
    for deployment in (scheduler, *workers):
        await run_pod(deployment, namespace, service["metadata"]["name"])


@routes.delete(CLUSTERS + "/{name}")
async def delete_cluster(request):
    await remove_cluster(request.match_info["name"])
    return web.json_response({})


async def remove_cluster(name):
    """Remove a cluster, and as Kubernetes' garbage collector does, whatever it owns."""
    uid = clusters.pop(name)["metadata"]["uid"]
    for folder in [folder for folder in owners if uid in owners[folder]]:
        shutil.rmtree(folder)
        del owners[folder]
    pods.clear()
    while processes:
        process = processes.pop()
        if process.returncode is None:
            process.kill()
        await process.wait()
    (FOLDER / "clusters" / name).rmdir()


async def probed(pod):
    if "probed_port" in pod:
        try:
            _, writer = await asyncio.open_connection("127.0.0.1", pod["probed_port"])
        except OSError:
            return pod
        writer.close()
        kinds = ("Ready", "ContainersReady")
        pod["status"] = {"phase": "Running", "conditions": [{"type": kind, "status": "True"} for kind in kinds]}
    return pod


@routes.get(PODS)
async def list_pods(request):
    wanted = dict(pair.split("=") for pair in request.query["labelSelector"].split(","))
    found = [await probed(pod) for pod in pods if wanted.items() <= pod["metadata"]["labels"].items()]
    return web.json_response({"items": found})


@routes.get(PODS + "/{name}")
async def get_pod(request):
    return web.json_response(next(pod for pod in pods if pod["metadata"]["name"] == request.match_info["name"]))


@routes.get(PODS + "/{name}/portforward")
async def forward_port(request):
    """Each frame starts with its channel, 0 for data and 1 for errors. A channel's first frame is the port."""
    if request.match_info["namespace"] == "no-forwarding":
        with (FOLDER / "refusals").open("a") as refusals:
            refusals.write("403\n")
        raise web.HTTPForbidden
    port, channels = int(request.query["ports"]), web.WebSocketResponse()
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    await channels.prepare(request)
    for channel in (0, 1):
        await channels.send_bytes(bytes([channel]) + port.to_bytes(2, "little"))

    async def from_pod():
        try:
            while data := await reader.read(1 << 16):
                await channels.send_bytes(b"\0" + data)
        finally:
            await channels.close()

    copying = asyncio.create_task(from_pod())
    async for frame in channels:
        writer.write(frame.data[1:])
    writer.close()
    await asyncio.gather(copying, return_exceptions=True)
    return channels


application = web.Application()
application.add_routes(routes)
web.run_app(application, host="127.0.0.1", port=PORT, print=lambda _: (FOLDER / "ready").touch())
