// Read and write the browser's storage, as JSON, under names that belong to this copy of the page.

// Storage belongs to a whole site, which may have other exports in other folders.
export const STORAGE_PREFIX = `farkle-companion ${new URL(location.href).pathname.replace(/[^/]*$/, "")} `;

/** @param {string} name */
export function storageKey(name) {
  return STORAGE_PREFIX + name;
}

/** List the names that have something stored. There are none if storage is switched off. */
export function storedNames() {
  try {
    const ours = Object.keys(localStorage).filter((key) => key.startsWith(STORAGE_PREFIX));
    return ours.map((key) => key.slice(STORAGE_PREFIX.length));
  } catch {
    return [];
  }
}

/**
 * Read some JSON. It is null if it cannot be read.
 * @param {string} text
 */
export function parsedJson(text) {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/**
 * Read a stored value. It is null if there is none, or if it cannot be read.
 * @param {string} name
 * @returns {any}
 */
export function readStored(name) {
  try {
    return JSON.parse(localStorage.getItem(storageKey(name)) ?? "null");
  } catch {
    return null;
  }
}

/**
 * Whether a value that was read has every key of a sample, with the same types. Each item of a list must be like the sample's first.
 * @param {any} value
 * @param {any} sample  where it has null, undefined or an empty list, anything will do
 * @returns {boolean}
 */
export function isLike(value, sample) {
  if (sample === null || sample === undefined) return true;
  if (Array.isArray(sample)) return Array.isArray(value) && value.every((item) => isLike(item, sample[0]));
  if (typeof value !== typeof sample || value === null || Array.isArray(value)) return false;
  return typeof sample !== "object" || Object.keys(sample).every((key) => isLike(value[key], sample[key]));
}

/**
 * Read a stored list, without the items that are unlike a sample. Anything else is an empty list.
 * @param {string} name
 * @param {unknown} [sample]
 * @returns {any[]}
 */
export function storedList(name, sample) {
  const stored = readStored(name);
  return Array.isArray(stored) ? stored.filter((item) => isLike(item, sample)) : [];
}

/**
 * Store a value, and say whether that worked.
 * @param {string} name
 * @param {unknown} value
 */
export function writeStored(name, value) {
  try {
    localStorage.setItem(storageKey(name), JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** @param {string} name */
export function removeStored(name) {
  if (storedNames().includes(name)) localStorage.removeItem(storageKey(name));
}
