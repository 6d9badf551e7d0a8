// What both pages share. Text only ever reaches the page as text nodes, never as markup.

export const byId = (id) => document.getElementById(id);
export const points = (number) => number.toLocaleString("en-US");
export const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (/[.!]$/.test(text) ? "" : ".");

export function percent(chance) {
  if (chance > 0 && chance < 1e-4) return "<0.01%";
  return chance > 0.9999 && chance < 1 ? ">99.99%" : `${(100 * chance).toFixed(2)}%`;
}

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else if (value !== false && value !== undefined) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children);
  return node;
}

export const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export class Refusal extends Error {
  constructor(message, status, { field, code } = {}) {
    super(message);
    Object.assign(this, { status, field, code });
  }
}

export async function ask(path, body) {
  const request = body && { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Refusal("the server does not answer; is farkle serve still running?");
  });
  const answer = await response.json().catch(() => ({ detail: `the server failed (${response.status})` }));
  if (!response.ok) throw new Refusal(answer.detail, response.status, answer);
  return answer;
}

export function showProblem(error) {
  byId("problem").hidden = !error;
  // A message may end in a command, which a full stop would spoil.
  byId("problem").textContent = error ? error.message[0].toUpperCase() + error.message.slice(1) : "";
}

/** Wait for a table or a card, showing how far it has got. */
export async function prepare(wanted) {
  const panel = byId("preparing");
  try {
    for (;;) {
      const { state, progress, message } = await ask("prepare", wanted);
      if (state === "ready") return;
      if (state === "unavailable") throw new Refusal(message);
      panel.hidden = false;
      panel.replaceChildren(`${message}…`, html("progress", { value: progress ?? false }));
      await new Promise((resume) => setTimeout(resume, 400));
    }
  } finally {
    panel.hidden = true;
  }
}

// The places of the pips on a grid of three by three, read like a page.
const PIPS = [[], [4], [0, 8], [0, 4, 8], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];

export function die(face, look, attributes) {
  const pips = PIPS[face].map((pip) => svg("circle", { cx: 26 + 24 * (pip % 3), cy: 26 + 24 * Math.floor(pip / 3), r: 9 }));
  const picture = svg("svg", { viewBox: "0 0 100 100", "aria-hidden": "true" }, ...pips);
  return html("button", { type: "button", class: `die ${look}`, "data-face": face, ...attributes }, picture);
}

/** Each row is [class, heading, ...cells]. */
export function table(headings, rows) {
  const head = html("tr", {}, ...headings.map((heading) => html("th", { scope: "col" }, heading)));
  const body = rows.map(([look, heading, ...cells]) =>
    html("tr", { class: look }, html("th", { scope: "row" }, heading), ...cells.map((cell) => html("td", {}, cell))),
  );
  return html("div", { class: "scrolls" }, html("table", {}, html("thead", {}, head), html("tbody", {}, ...body)));
}

export function ranked({ advice, moves }) {
  const rows = moves.map((move) => [
    move.share ? "best" : "",
    `${[...move.keep].join("\u00a0")}, ${move.action}`,
    percent(move.win),
    move.share ? "best" : percent(move.cost),
    move.then === "roll" ? `${(100 * move.farkle_risk).toFixed(1)}%` : "–",
  ]);
  return [html("p", { class: "advice" }, advice), moves.length ? table(["Keep, then", "Win", "Cost", "Farkle"], rows) : ""];
}

export function rulesInWords(rules) {
  const rows = Object.entries(rules.scoring).map((row) => ["", ...row]);
  return [html("p", {}, rules.sentences.join(" ")), table(["Dice", "Points"], rows)];
}
