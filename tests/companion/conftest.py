import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.browser import chromium
from support.commands import farkle
from support.companion import KEEPS_SCORE, UNHURRIED, Phone
from support.games import EVERY_RULE


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def phone(browser):
    """A fresh browser profile at 360 x 640. An error in the page fails the test."""
    with browser.new_context(viewport={"width": 360, "height": 640}, has_touch=True) as context:
        context.add_init_script(UNHURRIED + KEEPS_SCORE)
        page, faults = context.new_page(), []
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.on("dialog", faults.append)
        yield Phone(page)
    assert not faults


@pytest.fixture(scope="session")
def site(solved, tmp_path_factory):
    """The folder of an export of `standard` and of a game with every rule, which is named "table"."""
    folder = tmp_path_factory.mktemp("site")
    farkle("export", folder, "--table", solved(rules="standard").location, "--table", solved(**EVERY_RULE).location)
    return folder


@pytest.fixture(scope="session")
def from_file(site):
    return (site / "index.html").as_uri()


class _QuietFiles(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send_head(self):
        del self.headers["If-Modified-Since"]  # it counts in seconds, and a test changes files faster
        return super().send_head()


@pytest.fixture
def static_host():
    @contextmanager
    def host(folder):
        with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietFiles, directory=folder)) as server:
            thread = threading.Thread(target=server.serve_forever)
            thread.start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/"
            finally:
                server.shutdown()
                thread.join()

    return host
