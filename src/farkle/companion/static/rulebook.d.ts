// What companion/rulebook.py writes.
import type { Rulebook } from "./rules/types.js";

export const RULEBOOK: Rulebook;
