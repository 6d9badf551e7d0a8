// Open the start screen, by itself or from a link, and start the game that it describes.
import { keptGames } from "../../game/keeping.js";
import { byId, html } from "../../shared/elements.js";
import { removeStored, writeStored } from "../../shared/storage.js";
import { stopSolvingAlone } from "../../solver/sources.js";
import { checkRules } from "../checking.js";
import { isSameJson } from "../dice-names.js";
import { drawFaults, showFirstFault } from "../faults.js";
import { showRulesForm } from "../form/form.js";
import { knownRules, rulesNamed } from "../known-rules.js";
import { arrivalNotice } from "../share/arrival.js";
import { withScoreToBeat } from "./alone.js";
import { blankSetup, matchRules, storedDraft } from "./entries.js";
import { plainQuery, setupOfLink, sharesRules } from "./links.js";
import { NEXT_RULES, nextSetup } from "./next-game.js";
import { rememberOpponent } from "./opponents.js";
import { drawSetup, drawWhatFollows } from "./setup-view.js";
import { readSetup } from "./setup.js";
/** @import { KeptGame } from "../../game/keeping.js" */
/** @import { Faults } from "../faults.js" */
/** @import { Setup } from "./entries.js" */
/** @import { SetupChanged } from "./setup-view.js" */
/** @import { NewGame } from "./setup.js" */

/** Goes up whenever the start screen is opened, changed or left, so that a check that ends late starts nothing. */
let setupVersion = 0;

/** Forget the start screen's entries, as the player leaves it. */
export function dropDraft() {
  setupVersion++;
  removeStored("draft");
}

/**
 * Read a setup, and have the solver check its rules.
 * @param {Setup} setup
 */
export async function checkedSetup(setup) {
  if (!setup.isAlone) stopSolvingAlone();
  const { game, faults } = readSetup(setup.isAlone ? await withScoreToBeat(setup) : setup);
  const refusal = game && (await checkRules(game.rules)).refusal;
  return refusal ? { game: null, faults: faults.set(setup.isChanged ? "change" : "rules", refusal) } : { game, faults };
}

/**
 * Draw the start screen for some entries, and keep it up to date.
 * @param {Setup} setup
 * @param {(game: NewGame) => void} start
 * @param {Faults} faults  to mark at once. Otherwise nothing is marked until Start is pressed.
 */
function openSetup(setup, start, faults = new Map()) {
  let marksFaults = faults.size > 0;
  let hasStarted = false;
  /** @type {SetupChanged} */
  function changed(redraw) {
    setupVersion++;
    if (redraw) drawSetup(setup, changed);
    else drawWhatFollows(setup);
    if (marksFaults) drawFaults(readSetup(setup).faults);
    writeStored("draft", setup);
  }
  /** @param {Event} event */
  async function submit(event) {
    event.preventDefault();
    const version = setupVersion;
    const checked = await checkedSetup(setup);
    if (hasStarted || version !== setupVersion) return;
    marksFaults = true;
    drawFaults(checked.faults);
    if (!checked.game) return showFirstFault();
    hasStarted = true;
    rememberOpponent(setup);
    removeStored(NEXT_RULES);
    dropDraft();
    start(checked.game);
  }

  setupVersion++;
  byId("start-screen").replaceChildren(html("form", { id: "setup", novalidate: true, submit }));
  drawSetup(setup, changed);
  drawFaults(faults);
  showFirstFault();
  if (setup.form?.isOpen) showRulesForm(setup, setup.form, changed);
}

/**
 * Show the start screen: as it was left, or else with the players and the rules of the last game.
 * @param {{last: KeptGame | null, start: (game: NewGame) => void}} given
 */
export function showStartScreen({ last, start }) {
  openSetup(storedDraft() ?? nextSetup(last), start);
}

/**
 * Follow a link, and say whether it leads anywhere. A position starts a game; rules, or any fault, lead to the start screen.
 * Rules that are known already, and are those of a game that is under way, leave that game on screen.
 * @param {URLSearchParams} given
 * @param {(game: NewGame) => void} start
 */
export function followLink(given, start) {
  const query = plainQuery(given);
  const [known, [latest]] = [knownRules(), keptGames()];
  const setup = setupOfLink(query, storedDraft() ?? blankSetup());
  if (!setup) return false;
  const arrived = sharesRules(query) ? matchRules(setup).json : null;
  const rulesInPlay = !storedDraft() && latest && "start" in latest && !latest.standing.winners.length ? latest.start.rules : null;
  if (arrived && isSameJson(arrived, rulesInPlay) && knownRules().length === known.length) return false;
  const version = ++setupVersion;
  checkedSetup(setup).then(({ game, faults }) => {
    if (version !== setupVersion) return;
    if (game && !sharesRules(query)) return start({ ...game, isLink: true });
    writeStored("draft", setup);
    openSetup(setup, start, faults);
    const namesake = rulesNamed(query.get("name") || query.get("rules") || "", known);
    if (arrived) byId("start-screen").prepend(arrivalNotice({ name: setup.rules, rules: arrived }, namesake));
  });
  return true;
}
