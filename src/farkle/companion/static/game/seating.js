// Change who is at the table in mid-game: players join, leave, are renamed, change places and have their scores set by hand.
import { RULEBOOK } from "../rulebook.js";
import { onGrid } from "../rules/off-grid.js";
import { inPoints, Refusal } from "../shared/words.js";
import { hasEqualTurns, lastTurnsAfter, lastTurnsByScores, leaderOf, nextToPlay, roundOf, seatsInRound, winnersOf } from "./ending.js";
import { resultCalled, withDiceAt } from "./game.js";
import { lastTurnsOfFormat2 } from "./migrate.js";
/** @import { Rules } from "../solver/rules.js" */
/** @import { Seat } from "../solver/turn.js" */
/** @import { Announcement, Game } from "./game.js" */

/**
 * @typedef {object} Seating  A step that says who is at the table from now on.
 * @property {"seating"} kind
 * @property {{id: number, name: string, score?: number, change?: number}[]} players  in playing order. One who joins
 *   has a `score`, and one whose score is set by hand has its `change`, so that correcting an earlier turn still counts.
 * @property {number} [mover]  the id of the player to move, if that is not to be whoever's turn it is
 * @property {boolean} [onlyNames]  it was made after the game's end, so it seats nobody if a correction lets the game go on
 * @property {boolean} [asFormat2]  see migrate.js
 */

/**
 * Find the new place of a player or, if they have left, of the next one who stays.
 * @param {number[]} before  the ids
 * @param {number} place  among them
 * @param {number[]} after  the ids
 */
export function placeAfter(before, place, after) {
  const staying = [...before.slice(place), ...before.slice(0, place)].find((id) => after.includes(id));
  return staying === undefined ? 0 : after.indexOf(staying);
}

/**
 * Whether the players who stay follow each other as they did.
 * @param {number[]} before  the ids
 * @param {number[]} after
 */
function isInSameOrder(before, after) {
  const [old, now] = [before.filter((id) => after.includes(id)), after.filter((id) => before.includes(id))];
  const first = now.indexOf(old[0]);
  return old.every((id, place) => now[(first + place) % now.length] === id);
}

/**
 * Say what changed between two seatings of a game.
 * @param {Game} before
 * @param {Game} after
 * @param {Seating["players"]} players  as they were entered
 * @returns {Announcement[]}
 */
function seatingCalled(before, after, players = []) {
  const said = [];
  for (const [place, id] of before.ids.entries()) {
    const [name, newName] = [before.names[place], after.names[after.ids.indexOf(id)]];
    if (newName === undefined) said.push(`${name} left, on ${inPoints(before.seats[place].score)}.`);
    else if (newName !== name) said.push(`${name} is now ${newName}.`);
    const [score, newScore] = [before.seats[place].score, after.seats[after.ids.indexOf(id)]?.score];
    const { note } = onGrid(before.rules, score + (players.find((player) => player.id === id)?.change ?? 0));
    if (note) said.push(note);
    if (newName && newScore !== score) said.push(`${newName} went from ${inPoints(score)} to ${inPoints(newScore)}, by hand.`);
  }
  for (const [place, id] of after.ids.entries()) {
    if (!before.ids.includes(id)) said.push(`${after.names[place]} joined, on ${inPoints(after.seats[place].score)}.`);
  }
  const [old, now] = [before.ids.filter((id) => after.ids.includes(id)), after.ids.filter((id) => before.ids.includes(id))];
  if (String(old) !== String(now)) said.push(`The order is ${after.names.join(", ")}.`);
  if (after.turns > before.turns) said.push(`The dice went to ${after.names[after.mover]}.`);
  return said.length ? [{ kind: "seating", text: said.join(" ") }] : [];
}

/**
 * Announce the score to beat, if it has changed: the leader has left the final round, or a score was set by hand.
 * @param {Game} before
 * @param {Game} after
 * @returns {Announcement[]}
 */
