// Hold a two-player table while it is being solved. Its chances lie in *lines*, each of which has all that one mover's
// banks lead to against one opponent, so that a turn reads them where they are.
import { LIMITS } from "../../solver-data.js";
import { afterFarkle, afterStraight, leastBank, toHit } from "../turn.js";
import { liftsFollowed, safeLead, scoringChance } from "./horizons.js";
import { chancesAlone, chaserOf, leadsFrom } from "./last-turn.js";
import { offersByTotal, totalsThatDiffer } from "./offers.js";
import { chanceInPlayOff } from "./play-off.js";
import { counterOf, latticeOf, offersStart, pairIndex, scoreIndex, seatAt, tableLengths } from "./table.js";
/** @import { Rules } from "../rules.js" */
/** @import { Seat } from "../turn.js" */
/** @import { Layer } from "./layers.js" */
/** @import { Effort } from "./solve.js" */
/** @import { Position } from "./sweep.js" */
/** @import { Solved } from "./table.js" */

/** @typedef {Layer & {farkleAt: number}} LayerInLine  `farkleAt` is the place in `banks` that a farkle leads to. */

const FINE_NEAR_TARGET = 4; // scores that a rough solve does not skip
const USUAL_SCORING = 0.1; // the chance that a turn can be banked, down to which an `Effort` serves as it is

/** @param {number} chance */
function logOdds(chance) {
  const clipped = Math.min(Math.max(chance, LIMITS.leastChance), 1 - LIMITS.leastChance);
  return Math.log(clipped / (1 - clipped));
}

/** @param {number} logarithm  of the odds */
export function fromLogOdds(logarithm) {
  return 1 / (1 + Math.exp(-logarithm));
}

/**
 * Fill in the entries between two of an array, along a straight line in the logarithm of the odds.
 * @param {Float64Array} chances
 * @param {number} from  the first one's place
 * @param {number} steps  from there to the second
 * @param {number} stride  places in a step
 */
function interpolate(chances, from, steps, stride) {
  if (steps < 2) return;
  const [low, high] = [logOdds(chances[from]), logOdds(chances[from + steps * stride])];
  for (let done = 1; done < steps; done++) chances[from + done * stride] = fromLogOdds(low + ((high - low) * done) / steps);
}

export class WorkingTable {
  /**
   * @param {Rules} rules
   * @param {Effort} effort
   * @param {(seat: number, own: number, other: number) => number} firstGuess  at each position's chance
   */
  constructor(rules, effort, firstGuess) {
    const { scores, counts, side, movers } = (this.lattice = latticeOf(rules));
    this.rules = rules;
    // The rarer it is that a turn can be banked, the more turns add to an error.
    this.scoring = Math.min(scoringChance(rules) / USUAL_SCORING, 1);
    this.effort = { ...effort, error: effort.error * this.scoring };
    this.offers = new Float32Array(effort.stride === 1 ? tableLengths(rules).offers : 0);
    /** The indices of the scores that are played. The first two may be far apart in points. */
    this.played = [...scores.keys()].filter((index) => {
      const toGo = scores.length - index;
      return index < 2 || toGo <= FINE_NEAR_TARGET || toGo % effort.stride === 0;
    });
    /** [index]: how far it is to the next score that is played; 0 from the last. */
    this.gaps = new Int32Array(scores.length);
    this.played.slice(1).forEach((next, place) => (this.gaps[this.played[place]] = next - this.played[place]));
    const leads = leadsFrom(rules, rules.target / rules.step, rules.hasFinalRound ? safeLead(rules) : 1);
    this.lineLength = scores.length + leads.length;
    /** A player's chance once their turn is over: [their seat, the other's `pairIndex`, their counter, their score's index]. */
    this.lines = new Float64Array(movers * side * counts * this.lineLength).fill(1);
    this.seats = Array.from({ length: side }, (_, index) => seatAt(rules, Math.floor(index / counts), index % counts));
    /**
     * [seat, `pairIndex`]: the one that is played in its place. A player who is not on the board has no farkles counted,
     * and nobody has spent more uses than their badge has.
     */
    this.standIns = rules.badges.map(({ uses }) => this.seats.map((seat) => pairIndex(rules, { ...seat, spent: Math.min(seat.spent, uses) })));
    this.exits = this.seats.map((seat) => this.exitsOf(seat));
    for (let seat = 0; seat < movers; seat++) {
      for (let other = 0; other < side; other++) {
        for (let own = 0; own < side; own++) this.lines[this.cellOf(seat, own, other)] = 1 - firstGuess(seat, own, other);
        if (!this.isChased(seat)) continue;
        const chaser = chaserOf(rules, this.seats[other], (seat + 1) % rules.sets.length);
        const chasing = rules.isPlayOff ? leads.map((lead) => chanceInPlayOff(rules, chaser.set, lead - chaser.score)) : chancesAlone(rules, chaser, leads);
        const holdsOn = chasing.map((chance) => 1 - chance);
        for (let count = 0; count < counts; count++) this.lines.set(holdsOn, this.lineOf(seat, other, count) + scores.length);
      }
    }
  }

