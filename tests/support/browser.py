"""The real server with scripted dice, and real Chromium."""

import os
import shutil
import socket
import threading
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

import uvicorn

from farkle.pipeline.progress import SILENT
from farkle.service.catalog import Catalog
from farkle.web.app import create_app
from support.commands import require

DESKTOP, PHONE = {"width": 1100, "height": 760}, {"width": 360, "height": 640}


@contextmanager
def chromium():
    program = shutil.which("chromium")
    require(program and find_spec("playwright"), "needs chromium on PATH, and the test-browser extra")
    from playwright.sync_api import sync_playwright

    as_users_have_it = {"executable_path": program, "ignore_default_args": ["--disable-back-forward-cache"]}
    with sync_playwright() as playwright, closing(playwright.chromium.launch(**as_users_have_it)) as browser:
        yield browser


def expect(subject):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect(subject)


@contextmanager
def serving(tables, configs, dice):
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(Catalog(SILENT, tables, configs)) as shelf:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        server = uvicorn.Server(uvicorn.Config(create_app(shelf, dice=dice), log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            thread.join()


def photograph(page, name):
    """Set FARKLE_SCREENSHOTS to a folder to look at the pages."""
    if folder := os.environ.get("FARKLE_SCREENSHOTS"):
        width = page.viewport_size["width"]
        page.screenshot(path=Path(folder, f"{name}-{width}.png"), animations="disabled")
        page.screenshot(path=Path(folder, f"{name}-{width}-whole.png"), full_page=True, animations="disabled")
