// Calls: a session's list of them, the list of drops, and one call's own view.

import { restoreButton, undoButton } from "./actions.js";
import { Change, news } from "./change.js";
import { arrange, button, fill, h } from "./dom.js";
import { author, badge, count, number, paths, summary, when } from "./format.js";
import { emptyState } from "./notices.js";
import { dropsOf, sessionOf } from "./store.js";

/** @import {Entry} from "./api.js" */
/** @import {Place} from "./conflict.js" */

const LISTED_AT_ONCE = 200;
const STATUSES = {
  failed: "failed part way",
  "cut-short": "cut short",
  unfinished: "unfinished",
  incomplete: "partly recorded",
  elsewhere: "recorded in another folder",
};

/** @param {Entry} call */
function badges(call) {
  const isDropped = dropsOf([call]).length > 0;
  return [
    call.isApproved && badge("approved", "good"),
    call.status in STATUSES && badge(STATUSES[call.status], "warn"),
    call.isUndone
      ? badge(isDropped ? "dropped" : "undone by the agent")
      : isDropped && badge("partly dropped"),
    !call.isRestorable && !call.isUndone && call.changeCount > 0 && badge("cannot be undone", "warn"),
  ];
}

/**
 * @param {Entry} call
 * @param {string} key
 * @param {() => Place} place
 * @param {string} label
 */
function callButton(call, key, place, label) {
  const [drop] = dropsOf([call]);
  if (call.isUndone) return drop && restoreButton(drop, key, place);
  const subject = () => ["the call ", h("code", {}, call.tool)];
  return (
    call.isRestorable && undoButton(label, key, { verb: "Drop", scope: { ids: [call.id] }, subject, place })
  );
}

/**
 * @param {Entry} entry
 * @param {import("./dom.js").Child} title
 * @param {(place: () => Place) => import("./dom.js").Child} drawActions
 */
function row(entry, title, drawActions) {
  const slot = h("div");
  const facts = h("span.facts", {}, h("span.id", {}, entry.id), when(entry.time));
  const line = h(
    "div.line",
    {},
    title,
    facts,
    h(
      "span.action",
      {},
      drawActions(() => ({ slot })),
    ),
  );
  return h(entry.isUndone ? "li.undone" : "li", { tabindex: -1, "data-stop": entry.id }, line, slot);
}

/** Oldest first, so that a new call moves none of the others. */
export class CallList {
  element = h("ol.entries", { "aria-label": "Calls" });
  #rows = new Map();

  /** @param {Entry[]} calls */
  constructor(calls) {
    this.start = Math.max(0, calls.length - LISTED_AT_ONCE);
    const showEarlier = () => {
      this.start = Math.max(0, this.start - LISTED_AT_ONCE);
      this.show(this.calls);
    };
    this.earlier = h("li.more", {}, button("button", {}, showEarlier, "Show earlier calls"));
    this.show(calls);
  }

  /**
   * Adds the calls that have no row yet.
   * @param {Entry[]} calls
   */
  show(calls) {
    this.calls = calls;
    const rows = calls.slice(this.start).map((call) => {
      if (!this.#rows.has(call.id)) {
        const link = h(
          "a",
          { href: `#call/${call.id}`, "data-key": "o" },
          h("code", {}, call.tool),
          h("span", {}, summary(call)),
        );
        const title = h("span.title", {}, link, badges(call));
        this.#rows.set(
          call.id,
          row(call, title, (place) => callButton(call, "d", place, "Drop")),
        );
      }
      return this.#rows.get(call.id);
    });
    arrange(this.element, this.start > 0 ? [this.earlier, ...rows] : rows);
  }
}

/** @param {Entry[]} drops */
export function drawDrops(drops) {
  if (!drops.length)
    return emptyState(
      "undo",
      "Nothing is dropped",
      "What you drop from this session is listed here, and can be restored.",
    );
  const item = (drop) => {
    const what = drop.changeCount ? summary(drop) : "No file had to change";
    const title = h(
      "span.title",
      {},
      h("span", {}, what),
      h("span.muted", {}, `from ${count(drop.undoes.length, "call")}`),
    );
    return row(drop, title, (place) => restoreButton(drop, "d", place, "Restore"));
  };
  return h("ol.entries", { "aria-label": "Dropped" }, drops.map(item));
}

/**
 * The steps on folders, which no diff has.
 * @param {Entry} entry
 */
export function drawFolders({ changes }) {
  const folders = changes.filter((change) => change.path.endsWith("/"));
  const item = (change) => h("li", {}, `Folder ${change.action}: `, paths(change));
  return folders.length > 0 && h("ul.folders", {}, folders.map(item));
}

/**
 * @param {string} id
 * @returns {import("./main.js").View | undefined}
 */
export function callView(id) {
  const current = () => sessionOf(id)?.calls.find((call) => call.id === id);
  const [session, call] = [sessionOf(id), current()];
  if (!session) return undefined;
  const drawEmpty = () =>
    emptyState(
      "file",
      "No file's content changed",
      "This call changed only folders or times, or files outside this grant.",
    );
  const change = new Change({ ids: [id] }, [call], { showsDropped: true, drawEmpty });
  const header = h("header.heading");
  const state = () => JSON.stringify([current()?.isUndone, change.otherDrops().map((drop) => drop.id)]);
  const drawn = state();

  const drawHeader = () => {
    const { calls } = sessionOf(id) ?? session;
    const index = calls.findIndex((other) => other.id === id);
    const step = (offset, key, label) =>
      calls[index + offset] && h("a", { href: `#call/${calls[index + offset].id}`, "data-key": key }, label);
    const back = h("a", { href: `#session/${session.key}/calls` }, author(call));
    const position = h("span", {}, `Call ${number(index + 1)} of ${number(calls.length)}`);
    fill(
      header,
      h("h1", {}, h("code", {}, call.tool), badges(calls[index])),
      h(
        "p.facts",
        {},
        back,
        position,
        h("span.id", {}, id),
        when(call.time),
        step(-1, "[", "Previous"),
        step(1, "]", "Next"),
      ),
      h("div.actions", {}, callButton(calls[index], "D", change.place, "Drop call")),
    );
  };
  drawHeader();
  return {
    title: call.tool,
    sidebarKey: session.key,
    element: h("div", {}, header, drawFolders(call), change.element),
    files: change.files,
    update(isOwn) {
      const isStale = state() !== drawn;
      if (isOwn && !isStale) {
        drawHeader();
        change.update();
      }
      return { news: news(0, isStale), mustReload: isOwn && isStale };
    },
  };
}