function newLeadCalled(before, after) {
  const [was, lead] = [before, after].map(({ seats }) => Math.max(...seats.map(({ score }) => score)));
  if (!after.lastTurns?.length || lead === was) return [];
  return [{ kind: "final-round", text: `The final round ${before.lastTurns ? "goes on" : "begins"}, and ${inPoints(lead)} leads.` }];
}

/**
 * Give a player's seat after a change of seating.
 * @param {Game} game  before it
 * @param {Seating["players"][number]} player
 * @returns {Seat}
 */
function seatAfter({ rules, ids, seats }, { id, score: joinsOn = 0, change = 0 }) {
  const seat = seats[ids.indexOf(id)];
  if (seat && !change) return seat;
  const score = seat ? onGrid(rules, seat.score + change).points : joinsOn;
  const onBoard = score !== 0 || !rules.opening;
  return { ...seat, score, farkles: seat && onBoard ? seat.farkles : 0, onBoard, spent: seat?.spent ?? 0 };
}

/**
 * Work out `Game.lastTurns` after a score was set by hand, which may win the game, or begin or call off the final round.
 * @param {Game} game  with the new scores
 */
function lastTurnsAfterSetting(game) {
  if (game.rules.rounds || game.seats.every(({ score }) => score < game.rules.target)) return null;
  if (game.rules.isPlayOff) return lastTurnsByScores(game); // whoever is now highest leads it
  return game.rules.hasFinalRound ? (game.lastTurns ?? lastTurnsByScores(game)) : [];
}

/**
 * Seat the players anew. If the dice go to another player, the turn in progress ends and scores nothing.
 * Once the game is over, only the names change.
 * @param {Game} game
 * @param {Seating} seating
 * @returns {Game}
 */
export function reseated(game, seating) {
  const { players } = seating;
  if (game.winners.length || seating.onlyNames) {
    const renamed = { ...game, names: game.ids.map((id, place) => players.find((player) => player.id === id)?.name ?? game.names[place]) };
    return { ...renamed, announcements: seatingCalled(game, renamed) };
  }
  const ids = players.map(({ id }) => id);
  const seats = players.map((player) => seatAfter(game, player));
  const mover = seating.mover === undefined ? placeAfter(game.ids, game.mover, ids) : ids.indexOf(seating.mover);
  const endsTurn = ids[mover] !== game.ids[game.mover];
  const toPlay = endsTurn && ids.includes(game.ids[game.mover]) ? lastTurnsAfter(game) : game.lastTurns;
  // Nobody may join a final round, but a correction can make it begin before they did.
  const lastTurns = toPlay && ids.filter((id) => toPlay.includes(id) || !game.ids.includes(id));
  let next = { ...game, ids, names: players.map(({ name }) => name), seats, mover, starter: placeAfter(game.ids, game.starter, ids), lastTurns };
  // A player who joins a game of rounds has missed the earlier ones, and this one too if the dice have passed their place.
  next.seats = seatsInRound(next, roundOf(game.seats[game.ids.indexOf(ids[mover])] ?? game.seats[game.mover]));
  if (seating.asFormat2) next.lastTurns = lastTurnsOfFormat2(next, endsTurn);
  if (players.some(({ change }) => change)) next.lastTurns = lastTurnsAfterSetting(next);
  if (endsTurn) next = { ...withDiceAt(next, nextToPlay(next, mover)), turns: game.turns + 1, outcome: null };
  next.winners = winnersOf(next);
  return { ...next, announcements: [...seatingCalled(game, next, players), ...newLeadCalled(game, next), ...resultCalled(next)] };
}

/**
 * Throw a `Refusal` unless a player may join with this score.
 * @param {Rules} rules
 * @param {string} name
 * @param {number} score
 */
function checkJoiningScore(rules, name, score) {
  if (score >= rules.target && !rules.rounds) throw new Refusal(`${name} must join below the target of ${inPoints(rules.target)}.`);
  if (score && score < rules.leastScore) {
    throw new Refusal(`${name} can join on 0, or on ${inPoints(rules.leastScore)} or more: these rules have no lower score.`);
  }
}

