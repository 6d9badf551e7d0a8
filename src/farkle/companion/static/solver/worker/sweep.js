// Play every position of a two-player game once.
//
// Banking raises a score, so the positions are played from the end of the game back, one *diagonal* at a time: those
// whose two scores add up to the same. A farkle leads to the same diagonal, or under a penalty to an earlier one.
import { LIMITS } from "../../solver-data.js";
import { lanesFor, playOwn } from "./layers.js";
import { WorkingTable } from "./lines.js";
import { offersStart } from "./table.js";
import { graphWithUses } from "./use-layers.js";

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

const NEAR_WITH_OFFERS = 1e-7; // a stored offer is not corrected by a slope
const LEAST_MOVE = 1e-15; // that is more than rounding
const MOST_PASSES = 60;
const STEEPEST = 1 - LIMITS.endless;

export class Solver extends WorkingTable {
  /** What cutting one turn short may cause in the present sweep. */
  error = this.effort.error;
  /** Whether the present sweep has left a cycle unsettled. */
  hasOpenCycle = false;
  near = this.offers.length ? NEAR_WITH_OFFERS : this.effort.near;
  /** [seat, own]: the slope that was last found, as a neighbour's first guess. */
  slopes = new Float64Array(this.lattice.movers * this.lattice.side).fill(Math.max(1 - this.scoring, 0.3));
  /** The seat with the most to gain from keeping its lower layers. Those of a use that banks cost next to nothing. */
  seatInARow = Number(this.rules.badges[0].uses < 2 || this.rules.badges[0].effect === "bank");

  /**
   * Play the turns of some positions that do not depend on each other, and store the offers that they can be made.
   * @param {Position[]} positions  in which each seat has spent the same uses
   * @param {boolean} single  as in `Wanted`
   */
  play(positions, single) {
    const { rules, offers, error, near } = this;
    const { scores } = this.lattice;
    for (const set of rules.sets.keys()) {
      const alike = positions.filter(({ seat }) => seat % rules.sets.length === set);
      if (!alike.length) continue;
      const graph = graphWithUses(rules, set, this.seats[alike[0].own].spent);
      const size = graph.states.length;
      for (let first = 0; first < alike.length; first += lanesFor({ single })) {
        const group = alike.slice(first, first + lanesFor({ single }));
        const turns = group.map((position) => this.turnAt(position));
        const highest = offers.length ? Math.max(...group.map(({ other }) => scores[other])) / rules.step : 0;
        playOwn(graph, turns, { highest, error, single, near }, (place, onRolling) => {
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
      const movers = round % 2 ? seconds : firsts;
      // With uses, a stage's turns keep their lanes, where the values of their lower layers are.
      const stale = this.rules.mostUses && movers.some(isStale) ? movers : movers.filter(isStale);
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
   * Number the stage of a position on its diagonal. A farkle or a use raises the mover's counter, so the highest come first.
   * @param {Position} position
   * @param {number} place  on the diagonal, from 0
   */
  stageOf({ own, other }, place) {
    const { counts } = this.lattice;
    const below = [own, other].map((index) => counts - 1 - (index % counts));
    if (this.rules.mostUses) {
      // One vector of score pairs goes through all its counts before the next does. One seat's counts then come in a
      // row, and so find their lower layers played already.
      const vector = Math.floor(place / lanesFor({}));
      return (vector * counts + below[1 - this.seatInARow]) * counts + below[this.seatInARow];
    }
    // Of those with the same counts, a mover whose farkle changes nothing comes after the other player.
    const [stays, otherStays] = [this.exits[own][0].staysPut, this.exits[other][0].staysPut];
    return 3 * (below[0] + below[1]) + (stays ? 1 + Number(otherStays) : 0);
  }

  /**
   * Sort a diagonal's positions into stages, each of which reads only earlier ones, or its own partners.
   * Two positions in which a farkle changes nothing are a cycle.
   * @param {number} diagonal  the sum of the places in `played`
   */
  stagesOn(diagonal) {
    const { counts, side, movers } = this.lattice;
    /** @type {Position[][]} */
    const stages = [];
    const lowest = Math.max(diagonal - this.played.length + 1, 0);
    /** @type {(seat: number, own: number, other: number) => Position} */
    const positionAt = (seat, own, other) => {
      return { seat, own, other, partner: null, chance: 0, farkle: 0, slope: this.slopes[seat * side + own], passes: 0 };
    };
    for (let seat = 0; seat < movers; seat++) {
      for (let place = lowest; place <= Math.min(diagonal, this.played.length - 1); place++) {
        for (let both = 0; both < counts * counts; both++) {
          const [ownCount, otherCount] = [Math.floor(both / counts), both % counts];
          const [own, other] = [this.played[place] * counts + ownCount, this.played[diagonal - place] * counts + otherCount];
          const position = positionAt(seat, own, other);
          if (!this.isPlayed(seat, own) || !this.isPlayed(1 - seat, other)) continue;
          if (this.exits[own][0].staysPut && this.exits[other][0].staysPut) {
            if (movers > 1 ? seat > 0 : own > other) continue; // it is its cycle's second
            position.partner = movers === 1 && own === other ? position : positionAt((seat + 1) % movers, other, own);
            position.partner.partner = position;
          }
          (stages[this.stageOf(position, place - lowest)] ??= []).push(position);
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
        for (const position of this.rules.mostUses ? stage : []) {
          for (const one of [position, position.partner ?? position]) this.store(one, this.fromMoreSpent(one));
        }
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
}
