// Run the pass that Python generates, compiled to WebAssembly. kernels/compile/passes.py describes its arguments,
// and `Program` in kernels/compile/looped.py what it reads of its graph. It plays a turn in each lane of a vector.
import { LIMITS, PASSES } from "../../solver-data.js";
import { gainOf, onwardOf, reachable } from "../graph.js";
import { bankedFirst, checksOf, instructionsOf, richestOnly, withFewDiceBanked } from "./comparisons.js";
import { leastRisks, risksTurnOnLifts } from "./horizons.js";
/** @import { Graph } from "../graph.js" */
/** @import { Horizon } from "./horizons.js" */
/** @import { Layer } from "./layers.js" */

/**
 * @typedef {object} PassForm
 * @property {number} seats  one or two, whose chances each lane carries, the mover's first
 * @property {number} itemBytes  of a chance: 8, or 4 for single precision
 * @property {boolean} hasLimit
 * @property {boolean} byState  a bank's value depends on the state
 */

const VECTOR_BYTES = LIMITS.vectorBytes;
const WASM_PAGE_BYTES = 65536;
const PROGRAM_BYTES = 1024; // kept free at address 0

/**
 * Put the fields of a `Program` in the order in which the pass reads them.
 * @param {Record<string, number>} fields
 */
function wordsOf(fields) {
  const words = LIMITS.programWords;
  const unmatched = [...words.filter((name) => !(name in fields)), ...Object.keys(fields).filter((name) => !words.includes(name))];
  if (unmatched.length) throw new Error(`the page and its compiled pass disagree about ${unmatched.join(", ")}`);
  return words.map((name) => BigInt(fields[name]));
}

/**
 * One form of the pass for one graph, with its own memory. Its arrays are given by their places in `floats`.
 * The layers of a badge's uses share one, in which each reads the values that the lower ones have left.
 */
export class CompiledPass {
  /**
   * @param {Graph} graph  with uses, that of the highest layer
   * @param {PassForm} form
   */
  constructor(graph, { seats, itemBytes, hasLimit, byState }) {
    const code = bytesOf(PASSES[`${seats} ${itemBytes} ${hasLimit} ${byState}`]); // named as in data.py
    if (!globalThis.WebAssembly?.validate(code)) throw new Error("it is too old, or has WebAssembly switched off. On an iPhone, advice needs iOS 16.4");
    this.graph = graph;
    this.seats = seats;
    this.itemBytes = itemBytes;
    this.lanes = VECTOR_BYTES / itemBytes;
    /** @type {{new (from: ArrayBuffer | number[]): Float32Array | Float64Array}} */
    this.Floats = /** @type {any} */ (itemBytes === 4 ? Float32Array : Float64Array);
    this.columns = byState ? graph.states.length : 1;
    this.memory = new WebAssembly.Memory({ initial: 1 });
    this.floats = new this.Floats(this.memory.buffer);
    this.end = PROGRAM_BYTES;
    const module = new WebAssembly.Module(code);
    const env = { __linear_memory: this.memory, malloc: () => BigInt(scratch), free() {} };
    this.call = /** @type {Function} */ (new WebAssembly.Instance(module, { env }).exports[LIMITS.passName]);
    // With several seats no hold is dropped, since of two that are as good for the mover, one may favour another seat.
    const dropsHolds = seats === 1 && !hasLimit && !byState;
    /** Whether a state that may not be banked is valued by its risk from the top on, and not as if it were banked. */
    this.valuesForcedRolls = dropsHolds && !graph.uses && graph.bankable.includes(false) && !risksTurnOnLifts(graph);
    this.programs = new Map((graph.uses?.every ?? [graph]).map((own) => [own, this.programsOf(own, dropsHolds)]));
    /** @type {Map<Graph, Layer[]>} [a layer's graph][lane]: what the values that it has left were played for. */
    this.played = new Map();
    const slotBytes = [...this.programs.values()].flatMap(({ general, rising }) => [general.slotBytes, rising.slotBytes]);
    // The pass asks for its slots, a vector for each state, and one more to align them.
    const scratch = this.allocate(Math.max(...slotBytes) + (graph.states.length + 1) * VECTOR_BYTES);
    this.programEnd = this.end;
    this.totals = this.bank = this.lifted = this.farkle = this.limit = this.value = this.rolled = 0;
    this.everyEntry = this.reachableEntries = 0; // addresses of the two forms of `needed`
  }

