// Work out the win chances before a roll, and rank the legal moves after one.
// This follows advice/moves.py and advice/successors.py.
/* exported answer, thinkAhead */
"use strict";

/** @typedef {Move & {win: number, share: number}} RankedMove  `share` is how often perfect play makes it. */

/**
 * @typedef {object} Answer
 * @property {Chances} chances  before the roll; or given the roll, after its best move or its farkle
 * @property {RankedMove[]} moves  best first; none before the roll, or on a farkle
 * @property {boolean} exact  if not, the chances are estimates
 */

/**
 * @typedef {object} Successors  What a turn can lead to.
 * @property {(mover: Seat) => Chances} chancesAfter  by the seat that the mover ends on
 * @property {number} highestScore  in points; any higher one leads to the same
 */

const BANDS_AHEAD = 2;

/**
 * Give the chances once the mover has won.
 * @param {TurnState} state
 * @returns {Chances}
 */
function wonChances({ seats }) {
  return seats.map((_, place) => (place ? 0 : 1));
}

/**
 * Gather what the mover's last turn of the game can lead to.
 * @param {TurnState} state
 * @param {number} lead
 * @param {FinalRound} rest
 * @returns {Successors["chancesAfter"]}
 */
function afterLastTurn(state, lead, rest) {
  const { rules, seats } = state;
  const remaining = turnsLeft(state);
  const ties = seats.slice(1).filter((seat) => seat.score === lead).length;
  const ending = byFinalScore(rest, ties, lead / rules.step);
  return (mover) => {
    const chances = ending(mover.score / rules.step);
    // The leaders' joint chance is shared equally; whoever has finished behind them has none.
    return seats.map((seat, place) => {
      if (place < remaining) return chances[place];
      return seat.score === lead ? chances[remaining] / ties : 0;
    });
  };
}

/**
 * Gather what a turn can lead to, for turn totals of up to `highestTurn` points.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestTurn
 * @returns {Work<Successors>}
 */
function* successorsOf(table, state, highestTurn) {
  const { rules, seats } = state;
  const lead = leadOf(state);
  let beyond = [wonChances(state)]; // [score - target]
  if (rules.hasFinalRound) {
    const rest = yield* finalRoundAfter(table, state, highestTurn);
    const highestScore = (rest.leads.first + rest.leads.count) * rules.step;
    if (lead !== null) return { chancesAfter: afterLastTurn(state, lead, rest), highestScore };
    beyond = rest.ahead.map((chances) => chances.slice(0, -1));
  }
  const below = estimateAfter(table, seats.slice(1));
  return {
    chancesAfter(mover) {
      if (mover.score < rules.target) return below(mover);
      return beyond[Math.min((mover.score - rules.target) / rules.step, beyond.length - 1)];
    },
    highestScore: rules.target + (beyond.length - 1) * rules.step,
  };
}

/**
 * Play the turn as it stands, or once the mover has held a secure straight.
 * @param {Table} table
 * @param {TurnState} state
 * @param {Successors} successors
 * @param {number} highestTurn
 * @param {boolean} justSecured
 */
function turnOf(table, state, { chancesAfter, highestScore }, highestTurn, justSecured) {
  const { rules } = state;
  /** @type {Exits[]} */
  const chain = [];
  let seat = justSecured ? afterStraight(rules, state.seats[0]) : state.seats[0];
  for (let straights = 0; straights <= table.hands.straightsFollowed; straights++) {
    const earliest = leastBank(rules, seat, justSecured || straights > 0, leadOf(state)) / rules.step;
    const totals = Math.max((highestScore - seat.score) / rules.step + 1, earliest + 1, 2);
    const banks = Array.from({ length: totals }, (_, total) =>
      total < earliest ? null : chancesAfter(afterBank(rules, seat, Math.min(total * rules.step, rules.cap))),
    );
    const farkle = chancesAfter(afterFarkle(rules, seat));
    chain.push({ bank: (total) => banks[Math.min(total, totals - 1)], totals, farkle });
    seat = afterStraight(rules, seat);
  }
  return playTurn(table.hands, chain, highestTurn / rules.step);
}

/**
 * Give each seat's chance when the mover is about to roll, or rank every legal move for a roll.
 * @param {Table} table
 * @param {TurnState} state
 * @param {string} roll  all of its digits, or none
 * @returns {Work<Answer>}
 */
function* answer(table, state, roll) {
  const { rules } = state;
  const exact = state.seats.length === 2 || leadOf(state) !== null;
  const holds = roll ? holdsOf(rules, roll) : [];
  const highestTurn = state.turn + Math.max(0, ...holds.map((hold) => hold.points));
  const successors = yield* successorsOf(table, state, highestTurn);
  const turn = turnOf(table, state, successors, highestTurn, false);
  if (!roll) return { chances: chancesOnRolling(turn, state.turn / rules.step, state.dice), moves: [], exact };
  if (!holds.length) return { chances: turn.exits.farkle, moves: [], exact };

  const lifted = holds.some((hold) => hold.secure) ? turnOf(table, state, successors, highestTurn, true) : turn;
  /** @param {Move} move */
  const turnAfter = (move) => (move.hold.secure ? lifted : turn);
  const moves = legalMoves(state, roll).map((move) => {
    const total = move.turn / rules.step;
    let win = 1;
    if (move.then === "roll") win = ownOnRolling(turnAfter(move), total, move.hold.diceLeft);
    else if (!move.winsAtOnce) win = ownOnBanking(turnAfter(move).exits, total);
    return { ...move, win: Math.min(win, 1), share: 0 };
  });
  moves.sort((a, b) => b.win - a.win || Number(b.winsAtOnce) - Number(a.winsAtOnce));
  const [best] = moves;
  best.share = 1;
  if (best.winsAtOnce) return { chances: wonChances(state), moves, exact };
  const total = best.turn / rules.step;
  const onBanking = best.then === "bank" ? turnAfter(best).exits.bank(total) : null;
  return { chances: onBanking ?? chancesOnRolling(turnAfter(best), total, best.hold.diceLeft), moves, exact };
}

/**
 * Work out the final rounds that the next roll is likely to call for, while the dice are still in the air.
 * @param {Table} table
 * @param {TurnState} state
 * @returns {Work<void>}
 */
function* thinkAhead(table, state) {
  if (!state.rules.hasFinalRound) return;
  for (let bands = 1; bands <= BANDS_AHEAD; bands++) {
    const gain = Math.min(bands * table.reachSteps, table.hands.largestGain);
    yield* finalRoundAfter(table, state, state.turn + gain * state.rules.step);
  }
}
