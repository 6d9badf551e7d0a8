// Dialogs and notices: asking first, saying what went wrong, and having the browser's Back close a dialog.
import { byId } from "../shared/elements.js";

/** Whether we are taking our own entry out of the browser's history. */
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

/** Keep one entry in the browser's history for as long as any dialog is open. */
function matchHistoryToDialogs() {
  const isOpen = document.querySelector("dialog[open]") !== null;
  if (isLeavingHistory || isOpen === (history.state === "dialog")) return;
  if (isOpen) {
    history.pushState("dialog", "");
  } else {
    isLeavingHistory = true;
    history.back();
  }
}

/** Have Back close the dialogs, where it would otherwise leave the page. */
export function wireDialogs() {
  history.replaceState(null, ""); // a reload may have left the mark of a dialog that is no longer open
  history.scrollRestoration = "manual"; // or closing a dialog would undo any scrolling that it led to
  new MutationObserver(matchHistoryToDialogs).observe(document.body, { subtree: true, attributeFilter: ["open"] });
  addEventListener("popstate", () => {
    if (!isLeavingHistory) document.querySelectorAll("dialog").forEach((dialog) => dialog.close());
    isLeavingHistory = false;
    matchHistoryToDialogs();
  });
}