  /**
   * Set some memory aside, and give its address.
   * @param {number} bytes
   */
  allocate(bytes) {
    const address = this.end;
    this.end += Math.ceil(bytes / VECTOR_BYTES) * VECTOR_BYTES;
    const missing = this.end - this.memory.buffer.byteLength;
    if (missing > 0) this.memory.grow(Math.ceil(missing / WASM_PAGE_BYTES));
    this.floats = new this.Floats(this.memory.buffer);
    return address;
  }

  /**
   * Copy an array into memory, and give its address.
   * @param {Uint8Array | Uint32Array | Float32Array | Float64Array} array
   */
  copied(array) {
    const address = this.allocate(array.byteLength);
    new Uint8Array(this.memory.buffer).set(new Uint8Array(array.buffer, array.byteOffset, array.byteLength), address);
    return address;
  }

  /**
   * Load a graph's programs: one that always serves, and one for where banking more is never worse.
   * @param {Graph} graph
   * @param {boolean} dropsHolds
   */
  programsOf(graph, dropsHolds) {
    const general = this.loadProgram(dropsHolds ? [graph, withFewDiceBanked(graph)] : [graph]);
    return { general, rising: dropsHolds && !graph.uses ? this.loadProgram([richestOnly(graph), withFewDiceBanked(graph)]) : general };
  }

  /**
   * Copy a graph's instructions into memory, and give the words of their `Program`, with and without skipping rolls.
   * @param {Graph[]} versions  one, or a second for the higher totals
   */
  loadProgram(versions) {
    const [graph] = versions;
    const { states, bankable, largestGain } = this.graph;
    const { options, optionStarts, slots, chances, starts, chancesFromGain, slotCount } = instructionsOf(versions);
    const checks = versions.length > 1 ? checksOf(graph) : [];
    const checkStarts = [0];
    for (const index of states.keys()) checkStarts.push(checkStarts[index] + (checks[index]?.length ?? 0));
    const oneSlot = this.seats * VECTOR_BYTES;
    const fields = {
      padding: graph.first,
      stop: graph.states.length,
      width: states.length,
      checkedFrom: graph.holdsFrom,
      largestGain,
      shortcutVersion: versions.length - 1,
      forcedGain: 0, // any more would lend a hopeless mover chances that add up
      slotBytes: slotCount * oneSlot,
      bankable: this.copied(Uint32Array.from(bankable, Number)),
      risks: this.copied(new this.Floats(this.valuesForcedRolls ? leastRisks(this.graph) : states.map(() => 0))),
      checkStarts: this.copied(new Uint32Array(checkStarts)),
      checks: this.copied(Uint32Array.from(checks.flat(), (state) => (state - 1) * this.seats)),
      optionStarts: this.copied(new Uint32Array(optionStarts)),
      options: this.copied(Uint32Array.from(options, (option) => (gainOf(option) * states.length + onwardOf(option) - 1) * this.seats)),
      starts: this.copied(new Uint32Array(starts)),
      slots: this.copied(new Uint32Array(slots).map((slot) => slot * oneSlot)),
      chances: this.copied(new this.Floats(chances)),
      chancesFromGain: this.copied(new this.Floats(chancesFromGain)),
    };
    return { skipping: wordsOf({ ...fields, skipsRolls: 1 }), rolling: wordsOf({ ...fields, skipsRolls: 0 }), slotBytes: fields.slotBytes };
  }

