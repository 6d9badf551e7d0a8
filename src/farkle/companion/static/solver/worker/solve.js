// Solve a two-player game. docs/companion-solving.md explains the method.
//
// Banking raises a score, so the positions are played from the end of the game back, one *diagonal* at a time: those
// whose two scores add up to the same. A farkle leads to the same diagonal, or under a penalty to an earlier one.
import { Refusal } from "../../shared/words.js";
import { LIMITS } from "../../solver-data.js";
import { afterFarkle, afterStraight, leastBank, toHit } from "../turn.js";
import { everyGraph, FULL_PRECISION, liftsFollowed, safeLead, scoringChance } from "./horizons.js";
import { chancesAlone, chaserOf, leadsFrom, scoresOf } from "./last-turn.js";
import { lanesFor, playOwn } from "./layers.js";
import { offersByTotal, totalsThatDiffer } from "./offers.js";
import { canSolveOutright, solveOutright } from "./outright.js";
import { sweepUntilSettled } from "./settling.js";
import { latticeOf, offersStart, pairIndex, scoreIndex, seatAt, tableLengths } from "./table.js";
/** @import { Rules } from "../rules.js" */
/** @import { Seat } from "../turn.js" */
/** @import { Layer } from "./layers.js" */
/** @import { Solved } from "./table.js" */

/**
 * @typedef {object} Effort  How well to solve.
 * @property {number} stride  only every so many scores are played, and the others are interpolated
 * @property {number} error  that cutting one turn short may cause
 * @property {number} near  a turn is played again if its chance after a farkle has since moved by more than this
 * @property {number} settled  sweeps end once those still to come would move no chance by more than this
 */

/**
 * @typedef {object} Position
 * @property {number} seat  the mover's, where that matters
 * @property {number} own  the mover's `pairIndex`
 * @property {number} other  the other's
 * @property {Position | null} partner  the position that a farkle leads to, if a farkle there leads back
 * @property {number} chance  the mover's, as the last pass gave it
 * @property {number} farkle  the mover's chance after a farkle, as the last pass took it
 * @property {number} slope  of `chance` against `farkle`, which is the chance of a farkle
 * @property {number} passes
 */

/** @typedef {Layer & {farkleAt: number}} LayerInLine  `farkleAt` is the place in `banks` that a farkle leads to. */

/** @type {Effort} */
export const EXACT_EFFORT = { stride: 1, error: 1e-7, near: 2e-7, settled: 1e-7 };
const NEAR_WITH_OFFERS = 1e-7; // a stored offer is not corrected by a slope
const ROUGH_SCORES = 60; // along an axis, at the most
const FINE_NEAR_TARGET = 4; // scores that a rough solve does not skip
const LEAST_MOVE = 1e-15; // that is more than rounding
const MOST_PASSES = 60;
const USUAL_SCORING = 0.1; // the chance that a turn can be banked, down to which an `Effort` serves as it is
const STEEPEST = 1 - LIMITS.endless;

/** @param {number} chance */
function logOdds(chance) {
  const clipped = Math.min(Math.max(chance, LIMITS.leastChance), 1 - LIMITS.leastChance);
  return Math.log(clipped / (1 - clipped));
}

