"""Debian's Firefox and WebKit, each under Xvfb, driven by as much of WebDriver as the tests need."""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import httpx2

from support.commands import require

ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for a reference to an element


class DriverError(Exception):
    pass


def eventually(attempt, seconds=60):
    """Give the first result of `attempt` that is true. A page that is still loading makes it raise."""
    deadline, fault = time.monotonic() + seconds, None
    while time.monotonic() < deadline:
        try:
            if result := attempt():
                return result
        except (DriverError, OSError, httpx2.TransportError) as error:
            fault = error
        time.sleep(0.1)
    raise TimeoutError(fault)


class Driver:
    """`send` takes a command as its path in WebDriver, its name in Firefox's Marionette, and its parameters."""

    def __init__(self, send):
        self.send = send

    def goto(self, url):
        self.send("url", "Navigate", url=url)

    def run(self, script, *args):
        return self.send("execute/sync", "ExecuteScript", script=script, args=args)

    def texts(self, selector):
        return self.run("return [...document.querySelectorAll(arguments[0])].map(each => each.textContent)", selector)

    def element(self, selector):
        find = "return [...document.querySelectorAll(arguments[0])].find(each => each.getClientRects().length) ?? null"
        return eventually(lambda: self.run(find, selector))[ELEMENT]

    def click(self, selector):
        self.run("dispatchEvent(new MouseEvent('mousedown'))")  # so that this is not the second half of a double tap

        def is_clicked():
            element = self.element(selector)  # it may have been drawn anew since the last attempt
            return self.send(f"element/{element}/click", "ElementClick", id=element) is None

        eventually(is_clicked, 10)

    def fill(self, selector, text):
        element = self.element(selector)
        self.send(f"element/{element}/clear", "ElementClear", id=element)
        self.send(f"element/{element}/value", "ElementSendKeys", id=element, text=text)

    def photograph(self, name):
        assert self.run("return document.documentElement.scrollWidth <= innerWidth"), f"{name} is too wide"
        if folder := os.environ.get("FARKLE_SCREENSHOTS"):
            time.sleep(0.5)  # WebKit gives the last frame that it painted
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(self.send("screenshot", "TakeScreenshot")))


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def _under_xvfb(package, program, *options, home):
    require(shutil.which(program) and shutil.which("xvfb-run"), f"needs Debian's {package}, xvfb and xauth")
    command, environment = ["xvfb-run", "--auto-servernum", program, *options], os.environ | {"HOME": str(home)}
    with subprocess.Popen(command, env=environment, start_new_session=True) as process:
        try:
            yield
        finally:
            os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def firefox(folder):
    """Debian has no geckodriver, so this speaks Marionette: JSON, each message after its length and a colon."""
    port = _free_port()
    (folder / "user.js").write_text(f'user_pref("marionette.port", {port});\n')
    with (
        _under_xvfb("firefox-esr", "firefox-esr", "--marionette", "--profile", str(folder), home=folder),
        eventually(lambda: socket.create_connection(("127.0.0.1", port), timeout=90)) as connection,
        connection.makefile("rb") as replies,
    ):

        def receive():
            length = b"".join(iter(lambda: replies.read(1) or b":", b":"))
            return json.loads(replies.read(int(length)))

        def send(_, name, **parameters):
            message = json.dumps([0, 1, f"WebDriver:{name}", parameters]).encode()
            connection.sendall(b"%d:%s" % (len(message), message))
            *_, error, result = receive()
            if error:
                raise DriverError(error["message"])
            return result.get("value")

        receive()  # its greeting
        send("session", "NewSession")
        yield Driver(send)


@contextmanager
def webkit(folder):
    port = _free_port()
    with (
        _under_xvfb("webkit2gtk-driver", "WebKitWebDriver", f"--port={port}", home=folder),
        httpx2.Client(base_url=f"http://127.0.0.1:{port}", timeout=90, trust_env=False) as client,
    ):
        eventually(lambda: client.get("status"))
        session = client.post("session", json={"capabilities": {}}).json()["value"]["sessionId"]

        def send(path, _, **parameters):
            reply = client.request(
                "POST" if parameters else "GET", f"session/{session}/{path}", json=parameters or None
            )
            if reply.is_error:
                raise DriverError(reply.text)
            return reply.json()["value"]

        yield Driver(send)
