// Where advice comes from. The page itself only passes questions on: one worker answers them from a table, and
// another solves that table if it was neither kept nor shipped.
import { rulesId } from "../rules/rules-id.js";
import { asSentence, Refusal } from "../shared/words.js";
import { LIMITS, SITE, WORKER_SOURCE } from "../solver-data.js";
import { keepTable, keptTable } from "./kept-tables.js";
import { remembered, tableRules } from "./rules.js";
import { answerFromServer, shippedTable } from "./server.js";
import { TimeLeft } from "./time-left.js";
/** @import { RulesJson } from "../rules/types.js" */
/** @import { SentTable, SolveNews } from "../solver-data.js" */
/** @import { Rules } from "./rules.js" */
/** @import { Answer, TurnState } from "./turn.js" */

/**
 * @typedef {object} AdviceStatus
 * @property {"loading" | "solving" | "ready" | "too-large" | "failed"} kind
 * @property {string} message  whole sentences; empty when ready
 * @property {number | null} progress  from 0 to 1, during a solve
 * @property {number} version  changes whenever there is better advice than was given before, or provisional advice has become final
 */

/**
 * @typedef {object} Source  The advice for one set of rules.
 * @property {Rules} rules  as `tableRules` gives them
 * @property {string} id
 * @property {boolean} isAlone  one player needs no two-player table; the adviser works their game out itself
 * @property {AdviceStatus} status
 * @property {(status: AdviceStatus) => void} onChange
 * @property {string | null} quality  of the table that the adviser has open
 * @property {PageWorker | null} solver
 * @property {Promise<void>} [settled]  when the advice is as good as it will get
 * @property {Map<string, Promise<Answer | null>>} fromServer  the answers that have come or are coming, by their question
 * @property {boolean} [hasServerStalled]  it was late with its last answer, and then gave none
 * @property {number} failures  how often the adviser has failed since it last answered a question that it had failed at
 */

/** @typedef {{json: RulesJson, position: Omit<TurnState, "rules">, roll: string}} AdviserQuestion */

const SERVER_WAIT = 250; // milliseconds, after which the page's own estimate is shown meanwhile
const TABLE_WAIT = 3000; // milliseconds, after which a table that has not loaded is solved meanwhile
const MOST_RECOVERIES = 2; // in a row

/** A worker that runs worker/requests.js. */
export class PageWorker {
  constructor() {
    // A page that is opened from a file may start a worker only from a blob.
    const address = remembered(PageWorker, "address", () => URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })));
    this.worker = new Worker(address);
    this.requests = 0;
    /** @type {Map<number, {resolve: Function, reject: Function, hear: Function}>} */
    this.waiting = new Map();
    this.hasEnded = false;
    this.worker.onerror = (event) => {
      event.preventDefault();
      this.end();
    };
    this.worker.onmessage = ({ data: { id, result, news, fault, isRefusal } }) => {
      const asker = this.waiting.get(id);
      if (news) return asker?.hear(news);
      this.waiting.delete(id);
      return fault === undefined ? asker?.resolve(result) : asker?.reject(isRefusal ? new Refusal(fault) : new Error(fault));
    };
  }

  /**
   * Make one of the requests of worker/requests.js. They are answered in order.
   * @template News
   * @param {string} kind
   * @param {RulesJson} json
   * @param {object} given
   * @param {(news: News) => void} hear
   * @returns {Promise<any>}
   */
  ask(kind, json, given = {}, hear = () => {}) {
    return new Promise((resolve, reject) => {
      this.waiting.set(++this.requests, { resolve, reject, hear });
      this.worker.postMessage({ id: this.requests, kind, json, given });
    });
  }

  end() {
    this.hasEnded = true;
    this.worker.terminate();
    for (const { reject } of this.waiting.values()) reject(new Error("its worker stopped"));
    this.waiting.clear();
  }
}

/** @type {PageWorker | null} */
let advisingWorker = null;

/** @type {Source | null} */
let adviceSource = null;

let adviceVersion = 0;

/** The id of the rules that the adviser is solving for a player who is alone, or "". */
let solvingAlone = "";

/** Give the worker that answers questions, and start one if there is none. */
export function adviser() {
  if (!advisingWorker || advisingWorker.hasEnded) advisingWorker = new PageWorker();
  return advisingWorker;
}

/**
 * Wait for a promise, but for no longer than this. Gives undefined if it takes longer.
 * @template Result
 * @param {number} milliseconds
 * @param {Promise<Result>} promise
 * @returns {Promise<Result | undefined>}
 */
function within(milliseconds, promise) {
  return Promise.race([promise, new Promise((resume) => setTimeout(resume, milliseconds))]);
}

/**
 * Tell the listener of a change, unless other rules have been opened since.
 * @param {Source} source
 * @param {Partial<AdviceStatus>} change
 */
