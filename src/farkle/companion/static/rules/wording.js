// Put rules into plain words: the sentences of text/rules.py, and a player's name for each key.
import { RULEBOOK } from "../rulebook.js";
import { capitalised, counted, inPoints } from "../shared/words.js";
import { LIMITS } from "../solver-data.js";
import { spokenHold } from "../solver/dice.js";
import { badgeNames, whatBadgeDoes } from "./badge-names.js";
import { dieLabel, dieTitle } from "./dice-names.js";
import { rulesTitle } from "./known-rules.js";
import { ruleKey } from "./reading.js";
/** @import { DiceSet, Hold } from "../solver/dice.js" */
/** @import { DieJson, RulesJson } from "./types.js" */

/** @type {Record<string, string>} What the rules form calls each key, and each thing that cannot be combined. */
const RULE_LABELS = {
  target: "Play to",
  ending: "How does the game end?",
  rounds: "Number of rounds",
  dice: "Number of dice",
  dice_sets: "Special dice",
  badges: "Kingdom Come’s badges",
  opening: "Needed to open, or get on the board",
  min_bank: "Needed to bank any turn",
  bank_with_dice: "Dice that may be left unrolled when you bank",
  must_catch_up: "In the last round you must roll until you catch the leader",
  roll_hot_dice: "When every die has scored (hot dice), you must roll again",
  split_sets: "If you roll four 3s, you may keep three and roll the fourth again",
  must_hold_all: "Every die that scores must be set aside",
  extend_sets: "A later die can add to three of a kind",
  two_fives: "Two 5s may count as a 1, with one rolled again",
  wild_jokers: "A joker is any face, even alone",
  last_die_tries: "Tries for a last die",
  confirm: "Some combinations must be confirmed by rolling on",
  "confirm.after": "Which ones?",
  "confirm.points": "Points still to score",
  secure_straight: "1-2-3-4-5-6 is banked at once, safe from a farkle",
  piggyback: "The next player may take over your points and dice (piggybacking)",
  head_starts: "A player may get a head start",
  penalty: "Farkles in a row cost points, or wipe your score",
  "penalty.farkles": "How many in a row",
  "penalty.points": "Points lost",
  "penalty.floor": "Lowest score",
  score_cap: "Scores stop growing at",
  "scoring.straight": "Straight, 1 to 6",
  "scoring.low_straight": "Short straight, 1 to 5",
  "scoring.high_straight": "Short straight, 2 to 6",
  "scoring.full_house": "Full house",
  "scoring.custom.aabb": "Two pairs",
  "dice_sets that differ": "Each player has other dice",
  "dice_sets that have a joker": "A die has a joker",
  "ending: exact-target": "The target must be hit exactly",
  "ending: play-off": "A play-off",
  "ending: rounds": "A fixed number of rounds",
  "split_sets: no": "Dice that are alike are kept all or none",
};

/**
 * Give a player's name for a key, such as "scoring.straight". An unknown one stays as it is.
 * @param {string} path
 */
export function ruleLabel(path) {
  if (Object.hasOwn(RULE_LABELS, path)) return RULE_LABELS[path];
  return path.startsWith("scoring.") && ruleKey(path) ? RULEBOOK.wording.combinations[path.slice("scoring.".length)] : path;
}

/**
 * Find the lowest score that a player on the board can have after so many turns, if the penalty has no floor.
 * This follows `least_after` in kernels/game/rules.py.
 * @param {RulesJson} rules
 * @param {number} turns
 */
export function leastAfter({ penalty, opening, secure_straight: hasSecureStraight }, turns) {
  if (!penalty) return 0;
  const first = hasSecureStraight ? 0 : opening;
  return first - Math.floor(Math.max(turns - (first ? 1 : 0), 0) / penalty.farkles) * penalty.points;
}

/**
 * List what a sentence or a conflict can name, as `_facts` in text/rules.py does.
 * @param {RulesJson} rules
 */
export function factsOfRules(rules) {
  const { combinations, diceInWords } = RULEBOOK.wording;
  const facts = { ...rules };
  for (const section of ["penalty", "confirm", "scoring"]) {
    for (const [key, value] of Object.entries(rules[section] ?? {})) facts[`${section}_${key}`] = value;
  }
  [facts.first_set, facts.second_set] = (rules.dice_sets ?? []).map((/** @type {DieJson[]} */ set) => set.map(dieLabel).join(", "));
  [facts.first_badge, facts.second_badge] = badgeNames(rules).map((name, seat, names) =>
    name === "none" ? "" : `${LIMITS.badges[name].title}, ${whatBadgeDoes(names, seat)}`,
  );
  facts.all_dice = diceInWords[rules.dice];
  facts.has_joker = (rules.dice_sets ?? []).flat().some((/** @type {DieJson} */ die) => die.joker);
  facts.has_unlike_dice = rules.dice_sets?.length > 1;
  facts.something_scores = Object.values(rules.scoring).some(Boolean);
  facts.least_in_rounds = rules.rounds && rules.penalty ? leastAfter(rules, rules.rounds) : null;
  facts.limits_dice_left = rules.bank_with_dice !== null;
  facts.to_confirm = rules.confirm?.after.map((/** @type {string} */ key) => combinations[key].toLowerCase()).join(" or ");
  return facts;
}

