"""A one-node OpenStack Swift that speaks S3, on loopback. Runs under the Python that has Debian's python3-swift.

Arguments: a folder, an access key (account:user) and a secret. It prints its port, and adds a line
to requests.log in the folder for each request. GET /a/b is held up while a file hold-a-b is there.
"""

import copy
import logging
import socket
import sys
from pathlib import Path

import eventlet.wsgi
from swift.account.server import AccountController
from swift.common import utils
from swift.common.middleware import listing_formats, tempauth
from swift.common.middleware.s3api import s3api
from swift.common.ring import RingBuilder
from swift.container.server import ContainerController
from swift.obj.server import ObjectController
from swift.proxy.server import Application

CONTROLLERS = {"account": AccountController, "container": ContainerController, "object": ObjectController}


class Cache:
    """In place of memcached, which a proxy that is one process does not need."""

    def __init__(self):
        self._entries = {}

    def get(self, key, **_options):
        return copy.deepcopy(self._entries.get(key))

    def set(self, key, value, **_options):
        self._entries[key] = copy.deepcopy(value)

    def delete(self, key, **_options):
        self._entries.pop(key, None)


def main(folder, access_key, secret):
    logging.disable()
    utils.eventlet_monkey_patch()
    utils.HASH_PATH_SUFFIX = b"farkle"  # in place of /etc/swift/swift.conf
    (folder / "disk").mkdir()
    settings = {"swift_dir": str(folder), "devices": str(folder), "mount_check": "no", "log_requests": "no"}
    settings |= {"account_autocreate": "yes", "log_address": str(folder / "no-syslog")}
    listeners = {name: eventlet.listen(("127.0.0.1", 0)) for name in [*CONTROLLERS, "proxy"]}
    for listener in listeners.values():
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    for name in CONTROLLERS:
        ring = RingBuilder(2, 1, 1)
        device = {"region": 1, "zone": 1, "ip": "127.0.0.1", "device": "disk", "weight": 1}
        ring.add_dev({**device, "port": listeners[name].getsockname()[1]})
        ring.rebalance()
        ring.get_ring().save(str(folder / f"{name}.ring.gz"))
    for name, controller in CONTROLLERS.items():
        eventlet.spawn(eventlet.wsgi.server, listeners[name], controller(settings), log_output=False)

    user = {f"user_{access_key.replace(':', '_')}": f"{secret} .admin"}
    proxy = tempauth.filter_factory(settings | user)(Application(settings))
    proxy = listing_formats.filter_factory(settings)(s3api.filter_factory(settings)(proxy))
    log, cache = (folder / "requests.log").open("a", buffering=1), Cache()

    def serve(request, respond):
        print(request["REQUEST_METHOD"], request["PATH_INFO"], file=log)
        hold = folder / f"hold{request['PATH_INFO']}".replace("/", "-")
        while request["REQUEST_METHOD"] == "GET" and hold.exists():
            eventlet.sleep(0.02)
        request["swift.cache"] = cache
        return proxy(request, respond)

    print(listeners["proxy"].getsockname()[1], flush=True)
    eventlet.wsgi.server(listeners["proxy"], serve, log_output=False)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
