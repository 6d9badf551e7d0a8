// Extend a turn's graph with the uses of a badge, as further layers of states. This follows kernels/game/use_layers.py.
//
// Each count of uses left has a layer with the ordinary states, and spending a use is an option into the layers below.
// Between two such layers lie the *midway* states, in which a use has been spent and its effect is still to come: some
// dice are about to be rolled again, or the turn is about to be banked.
//
// With badges a turn remembers nothing, so an ordinary state is a hand. And more points are always better, so a choice
// has only the richest of its options to each state. A roll is its marks, ascending.
import { LIMITS } from "../../solver-data.js";
import { handOf, kindOfMark, MARKS_PER_KIND } from "../dice.js";
import { FARKLED, forEachRoll, gainOf, graphOf, onwardOf, optionsIn, PER_GAIN, WON } from "../graph.js";
import { remembered } from "../rules.js";
import { FACES } from "../scoring.js";
import { BLANK } from "../step.js";
import { picksOf, usesOn } from "../uses.js";
import { richestChoices } from "./comparisons.js";
/** @import { DiceSet } from "../dice.js" */
/** @import { Choice, Graph, UseLayer } from "../graph.js" */
/** @import { Rules } from "../rules.js" */
/** @import { Use } from "../uses.js" */

/** @typedef {Omit<Use, "dice">} Effect  What a use leads to, whichever dice it acted on. */

/**
 * Count a badge's ways to keep some dice of a roll and roll the others again, as far as they are told apart.
 * Rolls of more than `mostToldApart` dice would pass the limit, so those that show the same faces count as one.
 * @param {DiceSet} set
 */
export function rerollsOf(set) {
  return remembered(set, "rerolls", () => {
    let ways = 0;
    for (const kinds of set.hands.map((hand) => [...hand.kinds].sort())) {
      for (const again of picksOf(kinds, set.badge.mostDice)) {
        const staying = set.kinds.map((_, kind) => kinds.filter((each) => each === kind).length - again.filter((each) => each === kind).length);
        ways += staying.reduce((product, alike) => product * rollsOfAlike(alike), 1);
      }
      if (ways > LIMITS.maxRerolls) return { ways, mostToldApart: kinds.length - 1 };
    }
    return { ways, mostToldApart: Infinity };
  });
}

/**
 * Count the rolls of so many dice that are not told apart.
 * @param {number} dice
 * @returns {number}
 */
function rollsOfAlike(dice) {
  return dice ? (rollsOfAlike(dice - 1) * (FACES.length + dice - 1)) / dice : 1;
}

/** @param {number} mark */
function faceOfMark(mark) {
  return mark % MARKS_PER_KIND;
}

/** The graphs of one seat's turns, one for each layer. Each graph's states are the first of the next one's. */
class UseLayers {
  /**
   * @param {Rules} rules
   * @param {number} place  in `Rules.sets`
   */
  constructor(rules, place) {
    const { set, largestGain } = (this.plain = graphOf(rules, place));
    this.rules = rules;
    this.set = set;
    this.mostToldApart = rerollsOf(set).mostToldApart;
    /** Any more than a gain that is sure to win counts as that. */
    this.largestGain = Math.min(set.badge.lastHoldTimes * largestGain, Math.max(rules.target, rules.minBank) / rules.step);
    /** [hand - 1] */
    this.rolls = set.hands.map((_, index) => this.rollsOf(index + 1));
    /** @type {Map<string, {place: number, use: Effect}>} The midway states of a layer, by `keyOf`. */
    this.midwayStates = this.findMidwayStates();
    /** @type {Graph[]} Every layer, from the lowest. */
    this.every = [];
    /** @type {Graph[]} [uses left] */
    this.ordinary = [];
    /** @type {Graph[]} [uses left]; none if a use changes a die */
    this.midway = [];
    for (let uses = 0; uses <= set.badge.uses; uses++) {
      this.addOrdinaryLayer(uses);
      if (uses < set.badge.uses && this.midwayStates.size) this.addMidwayLayer(uses);
    }
  }

  /**
   * List a hand's rolls with their chances. Where a use depends only on the holds, one roll stands for all with the same.
   * @param {number} hand
   */
  rollsOf(hand) {
    const kinds = [...this.set.hands[hand - 1].kinds].sort();
    /** @type {{marks: number[], chance: number}[]} */
    const rolls = [];
    forEachRoll(this.set, kinds, (faces, chance) => rolls.push({ marks: faces.map((face, die) => MARKS_PER_KIND * kinds[die] + face), chance }));
    if (!["revive", "bank"].includes(this.set.badge.effect)) return rolls;
    return this.plain.choices[hand - 1].map(({ rolls: alike = [], chance }) => ({ marks: rolls[alike[0]].marks, chance }));
  }

