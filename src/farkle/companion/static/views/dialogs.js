// Dialogs and notices: asking first, saying what went wrong, and having the browser's Back close a dialog or go back a step in it.
import { byId } from "../shared/elements.js";

/** Whether we are taking our own entries out of the browser's history. */
let isLeavingHistory = false;

/** @param {string} id */
export function dialogById(id) {
  return /** @type {HTMLDialogElement} */ (byId(id));
}

/** @param {string} sentence  empty for none */
export function showNotice(sentence) {
  byId("notice").hidden = !sentence;
  byId("notice").textContent = sentence;
}

/**
 * Ask before doing something that may be a slip, and say whether the player agreed.
 * @param {string} words  the question
 * @param {string} yes  on the button that agrees
 * @returns {Promise<boolean>}
 */
export function askFirst(words, yes) {
  const dialog = dialogById("ask");
  byId("ask-words").textContent = words;
  byId("ask-yes").textContent = yes;
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => dialog.open || answer(false); // it is open again if this event is an earlier question's
    byId("ask-yes").onclick = () => {
      dialog.close();
      answer(true);
    };
  });
}

/** Count our own entries in the browser's history, up to the present one. */
export function historyDepth() {
  return Number(history.state) || 0;
}

/** Keep one entry in the browser's history for as long as any dialog is open, and one more for each of its `data-steps-taken`. */
function matchHistoryToDialogs() {
  const depths = [...document.querySelectorAll("dialog")].map(({ open, dataset }) => (open ? 1 + Number(dataset.stepsTaken ?? 0) : 0));
  const wanted = Math.max(...depths);
  if (isLeavingHistory) return;
  for (let depth = historyDepth() + 1; depth <= wanted; depth++) history.pushState(depth, "");
  isLeavingHistory = historyDepth() > wanted;
  if (isLeavingHistory) history.go(wanted - historyDepth());
}

/** Have Back close the dialogs, where it would otherwise leave the page. One that has taken steps is sent the event "step". */
export function wireDialogs() {
  history.replaceState(null, ""); // a reload may have left the mark of a dialog that is no longer open
  history.scrollRestoration = "manual"; // or closing a dialog would undo any scrolling that it led to
  new MutationObserver(matchHistoryToDialogs).observe(document.body, { subtree: true, attributeFilter: ["open", "data-steps-taken"] });
  addEventListener("popstate", () => {
    for (const dialog of isLeavingHistory ? [] : document.querySelectorAll("dialog")) {
      if (historyDepth() && dialog.dataset.stepsTaken) dialog.dispatchEvent(new Event("step"));
      else dialog.close();
    }
    isLeavingHistory = false;
    matchHistoryToDialogs();
  });
}
