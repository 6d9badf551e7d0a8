// Run the page's game without a browser, for test_game.py. Reads {scripts, games} and prints what each game came to.
"use strict";

const { readFileSync } = require("node:fs");
const { runInThisContext } = require("node:vm");

/* global firstSheet, afterEntry, gameOn, scoringHolds, diceOf, checkTotal, checkSeating, recordOf, Refusal */

const { scripts, games } = JSON.parse(readFileSync(0, "utf8"));
for (const script of scripts) runInThisContext(script);

/** Name a move's dice as the page does, if the test gave them as marks. */
function withKeep(game, entry) {
  if (!entry.marks) return entry;
  const holds = scoringHolds(game.rules, diceOf(game), game.hand, entry.roll, game.memory);
  return { ...entry, keep: holds.find(({ marks }) => String(marks) === String(entry.marks))?.keep ?? "" };
}

/** Give what some work returns, or its refusal's message. */
function attempted(work) {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
}

/** Make each entry, leaving out those that are refused. With `checks`, they are checked as the screens do. */
function played({ start, entries, checks }) {
  let sheet = firstSheet(start);
  const after = entries.map((entry) =>
    attempted(() => {
      if (checks && entry.kind === "total") checkTotal(gameOn(sheet), entry);
      if (checks && entry.kind === "seating") checkSeating(gameOn(sheet), entry);
      sheet = afterEntry(sheet, withKeep(gameOn(sheet), entry));
      return { ...gameOn(sheet), rules: undefined, doubts: sheet.lines.map(({ doubt }) => doubt) };
    }),
  );
  return { after, record: attempted(() => recordOf({ start, began: new Date().toISOString() }, sheet)) };
}

process.stdout.write(JSON.stringify(games.map(played)));
