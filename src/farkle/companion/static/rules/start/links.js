// Read and write the page's links: to a position, or to some rules alone. docs/app-developers.md lists their parameters.
import { roundOf } from "../../game/ending.js";
import { RULEBOOK } from "../../rulebook.js";
import { unlessRefused } from "../../shared/words.js";
import { isMixed, isWhole } from "../../solver/dice.js";
import { seatMatters, setOf, usesLeft } from "../../solver/turn.js";
import { nearestRules, readChanges, withChanges } from "../changes.js";
import { writtenDiceSets } from "../dice-names.js";
import { keepSharedRules, LONGEST_RULES_NAME, rulesNamed, shippedRules } from "../known-rules.js";
import { readRules, ruleKey } from "../reading.js";
import { ruleLabel } from "../wording.js";
import { writtenHand, writtenRoll } from "./dice-notation.js";
import { blankEntrant, blankSetup, setupWithRules } from "./entries.js";
import { writtenKept } from "./so-far.js";
/** @import { TurnState } from "../../solver/turn.js" */
/** @import { RulesJson } from "../types.js" */
/** @import { Entrant, Setup } from "./entries.js" */

const POSITION_PARAMETERS = ["scores", "turn", "kept", "roll", "mover", "round", "offer"];
const RULES_PARAMETERS = ["rules", "set", "name", "dice_sets", "target"];
const ALL_PARAMETERS = ["begin", ...RULES_PARAMETERS, ...POSITION_PARAMETERS, "farkles", "uses", "on_board", "dice"];

const CUT_SHORT = "This link has been cut short, so some of its rules or scores may be missing. Ask for it again.";

/**
 * Spell a link's parameters as the page does. Mail may have put `&amp;` for each `&`, and a person may type `On-Board`.
 * @param {URLSearchParams} query
 */
export function plainQuery(query) {
  const plain = (/** @type {string} */ key) => key.toLowerCase().replace(/^(amp;)+/, "").replaceAll("-", "_");
  return new URLSearchParams([...query].map(([key, value]) => [plain(key), value]));
}

/**
 * Say why a link may not mean what its sender meant, or give "". The page's own links have `begin` first and `end` last.
 * Parameters that are nothing like the page's are let through, since mail and chat apps add their own.
 * @param {URLSearchParams} query
 */
function doubtAboutLink(query) {
  if (query.has("begin") && !query.has("end")) return CUT_SHORT;
  for (const [key, value] of query) {
    if (!key || ALL_PARAMETERS.includes(key)) continue;
    const meant = ALL_PARAMETERS.find((name) => name.startsWith(key));
    if (meant && !value) return CUT_SHORT;
    if (meant && key.length > 3) return `This link has “${key}”, which should be “${meant}”.`; // an app may add s=20
    if (ruleKey(key)) return `This link has “${key}=”, which should be “set=${key}=”.`;
  }
  return "";
}

/**
 * Whether a link passes some rules on, and is not to a position.
 * @param {URLSearchParams} query
 */
export function sharesRules(query) {
  return (query.has("set") || query.has("name")) && !POSITION_PARAMETERS.some((key) => query.has(key));
}

/**
 * Give a setup the rules of a link, or else the reason why they cannot be read. Rules that are passed on by name are kept.
 * @param {Setup} setup
 * @param {URLSearchParams} query
 * @returns {Setup}
 */
function withRulesOfLink(setup, query) {
  const text = (/** @type {string} */ key) => query.get(key)?.trim() ?? "";
  const baseName = text("rules") || setup.rules;
  const base = rulesNamed(baseName);
  if (!base) return { ...setup, rules: baseName };
  const read = () => {
    const changes = readChanges(query.getAll("set"));
    // The rules' own dice are not read again, since a config may have given them names that only it knows.
    if (![writtenDiceSets(base.rules.dice_sets), ""].includes(text("dice_sets"))) changes.push(["dice_sets", text("dice_sets")]);
    return readRules(withChanges(base.rules, changes));
  };
  const rules = unlessRefused(read, ({ key, message }) => `The link’s rules cannot be used. ${ruleLabel(key)}: ${message}`);
  if (typeof rules === "string") return { ...setup, rules: "", linkFault: rules };
  const name = text("name").slice(0, LONGEST_RULES_NAME);
  const isToKeep = name && sharesRules(query) && !rulesNamed(name, shippedRules());
  const linked = setupWithRules(setup, isToKeep ? keepSharedRules({ name, rules }) : { name: name || base.name, rules }, "changed");
  const hasOtherTarget = text("target") && text("target") !== String(rules.target);
  const isForOtherSeats = rules.dice_sets?.length > 1 && setup.players.length > 2; // a match would give them all the first set
  return hasOtherTarget && !isForOtherSeats ? { ...linked, isChanged: true, target: text("target") } : linked;
}

