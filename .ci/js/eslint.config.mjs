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
  // Classic scripts share one scope, which the game page's modules see too. In it, tsc finds the names that are undefined.
  { files: ["src/**"], rules: { "no-undef": "off" } },
  { files: ["src/farkle/companion/**"], languageOptions: { sourceType: "script" } },
  { files: ["tests/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
