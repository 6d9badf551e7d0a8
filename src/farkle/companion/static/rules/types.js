// The shapes of rules, and of what companion/rulebook.py tells the page about them.

/** @typedef {{name: string, weights: number[], joker: boolean}} DieJson */

/** @typedef {Record<string, any>} RulesJson  Checked rules with every key, as Python's `Rules.model_dump` gives them. */

/** @typedef {Record<string, any>} TypedRules  Rules as a config has them, which nobody has checked yet. */

/**
 * @typedef {object} NamedRules
 * @property {string} name
 * @property {RulesJson} rules
 * @property {string} [title]  only a preset has one
 * @property {Record<number, string> | null} [opponents]  the titles of a video game's opponents, by the target that they play to
 */

/**
 * @typedef {object} RuleKey  What one key of the rules takes.
 * @property {"points" | "count" | "switch" | "byFace" | "section" | "ending" | "diceSets" | "badges" | "patterns" | "combinations"} kind
 * @property {any} [default]  missing if the key is required
 * @property {number} least  of a number
 * @property {number | null} most
 * @property {string[]} [words]  that a switch takes besides yes and no
 * @property {boolean} [mayWin]  `win` may stand for the points
 * @property {boolean} [mayMultiply]  so may a multiple of the triple, like 2x
 * @property {Record<string, RuleKey>} keys  of a section
 */

/**
 * @typedef {object} Wording  See text/rules.py.
 * @property {{words: string, when: string[], unless: string[]}[]} sentences
 * @property {Record<string, string>} combinations  the name of each key of `scoring`
 * @property {string[]} takesSix  those that five dice cannot make
 * @property {Record<number, string>} diceInWords
 * @property {Record<string, string>} phrases
 */

/**
 * @typedef {object} DiceNaming  See pipeline/dice_names.py.
 * @property {Record<string, {title: string, weights: number[], joker: boolean}>} catalogue
 * @property {string[]} alsoOrdinary  other names for an ordinary die
 * @property {number} mostOfOne  the largest count after a name
 * @property {number} mostWeight
 * @property {Record<string, string>} patterns
 */

/**
 * @typedef {object} Rulebook  The global RULEBOOK.
 * @property {number} step  that all points are multiples of
 * @property {number} maxSeats
 * @property {number} maxScore
 * @property {number} maxTurn
 * @property {Record<string, RuleKey>} keys  in the order in which they are read
 * @property {string[]} endings
 * @property {{key: string, when: string[], words: string}[]} conflicts  see `Conflict` in kernels/game/conflicts.py
 * @property {NamedRules[]} presets
 * @property {NamedRules[]} offered  by this export or server, the default first
 * @property {DiceNaming} dice
 * @property {{spellings: Record<string, string>, notModelled: string}} badges  see kernels/game/badges.py
 * @property {Wording} wording
 */

export {};
