// A text's hunks as a table, side by side or inline.

import { button, h } from "./dom.js";
import { count } from "./format.js";
import { icon } from "./icons.js";
import { visible } from "./visible.js";
import { compareWords, pairLines } from "./words.js";

/** @import {Hunk, Text} from "./api.js" */

/**
 * @typedef {object} Line
 * @property {"same" | "removed" | "added"} kind
 * @property {string} text
 * @property {boolean} hasEnd
 * @property {number} [old] Its number before.
 * @property {number} [new] Its number after.
 * @property {import("./words.js").Run[]} [runs]
 *
 * @typedef {{same?: Line, removed: Line[], added: Line[]}} Block An unchanged line, or a run of changed ones.
 */

const KINDS = { " ": "same", "-": "removed", "+": "added" };

/**
 * @param {Hunk} hunk
 * @returns {Block[]}
 */
function toBlocks(hunk) {
  const blocks = [];
  let { old: before, new: after } = hunk;
  for (const signed of hunk.lines) {
    const [kind, hasEnd] = [KINDS[signed[0]], signed.endsWith("\n")];
    const line = { kind, hasEnd, text: signed.slice(1, hasEnd ? -1 : undefined) };
    if (kind !== "added") line.old = ++before;
    if (kind !== "removed") line.new = ++after;
    if (kind === "same" || !blocks.length || blocks.at(-1).same) blocks.push({ removed: [], added: [] });
    if (kind === "same") blocks.at(-1).same = line;
    else blocks.at(-1)[kind].push(line);
  }
  return blocks;
}

/**
 * Marks the changed words, and returns the lines that stand beside each other.
 * @param {Block} block
 * @returns {(Line | undefined)[][]}
 */
function align({ removed, added }) {
  const texts = (lines) => lines.map((line) => line.text);
  const rows = [];
  let [left, right] = [0, 0];
  for (const [old, own] of [...pairLines(texts(removed), texts(added)), [removed.length, added.length]]) {
    while (left < old || right < own) {
      rows.push([left < old ? removed[left++] : undefined, right < own ? added[right++] : undefined]);
    }
    if (old === removed.length) break;
    [removed[old].runs, added[own].runs] = compareWords(removed[old].text, added[own].text);
    rows.push([removed[left++], added[right++]]);
  }
  return rows;
}

/**
 * Puts a file's text into an element. Unlike `h`, it keeps tabs.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function appendCode(element, text) {
  for (const part of visible(text, true)) element.append(part);
  return element;
}

/**
 * @param {Line | undefined} line
 * @param {boolean} marksEnd
 */
function codeCell(line, marksEnd) {
  const cell = h(`td.code.${line?.kind ?? "void"}`);
  if (!line) return cell;
  for (const { text, isChanged } of line.runs ?? [line]) {
    if (isChanged) cell.append(appendCode(h(line.kind === "added" ? "ins" : "del"), text));
    else appendCode(cell, text);
  }
  if (marksEnd && !line.hasEnd && line.kind !== "same") cell.append(h("span.no-end", {}, "no line end"));
  return cell;
}

/**
 * @param {Line | undefined} line
 * @param {"old" | "new"} side
 */
function numberCell(line, side) {
  return h(`td.number.${line?.kind ?? "void"}`, { "data-number": line?.[side] });
}

/**
 * @param {Text} text One that has hunks.
 * @param {boolean} isSplit
 * @param {() => Promise<void>} showWhole
 */
export function drawLines({ hunks, oldLines, encodings }, isSplit, showWhole) {
  const hasBoth = encodings.every(Boolean);
  const code = (line) => codeCell(line, hasBoth);
  const splitRow = ([old, own]) =>
    h("tr", {}, numberCell(old, "old"), code(old), numberCell(own, "new"), code(own));
  const inlineRow = (line) => {
    const sides = hasBoth ? ["old", "new"] : [encodings[0] ? "old" : "new"];
    return h(
      "tr",
      {},
      sides.map((side) => numberCell(line, side)),
      code(line),
    );
  };
  const columns = hasBoth ? (isSplit ? "ncnc" : "nnc") : "nc";
  const gapRow = (skipped) => {
    const expand = button(
      "button",
      { title: "Show the whole file" },
      showWhole,
      icon("expand"),
      count(skipped, "unchanged line"),
    );
    return h("tr.gap", {}, h("td", { colspan: columns.length }, expand));
  };

  const rows = [];
  let reached = 0;
  for (const hunk of hunks) {
    if (hunk.old > reached) rows.push(gapRow(hunk.old - reached));
    for (const block of toBlocks(hunk)) {
      const pairs = block.same ? [[block.same, block.same]] : align(block);
      const lines = block.same ? [block.same] : [...block.removed, ...block.added];
      rows.push(isSplit && hasBoth ? pairs.map(splitRow) : lines.map(inlineRow));
    }
    reached = hunk.old + hunk.lines.filter((line) => line[0] !== "+").length;
  }
  if (hunks.length && oldLines > reached) rows.push(gapRow(oldLines - reached));
  const widths = h(
    "colgroup",
    {},
    [...columns].map((column) => h(column === "n" ? "col.numbers" : "col")),
  );
  return h(`table.lines.${columns.length === 4 ? "split" : "inline"}`, {}, widths, h("tbody", {}, rows));
}
