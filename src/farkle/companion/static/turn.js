// How a turn changes a seat, and which moves are legal in it. This follows kernels/game/position.py,
// kernels/game/ending.py and game/turn_state.py. Amounts are in points.
/* exported afterBank, afterFarkle, isAtRisk, turnsLeft, legalMoves */
"use strict";

/** @typedef {{score: number, farkles: number, onBoard: boolean}} Seat  `farkles` counts those in a row. */

/**
 * @typedef {object} TurnState  A turn in progress, as its mover sees it.
 * @property {Rules} rules
 * @property {Seat[]} seats  the mover's first, then in playing order
 * @property {number} turn  the points set aside
 * @property {number} dice  how many are rolled next
 */

/** @typedef {"roll" | "bank"} Then */

/**
 * @typedef {object} Move
 * @property {Hold} hold
 * @property {Then} then
 * @property {number} turn  the turn total with the hold
 * @property {boolean} winsAtOnce
 */

/**
 * Whether a player wins the moment that their banked score is this.
 * @param {Rules} rules
 * @param {number} score
 */
function winsAtOnce(rules, score) {
  return !rules.hasFinalRound && score >= rules.target;
}

/**
 * Find the score to beat in the final round, or null before that round.
 * @param {TurnState} state
 */
function leadOf({ rules, seats }) {
  const highest = Math.max(...seats.slice(1).map((seat) => seat.score));
  return highest >= rules.target ? highest : null;
}

/**
 * Count the turns that remain of a final round that has begun, the mover's included.
 * @param {TurnState} state
 */
function turnsLeft({ rules, seats }) {
  return seats.findIndex((seat, place) => place > 0 && seat.score >= rules.target);
}

/**
 * Find the smallest turn total that may be banked.
 * @param {Rules} rules
 * @param {Seat} seat
 * @param {boolean} justSecured  whether the last hold was a secure straight
 * @param {number | null} lead
 */
function leastBank(rules, seat, justSecured, lead) {
  return Math.max(
    justSecured ? 0 : rules.step,
    rules.minBank,
    seat.onBoard ? 0 : rules.opening,
    rules.mustCatchUp && lead !== null ? lead - seat.score : 0,
  );
}

/**
 * Bank a turn total.
 * @param {Rules} rules
 * @param {Seat} seat
 * @param {number} total
 * @returns {Seat}
 */
function afterBank(rules, seat, total) {
  return { score: Math.min(seat.score + total, rules.cap), farkles: 0, onBoard: true };
}

/**
 * Count a farkle, and apply the penalty if it is due.
 * @param {Rules} rules
 * @param {Seat} seat
 * @returns {Seat}
 */
function afterFarkle(rules, seat) {
  const { penalty } = rules;
  if (!penalty || !seat.onBoard || winsAtOnce(rules, seat.score)) return seat;
  if (seat.farkles + 1 < penalty.farkles) return { ...seat, farkles: seat.farkles + 1 };
  return { score: Math.max(seat.score - penalty.points, penalty.floor), farkles: 0, onBoard: true };
}

/**
 * Bank a secure straight. It puts the player on the board, and leaves their farkle count as it is.
 * @param {Rules} rules
 * @param {Seat} seat
 * @returns {Seat}
 */
function afterStraight(rules, seat) {
  return { score: Math.min(seat.score + rules.straight, rules.cap), farkles: seat.farkles, onBoard: true };
}

/**
 * Whether a farkle that comes after a secure straight would be penalised.
 * @param {Rules} rules
 * @param {Seat} seat
 */
function isAtRisk(rules, seat) {
  return rules.straight > 0 && seat.farkles + 1 === rules.penalty?.farkles;
}

/**
 * Set some dice aside: give the mover's seat, the turn total, and whether that wins the game.
 * @param {TurnState} state
 * @param {Hold} hold
 */
function withHold({ rules, seats, turn }, hold) {
  const seat = hold.secure ? afterStraight(rules, seats[0]) : seats[0];
  const total = hold.secure ? turn : Math.min(turn + hold.points, rules.cap);
  return { seat, total, wins: hold.wins || winsAtOnce(rules, seat.score) };
}

/**
 * Say why a total is too small to bank, or return null if it is enough.
 * @param {TurnState} state
 * @param {Seat} seat
 * @param {number} total
 * @param {boolean} justSecured
 */
function shortfall(state, seat, total, justSecured) {
  const lead = leadOf(state);
  const least = leastBank(state.rules, seat, justSecured, lead);
  if (total >= least) return null;
  if (lead !== null && least > leastBank(state.rules, seat, justSecured, null)) {
    return `In the final round you must catch up with ${inPoints(lead)}, which takes ${inPoints(least)} in this turn.`;
  }
  return `You need ${inPoints(least)} in one turn to ${seat.onBoard ? "bank" : "get on the board"}.`;
}

/**
 * Say why the rules forbid rolling or banking after this hold, or return null if they allow it.
 * @param {TurnState} state
 * @param {Hold} hold
 * @param {Then} then
 */
function obstacle(state, hold, then) {
  const { seat, total, wins } = withHold(state, hold);
  if (wins) return then === "roll" ? "These dice win the game, so there is nothing more to roll." : null;
  if (then === "roll") return null;
  if (hold.diceLeft > state.rules.bankable) return "Hot dice must be rolled.";
  return shortfall(state, seat, total, hold.secure);
}

/**
 * List the moves that a roll allows, in the order that settles ties: banks, then more points, then more dice.
 * @param {TurnState} state
 * @param {string} roll
 */
function legalMoves(state, roll) {
  const holds = holdsOf(state.rules, roll).sort((a, b) => b.points - a.points || b.diceLeft - a.diceLeft);
  /** @type {Move[]} */
  const moves = [];
  for (const then of /** @type {Then[]} */ (["bank", "roll"])) {
    for (const hold of holds) {
      const { total, wins } = withHold(state, hold);
      if (!obstacle(state, hold, then)) moves.push({ hold, then, turn: wins ? state.turn : total, winsAtOnce: wins });
    }
  }
  return moves;
}
