"""Run the companion's scripts under node."""

import json
import shutil
import subprocess
from functools import cache

from farkle.companion.data import solver_script, worker_source
from farkle.companion.modules import PAGE_MODULE, joined, modules_of
from farkle.companion.rulebook import rulebook_script
from support.commands import require

_RUNNER = """
const { scripts, given } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const results = scripts.map((script) => require("node:vm").runInThisContext(script));
Promise.resolve(results.at(-1)(given)).then((result) => console.log(JSON.stringify(result ?? null)));
"""

_BROWSER = """
globalThis.location = { href: "http://localhost/" };
Object.defineProperty(globalThis, "localStorage", {
  value: Object.create({
    getItem: (key) => localStorage[key] ?? null,
    setItem: (key, text) => (localStorage[key] = text),
    removeItem: (key) => delete localStorage[key],
  }),
});
"""


def run_scripts(scripts, function, given=None):
    """Run some scripts in one scope, as the page does. Then give the result of a function, given as its source."""
    node = shutil.which("node")
    require(node, "needs node on PATH")
    asked = json.dumps({"scripts": [*scripts, function], "given": given})
    done = subprocess.run([node, "-e", _RUNNER], input=asked, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def in_worker(function, given=None, more=()):
    """Call a function beside all that a worker has, the rules and the legal moves included, and `more` scripts."""
    return run_scripts([worker_source(), *more], function, given)


@cache
def _page_scripts():
    *others, _needs_a_screen = modules_of(PAGE_MODULE)
    return [solver_script(), rulebook_script({}), joined(others)]


def in_page(function, given=None, more=()):
    """Call a function beside the page's scripts and `more`. The page has a storage in memory, and no screen."""
    return run_scripts([_BROWSER, *_page_scripts(), *more], function, given)
