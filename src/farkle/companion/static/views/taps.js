// Make a double tap one action. Its second half would otherwise land on whatever the first half put under the finger.
/* exported ignoreSecondTap, wireTaps */
"use strict";

const DOUBLE_TAP = { milliseconds: 500, pixels: 30 };

/** @type {MouseEvent | null} */
let lastTap = null;

/** Whether the last tap changed what is under the finger. */
let hasTapChangedScreen = false;

/** Note that the last tap has changed the screen. Two quick taps on a button that stays, such as a die, both count. */
function ignoreSecondTap() {
  hasTapChangedScreen = true;
}

/**
 * Whether a tap is the second half of a double tap. A key that presses a button has a `detail` of 0.
 * @param {MouseEvent} tap
 */
function isSecondTap(tap) {
  if (!lastTap?.detail || !tap.detail) return false;
  const isNear = Math.hypot(tap.clientX - lastTap.clientX, tap.clientY - lastTap.clientY) < DOUBLE_TAP.pixels;
  return isNear && (tap.detail === 2 || tap.timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds);
}

function wireTaps() {
  /** @param {MouseEvent} tap */
  function sift(tap) {
    if (hasTapChangedScreen && isSecondTap(tap)) {
      tap.preventDefault();
      tap.stopPropagation();
    } else {
      lastTap = tap;
      hasTapChangedScreen = false;
    }
  }
  addEventListener("click", sift, { capture: true });
}
