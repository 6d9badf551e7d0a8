// Round the scores that a head start or a Warlord takes off the grid of 50.
// A seat leaves the grid at most once, so rounding down changes nothing about who wins.
import { inPoints } from "../shared/words.js";
/** @import { Rules } from "../solver/rules.js" */

/**
 * Whether a badge in force can lead to a score between two steps.
 * @param {Rules} rules
 */
export function canLeaveGrid({ badges }) {
  return badges.some(({ headStart, turnPercent }) => headStart > 0 || turnPercent !== 100);
}

/**
 * Round some points down to the grid, if these rules can leave it. `note` tells the player, and is empty if nothing changed.
 * @param {Rules} rules
 * @param {number} typed
 */
export function onGrid(rules, typed) {
  const points = canLeaveGrid(rules) ? Math.floor(typed / rules.step) * rules.step : typed;
  return { points, note: points === typed ? "" : `${inPoints(typed)} is rounded down to ${inPoints(points)}.` };
}
