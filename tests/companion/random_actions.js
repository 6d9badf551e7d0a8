// Take seeded random actions on the page, and check after each what must stay true. For test_random_actions.py.
// It runs among the page's own scripts. `hands` does the actions: see hands_in_node.js and hands_on_screen.js.
/* exported randomSequence */
/* global playing, sheetOf, gameOf, gameOn, gameAfter, hasEnded, stateOf, diceToTap, movesOf, leadOf, chasersOf, namesOn,
   isFixed, stepOf, usesOf, whyNoAdvice */
"use strict";

const ENDINGS_TRIED = ["final-round", "final-round", "equal-turns", "equal-turns", "immediate", "exact-target"];
const BADGES_TRIED = ["gold-resurrection", "tin-warlord", "gold-doppelganger", "tin-transmutation", "gold-fortune", "gold-swap-out"];

/** Make a seeded source of chance. */
function chanceFrom(seed) {
  let state = (seed * 2654435761) % 2147483647 || 1;
  const below = (count) => (state = (state * 48271) % 2147483647) % count;
  return { below, oneOf: (items) => items[below(items.length)] };
}

function insist(isTrue, what) {
  if (!isTrue) throw new Error(what);
}

/** List the ids of those who have had their last turn, from the turns on the sheet; or give null before the final round. */
function lastTurnsTaken({ lines }) {
  let taken = null;
  for (const line of lines.filter((each) => hasEnded(each) && !each.doubt.includes("not count"))) {
    const { rules, ids, seats } = gameAfter(line);
    const own = seats[ids.indexOf(line.player)];
    const passesAll = own?.score >= rules.target && seats.every((other) => other === own || other.score < own.score);
    if (taken) {
      insist(!taken.includes(line.player), "a player had two last turns");
      taken = rules.isPlayOff && passesAll ? [line.player] : [...taken, line.player];
    } else if (own?.score >= rules.target) {
      const before = line.games.at(-2);
      const round = [...before.ids.slice(before.starter), ...before.ids.slice(0, before.starter)];
      taken = rules.equalTurns ? round.slice(0, round.indexOf(line.player) + 1) : [line.player];
    }
  }
  return taken;
}

/** Check that nobody plays twice in a round or misses one, and list the ids of those who have a turn to come. */
function stillToPlayInRounds({ lines, current }) {
  const { rules, ids, seats } = gameAfter(current);
  const seated = [...lines, current].flatMap(({ games }) => games);
  const turns = seats.map((seat) => seat.turns ?? 0);
  ids.forEach((id, place) => {
    const joined = seated.find((game) => game.ids.includes(id));
    const played = lines.filter(({ player, doubt }) => player === id && !doubt.includes("not count")).length;
    insist((joined.seats[joined.ids.indexOf(id)].turns ?? 0) + played === turns[place], "a player's turns are not those on the sheet");
  });
  insist(Math.max(...turns) <= Math.min(rules.rounds, Math.min(...turns) + 1), "a player has had a turn too many");
  return ids.filter((_, place) => turns[place] < rules.rounds);
}

/** Check the game on the sheet, given the ids of the winners that the player is shown. */
function checkEnding(sheet, winners) {
  const game = gameOn(sheet);
  const { rules, ids, seats, mover } = game;
  const taken = rules.rounds ? null : lastTurnsTaken(sheet);
  const toPlay = rules.rounds ? stillToPlayInRounds(sheet) : taken && ids.filter((id) => rules.hasFinalRound && !taken.includes(id));
  const highest = Math.max(...seats.map(({ score }) => score));
  const leaders = ids.filter((_, place) => seats[place].score === highest);
  if (winners.length) {
    insist(String(winners) === String(leaders), "the winners are not those with the highest score");
    insist(toPlay?.length === 0, "the game ended before somebody's last turn");
  } else if (rules.rounds) {
    insist(toPlay.includes(ids[mover]), "the game goes on after its last round");
  } else if (taken) {
    insist(toPlay.includes(ids[mover]), "a player is given a second last turn");
    const state = stateOf(game);
    if (rules.isPlayOff && whyNoAdvice(game)) return;
    insist(leadOf(state) < rules.target || chasersOf(state).length === toPlay.length - 1, "the advice counts other last turns");
  }
}

/** Check that each player has spent just the uses that their turns show, and no more than they had. */
function checkUses(sheet) {
  const game = gameOn(sheet);
  const said = [...sheet.lines, sheet.current].map(({ player, games }) => ({ player, spent: spentBy(games.at(-1), player) - spentBy(games[0], player) }));
  game.ids.forEach((id, place) => {
    const spent = said.reduce((sum, line) => sum + (line.player === id ? line.spent : 0), 0);
    insist(spentBy(game, id) === spent && usesOf(game, place) >= 0, "a player's uses are not those of their turns");
  });
}

function spentBy({ ids, seats }, id) {
  return seats[ids.indexOf(id)].spent;
}

