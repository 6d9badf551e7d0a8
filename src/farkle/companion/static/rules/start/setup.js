// Read the start screen's entries as a game, and say what is wrong with them. The checks follow game/checks.py.
import { hasEqualTurns, seatsInRound } from "../../game/ending.js";
import { isNameTaken } from "../../game/seating.js";
import { RULEBOOK } from "../../rulebook.js";
import { inDice, inPoints, Refusal, unlessRefused } from "../../shared/words.js";
import { inHand, isMixed, sizeOf } from "../../solver/dice.js";
import { leastTurn } from "../../solver/graph.js";
import { rulesFrom } from "../../solver/rules.js";
import { BLANK, obstacleToBank } from "../../solver/step.js";
import { chasersOf, openingSeat, seatMatters, setIndex, setOf, toHit, triesLeft, winsAtOnce } from "../../solver/turn.js";
import { withSeatsSwapped } from "../badge-names.js";
import { isSameJson } from "../dice-names.js";
import { rulesNamed } from "../known-rules.js";
import { canLeaveGrid, onGrid } from "../off-grid.js";
import { readPoints } from "../reading.js";
import { readHand, readRoll } from "./dice-notation.js";
import { chosenRules, entrantName, matchRules } from "./entries.js";
import { afterKept, memoryTold } from "./so-far.js";
/** @import { Badge } from "../../solver-data.js" */
/** @import { Rules } from "../../solver/rules.js" */
/** @import { Memory } from "../../solver/step.js" */
/** @import { Offer, Seat, TurnState } from "../../solver/turn.js" */
/** @import { Faults } from "../faults.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */

/**
 * @typedef {object} NewGame  Where a game starts, as plain JSON.
 * @property {RulesJson} rules
 * @property {string} rulesName
 * @property {{target: boolean, dice: boolean}} [picked]  which were picked for this game, in place of those of the listed
 *   rules of that name; `dice` counts the badges too. Missing if the rules were not in the list, and in games that an earlier page began.
 * @property {string[]} names
 * @property {(string | null)[]} [strategies]  in the order of the names: how each computer plays, or null for a person.
 *   It is "optimal", "one-roll" or "threshold:POINTS", as in Python. Missing in games that an earlier page began.
 * @property {boolean} [rollsDice]  whether the page rolls the people's dice; it always rolls a computer's
 * @property {Seat[]} seats  in the order of the names
 * @property {number} starter  who began the game, under equal turns; and who has the first set and badge, if those differ
 * @property {number} mover
 * @property {number} turn
 * @property {number} hand
 * @property {Memory} memory
 * @property {number} [misses]  as in `TurnState`; missing in games that an earlier page began
 * @property {Offer | null} offer
 * @property {string} roll  the dice that are showing
 * @property {string} [note]  says which typed scores were rounded down
 * @property {boolean} isLink  whether a link led straight to it
 */

/** @typedef {<Value>(field: string, read: () => Value, otherwise: Value) => Value} FromField  See `readSetup`. */

/**
 * Read one player's score, with a note if it is rounded down.
 * @param {Rules} rules
 * @param {Entrant} entrant
 * @param {boolean} toMove
 */
function readScore(rules, entrant, toMove) {
  const { points: score, note } = onGrid(rules, readPoints(entrant.score, canLeaveGrid(rules) ? 1 : rules.step));
  const most = Math.min(rules.cap, RULEBOOK.maxScore);
  if (score < 0 && !rules.penalty) throw new Refusal("Under these rules no score is below 0.");
  if (score && score < rules.leastScore) {
    throw new Refusal(`Under these rules the least score on the board is ${inPoints(rules.leastScore)}.`);
  }
  if (score > most) throw new Refusal(`A score can be ${inPoints(most)} at the most.`);
  if (winsAtOnce(rules, score)) throw new Refusal(`With ${inPoints(rules.target)} or more, this player has won already.`);
  if (toMove && score >= rules.target && !rules.straight && !rules.rounds) {
    throw new Refusal(`With ${inPoints(rules.target)} or more, this player gets no more turns. Whose turn is it?`);
  }
  return { score, note };
}

