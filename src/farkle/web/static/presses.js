// Make a double click, a double tap or a held key count as one press.

const PAUSE = 400; // milliseconds: longer than a double click, and shorter than it takes to read a roll

let deafUntil = 0;

/** Ignore presses for a moment. Call it when a press is acted on, and when what is under the pointer changes. */
export function pausePresses() {
  deafUntil = performance.now() + PAUSE;
}

export function guardPresses() {
  /** @param {Event} event */
  const swallow = (event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", (event) => performance.now() < deafUntil && swallow(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && swallow(event), { capture: true });
}
