// What the Python code tells the page (see data.py), and how a table is unpacked.
// Rules and games count in points; the pass counts in steps of `Rules.step` points.
/* exported receiveTable, TABLES */
"use strict";

/**
 * @typedef {object} Offering  The global OFFER, from offer.js.
 * @property {boolean} served  whether `farkle serve` is behind the page
 * @property {number} maxSeats
 * @property {number} maxScore
 * @property {number} maxTurn
 * @property {Rules[]} rules  the default first
 */

/**
 * @typedef {object} Rules
 * @property {string} id  a digest of the rules
 * @property {string} name
 * @property {boolean} isChanged  they are the named rules with other dice or another target, which a server made
 * @property {number[]} serverTables  the numbers of players for which the server is exact and the page is not
 * @property {string[]} sentences
 * @property {[string, string][]} scoring  each combination and its worth, in words
 * @property {number} step
 * @property {number} dice  how many a turn starts with
 * @property {DiceSet[]} sets  one for everybody, or one for each of two players
 * @property {string} diceSets  the same as it is typed, such as odd:2,ordinary:4/pie:6
 * @property {number} target
 * @property {boolean} hasFinalRound
 * @property {boolean} equalTurns  the final round stops at the last seat
 * @property {boolean} exactTarget  the target must be hit, not passed
 * @property {boolean} piggyback
 * @property {number} cap  out of reach, if the rules set none
 * @property {number} opening
 * @property {number} minBank
 * @property {boolean} mustCatchUp
 * @property {{farkles: number, points: number, floor: number} | null} penalty
 * @property {number} straight  what a secure straight banks; 0 without that rule
 * @property {number} leastScore  that a player on the board can have
 * @property {Group[]} groups
 * @property {Record<string, number[]>} groupsByRoll  a roll's signs, ascending -> places in `groups`
 */

/**
 * @typedef {object} DiceSet  One player's dice, as in kernels/game/dice.py. Dice that fall alike are one kind.
 * @property {string[]} labels  [place in the set]
 * @property {number[]} kindByPlace
 * @property {{name: string, signs: string}[]} kinds  each with the faces that it can show
 * @property {Hand[]} hands  [hand - 1]; with one kind, a hand is just the number of dice
 * @property {number} bankable  a player may bank with this hand left, or a lower one
 */

/**
 * @typedef {object} Hand  The dice that are left to roll.
 * @property {number[]} kinds  in the set's order
 * @property {number | null} leastTurn  the fewest points that leave them, if any do
 * @property {number} farkle  the chance of one
 * @property {[number, number][]} poorestHolds  the least points that a roll can score with, and how likely
 */

/**
 * @typedef {object} Group  Some faces of one roll that score together, whichever dice show them.
 * @property {string} faces  their signs, ascending: digits, and j for a joker
 * @property {number} points
 * @property {boolean} secure  the points go to the banked score
 * @property {boolean} wins  the game ends at once
 */

/**
 * @typedef {object} Comparisons  Those that find the best option of every roll of one hand, numbered from 1.
 *   Each sets a rival against an earlier winner. The rivals are first `nodes`, and then `later`.
 * @property {Int32Array} earlier  the comparison whose winner the rival is set against; 0 for none
 * @property {Int32Array} nodes  rivals that are options, by where they lead from a total of 0; see pass.js
 * @property {Int32Array} later  rivals that are winners themselves, by their comparison
 * @property {Float64Array} chances  of the rolls whose best option is this comparison's winner
 * @property {number} farkle  the chance of all other rolls
 */

/**
 * @typedef {object} Hands  The dice as the pass sees them; kernels/game/hands.py and horizons.py define these.
 * @property {Comparisons[]} rolls  [hand - 1]
 * @property {number} bankable
 * @property {number} largestGain
 * @property {number} leastFarkle
 * @property {number} instantWin
 * @property {number} overrun
 */

/** @typedef {{shape: number[], values: Float64Array}} Grid  An array of several axes, the last running fastest. */

/**
 * @typedef {object} Offers  What taking an offer is worth in a two-player game under piggybacking.
 * @property {string[][]} edges  [taker's seat][taker's index], as offers.py packs them
 * @property {number} unit  of an edge
 * @property {Grid} lastTurn  the taker's chance in the game's last turn: [steps behind with the offer + 1, hand - 1]
 * @property {Grid} lastTurnAtCap  the same against a leader who cannot be passed
 * @property {number} totals  under a cap, how many turn totals make different offers
 */

/**
 * @typedef {object} Table  A two-player table, and the constants of the estimate in advice/estimate.py.
 * @property {string} id  of its rules
 * @property {Hands[]} hands  one for each of `Rules.sets`
 * @property {number} straightsFollowed
 * @property {number[]} scores  the points at each index; index 0 is also that of a player not on the board
 * @property {Grid} pairs  the mover's chance: [mover's seat, mover's index, farkle count, other's index, count]
 * @property {number[]} finishing  [`pairIndex`]: a player's chance of ending the game in their next turn, for the estimate
 * @property {Grid} lastTurn  the mover's chance in the game's last turn: [dice set and at risk, score, leading score - target]
 * @property {boolean} lastTurnIsShifted  it has only the score just below the target, as differences alone matter
 * @property {Offers | null} offers
 * @property {number} safeLead
 * @property {number} reachSteps
 * @property {number} finalRoundError
 * @property {number} leastChance
 */

/** @typedef {{shape: number[], base64: string}} PackedGrid */

/**
 * @template Unpacked
 * @typedef {{[Key in keyof Unpacked]: Unpacked[Key] extends Grid ? PackedGrid : Unpacked[Key]}} Packed
 */

/** @type {Map<string, Table>} The tables that have arrived, by the id of their rules. */
const TABLES = new Map();

/**
 * Decode base64.
 * @param {string} base64
 */
function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}

/**
 * Decode an array of little-endian doubles.
 * @param {PackedGrid} packed
 * @returns {Grid}
 */
function unpacked({ shape, base64 }) {
  return { shape, values: new Float64Array(bytesOf(base64).buffer) };
}

/**
 * Take in a table. Each script under tables/ is one call of this.
 * @param {Packed<Omit<Table, "offers">> & {offers: Packed<Offers> | null}} sent
 */
function receiveTable(sent) {
  const hands = sent.hands.map((own) => ({
    ...own,
    rolls: own.rolls.map(({ earlier, nodes, later, chances, farkle }) => ({
      earlier: Int32Array.from(earlier),
      nodes: Int32Array.from(nodes),
      later: Int32Array.from(later),
      chances: Float64Array.from(chances),
      farkle,
    })),
  }));
  const offers = sent.offers && {
    ...sent.offers,
    lastTurn: unpacked(sent.offers.lastTurn),
    lastTurnAtCap: unpacked(sent.offers.lastTurnAtCap),
  };
  TABLES.set(sent.id, { ...sent, hands, offers, pairs: unpacked(sent.pairs), lastTurn: unpacked(sent.lastTurn) });
}
