// Put questions to the page's own scripts, under node. Reads {folder, positions, games} and prints the answers.
"use strict";

const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { runInThisContext } = require("node:vm");

const { folder, positions = [], games = [] } = JSON.parse(readFileSync(0, "utf-8"));
const scripts = ["offer", "data", "words", "turn", "game", "pass", "final-round", "estimate", "advice"];
const tables = readdirSync(join(folder, "tables")).map((name) => join("tables", name));
for (const file of [...scripts.map((name) => `${name}.js`), ...tables]) {
  runInThisContext(readFileSync(join(folder, file), "utf-8"), { filename: file });
}
const page = runInThisContext("({ OFFER, TABLES, answer, holdsOf, obstacle, afterStep, Refusal })");
const [rules] = page.OFFER.rules;

function finished(work) {
  for (;;) {
    const { done, value } = work.next();
    if (done) return value;
  }
}

function ask({ roll, ...position }) {
  const state = { rules, ...position };
  const table = page.TABLES.get(rules.id);
  const refused = page
    .holdsOf(rules, roll)
    .flatMap((hold) => ["roll", "bank"].filter((then) => page.obstacle(state, hold, then)).map((then) => [hold.keep, then]));
  return { before: finished(page.answer(table, state, "")), after: finished(page.answer(table, state, roll)), refused };
}

/** Give the game after each step, or null for a step that is refused. */
function play({ seats, steps }) {
  let game = { rules, names: seats.map(() => "A"), seats, mover: 0, turn: 0, dice: rules.dice, winners: [] };
  return steps.map((step) => {
    try {
      game = page.afterStep(game, step);
    } catch (error) {
      if (error instanceof page.Refusal) return null;
      throw error;
    }
    const { mover, turn, dice, winners, announcements } = game;
    return { seats: game.seats, mover, turn, dice, winners, said: announcements.map(({ kind }) => kind) };
  });
}

console.log(JSON.stringify({ positions: positions.map(ask), games: games.map(play) }));
