// Stop the page in a browser that is older than docs/app.md allows, before a missing function can spoil a score.
// This is the first script, and is written in ES5 so that such a browser can read it.
"use strict";

// Both came with Safari 15.4. The first came with Firefox 98, and the second with Chrome 98.
if (!window.HTMLDialogElement || !window.structuredClone) {
  document.body.textContent =
    "This browser is too old for this page, which needs Safari or iOS 15.4, Chrome 98, Firefox 98, or a later one. " +
    "Any games that it has kept are still here.";
  document.body.style.padding = "1rem";
  window.stop();
}
