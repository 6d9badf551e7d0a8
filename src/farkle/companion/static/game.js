// The state of a game, how each step changes it, and what is called out. This follows game/engine.py.
/* exported afterStep */
"use strict";

/**
 * @typedef {object} Game  A game at one moment. It never changes: `afterStep` gives the next one.
 * @property {Rules} rules
 * @property {string[]} names
 * @property {Seat[]} seats  in the order of the names, whoever is to move
 * @property {number} mover
 * @property {number} turn  the points set aside
 * @property {number} dice  how many are rolled next
 * @property {number[]} winners  none until the game is over
 * @property {Announcement[]} announcements  of the step that led here
 */

/** @typedef {{kind: string, text: string}} Announcement  The kinds are those of text/announcements.py, and "keep". */

/**
 * @typedef {{kind: "move", roll: string, keep: string, then: Then}
 *   | {kind: "total", points: number}
 *   | {kind: "farkle", roll: string}} Step
 * A total is banked as the whole turn's. A farkle's roll is empty if nobody tapped it in.
 */

/**
 * Show a game as its mover sees it.
 * @param {Game} game
 * @returns {TurnState}
 */
function stateOf({ rules, seats, mover, turn, dice }) {
  return { rules, seats: [...seats.slice(mover), ...seats.slice(0, mover)], turn, dice };
}

/**
 * List the seats with the mover's replaced.
 * @param {Game} game
 * @param {Seat} seat
 */
function seatsWith(game, seat) {
  return game.seats.map((other, place) => (place === game.mover ? seat : other));
}

/**
 * End the turn with its player on this seat, and announce the final round or the result if that is due.
 * @param {Game} game
 * @param {Seat} seat
 * @param {Announcement[]} said
 * @param {boolean} wonAtOnce
 * @returns {Game}
 */
function turnEnded(game, seat, said, wonAtOnce = false) {
  const { rules, names } = game;
  const seats = seatsWith(game, seat);
  const mover = (game.mover + 1) % seats.length;
  const highest = Math.max(...seats.map(({ score }) => score));
  /** @type {number[]} */
  let winners = [];
  if (wonAtOnce) {
    winners = [game.mover];
  } else if (seats[mover].score >= rules.target || winsAtOnce(rules, seat.score)) {
    // A next player who is at the target began the final round, so everyone else has had their turn.
    winners = [...seats.keys()].filter((place) => seats[place].score === highest);
  }
  const won = new Intl.ListFormat("en-GB").format(winners.map((place) => names[place]));
  const announcements = [...said];
  if (winners.length > 1) {
    announcements.push({ kind: "tie", text: `A tie! ${won} share the win on ${inPoints(highest)}.` });
  } else if (winners.length) {
    announcements.push({ kind: "win", text: `${won} won the game.` });
  } else if (highest >= rules.target && leadOf(stateOf(game)) === null) {
    announcements.push({ kind: "final-round", text: `Final round! One turn each to beat ${inPoints(highest)}.` });
  }
  return { rules, names, seats, mover, turn: 0, dice: rules.dice, winners, announcements };
}

/**
 * Bank a total, which ends the turn.
 * @param {Game} game
 * @param {Seat} seat  the mover's, with any secure straight that has just been held
 * @param {number} total
 * @param {Announcement[]} said
 */
function banked(game, seat, total, said) {
  const after = afterBank(game.rules, seat, total);
  const text = `${game.names[game.mover]} banked ${inPoints(total)}, making ${inPoints(after.score)}.`;
  return turnEnded(game, after, [...said, { kind: "bank", text }]);
}

/**
 * Lose the turn's points, which ends the turn.
 * @param {Game} game
 */
function farkled(game) {
  const name = game.names[game.mover];
  const before = game.seats[game.mover];
  const after = afterFarkle(game.rules, before);
  const lost = game.turn ? `${inPoints(game.turn)} points` : "the turn";
  const said = [{ kind: "farkle", text: `Farkle! ${name} lost ${lost}.` }];
  if (after.score < before.score) {
    const text = `Penalty: ${name} lost ${inPoints(before.score - after.score)}, leaving ${inPoints(after.score)}.`;
    said.push({ kind: "penalty", text });
  }
  return turnEnded(game, after, said);
}

/**
 * Keep some dice of a roll, and then bank or go on.
 * @param {Game} game
 * @param {{roll: string, keep: string, then: Then}} step
 * @returns {Game}
 */
function moved(game, { roll, keep, then }) {
  const { rules } = game;
  const name = game.names[game.mover];
  const state = stateOf(game);
  const hold = roll.length === game.dice && holdsOf(rules, roll).find((legal) => legal.keep === keep);
  if (!hold) throw new Refusal("Those dice cannot be kept from this roll.");
  const refused = obstacle(state, hold, then);
  if (refused) throw new Refusal(refused);
  const { seat, total, wins } = withHold(state, hold);
  const said = [];
  if (hold.secure) {
    said.push({ kind: "secure-straight", text: `Secure straight! ${inPoints(hold.points)} banked for ${name}.` });
  }
  if (wins) return turnEnded(game, seat, [...said, { kind: "instant-win", text: "Instant win!" }], true);
  if (then === "bank") return banked(game, seat, total, said);
  if (hold.diceLeft < rules.dice) {
    said.push({ kind: "keep", text: `${name} kept ${[...keep].join(" ")} for ${inPoints(hold.points)}.` });
  } else if (!hold.secure) {
    said.push({ kind: "hot-dice", text: `Hot dice! Every die scored, so all ${rules.dice} are rolled again.` });
  }
  return { ...game, seats: seatsWith(game, seat), turn: total, dice: hold.diceLeft, announcements: said };
}

/**
 * Bank a whole turn's total, without knowing its dice.
 * @param {Game} game
 * @param {number} points
 */
function totalled(game, points) {
  const seat = game.seats[game.mover];
  if (!(points > 0) || points % game.rules.step) throw new Refusal("Enter the turn’s points, or press Farkle.");
  if (points > OFFER.maxTurn) throw new Refusal(`A turn can have ${inPoints(OFFER.maxTurn)} at the most.`);
  if (points < game.turn) throw new Refusal(`${inPoints(game.turn)} is set aside already. Enter the whole turn’s total.`);
  const total = Math.min(points, game.rules.cap);
  const refused = shortfall(stateOf(game), seat, total, false);
  if (refused) throw new Refusal(refused);
  return banked(game, seat, total, []);
}

/**
 * Play one step, or throw a `Refusal` if the rules forbid it.
 * @param {Game} game
 * @param {Step} step
 */
function afterStep(game, step) {
  if (game.winners.length) throw new Refusal("The game is over.");
  if (step.kind === "move") return moved(game, step);
  if (step.kind === "total") return totalled(game, step.points);
  if (step.roll && holdsOf(game.rules, step.roll).length) throw new Refusal("That roll scores.");
  return farkled(game);
}