/**
 * Read how many uses a badge has left, and give how many are spent.
 * @param {Badge} badge
 * @param {string} typed
 */
function readSpent({ title, uses }, typed) {
  const text = typed.trim() || String(uses);
  if (/^\d+$/.test(text) && Number(text) <= uses) return uses - Number(text);
  throw new Refusal(uses ? `${title} can have from 0 to ${uses} uses left.` : "This player has no badge with uses, so leave this empty.");
}

/**
 * Read how many farkles in a row a player has.
 * @param {Rules} rules
 * @param {string} typed
 * @param {boolean} onBoard
 */
function readFarkles(rules, typed, onBoard) {
  const text = typed.trim() || "0";
  if (!rules.penalty || rules.penalty.farkles < 2) return 0; // the form has no such field
  const most = rules.penalty.farkles - 1;
  if (!/^\d+$/.test(text) || Number(text) > most) throw new Refusal(`Farkles in a row run from 0 to ${most}.`);
  if (Number(text) && !onBoard) throw new Refusal("Farkles count only once a player is on the board.");
  return Number(text);
}

/**
 * Read the points that are set aside.
 * @param {Rules} rules
 * @param {string} typed
 * @param {Seat} seat  the mover's
 */
function readTurn(rules, typed, seat) {
  const turn = readPoints(typed);
  const most = Math.min(rules.cap, RULEBOOK.maxTurn);
  if (turn < 0 || turn > most) throw new Refusal(`A turn has from 0 to ${inPoints(most)} points.`);
  // Only an offer that has been taken can be as much.
  if (turn >= toHit(rules, seat) && !rules.piggyback) throw new Refusal("That would have hit or passed the target.");
  return turn;
}

/**
 * Show the start of a turn as its mover sees it.
 * @param {Rules} rules
 * @param {Seat[]} seats  in the order of the names
 * @param {number} mover
 * @param {number} starter
 * @returns {TurnState}
 */
function startOfTurn(rules, seats, mover, starter) {
  const seat = seatMatters(rules) ? (mover - starter + seats.length) % seats.length : 0;
  const state = { rules, seats: [...seats.slice(mover), ...seats.slice(0, mover)], mover: seat, turn: 0, hand: 0, offer: null };
  return { ...state, hand: rules.sets[setIndex(state)].hands.length, memory: BLANK, misses: 0 };
}

/**
 * Read who began the game, or has the first set. Under equal turns, nobody who is still to play in the round can be at the target.
 * @param {Rules} rules
 * @param {Seat[]} seats
 * @param {Setup} setup
 */
function readStarter(rules, seats, setup) {
  if (!seatMatters(rules)) return 0; // the form has no such field
  const starter = Number(setup.starter || NaN);
  if (!seats[starter]) {
    const why = hasEqualTurns(rules.json) ? "Everyone gets the same number of turns, so say who began the game." : "";
    throw new Refusal(why || `The players’ ${rules.json.badges ? "badges or dice may" : "dice"} differ, so say who has the first set.`);
  }
  if (rules.equalTurns && chasersOf(startOfTurn(rules, seats, setup.mover, starter)).some((seat) => seat.score >= rules.target)) {
    throw new Refusal("Then the game is over: a player reached the target, and that round has been finished.");
  }
  return starter;
}

/**
 * Read which round is being played, from 1.
 * @param {Rules} rules
 * @param {string} typed
 */
function readRound({ rounds }, typed) {
  const text = typed.trim() || "1";
  if (!rounds || (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= rounds)) return Number(text); // else the form has no such field
  throw new Refusal(`The rounds run from 1 to ${rounds}.`);
}

/**
 * Read what the mover is offered: 600/2, 600,2, 1,050 2 or 600/odd,pie.
 * @param {TurnState} state
 * @param {string} typed
 * @param {string} roll
 * @returns {Offer | null}
 */
