// Run tsc on the game page. It checks whatever is imported, so the older scripts' faults are left out here,
// but for names that are not defined.
import { resolve } from "node:path";
import ts from "typescript";

import { OLDER } from "./older.mjs";

const UNDEFINED_NAME = [2304, 2305, 2552]; // tsc's codes

const config = ts.getParsedCommandLineOfConfigFile(".ci/js/game-page.json", {}, ts.sys);
const older = new Set(OLDER.map((path) => resolve(path)));
const faults = ts
  .getPreEmitDiagnostics(ts.createProgram(config.fileNames, config.options))
  .filter(({ file, code }) => !file || UNDEFINED_NAME.includes(code) || !older.has(resolve(file.fileName)));
process.stdout.write(ts.formatDiagnostics([...config.errors, ...faults], ts.createCompilerHost(config.options)));
process.exitCode = config.errors.length || faults.length ? 1 : 0;
