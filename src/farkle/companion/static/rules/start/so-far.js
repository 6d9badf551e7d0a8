// Work out what a turn in progress remembers: from its holds so far, or else from its total and its dice.
// This follows game/so_far.py.
import { Refusal, unlessRefused } from "../../shared/words.js";
import { inHand, isMixed, MARKS_PER_KIND, signOf, SIGNS } from "../../solver/dice.js";
import { memoriesAt } from "../../solver/graph.js";
import { PUT_BACK } from "../../solver/scoring.js";
import { BLANK } from "../../solver/step.js";
import { holdsOf, setIndex, setOf, withHold } from "../../solver/turn.js";
import { isSameJson } from "../dice-names.js";
import { writtenRoll } from "./dice-notation.js";
/** @import { DiceSet } from "../../solver/dice.js" */
/** @import { TurnState } from "../../solver/turn.js" */
/** @import { RulesJson } from "../types.js" */

/**
 * Read one hold as marks. Where the dice differ it has a sign for each of the set, and x for those that are not in it.
 * @param {DiceSet} set
 * @param {string} typed
 */
function marksOfHold(set, typed) {
  const signs = [...typed.toLowerCase().replace(/[\s.-]/g, "")];
  if (isMixed(set) && (signs.length !== set.labels.length || !/^x*[1-6jp][1-6jpx]*$/.test(signs.join("")))) {
    throw new Refusal("These dice differ, so write each hold with a sign for every die, like 222xxx,xxx15x.");
  }
  if (!isMixed(set) && !/^[1-6jp]+$/.test(signs.join(""))) throw new Refusal("Write the dice kept from each roll, like 222,15.");
  const marks = signs.flatMap((sign, place) => {
    const kind = isMixed(set) ? set.kindByPlace[place] : 0;
    const face = sign === "p" ? PUT_BACK : SIGNS.indexOf(signOf(set, kind, sign)) + 1;
    return sign === "x" ? [] : [MARKS_PER_KIND * kind + face];
  });
  return marks.sort((one, other) => one - other);
}

/**
 * Yield every way for so many dice to fall, whatever their order.
 * @param {number} dice
 * @returns {Generator<string>}
 */
function* fallsOf(dice, faces = "234615") {
  if (!dice) yield "";
  for (let first = 0; dice && first < faces.length; first++) {
    for (const rest of fallsOf(dice - 1, faces.slice(first))) yield faces[first] + rest;
  }
}

/**
 * Find a hold in any roll that has it. The other dice can only decide whether it is legal, not what it does.
 * @param {TurnState} state
 * @param {number[]} marks
 */
function holdWithMarks(state, marks) {
  const { kinds } = setOf(state).hands[state.hand - 1];
  const signs = kinds.map(() => "");
  for (const mark of marks) {
    const place = kinds.findIndex((kind, other) => kind === Math.floor(mark / MARKS_PER_KIND) && !signs[other]);
    if (place < 0) return undefined;
    signs[place] = mark % MARKS_PER_KIND === PUT_BACK ? "5" : SIGNS[(mark % MARKS_PER_KIND) - 1];
  }
  for (const fall of fallsOf(kinds.length - marks.length)) {
    const others = [...fall];
    const hold = holdsOf(state, signs.map((sign) => sign || others.pop()).join("")).find((legal) => isSameJson(legal.marks, marks));
    if (hold) return hold;
  }
  return undefined;
}

/**
 * Play some holds, such as 222,15, from the start of a turn. The scores count any secure straight already.
 * @param {TurnState} start
 * @param {string} kept
 */
export function afterKept(start, kept) {
  const parted = kept.trim().split(/\s*[,;/]\s*/);
  const areSpaced = parted.length === 1 && /\w\w\s+\w|\w\s+\w\w/.test(kept);
  let state = start;
  for (const typed of areSpaced ? parted[0].split(/\s+/) : parted) {
    const hold = holdWithMarks(state, marksOfHold(setOf(state), typed));
    if (!hold) throw new Refusal(`${typed} cannot be kept at that point, with ${inHand(setOf(state), state.hand)} rolled.`);
    const { total, wins } = withHold(state, hold);
    if (wins && !hold.secure) throw new Refusal(`${typed} has won the game already.`);
    state = { ...state, turn: total, hand: hold.hand, memory: hold.memory };
  }
  return state;
}

/**
 * Whether a turn can remember more than its total and its dice.
 * @param {RulesJson} rules
 */
export function turnRemembers(rules) {
  return rules.extend_sets || rules.confirm !== null;
}

/**
 * Find what a turn remembers, where its total and its dice leave no doubt. Otherwise refuse.
 * @param {TurnState} state
 */
export function memoryTold(state) {
  if (!state.turn || !turnRemembers(state.rules.json)) return BLANK;
  const [memory, ...others] = memoriesAt(state.rules, setIndex(state), state.hand, state.turn);
  if (others.length) throw new Refusal("Under these rules it matters which dice were set aside, so list them, like 222,15.");
  return memory;
}

/**
 * Write a turn's holds as `afterKept` reads them. It is empty if they are not needed, or are not the whole of the turn so far.
 * @param {TurnState} state
 * @param {string[]} keeps  the `keep` of each hold
 */
export function writtenKept(state, keeps) {
  if (!keeps.length || !turnRemembers(state.rules.json)) return "";
  const set = setOf(state);
  let reached = { ...state, turn: 0, hand: set.hands.length, memory: BLANK };
  const writeHolds = () => {
    const holds = [];
    for (const keep of keeps) {
      holds.push(writtenRoll(set, reached.hand, keep));
      reached = afterKept(reached, holds[holds.length - 1]);
    }
    return reached.turn === state.turn && reached.hand === state.hand ? holds.join() : "";
  };
  return unlessRefused(writeHolds, () => "");
}
