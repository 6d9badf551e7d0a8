// Name rules by their digest, just as `rules_id` in companion/data.py does.
import { RULEBOOK } from "../rulebook.js";
import { isSection } from "./dice-names.js";
/** @import { DieJson, RuleKey, RulesJson } from "./types.js" */

/**
 * Give the first 32 bits of the fractional part of some root of each of the first primes.
 * @param {(prime: number) => number} root
 * @param {number} count
 */
function rootsOfPrimes(root, count) {
  /** @type {number[]} */
  const primes = [];
  for (let number = 2; primes.length < count; number++) {
    if (primes.every((prime) => number % prime)) primes.push(number);
  }
  return primes.map((prime) => Math.floor((root(prime) % 1) * 2 ** 32));
}

/**
 * Digest a text by SHA-256 (FIPS 180-4). A browser withholds its own from a page that came over plain http,
 * as one from `farkle serve` does.
 * @param {string} text
 */
export function sha256(text) {
  const bytes = new TextEncoder().encode(text);
  const padded = new Uint8Array(64 * Math.ceil((bytes.length + 9) / 64));
  padded.set([...bytes, 0x80]);
  const message = new DataView(padded.buffer);
  message.setUint32(padded.length - 4, 8 * bytes.length);

  const turned = (/** @type {number} */ word, /** @type {number} */ bits) => (word >>> bits) | (word << (32 - bits));
  const constants = rootsOfPrimes(Math.cbrt, 64);
  const words = new Uint32Array(64);
  let digest = rootsOfPrimes(Math.sqrt, 8);
  for (let block = 0; block < padded.length; block += 64) {
    let state = digest;
    for (let round = 0; round < 64; round++) {
      if (round < 16) {
        words[round] = message.getUint32(block + 4 * round);
      } else {
        const [far, near] = [words[round - 15], words[round - 2]];
        const mixed = (turned(far, 7) ^ turned(far, 18) ^ (far >>> 3)) + (turned(near, 17) ^ turned(near, 19) ^ (near >>> 10));
        words[round] = words[round - 16] + words[round - 7] + mixed;
      }
      const [a, b, c, d, e, f, g, h] = state;
      const first = h + (turned(e, 6) ^ turned(e, 11) ^ turned(e, 25)) + ((e & f) ^ (~e & g)) + constants[round] + words[round];
      const second = (turned(a, 2) ^ turned(a, 13) ^ turned(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
      state = [(first + second) | 0, a, b, c, (d + first) | 0, e, f, g];
    }
    digest = digest.map((word, place) => (word + state[place]) >>> 0);
  }
  return digest.map((word) => word.toString(16).padStart(8, "0")).join("");
}

/**
 * Leave out each key that has its default.
 * @param {Record<string, any>} values
 * @param {Record<string, RuleKey>} keys
 * @returns {Record<string, any>}
 */
function withoutDefaults(values, keys) {
  const briefDie = (/** @type {DieJson} */ { name, weights, joker }) => ({ weights, ...(name && { name }), ...(joker && { joker }) });
  /** @type {Record<string, any>} */
  const brief = {};
  for (const [name, key] of Object.entries(keys)) {
    if (values[name] === undefined || values[name] === key.default) continue;
    if (key.kind === "section") brief[name] = withoutDefaults(values[name], key.keys);
    else if (key.kind === "diceSets") brief[name] = values[name].map((/** @type {DieJson[]} */ set) => set.map(briefDie));
    else brief[name] = values[name];
  }
  return brief;
}

/**
 * Write JSON as Python does with its keys sorted.
 * @param {unknown} value
 * @returns {string}
 */
function pythonJson(value) {
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(", ")}]`;
  if (!isSection(value)) return JSON.stringify(value);
  return `{${Object.keys(value).sort().map((key) => `"${key}": ${pythonJson(value[key])}`).join(", ")}}`;
}

/**
 * Digest some rules. Rules that were kept before a key was added keep their digest.
 * @param {RulesJson} rules
 */
export function rulesId(rules) {
  return sha256(pythonJson(withoutDefaults(rules, RULEBOOK.keys))).slice(0, 12);
}