function readOffer(state, typed, roll) {
  if (!typed.trim()) return null;
  const { rules, seats, turn } = state;
  if (!rules.piggyback) throw new Refusal("These rules have no piggybacking, so leave this empty.");
  const parts = /^([\d,_ ]*0)[\s,/]+(\d|[^\s,/]*[-a-z].*)$/i.exec(typed.trim());
  if (!parts) throw new Refusal("Write the points just banked and the dice left, like 600/2, or leave this empty.");
  const [total, hand, most] = [readPoints(parts[1]), readHand(setOf(state), parts[2]), seats[seats.length - 1].score];
  if (!seats[0].onBoard) throw new Refusal("A player who is not on the board gets no offer.");
  if (turn || roll) throw new Refusal("An offer comes before the first roll. Once it is taken, its points are set aside.");
  if (total <= 0 || total > most) throw new Refusal(`An offer is what the last player has just banked, and they have ${inPoints(most)}.`);
  const refused = obstacleToBank(rules, sizeOf(setOf(state), hand), BLANK);
  if (refused) throw new Refusal(`No bank leaves ${inHand(setOf(state), hand)}. ${refused}`);
  return { total, hand };
}

/**
 * Settle which dice are rolled next. In mid-turn, the dice that are showing say so if nothing else does.
 * @param {TurnState} state  with its turn total
 * @param {number} named  the hand that the form names, or 0
 * @param {number} showing  the hand of the dice that are showing, or 0
 */
function settledHand(state, named, showing) {
  const [set, turn] = [setOf(state), state.turn];
  const full = set.hands.length;
  const hand = named || (turn || isMixed(set) ? showing : 0) || (turn ? readHand(set, "") : full);
  if (isMixed(set) && showing && showing !== hand) throw new Refusal("The dice that are showing are other dice than these.");
  if (showing > hand) throw new Refusal(`${inDice(showing)} are showing, which is more than this.`);
  if (!turn) {
    if (hand < full) throw new Refusal(`With nothing set aside, all ${set.labels.length} dice are rolled.`);
  } else if (turn < (leastTurn(state.rules, setIndex(state), hand) ?? Infinity)) {
    throw new Refusal(`${inPoints(turn)} points cannot leave ${inHand(set, hand)}. Say what is left to roll.`);
  }
  return hand;
}

/**
 * Read a turn's holds, which must agree with its total and its dice if those are given too.
 * @param {TurnState} start
 * @param {string} typed
 * @param {number} turn  or 0
 * @param {number} hand  or 0
 */
function readKept(start, typed, turn, hand) {
  const state = afterKept(start, typed);
  if (turn && turn !== state.turn) throw new Refusal(`These make ${inPoints(state.turn)}, not ${inPoints(turn)}.`);
  if (hand && hand !== state.hand) throw new Refusal(`These leave ${inHand(setOf(state), state.hand)} to roll.`);
  return state;
}

/**
 * Read how many of its tries the last die has missed.
 * @param {TurnState} state  with the dice that are left
 * @param {string} typed
 */
function readMisses(state, typed) {
  const [text, most] = [typed.trim() || "0", triesLeft(state) - 1];
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new Refusal(most ? `The last die can have missed from 0 to ${most} of its tries.` : "These dice have only one try, so leave this empty.");
}

/**
 * Read how far the turn has got, and the dice that are showing.
 * @param {TurnState} start
 * @param {Setup} setup
 * @param {FromField} fromField
 * @param {Faults} faults
 */
function readTurnSoFar(start, setup, fromField, faults) {
  const set = setOf(start);
  const turn = fromField("turn", () => readTurn(start.rules, setup.turn, start.seats[0]), 0);
  const typedHand = setup.dice.trim() ? fromField("dice", () => readHand(set, setup.dice), 0) : 0;
  const byHolds = setup.kept.trim() ? fromField("kept", () => readKept(start, setup.kept, turn, typedHand), null) : null;
  const named = byHolds?.hand ?? typedHand;
  const { roll, hand: showing } = fromField("roll", () => readRoll(set, setup.roll, named), { roll: "", hand: 0 });
  const state = byHolds ?? { ...start, turn };
  const isSound = () => !["turn", "dice", "kept", "roll"].some((field) => faults.has(field));
  if (isSound()) state.hand = fromField(byHolds ? "roll" : "dice", () => settledHand(state, named, showing), state.hand);
  if (isSound() && !byHolds) state.memory = fromField("kept", () => memoryTold(state), BLANK);
  if (isSound()) state.misses = fromField("misses", () => readMisses(state, setup.misses ?? ""), 0);
  return { state, roll };
}