  /**
   * Make room for so many totals. What the arrays held is lost if they have to grow.
   * @param {number} totals
   */
  reserve(totals) {
    if (totals <= this.totals) return;
    this.totals = Math.ceil(1.25 * totals);
    this.end = this.programEnd;
    this.played.clear();
    const entries = this.totals * this.graph.states.length;
    /** @param {number} vectors  for each seat */
    const array = (vectors) => this.allocate(this.seats * vectors * VECTOR_BYTES) / this.itemBytes;
    [this.bank, this.lifted] = [array(this.totals * this.columns), array(this.totals * this.columns)];
    [this.farkle, this.limit, this.value, this.rolled] = [array(1), array(1), array(entries), array(entries)];
    this.everyEntry = this.copied(new Uint8Array(entries).fill(1));
    this.reachableEntries = this.copied(this.reachedFromAStart());
  }

  /** Work out whether a turn that begins in any of the graphs can come to each entry: [total, state - 1]. */
  reachedFromAStart() {
    const [graphs, size] = [[...this.programs.keys()], this.graph.states.length];
    const whole = { ...this.graph, options: graphs.flatMap(({ options }) => options) };
    const reached = new Uint8Array(this.totals * size);
    for (const graph of graphs) {
      reachable(whole, this.totals, graph.states.length).forEach((isReached, entry) => (reached[entry] |= isReached));
      // The state that stands for others is read even at totals that no turn comes to in it.
      const [standIn] = bankedFirst(graph);
      for (let entry = standIn - 1; standIn && entry < reached.length; entry += size) reached[entry] = 1;
    }
    return reached;
  }

  /**
   * Find where a seat's lanes for a total begin, within `bank` or `lifted`.
   * @param {number} seat
   * @param {number} total
   */
  rowOf(seat, total) {
    return (seat * this.totals + total) * this.columns * this.lanes;
  }

  /**
   * Find where a seat's lanes for a total and a state begin, within `value` or `rolled`.
   * @param {number} seat
   * @param {number} total
   * @param {number} state
   */
  entryOf(seat, total, state) {
    return ((total * this.graph.states.length + state - 1) * this.seats + seat) * this.lanes;
  }

  /**
   * Give each state of a layer the value of rolling its hand in the layer below, at the totals under `top`.
   * @param {Graph} graph
   * @param {number} top
   */
  copyRolled({ states, first, holdsFrom }, top) {
    for (let total = 0; total < top; total++) {
      for (let state = first + 1; state <= states.length; state++) {
        const from = this.rolled + this.entryOf(0, total, holdsFrom + states[state - 1].hand);
        this.floats.copyWithin(this.value + this.entryOf(0, total, state), from, from + this.seats * this.lanes);
      }
    }
  }

  /**
   * Work back from `top` to a total of 0.
   * @param {Graph} graph  of the states that are played
   * @param {Horizon} horizon
   * @param {boolean} fromStart  leave out what a turn that begins at a total of 0 cannot come to
   * @param {boolean} isLifted  a secure straight leads to another layer
   */
  run(graph, { top, risingFrom }, fromStart, isLifted) {
    if (graph.uses?.rollsAsBelow) return this.copyRolled(graph, top);
    const programs = /** @type {ReturnType<CompiledPass["programsOf"]>} */ (this.programs.get(graph));
    const { skipping, rolling } = risingFrom ? programs.general : programs.rising;
    const isRevived = graph.set.badge.effect === "revive" && graph !== this.graph;
    const skipsRolls = fromStart && !isLifted && !isRevived; // `rolled` is then wanted only at the start
    new BigInt64Array(this.memory.buffer).set(skipsRolls ? skipping : rolling);
    const numbers = [top, risingFrom, this.totals * this.columns].map(BigInt);
    /** @param {number} place */
    const address = (place) => place * this.itemBytes;
    const needed = fromStart ? this.reachableEntries : this.everyEntry;
    this.call(...numbers, ...[this.bank, this.lifted, this.farkle, this.limit].map(address), needed, address(this.value), address(this.rolled));
  }
}

/**
 * Decode base64.
 * @param {string} base64
 */
export function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let place = 0; place < text.length; place++) bytes[place] = text.charCodeAt(place);
  return bytes;
}
