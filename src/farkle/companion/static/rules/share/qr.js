// Make a QR code (ISO/IEC 18004) of some text: in byte mode, at error correction level L, and as small as it can be.

// By version - 1: the blocks that the codewords are split into, and the codewords of error correction in each.
const QR_BLOCKS = [1, 1, 1, 1, 1, 2, 2, 2, 2, 4, 4, 4, 4, 4, 6, 6, 6, 6, 7, 8, 8, 9, 9, 10, 12];
const QR_CHECKS = [7, 10, 15, 20, 26, 18, 20, 24, 30, 18, 20, 24, 26, 30, 22, 24, 28, 30, 28, 28, 28, 28, 30, 30, 26];

/** @type {((row: number, column: number) => number)[]} A mask inverts the modules for which it gives 0. */
const QR_MASKS = [
  (row, column) => (row + column) % 2,
  (row) => row % 2,
  (_, column) => column % 3,
  (row, column) => (row + column) % 3,
  (row, column) => (Math.floor(row / 2) + Math.floor(column / 3)) % 2,
  (row, column) => ((row * column) % 2) + ((row * column) % 3),
  (row, column) => (((row * column) % 2) + ((row * column) % 3)) % 2,
  (row, column) => (((row + column) % 2) + ((row * column) % 3)) % 2,
];

/**
 * Write a number in so many binary digits.
 * @param {number} value
 * @param {number} count
 */
function qrBits(value, count) {
  return value.toString(2).padStart(count, "0");
}

/**
 * Multiply in the field of 256 elements that the standard uses.
 * @param {number} one
 * @param {number} other
 */
function qrProduct(one, other) {
  let product = 0;
  for (let bit = 7; bit >= 0; bit--) product = (product << 1) ^ ((product >> 7) * 0x11d) ^ (((other >> bit) & 1) * one);
  return product;
}

/**
 * Give a block's Reed-Solomon codewords: its remainder after division by (x - 1)(x - 2)(x - 4)...
 * @param {number[]} block
 * @param {number} count
 */
function qrChecksOf(block, count) {
  let divisor = [1]; // the highest power first
  for (let root = 1; divisor.length <= count; root = qrProduct(root, 2)) {
    divisor = [...divisor, 0].map((term, place, terms) => term ^ qrProduct(terms[place - 1] ?? 0, root));
  }
  let remainder = new Array(count).fill(0);
  for (const codeword of block) {
    const factor = codeword ^ remainder[0];
    remainder = [...remainder.slice(1), 0].map((term, place) => term ^ qrProduct(divisor[place + 1], factor));
  }
  return remainder;
}

/**
 * Give the bits that fill a version's free modules, or null if the bytes do not fit.
 * @param {Uint8Array} bytes
 * @param {number} version
 * @param {number} freeModules
 */
function qrMessage(bytes, version, freeModules) {
  const [blockCount, checkCount] = [QR_BLOCKS[version - 1], QR_CHECKS[version - 1]];
  const capacity = Math.floor(freeModules / 8) - blockCount * checkCount;
  const bits = `0100${qrBits(bytes.length, version < 10 ? 8 : 16)}${[...bytes].map((byte) => qrBits(byte, 8)).join("")}0000`;
  if (bits.length > 8 * capacity) return null;
  const codewords = [...bits.matchAll(/.{8}/g)].map(([byte]) => parseInt(byte, 2));
  for (let padding = 0; codewords.length < capacity; padding++) codewords.push(padding % 2 ? 0x11 : 0xec);
  // The shorter blocks come first.
  const blocks = Array.from({ length: blockCount }, (_, block) => codewords.splice(0, Math.floor(codewords.length / (blockCount - block))));
  const interleaved = (/** @type {number[][]} */ lists) => lists[blockCount - 1].flatMap((_, place) => lists.flatMap((list) => list[place] ?? []));
  const checks = blocks.map((block) => qrChecksOf(block, checkCount));
  return [...interleaved(blocks), ...interleaved(checks)].map((codeword) => qrBits(codeword, 8)).join("");
}

/**
 * Append the check bits of a BCH code to a number.
 * @param {number} value
 * @param {number} divisor
 */
function qrProtected(value, divisor) {
  const count = 31 - Math.clz32(divisor);
  let remainder = value;
  for (let bit = 0; bit < count; bit++) remainder = (remainder << 1) ^ ((remainder >> (count - 1)) * divisor);
  return (value << count) | remainder;
}

/**
 * Draw everything but the message. A module is 1 if dark, 0 if light, and null if free.
 * @param {number} version
 * @param {number} mask
 */
