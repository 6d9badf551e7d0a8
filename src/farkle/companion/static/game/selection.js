// Judge the dice that a player selects from a roll on screen: which hold they are, or why they are none.
import { holdInWords } from "../rules/wording.js";
import { inPoints } from "../shared/words.js";
import { asRolled, marksOf, putsBack, scoringHolds, takeOut } from "../solver/dice.js";
import { afterBank, afterFarkle, chasersOf, holdsOf, leadOf, turnsLeft, withHold } from "../solver/turn.js";
import { diceOf, stateOf } from "./game.js";
/** @import { Hold } from "../solver/dice.js" */
/** @import { Rules } from "../solver/rules.js" */
/** @import { Move, TurnState } from "../solver/turn.js" */
/** @import { Game, Step } from "./game.js" */

/**
 * Make the step of a move, or of a reply to an offer.
 * @param {Move} move
 * @param {string} roll  none, for a reply
 * @returns {Step}
 */
export function stepOf({ hold, then, turn }, roll) {
  if (then === "farkle") return { kind: "farkle", roll };
  return roll ? { kind: "move", roll, keep: hold.keep, then } : { kind: "reply", takes: turn > 0 };
}

/**
 * Give a bank without putting a 5 back, where that makes no difference. It does if the dice left are offered to the next player.
 * @template {Move} Given
 * @param {Rules} rules
 * @param {Move[]} moves  all that are legal
 * @param {Given} move
 * @returns {Given}
 */
export function plainMove(rules, moves, move) {
  if (move.then !== "bank" || rules.piggyback || !putsBack(move.hold)) return move;
  const twin = moves.find(({ hold, then }) => then === "bank" && String(hold.marks) === String(asRolled(move.hold)));
  return twin && twin.turn === move.turn ? { ...move, hold: twin.hold } : move;
}

/**
 * Find a hold's dice among some places of the roll.
 * @param {Game} game
 * @param {string} roll
 * @param {Hold} hold
 * @param {number[]} among
 */
export function placesOfHold(game, roll, hold, among = [...roll].map((_, place) => place)) {
  const [rolled, wanted] = [marksOf(diceOf(game), game.hand, roll), asRolled(hold)];
  return among.filter((place) => takeOut(wanted, rolled[place]));
}

/**
 * Whether some places of a roll have just the dice of a hold.
 * @param {Game} game
 * @param {string} roll
 * @param {Hold} hold
 * @param {number[]} places
 */
export function isHoldAt(game, roll, hold, places) {
  return hold.marks.length === places.length && placesOfHold(game, roll, hold, places).length === places.length;
}

/**
 * Judge some selected dice. They are two holds if one of their 5s may be put back. If they are none, `why` says
 * what to do, and `spare` has the places of any that cannot be kept, whatever else is added.
 * @param {Game} game
 * @param {string} roll  a whole one that scores
 * @param {number[]} places
 * @returns {{holds: Hold[], spare: number[], why: string}}
 */
export function judgeSelection(game, roll, places) {
  const [set, legal] = [diceOf(game), holdsOf(stateOf(game), roll)];
  const shared = (/** @type {Hold} */ hold) => placesOfHold(game, roll, hold, places);
  const isSelected = (/** @type {Hold} */ hold) => isHoldAt(game, roll, hold, places);
  if (!places.length || legal.some(isSelected)) return { holds: legal.filter(isSelected), spare: [], why: "" };
  const [nearest] = legal.sort((a, b) => shared(b).length - shared(a).length || a.marks.length - b.marks.length || Number(putsBack(a)) - Number(putsBack(b)));
  const spare = places.filter((place) => !shared(nearest).includes(place));
  const scoring = scoringHolds(game.rules, set, game.hand, roll, game.memory);
  const idle = spare.filter((place) => scoring.every((hold) => !placesOfHold(game, roll, hold, [place]).length));
  let why = spare.length ? "These dice do not all score together." : `These can be kept only as part of ${holdInWords(set, nearest)}.`;
  if (!spare.length && game.rules.json.must_hold_all) why = `Every die that scores must be kept: ${holdInWords(set, nearest)}.`;
  if (idle.length) why = `A ${[...new Set(idle.map((place) => roll[place]))].sort().join(" or ").replace("j", "joker")} scores nothing here.`;
  else if (spare.length && game.rules.exactTarget) why = `These dice would pass the target of ${inPoints(game.rules.target)}, which must be hit exactly.`;
  return { holds: [], spare, why };
}

/**
 * Find the score below which a bank loses for certain, or null if there is none. A player who is alone has only a record to miss.
 * @param {TurnState} state
 */
function leastToWin(state) {
  const { rules, seats: [own, ...others] } = state;
  if (rules.isPlayOff && chasersOf(state).length) return null; // a new leader would give the mover another turn
  if (turnsLeft(rules, own) !== 1 || !others.length) return leadOf(state);
  return Math.max(...others.map((seat) => (turnsLeft(rules, seat) ? afterFarkle(rules, seat) : seat).score));
}

/**
 * Warn of a bank that loses the game for certain, or give "".
 * @param {Game} game
 * @param {Hold} hold
 */
export function bankWarning(game, hold) {
  const state = stateOf(game);
  const { seat, total, wins } = withHold(state, hold);
  const [score, lead] = [afterBank(game.rules, seat, total).score, leastToWin(state)];
  return lead !== null && score < lead && !wins ? `Banking now loses the game: it leaves you on ${inPoints(score)}, short of ${inPoints(lead)}.` : "";
}
