// Put numbers and faults into words.

/** A fault that the player can put right. Its message is meant for them. */
export class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string} key  of the rule at fault, if it is one, such as "scoring.straight"
   */
  constructor(message, key = "") {
    super(message);
    this.key = key;
  }
}

/**
 * Give the result of `act`, or if that throws a `Refusal`, the result of `refused`. Any other error is a bug, and is thrown on.
 * @template Result, Otherwise
 * @param {() => Result} act
 * @param {(refusal: Refusal) => Otherwise} refused
 */
export function unlessRefused(act, refused) {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return refused(error);
  }
}

const THOUSANDS = new Intl.NumberFormat("en-US");

/**
 * Write points as 4,200.
 * @param {number} points
 */
export function inPoints(points) {
  return THOUSANDS.format(points);
}

/**
 * Write "1 die" or "2 dice".
 * @param {number} count
 */
export function inDice(count) {
  return `${count} ${count === 1 ? "die" : "dice"}`;
}

/**
 * Write "1 game" or "3 games".
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Write a chance as 27.09%, or as "about 27%" if it is an estimate.
 * A doubt never shows as a certainty, nor a certainty as a doubt. This follows `percent` in text/phrases.py.
 * @param {number} chance
 * @param {boolean} exact
 */
export function inPercent(chance, exact) {
  if (!exact && chance > 0 && chance < 1) {
    if (chance < 0.01) return "under 1%";
    return chance > 0.99 ? "over 99%" : `about ${Math.round(100 * chance)}%`;
  }
  if (chance > 0 && chance < 1e-4) return "<0.01%";
  return chance > 0.9999 && chance < 1 ? ">99.99%" : `${(100 * chance).toFixed(2)}%`;
}

/**
 * Begin some words with a capital.
 * @param {string} words
 */
export function capitalised(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * Make a sentence of a message which has no capital and no full stop.
 * @param {string} words
 */
export function asSentence(words) {
  return capitalised(words) + (/[.!?]$/.test(words) ? "" : ".");
}
