// Players with one habit each, and their games against perfect play, for test_coach.py. It runs among the page's own scripts.
/* exported reviewedGames */
/* global prepareAdvice, rulesFrom, firstSheet, afterEntry, gameOn, randomRoll, adviceOn, stepOf, reviewOf, newKeptGame, standingOf */
"use strict";

/** Each gives the moves that it would consider, and makes the best of them. With none it plays perfectly. */
const SCRIPTED = {
  perfect: () => [],
  "banks too soon": (moves) => moves.filter(({ then }) => then === "bank"),
  "rolls too long": (moves) => moves.filter(({ then }) => then === "roll").slice(0, 1).filter(({ turn }) => turn < 1000),
  "keeps every scoring die": (moves) => moves.filter(({ hold }) => moves.every((other) => other.hold.marks.length <= hold.marks.length)),
};

/** Play some games with a scripted player in the first seat, and give each as the page would keep it. */
async function reviewedGames({ start, player, games }) {
  await prepareAdvice(rulesFrom(start.rules), () => {});
  const all = [];
  while (all.length < games) {
    const kept = newKeptGame({ ...start, strategies: [null, "optimal"], roll: "" });
    let sheet = firstSheet(kept.start);
    for (let game = gameOn(sheet); !game.winners.length; game = gameOn(sheet)) {
      const roll = game.offer ? "" : randomRoll(game);
      const { moves } = await adviceOn(game, roll);
      const move = SCRIPTED[game.mover ? "perfect" : player](moves)[0] ?? moves[0];
      kept.entries.push(move ? stepOf(move, roll) : { kind: "farkle", roll });
      sheet = afterEntry(sheet, kept.entries.at(-1));
    }
    all.push({ ...kept, standing: standingOf(gameOn(sheet)), review: await reviewOf(kept.start, sheet, () => {}) });
  }
  return all;
}