/** Choose a step for the turn on screen. The page may refuse it. */
function randomStep({ below, oneOf }, game) {
  if (game.offer) return { kind: "reply", takes: below(2) > 0 };
  const usual = ["total", "total", "total", "farkle", "move", game.rules.straight ? "straight" : "total"];
  const kind = game.fixedDice ? "move" : oneOf(usesOf(game) ? ["total", "use", "move", "move", "move"] : usual);
  if (kind === "total") return { kind, points: game.turn + 50 * (1 + below(20)), hand: game.rules.piggyback ? 1 + below(game.rules.dice) : 0 };
  if (kind === "straight" || kind === "use") return { kind };
  const faceAt = (_, place) => (isFixed(game, place) ? game.fixedDice[place] : 1 + below(6));
  const roll = kind === "move" ? Array.from({ length: diceToTap(game) }, faceAt).join("") : "";
  const moves = movesOf(stateOf(game), roll);
  return moves.length ? stepOf(oneOf(moves), roll) : { kind: "farkle", roll: game.fixedDice || usesOf(game) ? roll : "" };
}

/** Choose a change of players. Whoever leaves is often the leader. */
function randomSeating({ below, oneOf }, sheet) {
  const { ids, names, seats } = gameOn(sheet);
  const kind = oneOf(["leave", "leave", "join", "move", "pass", "rename"]);
  const leader = seats.findIndex(({ score }) => seats.every((other) => other.score <= score));
  const place = kind === "leave" && below(2) ? leader : below(ids.length);
  const id = 1 + Math.max(...namesOn(sheet).keys());
  return { kind, place, name: kind === "join" ? `P${id}` : `${names[place].slice(0, 8)}'`, id, score: oneOf([0, 500, 700]) };
}

/**
 * Play five games with so many actions in each: the fourth with rounds or a play-off, and the last with badges.
 * Counts each kind of action in `counts`, and throws if a check fails.
 */
async function randomSequence(seed, actions, hands, counts) {
  const chance = chanceFrom(seed);
  const { below, oneOf } = chance;
  const count = (what) => (counts[what] = (counts[what] ?? 0) + 1);
  const act = async (what, ...given) => {
    count(what);
    return hands[what](...given);
  };
  const changeRules = (endings = ENDINGS_TRIED) => {
    const ending = oneOf(endings);
    return act("changeRules", { target: String(500 * (2 + below(3))), ending, rounds: ending === "rounds" ? 2 + below(3) : null });
  };
  let readBack = null; // of the rules for the next game

  async function takeAction() {
    const [sheet, game] = [sheetOf(playing), gameOf(playing)];
    const share = game.winners.length ? 70 + below(30) : below(100);
    if (share < 60) return act("play", randomStep(chance, game));
    if (share < 74 && gameOn(sheet) === game) return act("seat", randomSeating(chance, sheet));
    if (share < 84) return act("correct", below(1000));
    if (share < 93) return act("undo");
    if (share < 97) return act("redo");
    if (share < 98) return act("reopen");
    await hands.newGame();
    readBack = (await changeRules()) ?? readBack;
    return hands.goBack();
  }

  for (let game = 0; game < 5; game++) {
    const hasBadges = game === 4;
    await hands.newGame();
    if (!game) readBack = await act("chooseRules", oneOf(hands.presets));
    if (!game || !below(3)) readBack = await act("pickTarget", String(250 * (5 + 2 * below(2))));
    if (game === 3) readBack = (await changeRules(["play-off", "rounds"])) ?? readBack;
    else if (below(2)) readBack = (await changeRules()) ?? readBack;
    if (hasBadges) readBack = await act("pickBadges", [oneOf(BADGES_TRIED), oneOf(BADGES_TRIED)]);
    await act("start", hasBadges ? 2 : 2 + below(5));
    const rules = readBack;
    for (let action = 0; action <= actions; action++) {
      if (action) await takeAction();
      insist(hands.rulesInPlay() === rules, `the game's rules are not those last read back: ${rules}`);
      checkEnding(sheetOf(playing), hands.winners());
      if (hasBadges) checkUses(sheetOf(playing));
    }
    const { lines } = sheetOf(playing);
    if (lines.some(({ steps }) => steps.some(({ then }) => then === "badge"))) count("games with a use on a roll");
    if (hands.winners().length) count("games won");
    const { rounds, isPlayOff } = gameOf(playing).rules;
    if (rounds && hands.winners().length) count("games of rounds won");
    if (isPlayOff && lines.some(({ games }) => games.at(-1).announcements.some(({ text }) => text.includes("new leader")))) count("play-offs with a new leader");
    if (lines.some(({ doubt }) => doubt.includes("last turn"))) count("games with a turn after its player's last");
    if (lines.some(({ games }) => games.some(({ announcements }) => announcements.some(({ text }) => text.includes("round goes on"))))) {
      count("games whose leader left the final round");
    }
  }
}