/**
 * Test a condition, as `is_met` in kernels/game/conflicts.py does.
 * @param {string} condition
 * @param {Record<string, any>} facts
 * @returns {boolean}
 */
export function conditionHolds(condition, facts) {
  if (condition.startsWith("not ")) return !conditionHolds(condition.slice("not ".length), facts);
  const [name, sign, other] = condition.split(/([=<])/);
  if (sign === "<") return facts[name] !== null && facts[name] < facts[other];
  return sign ? String(facts[name]) === other : Boolean(facts[name]);
}

/**
 * Put facts in the place of their names in braces.
 * @param {string} words
 * @param {Record<string, any>} facts
 */
export function withFacts(words, facts) {
  return words.replace(/\{(\w+)\}/g, (_, name) => (typeof facts[name] === "number" ? inPoints(facts[name]) : facts[name]));
}

/**
 * Say what a combination is worth.
 * @param {number | string | (number | string)[]} worth
 * @returns {string}
 */
export function worthInWords(worth) {
  if (typeof worth === "string") return RULEBOOK.wording.phrases.win;
  if (typeof worth === "number") return inPoints(worth);
  if (new Set(worth).size === 1) return worthInWords(worth[0]);
  return worth.map((each, place) => `${place + 1}s ${worthInWords(each)}`).join(", ");
}

/**
 * Whether some rules have enough dice for a key of `scoring`.
 * @param {string} key
 * @param {number} dice
 */
export function canBeRolled(key, dice) {
  return dice === RULEBOOK.keys.dice.most || !RULEBOOK.wording.takesSix.includes(key);
}

/**
 * Say some rules as `farkle rules show` does.
 * @param {RulesJson} rules
 */
export function describeRules(rules) {
  const { sentences, combinations, phrases } = RULEBOOK.wording;
  const facts = factsOfRules(rules);
  const holds = (/** @type {string} */ condition) => conditionHolds(condition, facts);
  const said = sentences.filter(({ when, unless }) => when.every(holds) && !unless.some(holds));

  /** @type {[string, string][]} */
  const scoring = [];
  const { custom, ...named } = rules.scoring;
  for (const [key, worth] of Object.entries(named)) {
    const name = key === "nothing" ? capitalised(withFacts(phrases.nothing, facts)) : combinations[key];
    if (worth && canBeRolled(key, rules.dice)) scoring.push([name, worthInWords(worth)]);
  }
  for (const pattern of Object.keys(custom ?? {}).sort()) {
    const name = withFacts(phrases[pattern] ?? (/^\d+$/.test(pattern) ? phrases.faces : phrases.letters), { pattern: [...pattern].join("-") });
    if (pattern.length <= rules.dice) scoring.push([name, worthInWords(custom[pattern])]);
  }
  return { sentences: said.map(({ words }) => withFacts(words, facts)), scoring };
}

/**
 * Put a hold's dice into words, as `spokenHold` does, but with the titles of dice that differ.
 * @param {DiceSet} set
 * @param {Hold} hold
 */
export function holdInWords(set, hold) {
  return spokenHold({ ...set, kinds: set.kinds.map((kind) => ({ ...kind, name: dieTitle(kind.name) })) }, hold);
}

/**
 * Put a player's loaded dice and badge into words, such as "2 × Odd, Pie + Gold Warlord".
 * @param {string[]} dice  their names or weights
 * @param {string} badge  its name
 */
export function equipmentInWords(dice, badge = "none") {
  const loaded = [...new Set(dice)].filter((name) => name !== "ordinary").map((name) => {
    const count = dice.filter((other) => other === name).length;
    return (count > 1 ? `${count}\u00a0×\u00a0` : "") + dieTitle(name);
  });
  return (loaded.join(", ") || "ordinary dice") + (badge === "none" ? "" : ` + ${LIMITS.badges[badge]?.title ?? badge}`);
}

/**
 * Say how long a game is: "to 10,000", or "over 10 rounds".
 * @param {RulesJson} rules
 */
export function lengthInWords({ rounds, target }) {
  return rounds ? `over ${counted(rounds, "round")}` : `to ${inPoints(target)}`;
}

/**
 * Say in a line what tells a game from others under rules of the same name: its length, and who had which dice and badge.
 * @param {{rules: RulesJson, rulesName: string, names: string[], starter?: number}} game
 */
export function describeMatch({ rules, rulesName, names, starter = 0 }) {
  const sets = /** @type {DieJson[][]} */ (rules.dice_sets ?? [[]]).map((set) => set.map(dieLabel));
  const [first, second] = badgeNames(rules).map((badge, seat) => equipmentInWords(sets[seat] ?? sets[0], badge));
  const parts = [`${rulesTitle(rulesName)} ${lengthInWords(rules)}`];
  if (first !== second) parts.push(...[first, second].map((words, seat) => `${names[(starter + seat) % names.length]}: ${words}`));
  else if (rules.dice_sets || rules.badges) parts.push(first);
  return parts.join(" · ");
}