/**
 * Fill in a setup from a link's parameters. It is null if the link has none of them.
 * @param {URLSearchParams} query
 * @param {Setup} otherwise  for the players, if the link only passes rules on or is in doubt
 * @returns {Setup | null}
 */
export function setupOfLink(query, otherwise) {
  const linkFault = doubtAboutLink(query);
  if (linkFault) return { ...otherwise, rules: "", linkFault };
  if (![...POSITION_PARAMETERS, ...RULES_PARAMETERS].some((key) => query.has(key))) return null;
  if (sharesRules(query)) {
    const setup = blankSetup(otherwise.players.map(({ name }) => name));
    return withRulesOfLink(otherwise.isAlone ? { ...setup, isAlone: true, rollsDice: otherwise.rollsDice } : setup, query);
  }
  const text = (/** @type {string} */ key) => query.get(key)?.trim() ?? "";
  const list = (/** @type {string} */ key) => text(key).split(/[\s,]+/);
  // Commas part the scores unless something else does.
  const parted = text("scores").split(/\s*[;/]\s*|,?\s+/);
  const scores = parted.length > 1 ? parted : text("scores").split(",");
  /** @type {Entrant[]} */
  const players = scores.map((score, place) => ({
    ...blankEntrant(place ? "" : "You"),
    score,
    farkles: list("farkles")[place] ?? "",
    uses: list("uses")[place] ?? "",
    onBoard: /^(y|yes|t|true|on|1)$/i.test(list("on_board")[place] ?? ""),
  }));
  if (!text("scores")) players.push(blankEntrant());
  const seat = Number(text("mover") || (players.length === 1 ? 1 : NaN)); // counted from 1
  const starter = players[seat - 1] ? String((players.length + 1 - seat) % players.length) : "";
  const turnSoFar = { round: text("round"), offer: text("offer"), turn: text("turn"), dice: text("dice"), kept: text("kept"), misses: text("misses"), roll: text("roll") };
  return withRulesOfLink({ ...blankSetup(), players, underWay: true, starter, ...turnSoFar }, query);
}

/**
 * Write some rules as a link's parameters. They build on a preset, so the link outlasts whatever else the page offers.
 * @param {RulesJson} rules
 * @param {string} name
 */
export function rulesQuery(rules, name) {
  const presets = shippedRules().filter((named) => RULEBOOK.presets.includes(named));
  const nearest = nearestRules(rules, presets);
  const query = new URLSearchParams({ rules: nearest.name });
  for (const [path, value] of nearest.changes) query.append("set", `${path}=${typeof value === "string" ? value : JSON.stringify(value)}`);
  if (name !== nearest.name) query.set("name", name);
  return query;
}

/**
 * Write a link's parameters, between the two that show it to be whole, and with the signs that need no escaping left readable.
 * @param {URLSearchParams} query
 */
export function queryText(query) {
  return `begin=1&${query}&end=1`.replace(/%(2C|2F|3A|3D)/g, (escaped) => decodeURIComponent(escaped));
}

/**
 * Write a position as a link's parameters.
 * @param {TurnState} state
 * @param {string} roll  as far as it has been tapped
 * @param {RulesJson} json
 * @param {string} rulesName
 * @param {string[]} keeps  the `keep` of each hold of this turn
 */
export function linkTo(state, roll, json, rulesName, keeps = []) {
  const { rules, seats, mover, turn, hand, misses, offer } = state;
  const set = setOf(state);
  const query = rulesQuery(json, rulesName);
  query.set("scores", seats.map((seat) => seat.score).join());
  if (rules.penalty) query.set("farkles", seats.map((seat) => seat.farkles).join());
  if (rules.penalty && rules.opening) query.set("on_board", seats.map((seat) => (seat.onBoard ? "yes" : "no")).join());
  if (seatMatters(rules)) query.set("mover", String(mover + 1));
  if (rules.rounds) query.set("round", String(roundOf(seats[0])));
  if (rules.mostUses) query.set("uses", usesLeft(state).join());
  if (offer) query.set("offer", `${offer.total}/${writtenHand(set, offer.hand)}`);
  const kept = writtenKept(state, keeps);
  if (kept) {
    query.set("kept", kept);
  } else if (turn) {
    query.set("turn", String(turn));
    query.set("dice", writtenHand(set, hand));
  }
  if (misses) query.set("misses", String(misses));
  if (isMixed(set) ? isWhole(set, hand, roll) : roll) query.set("roll", writtenRoll(set, hand, roll));
  return queryText(query);
}
