// The files of a diff, with their toolbar.

import { ask } from "./api.js";
import { button, fill, h } from "./dom.js";
import { FileCard } from "./file.js";
import { count, lineCounts, nameOf, number, path, sentence } from "./format.js";
import { emptyState, notice, toast } from "./notices.js";

/** @import {Part, Scope} from "./api.js" */

/** So many files are drawn at once, so that the browser's own search finds all of a usual change. */
const DRAWN_AT_ONCE = 30;
const READ_AT_ONCE = 3000;
/** So many answers are fetched for files that are not in view yet. The server bounds the size of each. */
const READS_AHEAD = 4;
const LISTED = 200;
const IS_WIDE = matchMedia("(min-width: 720px)");

/** @param {Part[]} parts */
const byName = (parts) => Map.groupBy(parts, nameOf);

export class Files {
  /** @type {Map<string, FileCard>} */
  cards = new Map();
  /** @type {string[]} */
  warnings = [];
  isLoaded = false;
  element = h(
    "div.files",
    { "aria-busy": "true" },
    h("div.skeleton", { role: "img", "aria-label": "Loading" }, h("i"), h("i"), h("i")),
  );

  /** The cards in or near the window. */
  #near = new Set();
  #isReading = false;
  #readsAhead = READS_AHEAD;
  #closing = new AbortController();
  #totals = h("summary");
  #index = h("ul");
  #layouts = h("div.segmented", { role: "group", "aria-label": "Layout" });

  /**
   * @param {Scope} scope
   * @param {object} hooks
   * @param {() => HTMLElement} hooks.drawEmpty
   * @param {(card: FileCard) => FileCard["state"]} [hooks.stateOf]
   * @param {() => void} [hooks.onChange] Called when what is shown has changed.
   */
  constructor(scope, { drawEmpty, stateOf = () => ({}), onChange = () => {} }) {
    Object.assign(this, { scope, drawEmpty, stateOf, onChange });
  }

  get isSplit() {
    return IS_WIDE.matches && sessionStorage.layout !== "inline";
  }

