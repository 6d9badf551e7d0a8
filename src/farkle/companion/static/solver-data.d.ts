// What companion/data.py writes, and what the page and its workers tell each other.
import type { DieJson } from "./rules/types.js";

/** As `Badge` in kernels/game/badges.py describes it, with its name in the catalogue. */
export type Badge = {
  name: string;
  title: string;
  words: string;
  tier: number;
  headStart: number;
  combinations: [faces: string, points: number][];
  takesJokers: boolean;
  cancels: boolean;
  uses: number;
  effect: "" | "revive" | "bank" | "change" | "reroll" | "seventh-die";
  turnPercent: number;
  lastHoldTimes: number;
  face: number;
  onlyJokerDice: boolean;
  mostDice: number;
  oneFace: boolean;
};

export const LIMITS: {
  step: number;
  noCap: number;
  ordinaryDie: { name: string; weights: number[]; joker: boolean };
  /** The keys of `scoring` that have one value, as the patterns of `custom` would give them. */
  patterns: Record<string, string>;
  /** By name, "none" included. */
  badges: Record<string, Badge>;
  maxRerolls: number;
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
  /** Each grade of mistake with the least loss that earns it, the worst first. A smaller loss is a trifle. */
  grades: [name: string, least: number][];
  /** As in advice/play_off.py. */
  usualMargin: number;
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

/**
 * Which set a player should take. Their `seat` is 0 if they begin, and 1 if not. Ordinary dice are to hand besides those `owned`.
 * Badges go by name. To play with none is always a choice besides `ownedBadges`, and `againstBadge` may be "none".
 */
export type SetQuestion = { owned: DieJson[]; against: DieJson[]; seat: number; ownedBadges?: string[]; againstBadge?: string };

/** A set and the name of a badge ("none" included) with their chance of winning, and whether that is from an exact table. */
export type RankedSet = { dice: DieJson[]; badge: string; chance: number; exact: boolean };
