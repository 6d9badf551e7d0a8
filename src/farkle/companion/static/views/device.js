// What the page asks of the device: to keep its files for use offline, to keep its games, and to keep the screen on.
import { byId } from "../shared/elements.js";

const WORKER_ADDRESS = new URL("service-worker.js", location.href).href;

/** @type {Promise<WakeLockSentinel | null> | null} */
let wakeLock = null;

/** Whether this page is served by its own worker, and not by that of a parent folder. */
function hasOwnWorker() {
  return navigator.serviceWorker.controller?.scriptURL === WORKER_ADDRESS;
}

/** Say that the page works offline only if our worker has every file. Asking has it fetch any that have gone. */
function checkOffline() {
  byId("offline").hidden = true;
  if (!hasOwnWorker()) return;
  const channel = new MessageChannel();
  channel.port1.onmessage = ({ data: isFull }) => (byId("offline").hidden = !isFull);
  navigator.serviceWorker.controller?.postMessage("fill", [channel.port2]);
}

/**
 * Have an export kept for use offline, and move to a newer one when it has arrived.
 * @param {() => boolean} mayReload  whether a reload would lose nothing
 */
export async function keepOffline(mayReload) {
  if (!("serviceWorker" in navigator) || location.protocol === "file:") return;
  let isKept = hasOwnWorker();
  navigator.serviceWorker.addEventListener("controllerchange", () => {
    if (isKept && mayReload()) location.reload();
    isKept = hasOwnWorker();
    checkOffline();
  });
  document.addEventListener("visibilitychange", () => document.hidden || checkOffline());
  addEventListener("online", checkOffline);
  checkOffline();
  try {
    const registration = await navigator.serviceWorker.register(WORKER_ADDRESS, { updateViaCache: "none" });
    await registration.update();
  } catch {
    // Offline, or the browser keeps nothing. Either way this visit goes on as it is.
  }
}

/** Say whether the browser has promised to keep the games. */
export async function drawStorageNote() {
  const isPromised = Boolean(await navigator.storage?.persisted?.());
  byId("storage-promised").hidden = !isPromised;
  byId("storage-at-risk").hidden = isPromised;
}

/** Ask the browser not to delete what the page keeps. Some ask the player, so this waits until there is a game. */
export function askToKeepStorage() {
  navigator.storage?.persist?.().then(drawStorageNote, drawStorageNote);
}

/** Ask for the screen to stay on. If that is refused, or the browser takes it back, `keepAwake` may ask again. */
function requestWakeLock() {
  const forget = () => {
    if (wakeLock === request) wakeLock = null;
    return null;
  };
  /** @type {Promise<WakeLockSentinel | null>} */
  const request = navigator.wakeLock.request("screen").then((lock) => Object.assign(lock, { onrelease: forget }), forget);
  return request;
}

/**
 * Keep the screen on, or let it sleep again. Call this when the page shows again, since a hidden page loses its lock,
 * and at every tap, since Safari may grant the lock only then.
 * @param {boolean} isWanted
 */
export function keepAwake(isWanted) {
  if (isWanted && !document.hidden && navigator.wakeLock) {
    wakeLock ??= requestWakeLock();
  } else {
    wakeLock?.then((lock) => lock?.release());
    wakeLock = null;
  }
}