  async load() {
    try {
      const { files, warnings } = await ask("diff", { scope: this.scope });
      const parts = byName(files);
      for (const name of [...parts.keys()].sort())
        this.cards.set(name, new FileCard(this, name, parts.get(name)));
      Object.assign(this, { warnings, isLoaded: true });
      fill(this.element, this.cards.size ? this.#drawAll() : this.drawEmpty());
    } catch (failure) {
      const retry = button("button", {}, () => this.load(), "Try again");
      fill(
        this.element,
        emptyState("alert", "This change cannot be shown", sentence(failure.message), retry),
      );
    }
    this.element.ariaBusy = null;
    this.onChange();
  }

  /**
   * Loads the content of some files. The server may leave the later ones unread.
   * @param {FileCard[]} cards
   * @param {{isLarge?: boolean, isWhole?: boolean}} [wanted]
   * @returns {Promise<boolean>} Whether the server answered.
   */
  async read(cards, wanted = {}) {
    let answer;
    try {
      answer = byName(
        (await ask("diff", { scope: this.scope, paths: cards.map((card) => card.name), ...wanted })).files,
      );
    } catch (failure) {
      toast("bad", sentence(failure.message));
      return false;
    }
    for (const card of cards) {
      const parts = answer.get(card.name) ?? [];
      if (wanted.isWhole && parts.some((part) => part.content.canShow === false)) {
        toast("bad", "The whole file is too large to show.");
        continue;
      }
      card.parts = parts;
      if (card.isDrawn) card.draw();
    }
    this.#drawTotals();
    this.onChange();
    return true;
  }

  /** @param {(card: FileCard) => boolean} [isMeant] */
  redraw(isMeant = () => true) {
    for (const card of this.cards.values()) if (card.isDrawn && isMeant(card)) card.draw();
  }

  /** @param {FileCard} card */
  reveal(card) {
    card.element.hidden = false;
    card.draw();
    card.element.scrollIntoView({ block: "start" });
    card.element.focus({ preventScroll: true });
  }

  /** Stops watching the window. */
  close() {
    this.#closing.abort();
  }

  #drawAll() {
    const cards = [...this.cards.values()];
    const cardOf = new Map(cards.map((card) => [card.element, card]));
    const onNear = (entries) => {
      for (const { target, isIntersecting } of entries)
        this.#near[isIntersecting ? "add" : "delete"](cardOf.get(target));
      for (const card of this.#near) if (!card.isDrawn) card.draw();
      this.#readNear();
    };
    const [observer, { signal }] = [
      new IntersectionObserver(onNear, { rootMargin: "1500px" }),
      this.#closing,
    ];
    signal.addEventListener("abort", () => observer.disconnect());
    IS_WIDE.addEventListener("change", () => this.redraw(), { signal });
    for (const card of signal.aborted ? [] : cards) observer.observe(card.element);
    let lines = 0;
    for (const card of cards.slice(0, DRAWN_AT_ONCE)) {
      if (lines < 2000) card.draw();
      lines += card.counts[0] + card.counts[1];
    }
    this.#drawTotals();
    this.#drawLayouts();

    const none = notice("plain", "No file's path has that text.");
    none.hidden = true;
    const oninput = ({ target }) => {
      const text = target.value.toLowerCase();
      for (const card of cards) card.element.hidden = !card.name.toLowerCase().includes(text);
      none.hidden = cards.some((card) => !card.element.hidden);
      this.#drawIndex();
      this.onChange();
    };
    const filter = {
      type: "search",
      placeholder: "Filter files",
      "aria-label": "Filter files",
      "data-key": "/",
      oninput,
    };
    const index = h("details.index", { ontoggle: () => this.#drawIndex() }, this.#totals, this.#index);
    const toolbar = h("div.toolbar", {}, index, cards.length > 1 && h("input", filter), this.#layouts);
    return [toolbar, none, cards.map((card) => card.element)];
  }

  async #readNear() {
    if (this.#isReading || this.#closing.signal.aborted) return;
    const unread = [...this.cards.values()].filter((card) => card.isUnread && !card.element.hidden);
    const first = unread.findIndex((card) => this.#near.has(card));
    if (!unread.length || (first < 0 && this.#readsAhead-- <= 0)) return;
    this.#isReading = true;
    const hasRead = await this.read(unread.slice(Math.max(first, 0)).slice(0, READ_AT_ONCE));
    this.#isReading = false;
    if (hasRead) await this.#readNear();
  }

  #drawTotals() {
    const cards = [...this.cards.values()];
    const sum = (side) => cards.reduce((total, card) => total + card.counts[side], 0);
    const areKnown = !cards.some((card) => card.isUnread);
    fill(this.#totals, h("b", {}, count(cards.length, "file")), areKnown && lineCounts(sum(0), sum(1)));
  }

  #drawIndex() {
    const cards = [...this.cards.values()].filter((card) => !card.element.hidden);
    const item = (card) => {
      const onclick = () => {
        this.#index.parentElement.open = false;
        this.reveal(card);
      };
      return h("li", {}, h("button", { onclick }, path(card.name), lineCounts(...card.counts)));
    };
    const more = cards.length - LISTED;
    fill(
      this.#index,
      cards.slice(0, LISTED).map(item),
      more > 0 && h("li.more", {}, `Filter to find the other ${number(more)}.`),
    );
  }

  #drawLayouts() {
    const choices = Object.entries({ split: "Side by side", inline: "Inline" }).map(([layout, label]) => {
      const onclick = () => {
        sessionStorage.layout = layout;
        mark();
        this.redraw();
      };
      return h("button", { onclick, value: layout }, label);
    });
    const mark = () => {
      for (const choice of choices) {
        const isChosen = choice.value === (sessionStorage.layout ?? "split");
        choice.ariaPressed = String(isChosen);
        choice.dataset.key = isChosen ? "" : "s";
      }
    };
    mark();
    fill(this.#layouts, choices);
  }
}