function qrFrame(version, mask) {
  const size = 17 + 4 * version;
  /** @type {(number | null)[][]} */
  const modules = Array.from({ length: size }, () => new Array(size).fill(null));
  /** Draw squares around a module, with a digit for the colour of each, from the middle outwards. */
  function drawRings(/** @type {number} */ row, /** @type {number} */ column, /** @type {string} */ rings) {
    for (let down = 1 - rings.length; down < rings.length; down++) {
      for (let across = 1 - rings.length; across < rings.length; across++) {
        const isInside = modules[row + down]?.[column + across] !== undefined;
        if (isInside) modules[row + down][column + across] = Number(rings[Math.max(Math.abs(down), Math.abs(across))]);
      }
    }
  }

  for (const [row, column] of [[3, 3], [3, size - 4], [size - 4, 3]]) drawRings(row, column, "11010");
  const marks = version === 1 ? 0 : Math.floor(version / 7) + 2; // for alignment, along each side
  const spacing = 2 * Math.ceil((size - 13) / (2 * marks - 2));
  const middles = Array.from({ length: marks }, (_, mark) => Math.max(size - 7 - mark * spacing, 6));
  for (const row of middles) {
    for (const column of middles) if (modules[row][column] === null) drawRings(row, column, "101");
  }
  for (let place = 8; place < size - 8; place++) modules[6][place] = modules[place][6] = 1 - (place % 2);

  const format = qrProtected(0b01000 | mask, 0x537) ^ 0x5412;
  const downwards = [0, 1, 2, 3, 4, 5, 7, 8, ...[7, 6, 5, 4, 3, 2, 1].map((back) => size - back)];
  const leftwards = [...[1, 2, 3, 4, 5, 6, 7, 8].map((back) => size - back), 7, 5, 4, 3, 2, 1, 0];
  for (let bit = 0; bit < 15; bit++) modules[downwards[bit]][8] = modules[8][leftwards[bit]] = (format >> bit) & 1;
  modules[size - 8][8] = 1;
  for (let bit = 0; version >= 7 && bit < 18; bit++) {
    const [near, far] = [Math.floor(bit / 3), size - 11 + (bit % 3)];
    modules[near][far] = modules[far][near] = (qrProtected(version, 0x1f25) >> bit) & 1;
  }
  return modules;
}

/**
 * Draw a whole code. The message snakes up and down, two columns at a time, from the bottom right.
 * @param {number} version
 * @param {number} mask
 * @param {string} message
 */
function qrRows(version, mask, message) {
  const modules = qrFrame(version, mask);
  const columns = [...modules.keys()].filter((column) => column !== 6).reverse(); // 6 has the timing pattern
  const rows = [...modules.keys()];
  let next = 0;
  for (let pair = 0; pair < columns.length; pair += 2) {
    for (const row of rows.reverse()) {
      for (const column of columns.slice(pair, pair + 2)) {
        modules[row][column] ??= Number(message[next++] ?? 0) ^ Number(QR_MASKS[mask](row, column) === 0);
      }
    }
  }
  return modules.map((row) => row.join(""));
}

/**
 * Score how hard a code is to scan: for long runs, squares of one colour, false corner marks, and too much of one colour.
 * @param {string[]} rows
 */
function qrPenalty(rows) {
  const lines = [...rows, ...rows.map((_, column) => rows.map((row) => row[column]).join(""))];
  let penalty = 0;
  for (const line of lines) {
    for (const [run] of line.matchAll(/0{5,}|1{5,}/g)) penalty += run.length - 2;
    penalty += 40 * [...`0000${line}0000`.matchAll(/(?=00001011101|10111010000)/g)].length;
  }
  for (let row = 1; row < rows.length; row++) {
    for (let column = 1; column < rows.length; column++) {
      const square = rows[row - 1].slice(column - 1, column + 1) + rows[row].slice(column - 1, column + 1);
      if (square === "0000" || square === "1111") penalty += 3;
    }
  }
  const darkShare = rows.join("").replaceAll("0", "").length / rows.length ** 2;
  return penalty + 10 * Math.floor(20 * Math.abs(darkShare - 0.5));
}

/**
 * Make the code of a text: its rows, with 1 for a dark module. It is null past 1,273 bytes, as a phone's screen would be too small.
 * @param {string} text
 */
export function qrCode(text) {
  const bytes = new TextEncoder().encode(text);
  for (let version = 1; version <= QR_BLOCKS.length; version++) {
    const message = qrMessage(bytes, version, qrFrame(version, 0).flat().filter((module) => module === null).length);
    if (!message) continue;
    const codes = QR_MASKS.map((_, mask) => qrRows(version, mask, message));
    const penalties = codes.map(qrPenalty);
    return codes[penalties.indexOf(Math.min(...penalties))];
  }
  return null;
}