  /**
   * Whether the other player gets a last turn if this seat reaches the target.
   * @param {number} seat
   */
  isChased(seat) {
    return this.rules.hasFinalRound && !(this.rules.equalTurns && seat === 1);
  }

  /**
   * Find where a line begins.
   * @param {number} seat
   * @param {number} other
   * @param {number} count
   */
  lineOf(seat, other, count) {
    return ((seat * this.lattice.side + other) * this.lattice.counts + count) * this.lineLength;
  }

  /**
   * Find where a position is stored: as the other player's chance, in the line of the turn that led to it.
   * @param {number} seat
   * @param {number} own
   * @param {number} other
   */
  cellOf(seat, own, other) {
    const { counts, movers } = this.lattice;
    return this.lineOf((seat + 1) % movers, own, other % counts) + Math.floor(other / counts);
  }

  /**
   * List the ways out of each layer of a turn, as places in the lines against one opponent.
   * @param {Seat} mover
   */
  exitsOf(mover) {
    const { rules, lineLength } = this;
    const seats = [mover];
    while (seats.length <= liftsFollowed(rules, this.effort.error)) seats.push(afterStraight(rules, seats[seats.length - 1]));
    for (let spent = mover.spent + 1; spent <= rules.mostUses; spent++) seats.push({ ...mover, spent });
    return seats.map((seat, depth) => {
      const earliest = leastBank(rules, seat, depth > 0 && rules.straight > 0, null) / rules.step;
      const line = seat.spent * lineLength; // that a bank leads to
      const first = line + scoreIndex(rules, { ...seat, score: seat.score + earliest * rules.step, onBoard: true }) - earliest;
      const farkled = afterFarkle(rules, seat);
      return {
        first,
        last: Math.min(line + lineLength - 1, first + rules.cap / rules.step),
        earliest,
        farkle: counterOf(farkled) * lineLength + Math.min(scoreIndex(rules, farkled), lineLength - 1),
        limit: toHit(rules, seat) / rules.step,
        staysPut: pairIndex(rules, farkled) === pairIndex(rules, seat),
      };
    });
  }

  /**
   * Read a position's turn from the table as it stands.
   * @param {Position} position
   * @returns {Layer[]}
   */
  turnAt(position) {
    const layers = this.layersIn(this.lines, this.lineOf(position.seat, position.other, 0), position.own);
    return this.offers.length ? [this.withOffers(position, layers[0])] : layers;
  }

  /**
   * Read one mover's turn from the lines against one opponent.
   * @param {Float64Array} lines
   * @param {number} start  of the first of those lines
   * @param {number} own
   * @returns {LayerInLine[]}
   */
  layersIn(lines, start, own) {
    return this.exits[own].map(({ first, last, earliest, farkle, limit }) => {
      const farkleAt = start + farkle;
      return { banks: [lines], columns: 1, first: start + first, last: start + last, earliest, farkle: [lines[farkleAt]], farkleAt, limit };
    });
  }

