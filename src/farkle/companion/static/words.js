// Put numbers into words, and read the numbers that people type.
/* exported inPoints, inDice, inPercent, readPoints */
"use strict";

/** A fault that the player can put right. Its message is a sentence for them. */
class Refusal extends Error {}

const THOUSANDS = new Intl.NumberFormat("en-US");

/**
 * Write points as 4,200.
 * @param {number} points
 */
function inPoints(points) {
  return THOUSANDS.format(points);
}

/**
 * Write "1 die" or "2 dice".
 * @param {number} count
 */
function inDice(count) {
  return `${count} ${count === 1 ? "die" : "dice"}`;
}

/**
 * Write a chance as 27.09%, or as "about 27%" if it is an estimate. A doubt never shows as a certainty.
 * @param {number} chance
 * @param {boolean} exact
 */
function inPercent(chance, exact) {
  if (!exact) {
    if (chance < 0.01) return "under 1%";
    return chance > 0.99 ? "over 99%" : `about ${Math.round(100 * chance)}%`;
  }
  if (chance > 0 && chance < 1e-4) return "<0.01%";
  return chance > 0.9999 && chance < 1 ? ">99.99%" : `${(100 * chance).toFixed(2)}%`;
}

/**
 * Read points as people write them: 4200, 4,200 or 4 200. Nothing at all is 0.
 * @param {Rules} rules
 * @param {string} typed
 */
function readPoints(rules, typed) {
  const text = typed.normalize("NFKC").trim().replace("\u2212", "-") || "0";
  if (!/^[-+]?(\d{1,9}|[1-9]\d{0,2}([,_ ]\d{3}){1,2})$/.test(text)) {
    throw new Refusal("Write a whole number, like 4200 or 4,200.");
  }
  const points = Number(text.replace(/[,_ ]/g, "")) || 0; // never -0
  if (points % rules.step) throw new Refusal(`Points come in ${rules.step}s, so ${inPoints(points)} cannot be right.`);
  return points;
}
