// What companion/data.py writes, and what the page and its workers tell each other.
import type { DieJson } from "./rules/types.js";

export const LIMITS: {
  step: number;
  noCap: number;
  ordinaryDie: { name: string; weights: number[]; joker: boolean };
  /** The keys of `scoring` that have one value, as the patterns of `custom` would give them. */
  patterns: Record<string, string>;
  maxPlayers: number;
  maxStates: number;
  maxTurnSteps: number;
  reachSteps: number;
  finalRoundError: number;
  cutError: number;
  chainError: number;
  leastChance: number;
  endless: number;
  /** What to tell players who are in a standoff. */
  standoff: string;
  edgeUnit: number;
  edgeZero: number;
  vectorBytes: number;
  passName: string;
  /** The fields of `Program` in kernels/compile/looped.py, in their order. */
  programWords: string[];
  slots: [farkle: number, won: number, lifted: number, firstOption: number];
  /** These three are as in kernels/solve/limits.py. */
  sweeps: { patience: number; recent: number; slowFall: number; progress: number };
  outright: { mostTurns: number; gift: number; mostError: number; nearlyBest: number; mostRounds: number; usualRounds: number; leak: number };
  gmres: { shareLeft: number; directions: number; restarts: number };
};

/** In the page: whether `farkle serve` is behind it, and the ids of the rules that come with a table. */
export const SITE: { served: boolean; tables: string[] };
export const WORKER_SOURCE: string;

/** In a worker: each form of the compiled pass, in base64. */
export const PASSES: Record<string, string>;

/** A table that Python solved. `pairs` is doubles in base64, and `edges` is as offers.py packs them. */
export type SentTable = { pairs: string; edges: string[][] | null };

/** How much of a solve is done, and once, its rough table. */
export type SolveNews = { share: number; rough?: Blob };

/** Which set a player should take. Their `seat` is 0 if they begin, and 1 if not. Ordinary dice are to hand besides those `owned`. */
export type SetQuestion = { owned: DieJson[]; against: DieJson[]; seat: number };

/** A set with its chance of winning, and whether that is from an exact table. */
export type RankedSet = { dice: DieJson[]; chance: number; exact: boolean };