/**
 * Read a setup. The game is null if any field is at fault.
 * @param {Setup} setup
 * @returns {{game: NewGame | null, faults: Faults}}
 */
export function readSetup(setup, { json: entered, faults } = matchRules(setup)) {
  /** @type {FromField} Read a field of a game that is under way. `otherwise` stands for one that is at fault or not in use. */
  const fromField = (field, read, otherwise) => {
    if (!setup.underWay) return otherwise;
    return unlessRefused(read, ({ message }) => {
      faults.set(field, message);
      return otherwise;
    });
  };

  const names = setup.players.map((_, place) => entrantName(setup, place));
  names.forEach((_, place) => {
    if (isNameTaken(names, place)) faults.set(`name-${place}`, "Another player has this name.");
  });
  if (!entered) return { game: null, faults };
  const fewest = entered.rounds ? 1 : 2;
  if (names.length < fewest || names.length > RULEBOOK.maxSeats) faults.set("add", `A game has ${fewest} to ${RULEBOOK.maxSeats} players.`);
  const { mover } = setup;
  // Under equal turns, whoever goes first is the starter, who has the first set.
  const first = !setup.underWay && hasEqualTurns(entered) ? mover : 0;
  const json = first ? withSeatsSwapped(entered) : entered;
  const rules = rulesFrom(json);
  const own = json.badges ? "badge" : "dice";
  if ((rules.sets.length > 1 || json.badges) && names.length !== 2) faults.set("rules", `These rules give each player their own ${own}, so they are for 2 players.`);
  /** @type {string[]} */
  const notes = [];
  const entries = setup.players.map((entrant, place) => {
    const seat = (place + (setup.underWay ? Number(setup.starter) : 0)) % 2;
    const opening = { score: openingSeat(rules, seat).score, note: "" };
    const { score, note } = entrant.score.trim() ? fromField(`score-${place}`, () => readScore(rules, entrant, place === mover), opening) : opening;
    if (note) notes.push(note);
    const spent = json.badges ? fromField(`uses-${place}`, () => readSpent(rules.badges[seat], entrant.uses ?? ""), 0) : 0;
    const fellToZero = setup.underWay && entrant.onBoard && rules.penalty !== null;
    const onBoard = score !== 0 || !rules.opening || fellToZero || faults.has(`score-${place}`);
    return { score, farkles: fromField(`farkles-${place}`, () => readFarkles(rules, entrant.farkles, onBoard), 0), onBoard, spent };
  });
  const starter = fromField("starter", () => readStarter(rules, entries, setup), first);
  const round = fromField("round", () => readRound(rules, setup.round ?? ""), 1);
  const seats = seatsInRound({ rules, seats: entries, starter, mover }, round);
  if (faults.has("starter") && rules.sets.length > 1) return { game: null, faults }; // the dice are unknown
  const { state, roll } = readTurnSoFar(startOfTurn(rules, seats, mover, starter), setup, fromField, faults);
  const hasScores = seats.every((_, place) => !faults.has(`score-${place}`));
  const offer = hasScores ? fromField("offer", () => readOffer(state, setup.offer, roll), null) : null;
  if (faults.size) return { game: null, faults };
  const { turn, hand, memory, misses } = state;
  const rulesName = chosenRules(setup)?.name ?? setup.rules;
  const listed = setup.unlisted?.name === setup.rules ? undefined : rulesNamed(setup.rules)?.rules;
  const picked = listed && { target: !setup.isAlone && json.target !== listed.target, dice: !isSameJson([json.dice_sets, json.badges], [listed.dice_sets, listed.badges]) };
  const players = { names, strategies: setup.players.map(({ strategy }) => strategy ?? null), rollsDice: Boolean(setup.rollsDice) };
  const position = { seats, starter, mover, turn, hand, memory, misses, offer, roll };
  return { game: { rules: json, rulesName, picked, ...players, ...position, note: notes.join(" "), isLink: false }, faults };
}
