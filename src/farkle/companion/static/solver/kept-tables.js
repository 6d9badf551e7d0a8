// Keep solved tables in the browser. They can be solved again, so a store that fails only costs time.
import { rulesId } from "../rules/rules-id.js";
import { mostDiceIsAnotherGame } from "./step.js";
/** @import { Rules } from "./rules.js" */

/**
 * @typedef {object} KeptTable
 * @property {string} id  from `keptTableId`
 * @property {Blob} blob
 * @property {number} solved  when
 * @property {boolean} [isProved]  absent where an earlier page solved it, which could stop short in a long game, and
 *   took a roll that a secure straight forces for a safe one
 */

const TABLES_DATABASE = "farkle-companion tables 1"; // the number is that of the tables' format
const USUAL_LEAST_BANK = 1000; // points
const MOST_KEPT_BYTES = 250e6;

/**
 * @template Result
 * @param {IDBRequest<Result>} request
 * @returns {Promise<Result>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/**
 * Do something with the store in one transaction. Gives null if the browser does not allow it.
 * @template Result
 * @param {(store: IDBObjectStore) => Promise<Result>} act
 */
async function withTableStore(act) {
  try {
    const opening = indexedDB.open(TABLES_DATABASE);
    opening.onupgradeneeded = () => opening.result.createObjectStore("tables", { keyPath: "id" });
    const database = await resultOf(opening);
    const transaction = database.transaction("tables", "readwrite");
    const ended = new Promise((resolve) => (transaction.oncomplete = transaction.onabort = resolve));
    database.close(); // once the transaction is over
    const result = await act(transaction.objectStore("tables"));
    await ended;
    return result;
  } catch {
    return null;
  }
}

/**
 * Give the id that a table is kept under. Earlier pages wrote `must_hold_all: most-dice` as `yes`, so where those are
 * different games they swap ids, as `rules_for_a_name` in store/migration.py has it.
 * @param {Rules} rules
 */
function keptTableId(rules) {
  const { json } = rules;
  if (!json.must_hold_all || !mostDiceIsAnotherGame(rules)) return rulesId(json);
  return rulesId({ ...json, must_hold_all: json.must_hold_all === true ? "most-dice" : true });
}

/**
 * Find a table that was solved in this browser. One that may be off serves only as a rough one.
 * @param {Rules} rules
 */
export function keptTable(rules) {
  const id = keptTableId(rules);
  return withTableStore(async (store) => {
    /** @type {KeptTable | undefined} */
    const kept = await resultOf(store.get(id));
    if (!kept) return null;
    const canBeLong = Boolean(rules.penalty) || Math.max(rules.minBank, rules.opening) > USUAL_LEAST_BANK;
    return { blob: kept.blob, isRough: (canBeLong || rules.straight > 0) && !kept.isProved };
  });
}

/**
 * Keep a table, and drop the oldest ones if they then take too much room.
 * @param {Rules} rules
 * @param {Blob} blob
 */
export function keepTable(rules, blob) {
  const id = keptTableId(rules);
  return withTableStore(async (store) => {
    /** @type {KeptTable[]} */
    const others = await resultOf(store.getAll());
    let bytes = blob.size;
    for (const other of others.sort((a, b) => b.solved - a.solved)) {
      bytes += other.blob.size;
      if (bytes > MOST_KEPT_BYTES) store.delete(other.id);
    }
    store.put({ id, blob, solved: Date.now(), isProved: true });
  });
}
