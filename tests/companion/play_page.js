// Make some entries on the page's score sheet, for test_game.py. It runs among the page's own scripts.
/* exported played */
/* global firstSheet, afterEntry, gameOn, scoringHolds, diceOf, checkTotal, checkSeating, recordOf, Refusal */
"use strict";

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
