"""Under node, scores set by hand and inserted turns never leave a game stuck, or its advice absurd."""

import pytest
from support.games import EVERY_RULE, rules_of
from support.page_scripts import SEEDED_DICE, in_page, start_of

FIVE = {"preset": "five-dice", "target": 1500}
RULES = {
    "immediate": {"preset": "kcd", "target": 1500},
    "final-round": FIVE | {"ending": "final-round"},
    "offers": FIVE | {"ending": "final-round", "piggyback": True},
    "equal-turns": FIVE | {"ending": "equal-turns", "score_cap": 2500},
    "play-off": FIVE | {"ending": "play-off"},
    "rounds": FIVE | {"ending": "rounds", "rounds": 4},
    "exact-target": FIVE | {"ending": "exact-target"},
    "every-rule": EVERY_RULE["rules"],
}

MEDDLE = """async (starts) => {
  const below = (count) => crypto.getRandomValues(new Uint32Array(1))[0] % count;
  const rules = rulesFrom(starts[0].rules);
  await prepareAdvice(rules, () => {});
  const found = { faults: [], advised: 0, inserted: 0 };
  for (const start of starts) {
    let sheet = firstSheet(start);
    for (let count = 0; !gameOn(sheet).winners.length; count++) {
      if (count > 2000) return { faults: ["a game never ended"] };
      const game = gameOn(sheet);
      const roll = game.offer ? "" : randomRoll(game);
      const known = await adviceOn(game, roll);
      const sum = known?.chances.reduce((a, b) => a + b);
      if (whyNoAdvice(game) ? known : !(Math.abs(sum - 1) < 1e-6)) found.faults.push([sum, { ...game, rules: 0 }]);
      if (known) found.advised++;
      let entry = { kind: "farkle", roll };
      if (movesOf(stateOf(game), roll).length) {
        entry = stepOf(await computersMove("optimal", game, roll, !whyNoAdvice(game)), roll);
      }
      const isSeated = [...sheet.lines, sheet.current].some(({ steps }) => steps.some((step) => step.players));
      if (count < 40 && !below(6)) {
        const [place, score] = [below(game.ids.length), 50 * below(rules.target / 50 + 6)];
        const players = game.ids.map((id) => ({ id, name: game.names[id] }));
        players[place].change = score - game.seats[place].score;
        entry = { kind: "seating", players };
      } else if (sheet.lines.length && !isSeated && !below(4)) {
        const steps = [{ kind: "farkle", roll: "" }];
        entry = { kind: "correction", line: below(sheet.lines.length), steps, inserts: true };
        found.inserted++;
      }
      sheet = afterEntry(sheet, entry);
    }
    if (!(await reviewOf(start, sheet, () => {}))) found.faults.push("a game has no review");
  }
  return found;
}"""


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_meddled_games_end_and_their_chances_add_up(name):
    rules = rules_of(RULES[name])
    counts = [2, 2, 2, 2, 3] if rules.penalty else [2, 2, 3, 4] * 10  # its advice is slow with more players
    found = in_page(MEDDLE, [start_of(rules, players) for players in counts], [SEEDED_DICE])
    assert not found.pop("faults")[:1]
    assert min(found.values()) > 0
