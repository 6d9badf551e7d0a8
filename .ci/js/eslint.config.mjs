import js from "@eslint/js";
import globals from "globals";

import { OLDEST_BROWSERS } from "./browsers.mjs";

// companion/modules.py joins the companion's modules into one scope.
const CANNOT_BE_JOINED = [
  "ImportDeclaration[specifiers.length=0], ImportDefaultSpecifier, ImportNamespaceSpecifier, ImportExpression, MetaProperty",
  "ExportDefaultDeclaration, ExportAllDeclaration, ExportSpecifier",
].map((selector) => ({ selector, message: "Import by plain names, and put `export` before a declaration." }));

export default [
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
  { files: ["src/farkle/companion/**/*.js"], rules: { "no-restricted-syntax": ["error", ...CANNOT_BE_JOINED] } },
  { files: ["**/old-browser.js"], languageOptions: { sourceType: "script" } },
  { files: ["**/service-worker.js"], languageOptions: { sourceType: "script", globals: { RELEASE: "readonly" } } },
  { files: ["tests/**/*.js"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["tests/companion/*.js"], languageOptions: { sourceType: "script" } }, // these run among the page's scripts
  ...OLDEST_BROWSERS,
];
