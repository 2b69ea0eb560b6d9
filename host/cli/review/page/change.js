// The files of a session or a call, each of which can be dropped. A dropped file keeps its place.

import { restoreButton, undoButton } from "./actions.js";
import { h } from "./dom.js";
import { Files } from "./files.js";
import { count, nameOf, path, sentence } from "./format.js";
import { notice } from "./notices.js";
import { dropsOf, store } from "./store.js";

/** @import {Entry, Scope} from "./api.js" */

export class Change {
  /** For warnings, and conflicts at files that have no card. */
  slot = h("div.slot");
  #warnings = h("div");
  /** The ids of the drops that were made at a card here. */
  #ownDrops = new Set();

  /**
   * @param {Scope} scope
   * @param {Entry[]} calls
   * @param {object} options
   * @param {boolean} options.showsDropped Whether the diff has what was dropped before, as that of one call does.
   * @param {() => HTMLElement} options.drawEmpty
   */
  constructor(scope, calls, { showsDropped, drawEmpty }) {
    Object.assign(this, { scope, calls, showsDropped });
    this.dropsByName = new Map();
    this.#noteDrops();
    const onChange = () =>
      this.#warnings.replaceChildren(...this.files.warnings.map((text) => notice("warn", sentence(text))));
    this.files = new Files(scope, { drawEmpty, onChange, stateOf: (card) => this.#stateOf(card) });
    this.element = h("div", {}, this.#warnings, this.slot, this.files.element);
    this.place = () => ({ slot: this.slot, files: this.files });
  }

  /** The drops that stand, but for those that the cards show. */
  otherDrops() {
    return dropsOf(this.calls).filter((drop) => !this.#ownDrops.has(drop.id));
  }

  /** Has the cards show what the person has just dropped or restored. */
  update() {
    this.#noteDrops();
    const hasChanged = (card) =>
      card.isDrawn && Boolean(card.state.isDropped) !== Boolean(this.#dropOf(card));
    for (const card of [...this.files.cards.values()].filter(hasChanged)) card.drawInPlace();
  }

  #noteDrops() {
    for (const drop of this.showsDropped ? dropsOf(this.calls) : []) {
      for (const change of drop.changes)
        for (const name of [change.path, nameOf(change)]) this.dropsByName.set(name, drop.id);
    }
  }

  #dropOf(card) {
    const id = this.dropsByName.get(card.name);
    return store.overview.undos.find((undo) => undo.id === id);
  }

  #stateOf(card) {
    if (this.showsDropped && this.calls[0].isUndone) return {};
    const drop = this.#dropOf(card);
    if (drop) return { isDropped: true, button: restoreButton(drop, "d", this.place, "Restore") };
    const button = undoButton("Drop", "d", {
      verb: "Drop",
      scope: this.scope,
      path: card.name,
      subject: () => path(card.name),
      place: this.place,
      ifNothing:
        card.parts.some((part) => part.to) &&
        "This file was moved with its folder. To move it back, drop that call.",
      onDone: (id) => {
        this.#ownDrops.add(id);
        this.dropsByName.set(card.name, id);
      },
    });
    return { button };
  }
}

/**
 * What a view lacks, in words, or nothing.
 * @param {number} newCalls
 * @param {boolean} isStale
 */
export function news(newCalls, isStale) {
  if (newCalls > 0) return count(newCalls, "new call");
  return isStale ? "Changed elsewhere" : undefined;
}
