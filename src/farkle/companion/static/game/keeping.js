// Keep the games, and whatever has been half entered, in the browser's storage.
/* exported STORAGE_KEY, loadKept, saveKept, replayed */
"use strict";

/**
 * @typedef {object} KeptGame  A game is its setup and its steps. Everything else is worked out from them.
 * @property {string} rulesId
 * @property {Setup} setup
 * @property {Step[]} steps
 * @property {string} roll  the dice tapped so far
 * @property {string} total  the turn's total, as far as it has been typed
 * @property {boolean[]} byTotal  for each player, whether their turns are entered as a total
 */

/**
 * @typedef {object} Kept
 * @property {number} format
 * @property {KeptGame[]} games  the one in play first
 * @property {Setup | null} setup  the form's entries, while it is open
 */

const FORMAT = 1;

/** @type {Record<string, object>} One step of each kind, to check the kept ones against. */
const SAMPLE_STEPS = {
  move: { roll: "", keep: "", then: "" },
  total: { points: 0 },
  reply: { takes: true },
  farkle: { roll: "" },
};

// Storage belongs to a whole site, which may have other exports in other folders.
const STORAGE_KEY = `farkle-companion ${new URL(".", location.href).pathname}`;

/**
 * Whether a value has every key of a sample, with the same types. Each item of a list must be like the sample's first.
 * @param {any} value
 * @param {any} sample
 * @returns {boolean}
 */
function isLike(value, sample) {
  if (Array.isArray(sample)) return Array.isArray(value) && value.every((item) => isLike(item, sample[0]));
  if (typeof sample !== "object") return typeof value === typeof sample;
  return typeof value === "object" && value !== null && Object.keys(sample).every((key) => isLike(value[key], sample[key]));
}

/**
 * Play a kept game again: give the game at its start and after each step. Throws a `Refusal` if that cannot be done.
 * @param {KeptGame} kept
 */
function replayed({ rulesId, setup, steps, roll }) {
  const rules = [rulesOf(setup), ...OFFER.rules].find((known) => known?.id === rulesId);
  if (!rules) {
    throw new Refusal(`That game’s rules, “${setup.rules}”, have changed or gone from this page, so it cannot go on.`);
  }
  try {
    const start = readSetup(setup, rules).game;
    if (!start?.seats[start.mover] || !steps.every((step) => isLike(step, SAMPLE_STEPS[step.kind]))) throw new Refusal();
    const games = [start];
    for (const step of steps) games.push(afterStep(games[games.length - 1], step));
    if (!couldBeTapped(games[games.length - 1], roll)) throw new Refusal();
    return games;
  } catch {
    throw new Refusal("The game kept in this browser is damaged. Enter its scores to carry on.");
  }
}

/**
 * Read what is kept, or null if nothing is. Throws a `Refusal` if it cannot be used.
 * @returns {Kept | null}
 */
function loadKept() {
  let kept;
  try {
    kept = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "null");
  } catch (error) {
    if (!(error instanceof SyntaxError)) return null; // storage is switched off, which `saveKept` reports
  }
  if (kept === null) return null;
  if (kept?.format > FORMAT) {
    throw new Refusal("A newer version of this page kept the games here. Reload with a connection, or start a game to replace them.");
  }
  const setup = blankSetup("", [""]);
  const game = { rulesId: "", setup, steps: [{ kind: "" }], roll: "", total: "", byTotal: [true] };
  if (!isLike(kept, { format: FORMAT, games: [game] }) || !(kept.setup === null || isLike(kept.setup, setup))) {
    throw new Refusal("What this browser kept is damaged and cannot be read. Starting a game replaces it.");
  }
  return kept;
}

/**
 * Write everything to the storage, and say whether that worked.
 * @param {Kept} kept
 */
function saveKept(kept) {
  try {
    localStorage.setItem(STORAGE_KEY, JSON.stringify(kept));
    return true;
  } catch {
    return false;
  }
}
