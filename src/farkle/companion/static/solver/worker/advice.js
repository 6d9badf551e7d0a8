// Work out the win chances before a roll, and rank the legal moves after one or the replies to an offer.
// This follows advice/moves.py and advice/successors.py.
import { gainOf, graphOf, stateNumber } from "../graph.js";
import { afterBank, afterFarkle, afterStraight, chasersOf, leadOf, leastBank, movesOf, setIndex, setOf, toHit, triesLeft } from "../turn.js";
import { estimateAfter } from "./estimate.js";
import { byFinalScore, finalRoundAfter } from "./final-round.js";
import { liftsFollowed } from "./horizons.js";
import { chancesOnRolling, layerOf } from "./layers.js";
import { offerFactors, totalsThatDiffer, withOffer } from "./offers.js";
import { latticeOf, pairIndex } from "./table.js";
/** @import { Graph } from "../graph.js" */
/** @import { Answer, Chances, Move, Seat, TurnState } from "../turn.js" */
/** @import { FinalRound } from "./final-round.js" */
/** @import { Layer } from "./layers.js" */
/** @import { Table } from "./table.js" */

/**
 * @typedef {object} Successors  What a turn can lead to.
 * @property {(mover: Seat) => Chances} chancesAfter  by the seat that the mover ends on
 * @property {number} highestScore  in points; any higher one leads to the same
 */

const STANDOFF_WITHIN = 1e-6; // of an even chance
const ROUNDING = 1e-14; // a chance that is this near to 1 is a certainty, but for the rounding of its sum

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
 * @returns {Successors}
 */
function successorsOf(table, state, highestTurn) {
  const { rules, seats } = state;
  const lead = leadOf(state);
  let beyond = [wonChances(state)]; // [score - target]
  if (lead !== null || chasersOf(state).length) {
    const rest = finalRoundAfter(state, highestTurn);
    const highestScore = (rest.leads[0] + rest.leads.length) * rules.step;
    if (lead !== null) return { chancesAfter: afterLastTurn(state, lead, rest), highestScore };
    beyond = rest.ahead.map((chances) => seats.map((_, place) => chances[place] ?? 0));
  }
  const below = estimateAfter(table, state);
  return {
    chancesAfter(mover) {
      if (mover.score < rules.target) return below(mover);
      return beyond[Math.min((mover.score - rules.target) / rules.step, beyond.length - 1)];
    },
    highestScore: rules.target + (beyond.length - 1) * rules.step,
  };
}

/**
 * List the layers of the turn as it stands, and one more, so that all but the first are the turn after a secure straight.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestTurn  in points
 */
async function layersOfTurn(table, state, highestTurn) {
  const { rules } = state;
  const { chancesAfter, highestScore } = successorsOf(table, state, highestTurn);
  const offerFactor = await offerFactors(table, state, highestScore);
  const seats = [state.seats[0]];
  while (rules.straight && seats.length <= liftsFollowed(rules) + 1) seats.push(afterStraight(rules, seats[seats.length - 1]));
  return seats.map((seat, lifts) => {
    /** @type {Chances[]} [total] */
    const banks = [];
    /** @type {(total: number, onward: number) => Chances} */
    const bank = (total, onward) => {
      banks[total] ??= chancesAfter(afterBank(rules, seat, Math.min(total * rules.step, rules.cap)));
      return offerFactor ? withOffer(banks[total], offerFactor(total, onward)) : banks[total];
    };
    return layerOf(bank, {
      totals: Math.max((highestScore - seat.score) / rules.step + 1, totalsThatDiffer(rules)),
      columns: offerFactor ? setOf(state).hands.length : 1,
      earliest: leastBank(rules, seat, lifts > 0, leadOf(state)) / rules.step,
      farkle: chancesAfter(afterFarkle(rules, seat)),
      limit: toHit(rules, seat) / rules.step,
    });
  });
}

/**
 * Find the chance that a roll leaves no legal hold, with any tries that it has.
 * @param {Graph} graph
 * @param {number} state
 * @param {number} room  the most steps that a hold may gain
 */
export function chanceOfNoHold(graph, state, room) {
  const failing = graph.choices[state - 1].filter(({ options }) => !options.length || gainOf(options[0]) > room);
  return Math.min(failing.reduce((sum, { chance }) => sum + chance, 0), 1);
}

/**
 * Give each seat's chance when the mover is about to roll, allowing for the tries that the hand has used up.
 * @param {TurnState} state
 * @param {Layer[]} layers
 * @returns {Chances}
 */
