// Read and write dice as people name them: odd:2,pie, weights such as 6-0-1-1-6-4, and / between seats.
// This follows pipeline/dice_names.py, whose patterns and catalogue it is given.
import { RULEBOOK } from "../rulebook.js";
import { inPoints, Refusal } from "../shared/words.js";
import { readSwitch } from "./reading.js";
/** @import { DieJson } from "./types.js" */

/**
 * Whether two values are alike throughout. Their keys must be in the same order, as those of checked rules are.
 * @param {unknown} one
 * @param {unknown} other
 */
export function isSameJson(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/**
 * Whether a value has keys of its own, as a section of a config does.
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isSection(value) {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/**
 * Match a whole text against one of Python's patterns, and give its named groups.
 * @param {string} pattern  its name
 * @param {string} text
 */
function diceMatch(pattern, text) {
  return new RegExp(`^(?:${RULEBOOK.dice.patterns[pattern]})$`).exec(text)?.groups;
}

/**
 * Read six weights, such as 6, 33.3 or 33.3%, and give the least whole numbers in the same proportion.
 * @param {unknown} given
 */
function wholeWeights(given) {
  if (!Array.isArray(given) || given.length !== 6) {
    throw new Refusal("A die needs six weights, for the faces 1 to 6, like 6-0-1-1-6-4.");
  }
  const texts = given.map((weight) => String(weight).trim());
  const weights = texts.map((text) => Number(text.replace(/%$/, "") || NaN));
  if (!weights.every(Number.isFinite)) throw new Refusal("A weight is a number or a percentage, such as 6 or 33.3%.");
  const millionths = weights.map((weight) => Math.round(weight * 1e6));
  if (Math.min(...millionths) < 0 || !millionths.some(Boolean)) throw new Refusal("A die’s weights cannot be negative, or all 0.");
  const sum = millionths.reduce((total, weight) => total + weight) / 1e6;
  if (texts.some((text) => text.includes("%")) && Math.abs(sum - 100) > 3) {
    throw new Refusal(`A die’s percentages add up to ${sum}, not 100.`);
  }
  /** @type {(one: number, other: number) => number} */
  const commonDivisor = (one, other) => (other ? commonDivisor(other, one % other) : one);
  const divisor = millionths.reduce(commonDivisor);
  const least = millionths.map((weight) => weight / divisor);
  if (Math.max(...least) > RULEBOOK.dice.mostWeight) {
    throw new Refusal(`A die’s weights can be ${inPoints(RULEBOOK.dice.mostWeight)} at the most.`);
  }
  return least;
}

/**
 * Reduce a name to what tells it from the others, so that "Devil's Head die" and "devils-head" are the same.
 * @param {string} name
 */
function plainDieName(name) {
  const spelt = name.toLowerCase().replace(/['’]/g, "").replaceAll("saint", "st").replaceAll("favor", "favour");
  const words = [...(spelt.match(/[a-z]+/g) ?? [])].filter((word) => !["the", "die", "dice", "of"].includes(word));
  return words.map((word) => word.replace(/s$/, "")).join("");
}

/**
 * Make a die of the catalogue.
 * @param {string} name
 * @returns {DieJson}
 */
export function listedDie(name) {
  const { weights, joker } = RULEBOOK.dice.catalogue[name];
  return { name, weights, joker };
}

/**
 * Give a die's short title, such as "Devil's head". One that the catalogue lacks keeps its name or weights.
 * @param {string} name
 */
export function dieTitle(name) {
  return RULEBOOK.dice.catalogue[name]?.title?.replace(/ die\b|^Die of /, "") ?? name;
}

/**
 * Read one die's name or weights.
 * @param {string} text  in lower case
 * @returns {DieJson}
 */
function readDie(text) {
  const own = diceMatch("ownWeights", text);
  // A hyphen parts two weights, and a second one is a minus sign.
  if (own) return { name: "", weights: wholeWeights(own.weights.replace(/([\d%])\s*-\s*/g, "$1 ").split(/\s+/)), joker: Boolean(own.joker) };
  if (/\d/.test(text)) throw new Refusal(`“${text}” cannot be read. Put commas between dice and a count after a colon, like odd:2,pie.`);
  const { catalogue, alsoOrdinary } = RULEBOOK.dice;
  const plain = plainDieName(text);
  if (alsoOrdinary.includes(plain)) return listedDie("ordinary");
  const name = Object.keys(catalogue).find((listed) => [listed, catalogue[listed].title].map(plainDieName).includes(plain));
  if (!name) throw new Refusal(`No die is called “${text}”. Name one from the list, or give six weights, like 6-0-1-1-6-4.`);
  return listedDie(name);
}

/**
 * Read a list of dice, such as "odd:2, Pie die, 6-0-1-1-6-4".
 * @param {string} line
 * @returns {DieJson[]}
 */
export function readDiceLine(line) {
  const { patterns, mostOfOne } = RULEBOOK.dice;
  const parts = line.toLowerCase().replace(new RegExp(patterns.dashes, "g"), "-").split(new RegExp(patterns.betweenDice));
  const items = parts.map((part) => part.trim().replace(/\s+/g, " ")).filter(Boolean);
  return items.flatMap((item) => {
    const counted = diceMatch("countFirst", item) ?? diceMatch("countAfterName", item) ?? diceMatch("countAfterWeights", item);
    const count = Number(counted?.count ?? 1);
    if (count > mostOfOne) throw new Refusal(`“${item}” is more than ${mostOfOne} dice.`);
    return new Array(count).fill(readDie(counted?.die ?? item));
  });
}

/**
 * Read one entry of a list of dice: a line, counts by name, or one die's fields.
 * @param {unknown} entry
 * @returns {DieJson[]}
 */
function readDiceEntry(entry) {
  if (typeof entry === "string") return readDiceLine(entry);
  const refusal = new Refusal("A die is a name, or six weights like 6-0-1-1-6-4.");
  if (!isSection(entry)) throw refusal;
  if (!["name", "weights", "joker"].some((field) => field in entry)) {
    return readDiceLine(Object.entries(entry).map((counted) => counted.join(":")).join());
  }
  const { name = "", weights, joker = false, ...others } = entry;
  if (Object.keys(others).length || typeof name !== "string" || !new RegExp(RULEBOOK.dice.patterns.name).test(name)) throw refusal;
  return [{ name, weights: wholeWeights(weights), joker: readSwitch(joker) }];
}

/**
 * Read `dice_sets`: a line of text, a list of dice, or a list with a set for each seat.
 * @param {unknown} given
 * @returns {DieJson[][]}
 */
export function readDiceSets(given) {
  if (typeof given === "string") return given.toLowerCase().split(new RegExp(RULEBOOK.dice.patterns.betweenSeats)).map(readDiceLine);
  if (!Array.isArray(given)) return [readDiceEntry(given)];
  const sets = given.map((entry) => [entry].flat().flatMap(readDiceEntry));
  if (given.some((entry) => Array.isArray(entry) || (typeof entry === "string" && entry.includes(",")))) return sets;
  const areAlike = sets.length > 2 && sets[0].length > 1 && sets.every((set) => isSameJson(set, sets[0]));
  if ((sets.length === 2 || areAlike) && sets.flat().length <= Number(RULEBOOK.keys.dice.most)) {
    const lines = sets.map((set) => writtenDiceSets([set]));
    throw new Refusal(`Write ${lines.join()} to give everybody all of these dice, or ${lines.join("/")} to give each seat its own.`);
  }
  return [sets.flat()];
}

/**
 * Give a die's name, or else its weights as they are typed.
 * @param {DieJson} die
 */
export function dieLabel({ name, weights, joker }) {
  return name || weights.join("-") + (joker ? "j" : "");
}

/**
 * Write a die so that it can be read again. A name that a config gave it cannot be, so its weights stand in.
 * @param {DieJson} die
 */
export function typedDie(die) {
  const isListed = Object.hasOwn(RULEBOOK.dice.catalogue, die.name) && isSameJson(die, listedDie(die.name));
  return dieLabel(isListed ? die : { ...die, name: "" });
}

/**
 * Write some sets as a line, such as odd:2,ordinary:4/pie:6. Fair dice make an empty line.
 * @param {DieJson[][] | null} sets
 * @param {(die: DieJson) => string} label
 */
export function writtenDiceSets(sets, label = dieLabel) {
  const lines = (sets ?? []).map((set) => {
    /** @type {{name: string, count: number}[]} */
    const runs = [];
    for (const name of set.map(label)) {
      if (runs.at(-1)?.name !== name) runs.push({ name, count: 0 });
      runs[runs.length - 1].count++;
    }
    return runs.map(({ name, count }) => (count > 1 ? `${name}:${count}` : name)).join();
  });
  return lines.join("/");
}
