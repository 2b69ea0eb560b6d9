// One file of a diff. Its element stays empty until it comes near the window, so that thousands cost little.

import { drawContent, textOf, whyUnshown } from "./content.js";
import { fill, h } from "./dom.js";
import { badge, lineCounts, paths } from "./format.js";
import { icon } from "./icons.js";

/** @import {Part} from "./api.js" */
/** @import {Files} from "./files.js" */

const HEADER_PIXELS = 42;
const LINE_PIXELS = 20;
const TONES = { created: "good", removed: "bad", moved: "info" };

/** The files that the person has collapsed, by page and name. They stay so when a diff is loaded again. */
const collapsed = new Set();

export class FileCard {
  isDrawn = false;
  /** @type {{button?: HTMLElement, isDropped?: boolean}} */
  state = {};
  /** @type {(() => HTMLElement) | undefined} Draws a conflict. */
  notice;

  /**
   * @param {Files} files
   * @param {string} name
   * @param {Part[]} parts There are several if others changed the file between the calls.
   */
  constructor(files, name, parts) {
    Object.assign(this, { files, name, parts, key: `${location.hash} ${name}` });
    this.element = h("section.file", { tabindex: -1, "data-stop": name, "aria-label": name });
    const lines = parts
      .flatMap((part) => textOf(part.content)?.hunks ?? [])
      .reduce((sum, hunk) => sum + hunk.lines.length, 0);
    this.element.style.height = `${HEADER_PIXELS + LINE_PIXELS * (lines || 4)}px`;
  }

  get isUnread() {
    return this.parts.some((part) => !part.content);
  }

  /** The lines added and removed. */
  get counts() {
    const sum = (key) => this.parts.reduce((total, part) => total + (textOf(part.content)?.[key] ?? 0), 0);
    return [sum("added"), sum("removed")];
  }

  get whyUnshown() {
    if (this.element.hidden) return "filtered out";
    return collapsed.has(this.key) ? "collapsed" : this.parts.map(whyUnshown).find(Boolean);
  }

  toggle() {
    if (!collapsed.delete(this.key)) collapsed.add(this.key);
    this.drawInPlace();
    this.files.onChange();
  }

  /** Draws it again with its header where that is, which may be stuck to the top, far below its own place. */
  drawInPlace() {
    const top = () => this.element.firstElementChild.getBoundingClientRect().top;
    const before = top();
    this.draw();
    if (before > 0) scrollBy(0, top() - before);
  }

  draw() {
    const focused = this.element.contains(document.activeElement) && document.activeElement;
    this.state = this.files.stateOf(this);
    const isOpen = !collapsed.has(this.key) && !this.state.isDropped;
    const first = this.parts.find((part) => part.to) ??
      this.parts[0] ?? { path: this.name, action: "modified" };
    const toggle = {
      "data-key": "o",
      "aria-label": "Show this file",
      "aria-expanded": String(isOpen),
      disabled: this.state.isDropped,
      onclick: () => this.toggle(),
    };
    const header = h(
      "header",
      {},
      h("button.quiet", toggle, icon("chevron")),
      h("h2", {}, paths(first)),
      this.state.isDropped
        ? badge("dropped")
        : first.action in TONES && badge(first.action, TONES[first.action]),
      lineCounts(...this.counts),
      this.state.button,
    );
    fill(this.element, header, this.notice?.(), isOpen && h("div.body", {}, this.#body()));
    this.element.classList.toggle("dropped", Boolean(this.state.isDropped));
    this.element.style.height = "";
    this.isDrawn = true;
    if (focused && !focused.isConnected) {
      const successor = this.element.querySelector(`[data-key="${focused.dataset.key}"]`);
      (successor ?? this.element).focus({ preventScroll: true });
    }
  }

  #body() {
    if (!this.parts.length) return h("div.blank", {}, "In the end, this file is as it was.");
    const options = { isSplit: this.files.isSplit, showMore: (wanted) => this.files.read([this], wanted) };
    return this.parts.map((part, index) => [
      index > 0 && h("p.remarks.further", {}, `A further change to this file: ${part.action}.`),
      drawContent(part, options),
    ]);
  }
}
