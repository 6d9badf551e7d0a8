"""Run the companion's scripts under node."""

import json
import shutil
import subprocess
from functools import cache

from farkle.companion.data import solver_script, worker_source
from farkle.companion.modules import PAGE_MODULE, joined, modules_of
from farkle.companion.rulebook import rulebook_script
from farkle.kernels.game import face_text, opening_seats
from support.commands import require

_RUNNER = """
const { scripts, given } = JSON.parse(require("node:fs").readFileSync(0, "utf8"));
const results = scripts.map((script) => require("node:vm").runInThisContext(script));
Promise.resolve(results.at(-1)(given)).then((result) => console.log(JSON.stringify(result ?? null)));
"""

# A counter, scrambled by the last step of MurmurHash3.
SEEDED_DICE = """{
  let counter = 0;
  crypto.getRandomValues = (words) => {
    let word = Math.imul(++counter, 0x9e3779b9);
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) word = Math.imul(word ^ (word >>> 15), factor);
    return words.fill(word ^ (word >>> 16));
  };
}"""

_BROWSER = """
globalThis.location = { href: "http://localhost/" };
Object.defineProperty(globalThis, "localStorage", {
  value: Object.create({
    getItem: (key) => localStorage[key] ?? null,
    setItem: (key, text) => (localStorage[key] = text),
    removeItem: (key) => delete localStorage[key],
  }),
});
// A worker is a scope of its own in the same thread.
globalThis.Worker = class {
  constructor() {
    const postMessage = (data) => setImmediate(() => this.onmessage({ data }));
    new Function("globalThis", "postMessage", WORKER_SOURCE)((this.scope = { WebAssembly }), postMessage);
  }
  postMessage(data) {
    this.scope.onmessage({ data });
  }
  terminate() {}
};
"""


def run_scripts(scripts, function, given=None):
    """Run some scripts in one scope, as the page does. Then give the result of a function, given as its source."""
    node = shutil.which("node")
    require(node, "needs node on PATH")
    asked = json.dumps({"scripts": [*scripts, function], "given": given})
    done = subprocess.run([node, "-e", _RUNNER], input=asked, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]
    return json.loads(done.stdout)


def as_sent(seats):
    """Write some seats as the page has them."""
    return [
        {"score": seat.score, "farkles": seat.farkles, "onBoard": seat.on_board, "spent": seat.spent}
        | ({"turns": seat.turns} if seat.turns else {})
        for seat in seats
    ]


def start_of(rules, players, **changes):
    """Write the start of a game as the page has it."""
    names, seats = list("ABCDEFGH"[:players]), as_sent(opening_seats(rules, players))
    turn = {"turn": 0, "hand": rules.for_seat(0).dice_set.full, "memory": {"heldSet": [], "owed": 0}, "offer": None}
    named = {"rules": rules.model_dump(mode="json"), "rulesName": "house"}
    return named | {"names": names, "seats": seats, "starter": 0, "mover": 0} | turn | changes


def position_of(state):
    """Write a turn as the page has it, without its rules."""
    memory = {"heldSet": state.memory.held_set, "owed": state.memory.owed}
    turn = {"turn": state.turn, "hand": state.hand, "memory": memory, "misses": state.misses}
    return {"seats": as_sent(state.seats), "mover": state.mover, "offer": state.offer and state.offer._asdict()} | turn


def signs(marks):
    return "".join(map(face_text, marks)).lower()


def in_worker(function, given=None, more=()):
    """Call a function beside all that a worker has, the rules and the legal moves included, and `more` scripts."""
    return run_scripts([worker_source(), *more], function, given)


@cache
def _page_scripts():
    *others, _needs_a_screen = modules_of(PAGE_MODULE)
    return [solver_script(), joined(others)]


def in_page(function, given=None, more=(), offered=None):
    """Call a function beside the page's scripts and `more`. The page has a storage in memory, and no screen."""
    return run_scripts([_BROWSER, rulebook_script(offered or {}), *_page_scripts(), *more], function, given)
