// The advisor page. Its whole position is in the URL, in the parameters that /api/advice takes.

import { byId, die, html, percent, ranked, table } from "./common.js";
import { showProblem, showProgress } from "./notices.js";
import { ask, askWhenReady } from "./server.js";

const SEATS = ["Your score", "Next player’s", "Third player’s", "Fourth player’s"];

let offered = [];
let roll = [];
let asked = 0; // so that a slow answer cannot replace a newer one

const chosenRules = () => offered[byId("rules").selectedIndex];
const inputs = (name) => [...document.querySelectorAll(`#seats [name=${name}]`)].slice(0, byId("count").value);

function seatFields(words) {
  return html(
    "div",
    {},
    html("label", {}, words, html("input", { name: "score", inputmode: "numeric", placeholder: 0, autocomplete: "off" })),
    html("label", {}, "Farkles in a row", html("input", { name: "farkles", inputmode: "numeric", placeholder: 0 })),
    html("label", { class: "switch" }, html("input", { name: "on_board", type: "checkbox" }), "On the board at 0"),
  );
}

function fitForm() {
  const rules = chosenRules();
  [...byId("seats").children].forEach((fields, seat) => {
    fields.hidden = seat >= byId("count").value;
    fields.children[0].lastChild.inputMode = rules.scores_fall ? "text" : "numeric"; // a keypad may have no minus
    fields.children[1].hidden = rules.farkle_counts < 2;
    fields.children[2].hidden = !(rules.scores_fall && rules.opening);
  });
  const rolled = roll.map((face, place) =>
    die(face, "", { "aria-label": `Remove a ${face}`, click: () => setRoll(roll.filter((_, other) => other !== place)) }),
  );
  byId("rolled").replaceChildren(...rolled);
  byId("clear").disabled = !roll.length;
}

function position() {
  const rules = chosenRules();
  const scores = inputs("score").map((input) => input.value.trim() || "0");
  // Commas part the scores unless one of them has a comma of its own.
  const query = { rules: rules.name, scores: scores.join(scores.join("").includes(",") ? ";" : ",") };
  if (rules.farkle_counts > 1) query.farkles = inputs("farkles").map((input) => input.value.trim() || "0").join();
  if (rules.scores_fall && rules.opening) {
    query.on_board = inputs("on_board").map((input, seat) => (input.checked || scores[seat] !== "0" ? "yes" : "no")).join();
  }
  const given = Object.entries({ ...query, turn: byId("turn").value.trim(), roll: roll.join("") }).filter(([, value]) => value);
  return new URLSearchParams(given).toString().replaceAll("%2C", ",");
}

function readPosition(query) {
  const named = query.get("rules")?.toLowerCase() ?? offered[0].name.toLowerCase();
  const chosen = offered.findIndex((rules) => rules.name.toLowerCase() === named);
  const typed = query.get("scores") ?? ",";
  const scores = typed.split(typed.includes(";") ? ";" : ",");
  if (chosen < 0) throw new Error(`this server does not offer the rules ${named}`);
  if (scores.length < 2 || scores.length > 4) throw new Error("the link should have 2 to 4 scores");
  if (!/^[1-6]{0,6}$/.test(query.get("roll") ?? "")) throw new Error("the link's roll should be up to six digits from 1 to 6");
  byId("rules").selectedIndex = chosen;
  byId("count").value = scores.length;
  inputs("score").forEach((input, seat) => (input.value = scores[seat] === "0" ? "" : scores[seat]));
  inputs("farkles").forEach((input, seat) => (input.value = query.get("farkles")?.split(",")[seat] ?? ""));
  inputs("on_board").forEach((input, seat) => (input.checked = query.get("on_board")?.split(",")[seat] === "yes"));
  byId("turn").value = query.get("turn") ?? "";
  roll = [...(query.get("roll") ?? "")].map(Number);
}

async function fetchAdvice(query) {
  const wanted = { rules: chosenRules().name, players: Number(byId("count").value) };
  return askWhenReady(`advice?${query}`, null, [wanted], { report: (state) => showProgress(byId("preparing"), state) });
}

/** In mid-turn only the player knows how many dice there are, so a short roll may be unfinished. */
async function midTurnAnswer(query) {
  if (!roll.length) return [html("p", {}, "Tap every die of this roll.")];
  const whole = roll.length === 1 ? "If this one die is your whole roll:" : `If these ${roll.length} dice are your whole roll:`;
  try {
    return [roll.length < 6 ? html("p", {}, whole) : "", ...ranked(await fetchAdvice(query))];
  } catch (error) {
    if (roll.length < 5 && error.code === "wrong-dice-for-total") return [html("p", {}, "Tap the rest of the roll.")];
    throw error;
  }
}

async function answerTo(query, started) {
  if (started) return midTurnAnswer(query);
  if (roll.length === 6) return ranked(await fetchAdvice(query));
  const answer = await fetchAdvice(query.replace(/&roll=\d+/, ""));
  const rows = answer.win.map((chance, seat) => ["", seat ? SEATS[seat].replace("’s", "") : "You", percent(chance)]);
  const more = `Tap ${6 - roll.length}${roll.length ? " more" : ""}, or enter the points already set aside.`;
  return [html("p", {}, more), table(["Before the roll", "Win"], rows)];
}

async function update() {
  const number = ++asked;
  fitForm();
  history.replaceState(null, "", `?${position()}`);
  const [shown, problem] = await answerTo(position(), !/^0*$/.test(byId("turn").value.trim())).then(
    (nodes) => [nodes, null],
    (error) => [[], error],
  );
  if (number !== asked) return;
  showProblem(problem);
  byId("answer").hidden = Boolean(problem);
  byId("answer").replaceChildren(...shown);
}

function setRoll(faces) {
  if (faces.length > 6) return;
  if (faces.length < roll.length) byId("faces").firstChild.focus({ preventScroll: true });
  roll = faces;
  update();
}

async function begin() {
  offered = await ask("rules");
  byId("rules").replaceChildren(...offered.map((rules) => html("option", {}, rules.name)));
  byId("seats").replaceChildren(...SEATS.map(seatFields));
  const adding = (face) => die(face, "", { "aria-label": `Add a ${face}`, click: () => setRoll([...roll, face]) });
  byId("faces").replaceChildren(...[1, 2, 3, 4, 5, 6].map(adding));
  byId("clear").addEventListener("click", () => setRoll([]));
  byId("position").addEventListener("change", update);
  byId("position").addEventListener("submit", (event) => event.preventDefault());
  fitForm();
  readPosition(new URLSearchParams(location.search));
  await update();
}

begin().catch(showProblem);
