// Work out the win chances before a roll, and rank the legal moves after one or the replies to an offer.
// This follows advice/moves.py and advice/successors.py.
import { FARKLED, gainOf, graphOf, onwardOf, optionsIn, stateNumber, WON } from "../graph.js";
import { afterBank, afterFarkle, afterStraight, chasersOf, leadOf, leastBank, movesOf, setIndex, setOf, toHit, triesLeft, usesLeft } from "../turn.js";
import { estimateAfter } from "./estimate.js";
import { byFinalScore, finalRoundAfter } from "./final-round.js";
import { liftsFollowed } from "./horizons.js";
import { chancesOnRolling, layerOf } from "./layers.js";
import { offerFactors, totalsThatDiffer, withOffer } from "./offers.js";
import { latticeOf, pairIndex } from "./table.js";
import { graphWithUses, rerollsOf, useLayersOf } from "./use-layers.js";
/** @import { Graph } from "../graph.js" */
/** @import { Answer, Chances, Move, Seat, TurnState } from "../turn.js" */
/** @import { FinalRound } from "./final-round.js" */
/** @import { Layer } from "./layers.js" */
/** @import { Table } from "./table.js" */
/** @import { Effect } from "./use-layers.js" */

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
 * With a badge, they are the turn after each further use.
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
  while (seats.length <= usesLeft(state)[0]) seats.push({ ...seats[0], spent: seats[0].spent + seats.length });
  return seats.map((seat, depth) => {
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
      earliest: leastBank(rules, seat, depth > 0 && rules.straight > 0, leadOf(state)) / rules.step,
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
 * Give the chances with the best play once a use has been spent, and the risk that the dice it rolls again are a farkle.
 * @param {TurnState} state
 * @param {Layer[]} layers  from the one in which it is spent already
 * @param {Effect[]} effects  of the mover's badge
 */
function valuedUses(state, layers, effects) {
  const [left, useLayers] = [layers.length - 1, useLayersOf(state.rules, setIndex(state))];
  const outcomes = effects.map((effect) => useLayers.choicesAfter(left, effect));
  const onward = optionsIn(outcomes.flat()).filter((option) => option !== WON && option !== FARKLED);
  const places = onward.map((option) => ({ total: state.turn / state.rules.step + gainOf(option), state: onwardOf(option), mayBank: true }));
  const [found] = chancesOnRolling((effects[0].points ? useLayers.midway : useLayers.ordinary)[left], [layers], places);
  const [[farkled], wins] = [layers[0].farkle, new Map(onward.map((option, place) => [option, found[place][0]])).set(WON, 1)];
  return outcomes.map((choices, place) => {
    let [win, risk] = [0, 0];
    for (const { options, chance } of choices) {
      win += chance * (options.length ? Math.max(...options.map((option) => wins.get(option) ?? farkled)) : farkled);
      if (effects[place].again.length && (!options.length || options.includes(FARKLED))) risk += chance;
    }
    return { chances: rounded([win, 1 - win]), risk }; // badges are for two players
  });
}

/**
 * Give each seat's chance when the mover is about to roll, allowing for the tries that the hand has used up.
 * @param {TurnState} state
 * @param {Layer[]} layers
 * @returns {Chances}
 */
function chancesBeforeRoll(state, layers) {
  const { rules, seats, turn, hand, memory, stays } = state;
  if (stays?.length) {
    const again = [...setOf(state).hands[hand - 1].kinds].sort();
    return valuedUses(state, layers, [{ showing: stays, again, points: 0 }])[0].chances;
  }
  const [plain, graph] = [graphOf(rules, setIndex(state)), graphWithUses(rules, setIndex(state), seats[0].spent)];
  const number = stateNumber(plain, hand, memory);
  const [[withEveryTry]] = chancesOnRolling(graph, [layers], [{ total: turn / rules.step, state: graph.first + number }]);
  const allMiss = chanceOfNoHold(plain, number, Infinity);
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
  const [plain, graph] = [graphOf(state.rules, setIndex(state)), graphWithUses(state.rules, setIndex(state), state.seats[0].spent)];
  /** @param {Move} move */
  const placeOf = ({ turn, hold }) => ({ total: turn / state.rules.step, state: graph.first + stateNumber(plain, hold.hand, hold.memory) });
  /** @type {Map<Move, Chances>} */
  const onRolling = new Map();
  for (const secure of [false, true]) {
    const rolling = moves.filter(({ then, hold }) => then === "roll" && hold.secure === secure);
    if (!rolling.length) continue;
    const [found] = chancesOnRolling(graph, [layers.slice(Number(secure))], rolling.map(placeOf));
    rolling.forEach((move, place) => onRolling.set(move, found[place]));
  }
  const uses = moves.flatMap(({ use }) => use ?? []);
  const onSpending = uses.length ? valuedUses(state, layers.slice(1), uses) : [];
  return moves.map((move) => {
    if (move.winsAtOnce) return { move, chances: wonChances(state), risk: 0 };
    if (move.use) return { move, ...onSpending[uses.indexOf(move.use)] };
    if (move.then === "farkle") return { move, chances: rounded(layers[0].farkle), risk: 0 };
    const { total, state: onward } = placeOf(move);
    const { banks, columns, last, limit } = layers[Number(move.hold.secure)];
    const chances = onRolling.get(move) ?? banks.map((bank) => bank[Math.min(total * columns, last) + ((onward - 1) % columns)]);
    return { move, chances: rounded(chances), risk: move.then === "roll" ? chanceOfNoHold(plain, onward - graph.first, Math.max(limit - total, 0)) : 0 };
  });
}

/**
 * Say what a table of some rules leaves out of their badges, however well it is solved.
 * @param {TurnState["rules"]} rules
 */
export function badgeCaveats({ badges, sets }) {
  return { ignoresMight: badges.some(({ effect }) => effect === "seventh-die"), estimatesRerolls: sets.some((set) => rerollsOf(set).mostToldApart < Infinity) };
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
  const caveats = badgeCaveats(state.rules);
  const marks = {
    ...caveats,
    exact: needsNoTable || (state.seats.length === 2 && table.quality === "exact" && !Object.values(caveats).includes(true)),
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
