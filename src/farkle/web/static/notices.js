// Show problems and progress. On the game page they float, so that they are in view wherever it is scrolled to.
import { byId, html } from "./companion/static/shared/elements.js";
import { capitalised } from "./companion/static/shared/words.js";

/**
 * @param {string} words
 * @param {() => void} click
 */
const button = (words, click) => html("button", { type: "button", click }, words);

/**
 * Show what went wrong, or with null, nothing.
 * @param {unknown} error
 * @param {() => void} [retry]
 */
export function showProblem(error, retry) {
  const panel = byId("problem");
  panel.hidden = !error;
  // A message may end in a command, which a full stop would spoil.
  const words = error instanceof Error ? capitalised(error.message) : "";
  const close = () => showProblem(null);
  const again = () => {
    close();
    retry?.();
  };
  panel.replaceChildren(html("span", {}, words), retry ? button("Try again", again) : button("Close", close));
}

/**
 * Show how far something has got, or with null, nothing.
 * @param {HTMLElement} panel
 * @param {import("./server.js").Progress | null} state
 * @param {() => void} [cancel]
 */
export function showProgress(panel, state, cancel) {
  panel.hidden = !state;
  if (!state) return panel.replaceChildren();
  // The button outlives each report, or it could vanish in the middle of a press.
  const kept = panel.querySelector("button");
  panel.querySelector("span")?.remove();
  panel.prepend(html("span", {}, `${state.message}…`, html("progress", { value: state.progress ?? false })));
  if (cancel && !kept) panel.append(button("Cancel", cancel));
}