function reportStatus(source, change) {
  source.status = { ...source.status, ...change };
  if (source === adviceSource) source.onChange(source.status);
}

/**
 * Say that no better table will come, so that the answers from now on are final.
 * @param {Source} source
 * @param {"ready" | "too-large" | "failed"} kind
 */
function reportEnd(source, kind, message = "") {
  reportStatus(source, { kind, message, progress: null, version: ++adviceVersion });
}

/**
 * Have the adviser open a table.
 * @param {Source} source
 * @param {{blob: Blob, isRough: boolean} | {sent: SentTable}} table
 */
async function openTable(source, table) {
  if (source !== adviceSource) return;
  source.quality = await adviser().ask("open", source.rules.json, table);
  if (source.quality !== "exact") return reportStatus(source, { version: ++adviceVersion });
  source.solver?.end();
  reportEnd(source, "ready");
}

/**
 * Solve a table and keep it, with a rough one to advise from meanwhile.
 * @param {Source} source
 */
async function solveTable(source) {
  const solver = (source.solver = new PageWorker());
  const timeLeft = new TimeLeft();
  /** @param {SolveNews} news */
  const hear = ({ share, rough }) => {
    if (rough) openTable(source, { blob: rough, isRough: true }).catch(() => {}); // the solve goes on without it
    const meanwhile = rough || source.quality ? "Until then, advice is approximate." : "Advice follows.";
    const sentences = ["Solving these rules.", timeLeft.after(share, performance.now() / 1000), meanwhile];
    reportStatus(source, { kind: "solving", message: sentences.filter(Boolean).join(" "), progress: share });
  };
  const { blob, warning } = await solver.ask("solve", source.rules.json, { needsRough: !source.quality }, hear).finally(() => solver.end());
  if (blob) {
    keepTable(source.rules, blob);
    await openTable(source, { blob, isRough: false });
  } else if (source.quality) {
    reportEnd(source, "ready"); // a table with rounded offers came with the page, and is as good as it gets
  } else {
    reportEnd(source, "too-large", warning);
  }
}

/** Stop any solve for a player who is alone, since every other request would wait for it. `recover` reopens the adviser's table. */
export function stopSolvingAlone() {
  if (solvingAlone) advisingWorker?.end();
}

/**
 * Find the highest score that perfect play reaches at least half the time, alone in a game of rounds. This stops a solve of other rules.
 * @param {Rules} rules  whose target makes no difference
 * @returns {Promise<number>}
 */
export function medianScore(rules) {
  const id = rulesId(tableRules(rules).json);
  if (id !== solvingAlone) stopSolvingAlone();
  solvingAlone = id;
  return adviser().ask("median", rules.json).finally(() => {
    if (id === solvingAlone) solvingAlone = "";
  });
}

/**
 * Find the best table that there is for some rules, or solve one.
 * @param {Source} source
 * @param {boolean} trustsKept  whether a table in the browser's store may be used
 */
async function findTable(source, trustsKept) {
  const loading = async () => {
    const kept = trustsKept ? await keptTable(source.rules) : null;
    if (kept) await openTable(source, kept).catch(() => {}); // a damaged one is replaced
    const sent = source.quality === "exact" ? null : await shippedTable(source.id);
    if (sent) await openTable(source, { sent });
  };
  try {
    if (source.isAlone) {
      await medianScore(source.rules); // which has the adviser solve the game
      source.quality = "exact";
      reportEnd(source, "ready");
      return;
    }
    await within(TABLE_WAIT, loading());
    if (source === adviceSource && source.quality !== "exact") await solveTable(source);
  } catch (error) {
    if (source.quality === "exact") return; // the table loaded after all, which stopped the solve
    const { message } = /** @type {Error} */ (error);
    const why = error instanceof Refusal ? message : `This browser could not solve these rules: ${asSentence(message)}`;
    reportEnd(source, "failed", `${source.quality ? "Advice stays approximate." : "No advice."} ${why}`);
  }
}

/**
 * Begin to find the table for some rules, and stop any solve that is under way.
 * @param {Pick<Source, "rules" | "id" | "isAlone" | "onChange" | "failures">} given
 */
function openSource({ rules, id, isAlone, onChange, failures }, trustsKept = true) {
  adviceSource?.solver?.end();
  /** @type {AdviceStatus} */
  const status = { kind: "loading", message: "Getting the advice ready.", progress: null, version: ++adviceVersion };
  adviceSource = { rules, id, isAlone, status, onChange, quality: null, solver: null, fromServer: new Map(), failures };
  adviceSource.settled = findTable(adviceSource, trustsKept);
  onChange(status);
  return adviceSource;
}

