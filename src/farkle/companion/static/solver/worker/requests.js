// What the page may ask of a worker; see `ask` in sources.js. One worker advises, and another is started for each solve or search.
import { Refusal } from "../../shared/words.js";
import { rulesFrom, tableRules } from "../rules.js";
import { answer } from "./advice.js";
import { medianAlone } from "./alone.js";
import { rankSets } from "./best-set.js";
import { checkPlayable, sizeOfSolve, warningOn } from "./limits.js";
import { simpleMove } from "./simple-players.js";
import { solveExactly, solveRoughly } from "./solve.js";
import { tableAsBlob, tableFromBlob, tableFromScript } from "./table.js";
/** @import { RankedSet, SolveNews } from "../../solver-data.js" */
/** @import { Rules } from "../rules.js" */
/** @import { TurnState } from "../turn.js" */
/** @import { Table } from "./table.js" */

/** @type {{rules: Rules, table: Table} | null} What advice is given from. */
let opened = null;

/** @type {Table} For a player who is alone, and so reads no two-player table. */
const NO_TABLE = { pairs: new Float64Array(), offers: async () => [], quality: "exact" };

/**
 * Make a turn of a position that was sent. A seat that does not say otherwise has spent no use.
 * @param {Rules} rules
 * @param {Omit<TurnState, "rules">} position
 */
function stateFrom(rules, position) {
  return { ...position, rules, seats: position.seats.map((seat) => ({ ...seat, spent: seat.spent ?? 0 })) };
}

/** @type {Record<string, (rules: Rules, given: any, tell: (news: SolveNews | RankedSet[]) => void) => unknown>} */
const REQUESTS = {
  check: warningOn,
  rank: rankSets,

  median(rules) {
    checkPlayable(rules);
    return medianAlone(rules);
  },

  /** Solve a table, and give it as a blob; or give the warning that it is too large. */
  solve(rules, { needsRough }, tell) {
    const warning = warningOn(rules);
    if (warning) return { warning };
    tell({ share: 0 });
    const tellsRough = needsRough && !sizeOfSolve(rules).isShort;
    const rough = tellsRough || rules.penalty ? solveRoughly(rules) : null;
    if (rough && tellsRough) tell({ share: 0, rough: tableAsBlob(rough) });
    let told = 0;
    const solved = solveExactly(rules, rough, (share) => {
      if (share >= told + 0.01) tell({ share: (told = share) });
    });
    return { blob: tableAsBlob(solved) };
  },

  /** Advise from this table from now on, unless an exact one is open. Gives the quality of the one that is. */
  async open(rules, { blob, isRough, sent }) {
    if (opened?.rules !== tableRules(rules) || opened.table.quality !== "exact") {
      opened = { rules: tableRules(rules), table: blob ? await tableFromBlob(rules, blob, isRough) : tableFromScript(rules, sent) };
    }
    return opened.table.quality;
  },

  advise(rules, { position, roll }) {
    if (position.seats.length === 1) return answer(NO_TABLE, stateFrom(rules, position), roll);
    return opened?.rules === tableRules(rules) ? answer(opened.table, stateFrom(rules, position), roll) : null;
  },

  choose(rules, { strategy, position, roll }) {
    return simpleMove(strategy, stateFrom(rules, position), roll);
  },
};

/** Settles once every request so far has been answered. */
let requestsAnswered = Promise.resolve();

/** @param {MessageEvent} message */
globalThis.onmessage = ({ data: { id, kind, json, given } }) => {
  requestsAnswered = requestsAnswered.then(async () => {
    try {
      postMessage({ id, result: await REQUESTS[kind](rulesFrom(json), given, (news) => postMessage({ id, news })) });
    } catch (error) {
      postMessage({ id, fault: error instanceof Error ? error.message : String(error), isRefusal: error instanceof Refusal });
    }
  });
};
