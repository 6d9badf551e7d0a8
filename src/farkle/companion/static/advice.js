// Work out the win chances before a roll, and rank the legal moves after one or the replies to an offer.
// This follows advice/moves.py and advice/successors.py.
/* exported answer, thinkAhead */
"use strict";

/** @typedef {Move & {win: number, share: number}} RankedMove  `share` is how often perfect play makes it. */

/**
 * @typedef {object} Answer
 * @property {Chances} chances  before the roll, with the best reply to any offer; or given the roll, after its best
 *   move or its farkle
 * @property {RankedMove[]} moves  best first; before the roll, only the replies to an offer; none on a farkle
 * @property {boolean} exact  if not, the chances are estimates, or rest on rounded offers
 */

/**
 * @typedef {object} Successors  What a turn can lead to.
 * @property {(mover: Seat) => Chances} chancesAfter  by the seat that the mover ends on
 * @property {number} highestScore  in points; any higher one leads to the same
 * @property {((total: number, hand: number) => number) | null} offerFactor  see `offerFactors`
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
  const remaining = 1 + chasersOf(state).length;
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
  const offerFactor = table.offers && (yield* offerFactors(table, table.offers, state));
  let beyond = [wonChances(state)]; // [score - target]
  if (lead !== null || chasersOf(state).length) {
    const rest = yield* finalRoundAfter(table, state, highestTurn);
    const highestScore = (rest.leads.first + rest.leads.count) * rules.step;
    if (lead !== null) return { chancesAfter: afterLastTurn(state, lead, rest), highestScore, offerFactor };
    beyond = rest.ahead.map((chances) => seats.map((_, place) => chances[place] ?? 0));
  }
  const below = estimateAfter(table, state);
  return {
    chancesAfter(mover) {
      if (mover.score < rules.target) return below(mover);
      return beyond[Math.min((mover.score - rules.target) / rules.step, beyond.length - 1)];
    },
    highestScore: rules.target + (beyond.length - 1) * rules.step,
    offerFactor,
  };
}

/**
 * Gather the exits of a turn whose mover is on this seat. Passing an exact target counts as a farkle.
 * @param {Table} table
 * @param {TurnState} state
 * @param {Successors} successors
 * @param {Seat} seat
 * @param {boolean} justSecured
 * @returns {Exits}
 */
function exitsOf(table, state, { chancesAfter, highestScore, offerFactor }, seat, justSecured) {
  const { rules } = state;
  const earliest = leastBank(rules, seat, justSecured, leadOf(state)) / rules.step;
  const totals = Math.max((highestScore - seat.score) / rules.step + 1, earliest + 1, table.offers?.totals ?? 0, 2);
  const { rolls } = table.hands[setIndex(state)];
  const banks = Array.from({ length: totals }, (_, total) => {
    if (total < earliest) return null;
    const chances = chancesAfter(afterBank(rules, seat, Math.min(total * rules.step, rules.cap)));
    return offerFactor ? rolls.map((_, place) => withOffer(chances, offerFactor(total, place + 1))) : [chances];
  });
  const farkle = chancesAfter(afterFarkle(rules, seat));
  const hit = toHit(rules, seat) / rules.step;
  return {
    bank: (total, hand) => (total > hit ? farkle : (banks[Math.min(total, totals - 1)]?.[offerFactor ? hand - 1 : 0] ?? null)),
    totals,
    farkle,
    handsOn: offerFactor !== null,
    toHit: hit,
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
function turnOf(table, state, successors, highestTurn, justSecured) {
  const { rules } = state;
  /** @type {Exits[]} */
  const chain = [];
  let seat = justSecured ? afterStraight(rules, state.seats[0]) : state.seats[0];
  for (let straights = 0; straights <= table.straightsFollowed; straights++) {
    chain.push(exitsOf(table, state, successors, seat, justSecured || straights > 0));
    seat = afterStraight(rules, seat);
  }
  return playTurn(table.hands[setIndex(state)], chain, highestTurn / rules.step);
}

/**
 * Give each seat's chance when the mover is about to roll, and rank every legal move for a roll or an offer.
 * @param {Table} table
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @returns {Work<Answer>}
 */
function* answer(table, state, roll) {
  const { rules } = state;
  const inFinalRound = leadOf(state) !== null;
  const exact = rules.piggyback ? inFinalRound && !chasersOf(state).length : inFinalRound || state.seats.length === 2;
  const legal = movesOf(state, roll);
  const highestTurn = state.turn + Math.max(0, ...legal.map(({ hold }) => hold.points));
  const successors = yield* successorsOf(table, state, highestTurn);
  const turn = turnOf(table, state, successors, highestTurn, false);
  if (!legal.length) {
    return { chances: roll ? turn.exits.farkle : chancesOnRolling(turn, state.turn / rules.step, state.hand), moves: [], exact };
  }

  const lifted = legal.some(({ hold }) => hold.secure) ? turnOf(table, state, successors, highestTurn, true) : turn;
  /** @param {Move} move */
  const turnAfter = (move) => (move.hold.secure ? lifted : turn);
  const moves = legal.map((move) => {
    const total = move.turn / rules.step;
    let win = 1;
    if (move.then === "roll") win = ownOnRolling(turnAfter(move), total, move.hold.hand);
    else if (!move.winsAtOnce) win = ownOnBanking(turnAfter(move).exits, total, move.hold.hand);
    return { ...move, win: Math.min(win, 1), share: 0 };
  });
  moves.sort((a, b) => b.win - a.win || Number(b.winsAtOnce) - Number(a.winsAtOnce));
  const [best] = moves;
  best.share = 1;
  if (best.winsAtOnce) return { chances: wonChances(state), moves, exact };
  const total = best.turn / rules.step;
  const onBanking = best.then === "bank" ? turnAfter(best).exits.bank(total, best.hold.hand) : null;
  return { chances: onBanking ?? chancesOnRolling(turnAfter(best), total, best.hold.hand), moves, exact };
}

/**
 * Work out the final rounds that the next roll is likely to call for, while the dice are still in the air.
 * @param {Table} table
 * @param {TurnState} state
 * @returns {Work<void>}
 */
function* thinkAhead(table, state) {
  if (!chasersOf(state).length) return;
  for (let bands = 1; bands <= BANDS_AHEAD; bands++) {
    const gain = Math.min(bands * table.reachSteps, table.hands[setIndex(state)].largestGain);
    yield* finalRoundAfter(table, state, state.turn + gain * state.rules.step);
  }
}
