// Make a double tap one action, everywhere on the page. Its second half would otherwise undo the first, or land on
// whatever the first put under the finger. Only controls inside `data-repeats`, such as the dice, take two quick taps.

const DOUBLE_TAP = { milliseconds: 500, pixels: 30 };

/**
 * Whether a press is the second half of a double tap.
 * @param {MouseEvent} first
 * @param {MouseEvent} press
 */
function isSecondTap(first, press) {
  const isNear = Math.hypot(press.clientX - first.clientX, press.clientY - first.clientY) < DOUBLE_TAP.pixels;
  return isNear && (press.detail === 2 || press.timeStamp - first.timeStamp < DOUBLE_TAP.milliseconds);
}

/**
 * Whether a press is on something that is meant to be tapped twice running. In a text field that selects a word.
 * @param {MouseEvent} press
 */
function mayRepeat({ target }) {
  return target instanceof Element && target.closest("[data-repeats], textarea, input:not([type])") !== null;
}

/** Judge each tap by its `mousedown`, which a finger sends too. One tap on a label makes two clicks, but only one of those. */
export function wireTaps() {
  /** @type {{press: MouseEvent, repeats: boolean} | null} The last tap that counted. */
  let last = null;
  let isIgnored = false;

  /** @param {MouseEvent} press */
  function judge(press) {
    const repeats = mayRepeat(press);
    isIgnored = last !== null && isSecondTap(last.press, press) && !(last.repeats && repeats);
    if (isIgnored) press.preventDefault(); // or it would open a list, or move the cursor
    else last = { press, repeats };
  }

  /** @param {MouseEvent} click  has a `detail` of 0 if a key made it */
  function sift(click) {
    if (isIgnored && click.detail) {
      click.preventDefault();
      click.stopPropagation();
    }
    isIgnored = false;
  }

  addEventListener("mousedown", judge, { capture: true });
  addEventListener("click", sift, { capture: true });
}