  /**
   * Whether a `pairIndex` is in use for a seat.
   * @param {number} seat
   * @param {number} index
   */
  isPlayed(seat, index) {
    return this.standIns[seat][index] === index;
  }

  /**
   * Give a layer's banks a column for each state, in which the other player takes the offer if that is better.
   * @param {Position} position
   * @param {Layer} layer
   * @returns {Layer}
   */
  withOffers({ seat, own, other }, layer) {
    const { rules, lines } = this;
    const [from, to] = [own, own + 1].map((before) => offersStart(rules, (seat + 1) % this.lattice.movers, other, before));
    const taken = offersByTotal(rules, [this.seats[own], this.seats[other]], this.isChased(seat), this.offers.subarray(from, to));
    const columns = rules.sets[0].hands.length;
    const totals = Math.max(layer.last - layer.first + 1, layer.earliest + 1, totalsThatDiffer(rules));
    const banks = new Float64Array(totals * columns);
    for (let total = layer.earliest; total < totals; total++) {
      const afresh = lines[Math.min(layer.first + total, layer.last)];
      for (let state = 1; state <= columns; state++) banks[total * columns + state - 1] = Math.min(afresh, 1 - taken(total, state));
    }
    return { ...layer, banks: [banks], columns, first: 0, last: (totals - 1) * columns };
  }

  /**
   * Store a position's chance.
   * @param {Position} position
   * @param {number} chance
   */
  store({ seat, own, other }, chance) {
    const cell = this.cellOf(seat, own, other);
    this.lines[cell] = 1 - Math.min(Math.max(chance, 0), 1);
    interpolate(this.lines, cell, this.gaps[Math.floor(other / this.lattice.counts)], 1);
  }

  /**
   * Guess a position's chance from the three next to it that are solved already.
   * @param {Position} position
   */
  fromNeighbours({ seat, own, other }) {
    const { counts } = this.lattice;
    const [up, across] = [own, other].map((index) => counts * this.gaps[Math.floor(index / counts)]);
    /** @type {(further: number, otherFurther: number) => number} */
    const at = (further, otherFurther) => logOdds(1 - this.lines[this.cellOf(seat, own + further, other + otherFurther)]);
    return fromLogOdds(up && across ? at(up, 0) + at(0, across) - at(up, across) : at(up, across));
  }

  /**
   * Guess better where uses are spent: `fromNeighbours` is off by much the same as it was at these scores with more spent.
   * @param {Position} position
   */
  fromMoreSpent(position) {
    const { seat, own, other } = position;
    const [up, across] = [[seat, own], [1 - seat, other]].map(([whose, index]) => Number(this.seats[index].spent < this.rules.badges[whose].uses));
    /** @type {(more: number, otherMore: number) => number} */
    const miss = (more, otherMore) => {
      const solved = { ...position, own: own + more, other: other + otherMore };
      return logOdds(1 - this.lines[this.cellOf(seat, solved.own, solved.other)]) - logOdds(this.fromNeighbours(solved));
    };
    const likelyMiss = up && across ? miss(1, 0) + miss(0, 1) - miss(1, 1) : miss(up, across);
    return fromLogOdds(logOdds(this.fromNeighbours(position)) + likelyMiss);
  }

  /**
   * Give the table, with the movers' scores that were not played filled in.
   * @returns {Solved}
   */
  solved() {
    const { counts, side, movers } = this.lattice;
    const pairs = new Float64Array(movers * side * side);
    for (let row = movers * side - 1; row >= 0; row--) {
      const [seat, own] = [Math.floor(row / side), row % side];
      const index = Math.floor(own / counts);
      if (!this.played.includes(index)) continue;
      for (let other = 0; other < side; other++) {
        const chance = 1 - this.lines[this.cellOf(seat, this.standIns[seat][own], this.standIns[1 - seat][other])];
        // A doubt that is too small to be followed must not look like a certainty.
        pairs[row * side + other] = Math.min(Math.max(chance, LIMITS.leastChance), 1 - LIMITS.leastChance);
        interpolate(pairs, row * side + other, this.gaps[index], counts * side);
      }
    }
    return { pairs, offers: this.offers };
  }
}
