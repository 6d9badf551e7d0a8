"""After any actions, nobody has two last turns, the highest score wins, and the rules are those read back."""

from pathlib import Path

import pytest
from support.page_scripts import in_page

ACTIONS = {"play", "seat", "correct", "undo", "redo", "reopen", "chooseRules", "pickTarget", "changeRules", "start"}
ACTIONS |= {"pickBadges"}
IN_NODE = """async (sequences) => {
  const counts = {};
  for (let seed = 1; seed <= sequences; seed++) {
    playing = null;
    for (const name of storedNames()) removeStored(name);
    await randomSequence(seed, 50, hands, counts).catch((cause) => { throw new Error(`seed ${seed}`, { cause }); });
  }
  return counts;
}"""


def script(name):
    return Path(__file__).with_name(name).read_text("utf-8")


@pytest.mark.parametrize("sequences", [15, pytest.param(1000, marks=pytest.mark.slow)])
def test_under_node(sequences):
    counts = in_page(IN_NODE, sequences, [script("random_actions.js"), script("hands_in_node.js")])
    print(counts)
    assert counts.keys() >= ACTIONS | {
        "games won",
        "games of rounds won",
        "play-offs with a new leader",
        "games with a use on a roll",
        "games whose leader left the final round",
    }


@pytest.mark.servers
@pytest.mark.parametrize("seed", range(1, 7))
def test_on_screen(seed, phone, from_file):
    phone.page.goto(from_file)
    phone.page.wait_for_selector("#start")
    play = f"const counts = {{}}; await randomSequence({seed}, 40, hands, counts); return counts;"
    counts = phone.page.evaluate(
        f"async () => {{ {script('random_actions.js')} {script('hands_on_screen.js')} {play} }}"
    )
    print(counts)
    assert counts.keys() >= ACTIONS - {"reopen", "changeRules", "redo"}
