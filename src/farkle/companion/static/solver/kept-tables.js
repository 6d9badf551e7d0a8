// Keep solved tables in the browser. They can be solved again, so a store that fails only costs time.
/* exported keptTable, keepTable */
"use strict";

/** @typedef {{id: string, blob: Blob, solved: number}} KeptTable  `id` is that of its rules; `solved` is a time. */

const TABLES_DATABASE = "farkle-companion tables 1"; // the number is that of the tables' format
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
 * Find a table that was solved in this browser.
 * @param {string} id
 */
function keptTable(id) {
  return withTableStore(async (store) => {
    /** @type {KeptTable | undefined} */
    const kept = await resultOf(store.get(id));
    return kept?.blob ?? null;
  });
}

/**
 * Keep a table, and drop the oldest ones if they then take too much room.
 * @param {string} id
 * @param {Blob} blob
 */
function keepTable(id, blob) {
  return withTableStore(async (store) => {
    /** @type {KeptTable[]} */
    const others = await resultOf(store.getAll());
    let bytes = blob.size;
    for (const other of others.sort((a, b) => b.solved - a.solved)) {
      bytes += other.blob.size;
      if (bytes > MOST_KEPT_BYTES) store.delete(other.id);
    }
    store.put({ id, blob, solved: Date.now() });
  });
}
