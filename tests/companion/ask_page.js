// Put questions to the page's own scripts, under node, and print the answers.
// Reads {folder, data, positions, games}, where `data` has the text of the scripts that data.py writes.
"use strict";

const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { runInThisContext } = require("node:vm");

const { folder, data, positions = [], games = [] } = JSON.parse(readFileSync(0, "utf-8"));
for (const name of ["data", "words", "dice", "turn", "game", "pass", "final-round", "estimate", "offers", "advice"]) {
  runInThisContext(readFileSync(join(folder, `${name}.js`), "utf-8"), { filename: `${name}.js` });
}
for (const script of data) runInThisContext(script);
const page = runInThisContext("({ OFFER, TABLES, answer, holdsOf, obstacle, farkleRisk, afterStep, Refusal })");
const [rules] = page.OFFER.rules;

async function finished(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
    if (value) await value;
  }
}

async function ask({ roll, ...position }) {
  const state = { rules, ...position };
  const table = page.TABLES.get(rules.id);
  const holds = roll ? page.holdsOf(state, roll) : [];
  const refused = holds.flatMap((hold) =>
    ["roll", "bank"].filter((then) => page.obstacle(state, hold, then)).map((then) => [hold.marks, then]),
  );
  const before = await finished(page.answer(table, state, ""));
  const after = roll ? await finished(page.answer(table, state, roll)) : before;
  return { before, after, refused, risks: after.moves.map((move) => (move.then === "roll" ? page.farkleRisk(state, move) : 0)) };
}

/** Give the game after each step, or null for a step that is refused. */
function play({ seats, steps }) {
  const hand = rules.sets[0].hands.length;
  let game = { rules, names: seats.map(() => "A"), seats, starter: 0, mover: 0, turn: 0, hand, offer: null, winners: [] };
  return steps.map((step) => {
    try {
      game = page.afterStep(game, step);
    } catch (error) {
      if (error instanceof page.Refusal) return null;
      throw error;
    }
    const { mover, turn, hand, offer, winners, announcements } = game;
    return { seats: game.seats, mover, turn, hand, offer, winners, said: announcements.map(({ kind }) => kind) };
  });
}

async function main() {
  const answers = [];
  for (const position of positions) answers.push(await ask(position));
  console.log(JSON.stringify({ positions: answers, games: games.map(play) }));
}

main();
