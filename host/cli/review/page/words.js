// Which removed line became which added one, and the words in which the two differ.

/** Comparing two lists costs the product of their lengths, which these bound. */
const MOST_LINE_PAIRS = 1600;
const MOST_WORD_PAIRS = 250_000;
/** Lines that share less than this are unrelated, and marks in them would only be noise. */
const LEAST_LIKENESS = 0.35;

/** @typedef {{text: string, isChanged: boolean}} Run */

/** @param {string} line */
const split = (line) =>
  line.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}\p{M}_]+|\s+|./gsu) ?? [];

/**
 * The pairs of indexes, rising on both sides, whose scores have the greatest sum.
 * @param {number} rows
 * @param {number} columns
 * @param {(row: number, column: number) => number} score Zero if the two cannot be paired.
 * @returns {[number, number][]}
 */
function bestPairs(rows, columns, score) {
  const width = columns + 1;
  const best = new Float64Array((rows + 1) * width);
  for (let row = rows - 1; row >= 0; row--) {
    for (let column = columns - 1; column >= 0; column--) {
      const at = row * width + column;
      best[at] = Math.max(best[at + 1], best[at + width], best[at + width + 1] + score(row, column));
    }
  }
  const pairs = [];
  for (let [row, column] = [0, 0]; row < rows && column < columns;) {
    const [at, own] = [row * width + column, score(row, column)];
    if (own > 0 && best[at] === best[at + width + 1] + own) pairs.push([row++, column++]);
    else if (best[at] === best[at + width]) row++;
    else column++;
  }
  return pairs;
}

/** @param {string} line */
const wordsOf = (line) => new Set(split(line.slice(0, 2000)).filter((word) => word.trim()));

/**
 * From 0 to 1: how much of two lines is in words that both have.
 * @param {Set<string>} one
 * @param {Set<string>} other
 */
function likeness(one, other) {
  let [shared, all] = [0, 0];
  for (const word of one) shared += other.has(word) ? 2 * word.length : 0;
  for (const words of [one, other]) for (const word of words) all += word.length;
  return all ? shared / all : 1;
}

/**
 * @param {string[]} removed
 * @param {string[]} added
 * @returns {[number, number][]} The indexes of the lines that are versions of each other.
 */
export function pairLines(removed, added) {
  if (!removed.length || !added.length) return [];
  if (removed.length === 1 && added.length === 1 && split(removed[0] + added[0]).length < 12) return [[0, 0]];
  const [before, after] = [removed.map(wordsOf), added.map(wordsOf)];
  const score = (row, column) => {
    const value = likeness(before[row], after[column]);
    return value >= LEAST_LIKENESS ? value : 0;
  };
  if (removed.length * added.length <= MOST_LINE_PAIRS) return bestPairs(removed.length, added.length, score);
  return removed.flatMap((_, index) => (index < added.length && score(index, index) ? [[index, index]] : []));
}

/**
 * @param {string} oldLine
 * @param {string} newLine
 * @returns {Run[][]} The runs of each.
 */
export function compareWords(oldLine, newLine) {
  const [before, after] = [split(oldLine), split(newLine)];
  const shortest = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < shortest && before[start] === after[start]) start++;
  while (start + end < shortest && before.at(-1 - end) === after.at(-1 - end)) end++;
  const [rows, columns] = [before.length - start - end, after.length - start - end];
  const score = (row, column) =>
    before[start + row] === after[start + column] ? before[start + row].length : 0;
  const pairs = rows * columns <= MOST_WORD_PAIRS ? bestPairs(rows, columns, score) : [];
  return [before, after].map((words, side) => {
    const kept = new Set(pairs.map((pair) => start + pair[side]));
    const differs = (index) => index >= start && index < words.length - end && !kept.has(index);
    const runs = [];
    words.forEach((text, index) => {
      const isChanged = differs(index) || (text === " " && differs(index - 1) && differs(index + 1));
      if (runs.at(-1)?.isChanged === isChanged) runs.at(-1).text += text;
      else runs.push({ text, isChanged });
    });
    return runs;
  });
}