  /**
   * List a roll's options if no use is left.
   * @param {number[]} roll
   */
  plainOptions(roll) {
    return remembered(this, `plain ${roll}`, () => {
      const kinds = roll.map(kindOfMark);
      const hand = remembered(this, `hand ${kinds}`, () => handOf(this.set, kinds));
      return this.plain.optionsOfRoll[hand - 1](roll.map(faceOfMark));
    });
  }

  /**
   * Give the points of the richest hold among some dice; 0 if there is none.
   * @param {number[]} dice
   */
  richest(dice) {
    return gainOf(this.plainOptions(dice).at(-1) ?? 0) * this.rules.step;
  }

  /**
   * List a roll's uses. Of those that bank, only the one with the richest hold can be the best.
   * @param {number[]} roll
   */
  usesOf(roll) {
    return usesOn(this.set, roll, this.plainOptions(roll).length ? [{ marks: [], points: this.richest(roll) }] : []);
  }

  /**
   * Name a roll by what tells its uses from those of other rolls: its marks, or just its faces.
   * @param {number[]} roll
   */
  seen(roll) {
    return String(roll.length <= this.mostToldApart ? roll : roll.map(faceOfMark).sort());
  }

  /**
   * Name the midway state that a use leads to.
   * @param {Effect} use
   */
  keyOf({ showing, again }) {
    if (showing.length + again.length <= this.mostToldApart) return `${showing} and kinds ${again}`;
    return `${showing.map(faceOfMark).sort()} and ${again.length} dice`;
  }

  /** Find a use for each midway state. Where rolls go by their faces, the likeliest roll of the likeliest hand stands for all. */
  findMidwayStates() {
    const [states, likeliest] = [new Map(), new Map()];
    if (this.set.badge.effect === "change") return states;
    const firstRolls = this.plain.choices[this.rolls.length - 1];
    const ranked = this.rolls.flatMap((rolls, index) => {
      const leaving = firstRolls.filter(({ options }) => onwardOf(options.at(-1) ?? 0) === index + 1); // by their richest hold
      // In single precision, chances that differ only by rounding are a tie.
      const ofHand = Math.fround(leaving.reduce((sum, { chance }) => sum + chance, 0));
      return rolls.map(({ marks, chance }) => ({ marks, ofHand, ofRoll: Math.fround(chance) }));
    });
    for (const { marks } of ranked.sort((a, b) => b.ofHand - a.ofHand || b.ofRoll - a.ofRoll)) {
      if (!likeliest.has(this.seen(marks))) likeliest.set(this.seen(marks), marks);
    }
    // A player seldom rolls a die again that scores, so a use that does so stands for the others only if it must.
    const found = [...likeliest.values()].flatMap((roll) => this.usesOf(roll).map((use) => ({ use, loses: this.richest(use.showing) < this.richest(roll) })));
    for (const { use } of found.sort((a, b) => Number(a.loses) - Number(b.loses))) {
      if (!states.has(this.keyOf(use))) states.set(this.keyOf(use), { place: states.size + 1, use });
    }
    return states;
  }

  /**
   * Make an option.
   * @param {number} gain
   * @param {number} state
   */
  optionTo(gain, state) {
    return Math.min(gain, this.largestGain) * PER_GAIN + state;
  }

  /**
   * List what spending one of so many uses leads to. A die that is changed for a farkle leads to no option.
   * @param {number} uses
   * @param {Effect} use
   * @returns {number[]}
   */
  optionsAfter(uses, use) {
    if (!use.again.length && !use.points) return this.optionsOf(uses - 1, use.showing, this.ordinary[uses - 1].first);
    return [this.optionTo(use.points / this.rules.step, this.midway[uses - 1].first + (this.midwayStates.get(this.keyOf(use))?.place ?? NaN))];
  }

  /**
   * List a roll's options with so many uses left.
   * @param {number} uses
   * @param {number[]} roll
   * @param {number} first  how many states come before the ordinary ones with that many uses
   */
  optionsOf(uses, roll, first) {
    const plain = this.plainOptions(roll);
    if (plain.includes(WON)) return plain;
    const own = plain.map((option) => this.optionTo(gainOf(option), first + onwardOf(option)));
    if (!uses) return own;
    let spending = remembered(this, `spending ${uses} ${this.seen(roll)}`, () => this.usesOf(roll).flatMap((use) => this.optionsAfter(uses, use)));
    if (spending.includes(WON)) return [WON];
    if (this.set.badge.effect === "change") spending = this.worthAUse(own, spending);
    return [...(own.length || !spending.length ? own : [FARKLED]), ...spending];
  }

