// Solve a game of rounds for one player or two, from its last turn back. This follows kernels/solve/rounds.py.
// Only the mover's *lead* matters, in steps: their score less the other's, or less the target if they play alone. With it
// goes each seat's *standing*: its farkles in a row, or one more than their most if it is not on the board.
import { graphOf } from "../graph.js";
import { remembered } from "../rules.js";
import { afterFarkle, afterStraight, leastBank } from "../turn.js";
import { everyGraph, FULL_PRECISION, liftsFollowed, reachOf } from "./horizons.js";
import { lanesFor, playOwn } from "./layers.js";
/** @import { Rules } from "../rules.js" */
/** @import { Seat } from "../turn.js" */

const ANY_SCORE = 1e6; // to measure gains from; no penalty brings it near the floor
const ROUNDS_ERROR = 1e-7; // that each kind of cut may cause in all the turns of a game together

/**
 * @param {Rules} rules
 * @param {Seat} seat
 */
export function standingOf(rules, { onBoard, farkles }) {
  return onBoard ? farkles : (rules.penalty?.farkles ?? 1);
}

/**
 * Make a seat that has this standing, and a score that is far above any floor.
 * @param {Rules} rules
 * @param {number} standing
 * @returns {Seat}
 */
export function seatWithStanding(rules, standing) {
  const onBoard = standing < (rules.penalty?.farkles ?? 1);
  return { score: ANY_SCORE, farkles: onBoard ? standing : 0, onBoard, spent: 0 };
}

/**
 * List the leads that a player makes up with a chance that does not matter: [their turns left].
 * However a turn is played, it gains no more than a turn that reaches each total with `reachOf`.
 * @param {Rules} rules
 * @param {number} error
 */
function safeLeadsByTurns(rules, error) {
  const { farkles, points } = rules.penalty ?? { farkles: 1, points: 0 };
  const safe = Array(rules.rounds + 1).fill(1);
  for (const graph of everyGraph(rules)) {
    const oneTurn = reachOf(graph, FULL_PRECISION).map((chance, gain, reach) => chance - (reach[gain + 1] ?? 0));
    let gains = Float64Array.of(1);
    for (let turns = 1; turns <= rules.rounds; turns++) {
      const further = new Float64Array(gains.length + oneTurn.length);
      gains.forEach((chance, before) => oneTurn.forEach((next, gain) => (further[before + gain] += chance * next)));
      let [most, beyond] = [further.length, 0];
      while (beyond <= error) beyond += further[--most];
      gains = further.subarray(0, most + oneTurn.length);
      safe[turns] = Math.max(safe[turns], most + (Math.ceil(turns / farkles) * points) / rules.step + 2);
    }
  }
  return safe;
}

/** The mover's chances: [turns left in the game, the mover's standing, the other's, lead + `safeLead`]. */
export class RoundsGrid {
  /**
   * @param {Rules} rules
   * @param {number} players  one or two
   */
  constructor(rules, players) {
    this.rules = rules;
    this.players = players;
    this.error = ROUNDS_ERROR / (players * rules.rounds);
    this.safeLeads = remembered(rules, `safe leads ${players}`, () => safeLeadsByTurns(rules, this.error));
    /** A larger lead or deficit counts as this one. */
    this.safeLead = this.safeLeads[rules.rounds];
    this.standings = (rules.penalty?.farkles ?? 1) + Number(rules.opening > 0);
    this.otherStandings = this.standings ** (players - 1);
    this.length = this.placeOf(players * rules.rounds + 1, 0, 0, -this.safeLead);
  }

  /**
   * Find where a position's chance is. A player who is alone has 0 for the other's standing.
   * @param {number} left
   * @param {number} own
   * @param {number} other
   * @param {number} lead
   */
  placeOf(left, own, other, lead) {
    const { standings, otherStandings, safeLead: most } = this;
    return ((left * standings + own) * otherStandings + other) * (2 * most + 1) + most + Math.min(Math.max(lead, -most), most);
  }