function chancesBeforeRoll(state, layers) {
  const graph = graphOf(state.rules, setIndex(state));
  const place = { total: state.turn / state.rules.step, state: stateNumber(graph, state.hand, state.memory) };
  const [[withEveryTry]] = chancesOnRolling(graph, [layers], [place]);
  const allMiss = chanceOfNoHold(graph, place.state, Infinity);
  if (!state.misses || allMiss === 1) return withEveryTry;
  const restMiss = allMiss ** (triesLeft(state) / (triesLeft(state) + state.misses));
  return layers[0].farkle.map((farkled, seat) => farkled + ((withEveryTry[seat] - farkled) * (1 - restMiss)) / (1 - allMiss));
}

/**
 * Give each move its chances and its risk.
 * @param {TurnState} state
 * @param {Layer[]} layers
 * @param {Move[]} moves
 */
function valuedMoves(state, layers, moves) {
  const graph = graphOf(state.rules, setIndex(state));
  /** @param {Move} move */
  const placeOf = ({ turn, hold }) => ({ total: turn / state.rules.step, state: stateNumber(graph, hold.hand, hold.memory) });
  /** @type {Map<Move, Chances>} */
  const onRolling = new Map();
  for (const secure of [false, true]) {
    const rolling = moves.filter(({ then, hold }) => then === "roll" && hold.secure === secure);
    if (!rolling.length) continue;
    const [found] = chancesOnRolling(graph, [layers.slice(Number(secure))], rolling.map(placeOf));
    rolling.forEach((move, place) => onRolling.set(move, found[place]));
  }
  return moves.map((move) => {
    if (move.winsAtOnce) return { move, chances: wonChances(state), risk: 0 };
    const { total, state: onward } = placeOf(move);
    const { banks, columns, last, limit } = layers[Number(move.hold.secure)];
    const chances = onRolling.get(move) ?? banks.map((bank) => bank[Math.min(total * columns, last) + ((onward - 1) % columns)]);
    return { move, chances: rounded(chances), risk: move.then === "roll" ? chanceOfNoHold(graph, onward, Math.max(limit - total, 0)) : 0 };
  });
}

/**
 * Let a certain win be exactly 1.
 * @param {Chances} chances
 * @returns {Chances}
 */
function rounded(chances) {
  return chances.some((chance) => chance > 1 - ROUNDING) ? chances.map(Math.round) : chances;
}

/**
 * Whether perfect players would never end a two-player game from these scores, as advice/caveats.py finds it.
 * @param {Table} table
 * @param {TurnState} state
 */
function isStandoff({ pairs }, { rules, seats, mover }) {
  if (!rules.piggyback || seats.length > 2 || seats.some(({ score }) => score >= rules.target)) return false;
  const { side, movers } = latticeOf(rules);
  const [own, other] = seats.map((seat) => pairIndex(rules, seat));
  return [own * side + other, other * side + own].every((place, turn) => Math.abs(pairs[((mover + turn) % movers) * side * side + place] - 0.5) < STANDOFF_WITHIN);
}

/**
 * Give each seat's chance when the mover is about to roll, and rank every legal move for a roll or an offer.
 * @param {Table} table
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @returns {Promise<Answer>}
 */
export async function answer(table, state, roll) {
  const needsNoTable = leadOf(state) !== null && !(state.rules.piggyback && chasersOf(state).length);
  const marks = {
    exact: needsNoTable || (state.seats.length === 2 && table.quality === "exact"),
    provisional: !needsNoTable && table.quality === "rough",
    standoff: isStandoff(table, state),
  };
  const legal = movesOf(state, roll);
  const layers = await layersOfTurn(table, state, state.turn + Math.max(0, ...legal.map(({ hold }) => hold.points)));
  if (!legal.length) {
    const isFarkle = roll && triesLeft(state) <= 1;
    const chances = isFarkle ? layers[0].farkle : chancesBeforeRoll({ ...state, misses: state.misses + (roll ? 1 : 0) }, layers);
    return { chances: rounded(chances), moves: [], ...marks };
  }
  const valued = valuedMoves(state, layers, legal);
  valued.sort((a, b) => b.chances[0] - a.chances[0] || Number(b.move.winsAtOnce) - Number(a.move.winsAtOnce));
  const moves = valued.map(({ move, chances, risk }, place) => ({ ...move, win: chances[0], share: Number(!place), risk }));
  return { chances: valued[0].chances, moves, ...marks };
}