  /**
   * Leave out each option that another matches with the same dice left, no fewer points and no fewer uses.
   * @param {number[]} own  those that save the use, ascending
   * @param {number[]} spending  those that change a die, and so lead to an ordinary state
   */
  worthAUse(own, spending) {
    /** @param {number} option */
    const handLeft = (option) => (onwardOf(option) - 1) % this.set.hands.length;
    const richest = new Map(own.map((option) => [handLeft(option), gainOf(option)]));
    return [...spending].sort((a, b) => onwardOf(b) - onwardOf(a) || b - a).filter((option) => {
      const isRicher = gainOf(option) > (richest.get(handLeft(option)) ?? 0);
      if (isRicher) richest.set(handLeft(option), gainOf(option));
      return isRicher;
    });
  }

  /**
   * List the rolls that can come of rolling some dice again, with their chances.
   * @param {Effect} use
   */
  rollsAfter({ showing, again }) {
    return this.rolls[handOf(this.set, again) - 1].map(({ marks, chance }) => ({ marks: [...showing, ...marks].sort((a, b) => a - b), chance }));
  }

  /**
   * List the choices that a use can lead to. Its very dice are rolled again, since a midway state may only stand for them.
   * @param {number} left  uses, once it is spent
   * @param {Effect} use
   * @returns {Choice[]}
   */
  choicesAfter(left, use) {
    if (!use.again.length) return [{ options: this.optionsAfter(left + 1, use), chance: 1 }];
    return this.choicesOf(left, this.rollsAfter(use), this.ordinary[left].first);
  }

  /**
   * Sort some rolls into choices.
   * @param {number} uses
   * @param {{marks: number[], chance: number}[]} rolls
   * @param {number} first  as in `optionsOf`
   */
  choicesOf(uses, rolls, first) {
    return richestChoices(rolls.map(({ marks, chance }) => ({ options: this.optionsOf(uses, marks, first).sort((a, b) => a - b), chance })));
  }

  /**
   * Count the states of the layers so far.
   * @returns {number}
   */
  stateCount() {
    return this.every.at(-1)?.states.length ?? 0;
  }

  /**
   * Put a layer on those so far, and give its graph.
   * @param {{hand: number, bankable: boolean, rolls: {marks: number[], chance: number}[]}[]} own  its states
   * @param {number} holdsFrom  as in `Graph`
   * @param {Omit<UseLayer, "every">} uses
   */
  addLayer(own, holdsFrom, uses) {
    const { states = [], bankable = [] } = this.every.at(-1) ?? {};
    const choices = own.map(({ rolls }) => (rolls.length ? this.choicesOf(uses.left, rolls, holdsFrom) : [{ options: [], chance: 1 }]));
    /** @type {Graph} */
    const graph = {
      ...this.plain,
      states: [...states, ...own.map(({ hand }) => ({ hand, memory: BLANK }))],
      bankable: [...bankable, ...own.map((state) => state.bankable)],
      choices,
      options: choices.map(optionsIn),
      largestGain: this.largestGain,
      first: states.length,
      holdsFrom,
      uses: { ...uses, every: this.every },
    };
    this.every.push(graph);
    return graph;
  }

  /** @param {number} left */
  addOrdinaryLayer(left) {
    const own = this.rolls.map((rolls, index) => ({ hand: index + 1, bankable: true, rolls }));
    this.ordinary.push(this.addLayer(own, this.stateCount(), { left, turnPercent: 100, below: this.every.at(-1) }));
  }

  /**
   * Add the midway states. One that is about to bank has no rolls, and so leads to no layer below.
   * @param {number} left
   */
  addMidwayLayer(left) {
    const { effect, turnPercent } = this.set.badge;
    const [banks, rollsAsBelow, below] = [effect === "bank", effect === "revive", this.ordinary[left]];
    const own = [...this.midwayStates.values()].map(({ use }) => {
      return { hand: handOf(this.set, use.again), bankable: banks, rolls: banks || rollsAsBelow ? [] : this.rollsAfter(use) };
    });
    this.midway.push(this.addLayer(own, below.first, { left, turnPercent, rollsAsBelow, below: banks ? undefined : below }));
  }
}

/**
 * Work out the layers of a seat whose badge has uses.
 * @param {Rules} rules
 * @param {number} place  in `Rules.sets`
 */
export function useLayersOf(rules, place) {
  return remembered(rules, `use layers ${place}`, () => new UseLayers(rules, place));
}

/**
 * Give the graph of a seat's turn, with the uses that are left once so many are spent.
 * @param {Rules} rules
 * @param {number} place  in `Rules.sets`
 * @param {number} spent
 */
export function graphWithUses(rules, place, spent) {
  const { uses } = rules.sets[place].badge;
  return uses ? useLayersOf(rules, place).ordinary[uses - spent] : graphOf(rules, place);
}