/**
 * Throw a `Refusal` if new places would give a player two turns in this round, or none.
 * @param {Game} game  in which everybody has as many turns
 * @param {number[]} ids  in their new order
 */
function checkEqualTurns(game, ids) {
  const after = { ...game, ids, mover: placeAfter(game.ids, game.mover, ids), starter: placeAfter(game.ids, game.starter, ids) };
  /** @type {(seated: Game, id: number) => boolean} */
  const hasPlayed = ({ ids: order, starter, mover }, id) => {
    const seatOf = (/** @type {number} */ place) => (place - starter + order.length) % order.length;
    return seatOf(order.indexOf(id)) < seatOf(mover);
  };
  const moved = game.ids.findIndex((id) => ids.includes(id) && hasPlayed(game, id) !== hasPlayed(after, id));
  if (moved < 0) return;
  const change = hasPlayed(game, game.ids[moved]) ? "gain" : "lose";
  throw new Refusal(`${game.names[moved]} would ${change} a turn in this round. Change places when it is ${game.names[game.starter]}’s turn.`);
}

/**
 * Whether an earlier player has this one's name, in capitals or not.
 * @param {string[]} names
 * @param {number} place
 */
export function isNameTaken(names, place) {
  return names.slice(0, place).some((name) => name.toLowerCase() === names[place].toLowerCase());
}

/**
 * Throw a `Refusal` unless the players may be seated so.
 * @param {Game} game
 * @param {Seating} seating
 */
export function checkSeating(game, { players, mover }) {
  const ids = players.map(({ id }) => id);
  const names = players.map(({ name }) => name);
  const joining = players.filter(({ id }) => !game.ids.includes(id));
  const isLeft = game.ids.some((id) => !ids.includes(id));
  const isReordered = joining.length > 0 || !isInSameOrder(game.ids, ids) || mover !== undefined;
  if (game.ids.length === 1) {
    if (joining.length || isLeft) throw new Refusal("This game is for one player’s record, so nobody can join or leave.");
  } else if (players.length < 2 || players.length > RULEBOOK.maxSeats) {
    throw new Refusal(`A game has 2 to ${RULEBOOK.maxSeats} players.`);
  }
  if (names.includes("")) throw new Refusal("Give every player a name.");
  const repeated = names.find((_, place) => isNameTaken(names, place));
  if (repeated) throw new Refusal(`Two players are called ${repeated}.`);
  const newScores = players.filter(({ change }) => change).map((player) => seatAfter(game, player).score);
  if (newScores.some((score) => Math.abs(score) > RULEBOOK.maxScore)) throw new Refusal(`A score can be ${inPoints(RULEBOOK.maxScore)} at the most.`);
  if (game.winners.length && (isReordered || isLeft || newScores.length)) throw new Refusal("The game is over, so only the names can change. Undo goes back into it.");
  const { sets, json } = game.rules;
  if ((sets.length > 1 || json.badges) && (joining.length || isLeft)) {
    throw new Refusal(`These two players have their own ${json.badges ? "badges" : "dice"}, so nobody can join or leave.`);
  }
  if (game.rules.rounds) {
    if (mover !== undefined) throw new Refusal("Everybody has one turn in each round, so the dice cannot go to another player. To skip a turn, tap Farkle.");
    if (joining.length && roundOf(game.seats[game.mover]) === game.rules.rounds) throw new Refusal("Nobody can join in the last round.");
  } else if (isReordered && (game.lastTurns || game.seats[game.mover].score >= game.rules.target)) {
    throw new Refusal("In the final round players can only leave or be renamed, or have their scores set, so that nobody gains or loses a turn.");
  }
  if (game.rules.isPlayOff && game.lastTurns && !ids.includes(game.ids[leaderOf(game)])) {
    throw new Refusal(`The others must answer ${game.names[leaderOf(game)]}, who can leave the play-off only after being passed.`);
  }
  if (hasEqualTurns(json) && !isInSameOrder(game.ids, ids)) checkEqualTurns(game, ids);
  for (const { name, score = 0 } of joining) checkJoiningScore(game.rules, name, score);
}
