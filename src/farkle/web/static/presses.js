// Make a double click, a double tap or a held key count as one press.

// Milliseconds: shorter than it takes to read a roll. It is for keys, and for touch screens that do not count taps.
const PAUSE = 400;

let deafUntil = 0;
let isClickSpent = false; // whether the latest single click has been acted on

/** Ignore presses for a moment. Call it when a press is acted on, and when what is under the pointer changes. */
export function pausePresses() {
  deafUntil = performance.now() + PAUSE;
  isClickSpent = true;
}

/** @param {Event} event */
function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {MouseEvent} event its `detail` counts the clicks that the system takes as one, however slow the user has set them */
function guardClick(event) {
  if (event.detail <= 1) isClickSpent = false;
  if (isClickSpent || performance.now() < deafUntil) swallow(event);
}

export function guardPresses() {
  addEventListener("click", guardClick, { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), { capture: true });
}
