import js from "@eslint/js";
import globals from "globals";

import { OLDER } from "./older.mjs";

export default [
  { ignores: OLDER },
  js.configs.recommended,
  {
    rules: {
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      // Users' text must stay text.
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }))],
    },
  },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  // These share one scope, in which tsc finds the names that are undefined.
  { files: ["src/farkle/companion/**"], languageOptions: { sourceType: "script" }, rules: { "no-undef": "off" } },
  { files: ["tests/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
