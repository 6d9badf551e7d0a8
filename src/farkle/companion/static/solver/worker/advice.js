// Work out the win chances before a roll, and rank the legal moves after one or the replies to an offer.
// This follows advice/moves.py and advice/successors.py.
import { FARKLED, gainOf, graphOf, onwardOf, optionsIn, stateNumber, WON } from "../graph.js";
import { chasersOf, leadOf, movesOf, setIndex, setOf, triesLeft, turnsLeft } from "../turn.js";
import { successorsInRounds } from "./after-rounds.js";
import { NO_POINTS, successorsForPoints, whyForPoints } from "./alone.js";
import { estimateAfter } from "./estimate.js";
import { afterLastTurn, finalRoundAfter } from "./final-round.js";
import { safeLead } from "./horizons.js";
import { chancesOnRolling } from "./layers.js";
import { offerFactors } from "./offers.js";
import { afterTurnInPlayOff } from "./play-off.js";
import { latticeOf, pairIndex } from "./table.js";
import { layersOfTurn } from "./turn-layers.js";
import { graphWithUses, rerollsOf, useLayersOf } from "./use-layers.js";
/** @import { Graph } from "../graph.js" */
/** @import { Answer, Chances, Move, RankedMove, TurnState } from "../turn.js" */
/** @import { Layer } from "./layers.js" */
/** @import { Table } from "./table.js" */
/** @import { Successors } from "./turn-layers.js" */
/** @import { Effect } from "./use-layers.js" */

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
 * Gather what a turn can lead to, for turn totals of up to `highestTurn` points.
 * @param {Table} table
 * @param {TurnState} state
 * @param {number} highestTurn
 * @returns {Successors}
 */
function successorsOf(table, state, highestTurn) {
  const { rules, seats } = state;
  if (rules.rounds) return successorsInRounds(table, state, highestTurn);
  const lead = leadOf(state);
  if (rules.isPlayOff) {
    const beforePlayOff = lead === null ? estimateAfter(table, state) : null;
    return {
      chancesAfter: (mover) => (beforePlayOff && mover.score < rules.target ? beforePlayOff(mover) : afterTurnInPlayOff(state, mover)),
      highestScore: Math.max(lead ?? rules.target, seats[0].score + highestTurn) + safeLead(rules) * rules.step,
    };
  }
  let beyond = [wonChances(state)]; // [score - target]
  if (lead !== null || chasersOf(state).length) {
    const rest = finalRoundAfter(state, highestTurn);
    const highestScore = (rest.leads[0] + rest.leads.length) * rules.step;
    if (lead !== null) return { chancesAfter: afterLastTurn(state, lead, rest, 1 + chasersOf(state).length), highestScore };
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
    return { chances: [win, 1 - win], risk }; // badges are for two players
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
    if (move.then === "farkle") return { move, chances: layers[0].farkle, risk: 0 };
    const { total, state: onward } = placeOf(move);
    const { banks, columns, last, limit } = layers[Number(move.hold.secure)];
    const chances = onRolling.get(move) ?? banks.map((bank) => bank[Math.min(total * columns, last) + ((onward - 1) % columns)]);
    return { move, chances, risk: move.then === "roll" ? chanceOfNoHold(plain, onward - graph.first, Math.max(limit - total, 0)) : 0 };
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
 * Whether the answer about a turn is exact whatever two-player table is open, and however many seats there are.
 * @param {TurnState} state
 */
function needsNoTable(state) {
  const { rules, seats } = state;
  if (rules.rounds) return seats.length === 1 || turnsLeft(rules, seats[0]) === 1;
  if (leadOf(state) === null) return false;
  return rules.isPlayOff ? seats.length === 2 : !(rules.piggyback && chasersOf(state).length);
}

/**
 * Give the chances where there is no move to choose: before a roll, or after its farkle or its miss.
 * @param {TurnState} state
 * @param {Layer[]} layers
 * @param {string} roll
 */
function chancesWithNoMove(state, layers, roll) {
  if (roll && triesLeft(state) <= 1) return layers[0].farkle;
  return chancesBeforeRoll({ ...state, misses: state.misses + (roll ? 1 : 0) }, layers);
}

/**
 * Give each seat's chance when the mover is about to roll, and rank every legal move for a roll or an offer.
 * @param {Table} table
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @returns {Promise<Answer>}
 */
export async function answer(table, state, roll) {
  const caveats = badgeCaveats(state.rules);
  const marks = {
    ...caveats,
    exact: needsNoTable(state) || (state.seats.length === 2 && table.quality === "exact" && !Object.values(caveats).includes(true)),
    provisional: !needsNoTable(state) && table.quality === "rough",
    standoff: isStandoff(table, state),
  };
  const legal = movesOf(state, roll);
  const highestTurn = state.turn + Math.max(0, ...legal.map(({ hold }) => hold.points));
  const successors = successorsOf(table, state, highestTurn);
  const layers = layersOfTurn(state, successors, await offerFactors(table, state, successors.highestScore));
  const valued = valuedMoves(state, layers, legal).map((each) => ({ ...each, chances: rounded(each.chances) }));
  valued.sort((a, b) => b.chances[0] - a.chances[0] || Number(b.move.winsAtOnce) - Number(a.move.winsAtOnce));
  const chances = valued[0]?.chances ?? rounded(chancesWithNoMove(state, layers, roll));
  const moves = valued.map(({ move, chances: [win], risk }, place) => ({ ...move, win, share: Number(!place), risk }));
  const forPoints = whyForPoints(state, chances[0]);
  if (!forPoints) return { chances, moves, ...marks };
  return { chances, ...marks, forPoints, ...rankedForPoints(state, roll, moves, highestTurn) };
}

/**
 * Rank the moves again, for a player who is alone and wants the highest mean score at the end of the game.
 * @param {TurnState} state
 * @param {string} roll
 * @param {RankedMove[]} moves
 * @param {number} highestTurn  in points
 */
function rankedForPoints(state, roll, moves, highestTurn) {
  const layers = layersOfTurn(state, successorsForPoints(state, highestTurn));
  /** @param {Chances} worth */
  const scoreFrom = ([worth]) => state.seats[0].score + worth - NO_POINTS;
  const ranked = valuedMoves(state, layers, moves).map(({ chances }, place) => ({ ...moves[place], meanScore: scoreFrom(chances) }));
  ranked.sort((a, b) => Number(b.winsAtOnce) - Number(a.winsAtOnce) || b.meanScore - a.meanScore);
  return {
    meanScore: ranked[0]?.meanScore ?? scoreFrom(chancesWithNoMove(state, layers, roll)),
    moves: ranked.map((move, place) => ({ ...move, share: Number(!place) })),
  };
}