/** @param {number} logarithm  of the odds */
function fromLogOdds(logarithm) {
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

export class Solver {
  /**
   * @param {Rules} rules
   * @param {Effort} effort
   * @param {(seat: number, own: number, other: number) => number} firstGuess  at each position's chance
   */
  constructor(rules, effort, firstGuess) {
    const { scores, counts, side, movers } = (this.lattice = latticeOf(rules));
    this.rules = rules;
    // The rarer it is that a turn can be banked, the more turns add to an error.
    const scoring = Math.min(scoringChance(rules) / USUAL_SCORING, 1);
    this.effort = { ...effort, error: effort.error * scoring };
    /** What cutting one turn short may cause in the present sweep. */
    this.error = this.effort.error;
    /** Whether the present sweep has left a cycle unsettled. */
    this.hasOpenCycle = false;
    this.offers = new Float32Array(effort.stride === 1 ? tableLengths(rules).offers : 0);
    this.near = this.offers.length ? NEAR_WITH_OFFERS : effort.near;
    /** The indices of the scores that are played. The first two may be far apart in points. */
    this.played = [...scores.keys()].filter((index) => {
      const toGo = scores.length - index;
      return index < 2 || toGo <= FINE_NEAR_TARGET || toGo % effort.stride === 0;
    });
    /** [index]: how far it is to the next score that is played; 0 from the last. */
    this.gaps = new Int32Array(scores.length);
    this.played.slice(1).forEach((next, place) => (this.gaps[this.played[place]] = next - this.played[place]));
    const leads = scoresOf(leadsFrom(rules, rules.target / rules.step, rules.hasFinalRound ? safeLead(rules) : 1));
    this.lineLength = scores.length + leads.length;
    /** A player's chance once their turn is over: [their seat, the other's `pairIndex`, their farkle count, their score's index]. */
    this.lines = new Float64Array(movers * side * counts * this.lineLength).fill(1);
    this.seats = Array.from({ length: side }, (_, index) => seatAt(rules, Math.floor(index / counts), index % counts));
    this.exits = this.seats.map((seat) => this.exitsOf(seat));
    /** [seat, own]: the slope that was last found, as a neighbour's first guess. */
    this.slopes = new Float64Array(movers * side).fill(Math.max(1 - scoring, 0.3));
    for (let seat = 0; seat < movers; seat++) {
      for (let other = 0; other < side; other++) {
        for (let own = 0; own < side; own++) this.lines[this.cellOf(seat, own, other)] = 1 - firstGuess(seat, own, other);
        if (!this.isChased(seat)) continue;
        const chaser = chaserOf(rules, this.seats[other], (seat + 1) % rules.sets.length);
        const holdsOn = chancesAlone(rules, chaser, leads).map((chance) => 1 - chance);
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
    return seats.map((seat, lifts) => {
      const earliest = leastBank(rules, seat, lifts > 0, null) / rules.step;
      const first = scoreIndex(rules, { ...seat, score: seat.score + earliest * rules.step, onBoard: true }) - earliest;
      const farkled = afterFarkle(rules, seat);
      return {
        first,
        last: Math.min(lineLength - 1, first + rules.cap / rules.step),
        earliest,
        farkle: farkled.farkles * lineLength + Math.min(scoreIndex(rules, farkled), lineLength - 1),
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
   * Whether a `pairIndex` is in use. A player who is not on the board has no farkles counted.
   * @param {number} index
   */
  isPlayed(index) {
    return this.seats[index].farkles === index % this.lattice.counts;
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
   * Play the turns of some positions that do not depend on each other, and store the offers that they can be made.
   * @param {Position[]} positions
   * @param {boolean} single  as in `Wanted`
   */
  play(positions, single) {
    const { rules, offers, error } = this;
    const { scores } = this.lattice;
    for (const [set, graph] of everyGraph(rules).entries()) {
      const alike = positions.filter(({ seat }) => seat % rules.sets.length === set);
      const size = graph.states.length;
      for (let first = 0; first < alike.length; first += lanesFor({ single })) {
        const group = alike.slice(first, first + lanesFor({ single }));
        const turns = group.map((position) => this.turnAt(position));
        const highest = offers.length ? Math.max(...group.map(({ other }) => scores[other])) / rules.step : 0;
        playOwn(graph, turns, { highest, error, single }, (place, onRolling) => {
          const position = group[place];
          const { seat, own, other } = position;
          const [chance, [farkle]] = [onRolling(0, size), turns[place][0].farkle];
          if (position.passes++ && Math.abs(farkle - position.farkle) > 1e-13) {
            position.slope = Math.min(Math.max((chance - position.chance) / (farkle - position.farkle), 0), STEEPEST);
            this.slopes[seat * this.lattice.side + own] = position.slope;
          }
          [position.chance, position.farkle] = [chance, farkle];
          for (let before = 0; offers.length && this.seats[own].onBoard && before < other; before++) {
            const start = offersStart(rules, seat, own, before) + (other - before - 1) * size;
            for (let state = 1; state <= size; state++) offers[start + state - 1] = onRolling((scores[other] - scores[before]) / rules.step, state);
          }
        });
      }
    }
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
   * Solve cycles of two positions by the secant method. Each turn's chance is taken as a line through its last pass,
   * and the two lines are made to agree. A turn is played again until it was played where they meet.
   * @param {Position[]} firsts  one position of each cycle
   */
  closeCycles(firsts) {
    const seconds = firsts.flatMap((position) => (position.partner && position.partner !== position ? [position.partner] : []));
    /** @param {Position} position */
    const afterFarkleAt = ({ seat, own, other }) => this.lines[this.lineOf(seat, other, 0) + this.exits[own][0].farkle];
    for (const position of [...firsts, ...seconds]) {
      position.chance = 1 - this.lines[this.cellOf(position.seat, position.own, position.other)];
      position.farkle = afterFarkleAt(position);
    }
    /** @param {Position} position */
    const isStale = (position) => {
      // The likelier it is that both farkle, the more often an error goes round.
      const leaves = 1 - position.slope * (position.partner?.slope ?? 0);
      return !position.passes || Math.abs(afterFarkleAt(position) - position.farkle) > Math.max(this.near * leaves, LEAST_MOVE);
    };
    for (let round = 0; firsts.some(isStale) || seconds.some(isStale); round++) {
      if (round === MOST_PASSES) {
        if (!this.rules.penalty) throw new Error("a cycle of farkles does not settle");
        this.hasOpenCycle = true; // the chances around it are still far off, and a later sweep can close it
        return;
      }
      const stale = (round % 2 ? seconds : firsts).filter(isStale);
      this.play(stale, false);
      for (const one of stale) {
        const two = one.partner ?? one;
        const twoAtZero = two.chance + two.slope * (1 - two.farkle); // if one's chance were 0
        const chance = (one.chance + one.slope * (1 - twoAtZero - one.farkle)) / (1 - one.slope * two.slope);
        this.store(one, chance);
        this.store(two, twoAtZero - two.slope * chance);
      }
    }
  }

  /**
   * Sort a diagonal's positions into stages, each of which reads only earlier ones, or its own partners.
   * A farkle raises the mover's count, so the highest counts come first. Of those with the same, a mover whose farkle
   * changes nothing comes after the other player, and if that is so for both they are a cycle.
   * @param {number} diagonal  the sum of the places in `played`
   */
  stagesOn(diagonal) {
    const { counts, side, movers } = this.lattice;
    /** @type {Position[][]} */
    const stages = Array.from({ length: 3 * (2 * counts - 1) }, () => []);
    /** @type {(seat: number, own: number, other: number) => Position} */
    const positionAt = (seat, own, other) => {
      return { seat, own, other, partner: null, chance: 0, farkle: 0, slope: this.slopes[seat * side + own], passes: 0 };
    };
    for (let seat = 0; seat < movers; seat++) {
      for (let place = Math.max(diagonal - this.played.length + 1, 0); place <= Math.min(diagonal, this.played.length - 1); place++) {
        for (let both = 0; both < counts * counts; both++) {
          const [ownCount, otherCount] = [Math.floor(both / counts), both % counts];
          const [own, other] = [this.played[place] * counts + ownCount, this.played[diagonal - place] * counts + otherCount];
          const position = positionAt(seat, own, other);
          const [stays, otherStays] = [this.exits[own][0].staysPut, this.exits[other][0].staysPut];
          if (!this.isPlayed(own) || !this.isPlayed(other)) continue;
          if (stays && otherStays) {
            if (movers > 1 ? seat > 0 : own > other) continue; // it is its cycle's second
            position.partner = movers === 1 && own === other ? position : positionAt((seat + 1) % movers, other, own);
            position.partner.partner = position;
          }
          stages[3 * (2 * counts - 2 - ownCount - otherCount) + (stays ? 1 + Number(otherStays) : 0)].push(position);
        }
      }
    }
    return stages.filter((stage) => stage.length);
  }

  /**
   * Play every position once.
   * @param {boolean} guesses  whether the table's own chances are a worse start than a guess from the neighbours
   * @param {boolean} single  as in `Wanted`; cycles are closed in double precision all the same
   * @param {(share: number) => void} report
   */
  sweep(guesses, single, report) {
    let done = 0;
    this.hasOpenCycle = false;
    for (let diagonal = 2 * this.played.length - 2; diagonal >= 0; diagonal--) {
      const stages = this.stagesOn(diagonal);
      for (const position of guesses ? stages.flat() : []) {
        this.store(position, this.fromNeighbours(position));
        if (position.partner) this.store(position.partner, this.fromNeighbours(position.partner));
      }
      for (const stage of stages) {
        if (stage[0].partner) {
          this.closeCycles(stage);
        } else {
          this.play(stage, single);
          for (const position of stage) this.store(position, position.chance);
        }
      }
      done += Math.min(diagonal + 1, 2 * this.played.length - 1 - diagonal);
      report(done / this.played.length ** 2);
    }
  }

  /** @returns {Solved} */
  solved() {
    return { pairs: this.pairs(), offers: this.offers };
  }

  /** Give the table as `Solved.pairs`, with the movers' scores that were not played filled in. */
  pairs() {
    const { counts, side, movers } = this.lattice;
    const pairs = new Float64Array(movers * side * side);
    const standing = this.seats.map((seat) => pairIndex(this.rules, seat));
    for (let row = movers * side - 1; row >= 0; row--) {
      const [seat, own] = [Math.floor(row / side), row % side];
      const index = Math.floor(own / counts);
      if (!this.played.includes(index)) continue;
      for (let other = 0; other < side; other++) {
        const chance = 1 - this.lines[this.cellOf(seat, standing[own], standing[other])];
        // A doubt that is too small to be followed must not look like a certainty.
        pairs[row * side + other] = Math.min(Math.max(chance, LIMITS.leastChance), 1 - LIMITS.leastChance);
        interpolate(pairs, row * side + other, this.gaps[index], counts * side);
      }
    }
    return pairs;
  }
}

/**
 * Solve some of the scores, without any offers, and interpolate the rest. This takes a small share of the time.
 * Gives null if a penalty's sweeps settle too slowly for that.
 * @param {Rules} rules
 */
export function solveRoughly(rules) {
  const { scores, counts } = latticeOf(rules);
  const stride = Math.max(Math.ceil(scores.length / ROUGH_SCORES), 4);
  /** @param {number} index */
  const share = (index) => scores[Math.floor(index / counts)] / rules.target;
  const solver = new Solver(rules, { stride, error: 1e-3, near: 1e-3, settled: 3e-3 }, (_, own, other) => fromLogOdds(5 * (share(own) - share(other))));
  if (!rules.penalty) solver.sweep(true, true, () => {});
  else if (!sweepUntilSettled(solver, { guesses: true, slowestFall: LIMITS.sweeps.slowFall }, () => {})) return null;
  return solver.solved();
}

/**
 * Solve a game to within 1e-6, or throw a `Refusal` if it is too long.
 * @param {Rules} rules
 * @param {Solved | null} rough  to start from
 * @param {(share: number) => void} report  is told how much is done
 */
export function solveExactly(rules, rough, report) {
  const { side } = latticeOf(rules);
  /** @type {(effort: Effort, from: Solved | null) => Solver} */
  const solverFrom = (effort, from) => new Solver(rules, effort, (seat, own, other) => from?.pairs[(seat * side + own) * side + other] ?? 0.5);
  const solver = solverFrom(EXACT_EFFORT, rough);
  if (!rules.penalty) {
    solver.sweep(true, true, report);
    return solver.solved();
  }
  const { slowFall, progress, patience } = LIMITS.sweeps;
  const fits = canSolveOutright(rules);
  if (sweepUntilSettled(solver, { guesses: !rough, slowestFall: fits ? slowFall : progress ** (1 / patience) }, report)) return solver.solved();
  if (!fits) throw new Refusal("These rules make games too long to solve here. Lower the target, raise the penalty's floor, or make scoring likelier.");
  // A long game adds up what cutting each turn short causes, so the turns are followed further.
  const thorough = solverFrom({ ...EXACT_EFFORT, error: FULL_PRECISION }, solver.solved());
  solveOutright(thorough, report);
  return thorough.solved();
}
