import js from "@eslint/js";
import globals from "globals";

import { OLDEST_BROWSERS } from "./browsers.mjs";
import { OLDER } from "./older.mjs";

export default [
  { ignores: OLDER },
  { files: ["**/*.js"], ...js.configs.recommended },
  {
    files: ["**/*.js"],
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  // Classic scripts share one scope, which the game page's modules see too. In it, tsc finds the names that are undefined.
  { files: ["src/**/*.js"], rules: { "no-undef": "off" } },
  { files: ["src/farkle/companion/**/*.js"], languageOptions: { sourceType: "script" } },
  { files: ["tests/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["tests/companion/*.js"], languageOptions: { sourceType: "script" } }, // these run among the page's scripts
  ...OLDEST_BROWSERS,
];