/**
 * Get advice ready for a game's rules, and stop any solve of others. After a failure, this tries again.
 * The promise settles when the advice is as good as it will get, or other rules have been opened.
 * @param {Rules} given
 * @param {(status: AdviceStatus) => void} onChange  is called at once, and on every change
 * @param {number} players  Call again when a player who was alone is joined.
 */
export async function prepareAdvice(given, onChange, players = 2) {
  const rules = tableRules(given);
  const [id, isAlone] = [rulesId(rules.json), players === 1];
  if (adviceSource?.id === id && adviceSource.isAlone === isAlone && adviceSource.status.kind !== "failed") {
    adviceSource.onChange = onChange;
    onChange(adviceSource.status);
  } else {
    openSource({ rules, id, isAlone, onChange, failures: 0 });
  }
  await adviceSource?.settled;
}

/**
 * Start again with a new adviser, after this one failed at a question. A browser can stop a worker, or take back the
 * blob that a table's offers are read from. So the table is first opened again, and next solved again, before giving up.
 * @param {Source} source
 * @param {AdviserQuestion} question
 * @param {Error} error
 */
async function recover(source, question, error) {
  if (source !== adviceSource || !source.quality) return; // another question's failure has seen to it
  source.quality = null;
  advisingWorker?.end();
  if (source.failures === MOST_RECOVERIES) {
    reportEnd(source, "failed", `No advice. This browser could not work it out: ${asSentence(error.message)}`);
    return;
  }
  const reopened = openSource({ ...source, failures: source.failures + 1 }, source.failures === 0);
  // Only the same question shows that the fault is gone, and the player may have gone on to another by now.
  await reopened.settled;
  if (await answerFromAdviser(reopened, question)) reopened.failures = 0;
}

/**
 * Ask the page's own table. Gives null if none is open, or if the adviser fails.
 * @param {Source} source
 * @param {AdviserQuestion} question
 * @returns {Promise<Answer | null>}
 */
async function answerFromAdviser(source, question) {
  if (!source.quality) return null;
  try {
    const known = await adviser().ask("advise", question.json, question);
    if (!known) throw new Error("its table has gone");
    return known;
  } catch (error) {
    recover(source, question, /** @type {Error} */ (error));
    return null;
  }
}

/**
 * Ask the server, unless it has answered this question or is at work on it.
 * @param {Source} source
 * @param {AdviserQuestion} question
 */
function askServerOnce(source, { position, roll }) {
  const [key, began] = [JSON.stringify([position, roll]), performance.now()];
  const asked = async () => {
    const exact = await answerFromServer(source.id, { ...position, rules: source.rules }, roll);
    if (!exact) source.fromServer.delete(key);
    source.hasServerStalled = !exact && performance.now() - began >= SERVER_WAIT;
    return exact;
  };
  const coming = source.fromServer.get(key) ?? asked();
  source.fromServer.set(key, coming);
  return coming;
}

/**
 * Get the server's answer. Gives undefined if it is still to come, and null if none is expected.
 * @param {Source} source
 * @param {AdviserQuestion} question
 * @param {boolean} waits  as in `adviceFor`
 */
async function exactAnswer(source, question, waits) {
  // A server that has stalled is not counted on until it answers again, or each question would wait out its patience.
  const isExpected = !source.hasServerStalled;
  const coming = askServerOnce(source, question);
  const exact = await (waits && isExpected ? coming : within(SERVER_WAIT, coming));
  if (exact !== undefined) return exact;
  coming.then((late) => {
    if (late || isExpected) reportStatus(source, { version: ++adviceVersion });
  });
  return isExpected ? undefined : null;
}

/**
 * Answer a question as well as can be done now. Gives null while there is no table, and never waits for a solve.
 * After a provisional answer, the status gets another `version` once a better one has come or is known not to.
 * @param {TurnState} state
 * @param {string} roll  a whole one, or none
 * @param {{waits?: boolean}} how  `waits` for a slow server, where the page's own estimate would be given meanwhile
 * @returns {Promise<Answer | null>}
 */
export async function adviceFor(state, roll, { waits = false } = {}) {
  const source = adviceSource;
  const { rules, ...position } = state;
  if (source?.id !== remembered(rules, "id", () => rulesId(tableRules(rules).json))) return null;
  if (source.isAlone && state.seats.length > 1) return null;
  const question = { json: rules.json, position, roll };
  const hasTablesForMore = !rules.piggyback && !rules.isPlayOff && !rules.rounds;
  const serverMayKnow = SITE.served && hasTablesForMore && state.seats.length > 2 && state.seats.length <= LIMITS.maxPlayers;
  const exact = serverMayKnow ? await exactAnswer(source, question, waits) : null;
  if (exact) return exact;
  const isTableComing = source.status.kind === "loading" || source.status.kind === "solving";
  const known = await answerFromAdviser(source, question);
  if (!known || known.exact) return known;
  return { ...known, provisional: exact === undefined || (known.provisional && isTableComing) };
}
