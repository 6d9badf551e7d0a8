// Hold the companion to its oldest browsers: Safari 15.4, Chrome 98 and Firefox 98, all of early 2022.
// They have ES2022 but for two pieces of syntax, all of Baseline 2021, and the later features that are named here.
import css from "@eslint/css";
import baseline from "eslint-plugin-baseline-js";
import esx from "eslint-plugin-es-x";

const STATIC = "src/farkle/companion/static";

// The linter knows no types, so it takes any `.map` for an iterator's, and any `.grow` for a buffer's. tsc's `lib` finds the true ones.
const NEEDS_TYPES = /no-iterator-prototype-|growable/;
const afterES2022 = Object.entries(esx.configs["flat/restrict-to-es2022"].rules).filter(([rule]) => !NEEDS_TYPES.test(rule));

const scripts = {
  files: [`${STATIC}/**/*.js`],
  plugins: { "es-x": esx, "baseline-js": baseline },
  languageOptions: { ecmaVersion: 2022 },
  settings: { "es-x": { aggressive: true } }, // also where tsc knows a value only as `any`
  rules: {
    ...Object.fromEntries(afterES2022),
    "es-x/no-class-static-block": "error",
    "es-x/no-regexp-lookbehind-assertions": "error",
    "baseline-js/use-baseline": [
      "error",
      {
        available: 2021,
        includeWebApis: { preset: "auto" },
        ignoreFeatures: ["object-hasown", "structured-clone", "screen-wake-lock"], // the page does without a wake lock
      },
    ],
  },
};

const styles = {
  files: [`${STATIC}/**/*.css`],
  plugins: { css },
  language: "css/css",
  rules: {
    // A browser that lacks one of these skips it, and the page only looks a little plainer.
    "css/use-baseline": [
      "error",
      {
        available: 2021,
        allowSelectors: ["backdrop", "focus-visible", "has"],
        allowProperties: ["accent-color", "outline", "overscroll-behavior", "scrollbar-color", "scrollbar-width", "user-select"],
        allowPropertyValues: { "overflow-wrap": ["anywhere"], "align-items": ["safe"] },
        allowUnits: ["dvh"],
      },
    ],
  },
};

export const OLDEST_BROWSERS = [scripts, styles, { files: [`${STATIC}/shared/old-browser.js`], languageOptions: { ecmaVersion: 5 } }];
