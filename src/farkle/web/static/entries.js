// Keep what the player has entered in the form for a new game, by each field's id, so that it outlasts a reload.
import { byId } from "./companion/static/shared/elements.js";

const STORAGE_KEY = "entries";

/** @returns {Record<string, string | boolean>} */
function loadEntries() {
  try {
    return { ...JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}") };
  } catch {
    return {}; // another program on this address may have used the key
  }
}

const entries = loadEntries();

/** @param {string} id */
export const wasEntered = (id) => id in entries;

/** @param {HTMLInputElement} field */
export function keepEntry(field) {
  entries[field.id] = field.type === "checkbox" ? field.checked : field.value;
  localStorage.setItem(STORAGE_KEY, JSON.stringify(entries));
}

/** Put the entries back. A choice that is no longer on offer gives way to the first that is. */
export function restoreEntries() {
  for (const [id, entry] of Object.entries(entries)) {
    const field = byId(id);
    if (field) Object.assign(field, typeof entry === "boolean" ? { checked: entry } : { value: entry });
    if (field instanceof HTMLSelectElement && field.selectedIndex < 0) field.selectedIndex = 0;
  }
}
