// Mark the faults in a form.
import { byId, filled, html } from "../shared/elements.js";

/** @typedef {Map<string, string>} Faults  A sentence for each field at fault, by ids such as "target" and "die-0-5". */

/**
 * Mark each field at fault, with its sentence below it, and unmark the rest.
 * @param {Faults} faults
 * @param {HTMLElement} form
 */
export function drawFaults(faults, form = byId("setup")) {
  for (const note of form.querySelectorAll(".fault")) note.remove();
  for (const field of form.querySelectorAll("[aria-invalid]")) {
    field.removeAttribute("aria-invalid");
    field.removeAttribute("aria-describedby");
  }
  for (const [id, sentence] of faults) {
    const field = filled(byId(id) ?? byId("rules"), { "aria-invalid": "true", "aria-describedby": `${id}-fault` }, []);
    (field.closest(".row, label:not(.row *)") ?? field).after(html("p", { id: `${id}-fault`, class: "fault" }, sentence));
    field.closest("details")?.setAttribute("open", "");
  }
}

/** Bring the first fault into view, with the cursor in its field. */
export function showFirstFault(form = byId("setup")) {
  form.querySelector(".fault")?.scrollIntoView({ block: "center" });
  /** @type {HTMLElement | null} */ (form.querySelector("[aria-invalid]"))?.focus({ preventScroll: true });
}
