"""A game of format 2 opens as it was left, even if it took a course that today's page would not allow."""

import json

from support.commands import ROOT
from support.page_scripts import in_page

# What the page of dcfd6ce stored of four games, and how each stood. Never write it anew.
RELEASED = json.loads((ROOT / "tests/released/companion-format-2-endings.json").read_text("utf-8"))

OPEN = """(games) => games.map(({ stored }, id) => {
  const backup = JSON.stringify({ ...JSON.parse(backupText()), stored: { [GAME_PREFIX + id]: JSON.parse(stored) } });
  restoreBackup(backup);
  loadGame(String(id));
  const kept = loadGame(String(id)); // as the first reading stored it
  const seen = (sheet) => {
    const { names, seats, mover, winners } = gameOn(sheet);
    return { names, scores: seats.map(({ score }) => score), mover, winners };
  };
  const sheet = replayed(kept).at(-1);
  const entry = kept.undone[0] ?? { kind: "farkle", roll: "" };
  const next = gameOn(sheet).winners.length ? null : seen(afterEntry(sheet, entry));
  const { format } = readStored(GAME_PREFIX + id);
  return { shown: seen(sheet), next, format, restoredAgain: restoreBackup(backup) };
})"""


def test_each_game_opens_as_it_was_left_and_can_be_played_on():
    opened = dict(zip(RELEASED, in_page(OPEN, list(RELEASED.values())), strict=True))
    for name, game in opened.items():
        assert (game["shown"], game["format"], game["restoredAgain"]) == (RELEASED[name]["shown"], 3, 0)
    assert opened["the leader left and the game went on"]["next"]["scores"] == [1200, 1400]
    ended = opened["one last turn is to come"]["next"]
    assert [ended["names"][place] for place in ended["winners"]] == ["Eve"]