  /**
   * Make the layers of the turn from each lead, for one standing of each player.
   * @param {Float64Array} chances  solved for fewer turns left
   * @param {{left: number, own: number, other: number, reach: number}} turn  `reach` is the highest total to tell apart
   */
  turnsByLead(chances, { left, own, other, reach }) {
    const { rules, safeLead: most } = this;
    /** @type {(standing: number, lead: number) => number} */
    const chanceAfter = (standing, lead) => {
      return this.players === 1 ? chances[this.placeOf(left - 1, standing, 0, lead)] : 1 - chances[this.placeOf(left - 1, other, standing, -lead)];
    };
    const banks = [Float64Array.from({ length: 2 * most + 1 }, (_, row) => chanceAfter(0, row - most))];
    const seats = [seatWithStanding(rules, own)];
    while (seats.length <= liftsFollowed(rules, this.error)) seats.push(afterStraight(rules, seats[seats.length - 1]));
    const exits = seats.map((seat, depth) => {
      const farkled = afterFarkle(rules, seat);
      const [lifted, farkleGain] = [seat, farkled].map(({ score }) => (score - ANY_SCORE) / rules.step);
      return { lifted, farkleGain, standing: standingOf(rules, farkled), earliest: leastBank(rules, seat, depth > 0, null) / rules.step };
    });
    return (/** @type {number} */ lead) =>
      exits.map(({ lifted, farkleGain, standing, earliest }) => {
        const first = lead + lifted + most;
        const last = Math.min(first + Math.max(reach, earliest), 2 * most);
        return { banks, columns: 1, first, last, earliest, farkle: [chanceAfter(standing, lead + farkleGain)], limit: Infinity };
      });
  }

  /**
   * Play the turn from every lead, outward from 0. A chance never falls as the lead grows, so once the game is as good
   * as won or lost, it is so at all further leads.
   * @param {Float64Array} chances
   * @param {number} left
   * @param {number} own
   * @param {number} other
   */
  playLeads(chances, left, own, other) {
    const { rules, players, error } = this;
    const graph = graphOf(rules, (left % players) % rules.sets.length);
    const turnFrom = this.turnsByLead(chances, { left, own, other, reach: reachOf(graph, error).length });
    const wanted = { highest: 0, error, single: true };
    const [level, most] = [this.placeOf(left, own, other, 0), this.safeLeads[Math.ceil(left / players)]];
    for (const [direction, decided] of [[1, 1], [-1, 0]]) {
      let furthest = -1;
      do {
        const leads = Array.from({ length: Math.min(lanesFor(wanted), most - furthest) }, () => direction * ++furthest);
        playOwn(graph, leads.map(turnFrom), wanted, (turn, onRolling) => {
          chances[level + leads[turn]] = Math.min(Math.max(onRolling(0, graph.states.length), 0), 1);
        });
      } while (furthest < most && Math.abs(chances[level + direction * furthest] - decided) > error);
      for (let lead = furthest + 1; lead <= this.safeLead; lead++) chances[level + direction * lead] = chances[level + direction * furthest];
    }
  }

  /**
   * Work out every chance.
   * @param {(share: number) => void} report  is told how much is done
   */
  solve(report = () => {}) {
    const { players, safeLead: most } = this;
    const [chances, turns] = [new Float64Array(this.length), players * this.rules.rounds];
    for (let left = 0; left <= turns; left++) {
      for (let own = 0; own < this.standings; own++) {
        for (let other = 0; other < this.otherStandings; other++) {
          const level = this.placeOf(left, own, other, 0);
          if (left) this.playLeads(chances, left, own, other);
          // A tie is shared, and a player who is alone need only reach the target.
          else chances.fill(1, level, level + most + 1)[level] = 1 / players;
        }
      }
      report((left / turns) ** 1.5); // more turns left make more leads matter
    }
    return chances;
  }
}
