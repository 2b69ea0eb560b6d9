// A session: its net change, its calls, and what was dropped of it.

import { restoreButton, undoButton } from "./actions.js";
import { CallList, drawDrops } from "./calls.js";
import { Change, news } from "./change.js";
import { fill, h } from "./dom.js";
import { author, badge, count, number, when } from "./format.js";
import { emptyState } from "./notices.js";
import { areUndone, dropsOf, findSession, scopeOf } from "./store.js";

/** @import {Session} from "./api.js" */

/** @param {Session} session */
function drawEmpty({ key, calls }) {
  if (!areUndone(calls) || !dropsOf(calls).length) {
    const link = h("a", { href: `#session/${key}/calls` }, "See the calls");
    return emptyState("file", "No net change", "These calls cancel out, or changed only folders.", link);
  }
  const link = h("a", { href: `#session/${key}/dropped` }, "See what was dropped");
  return emptyState(
    "undo",
    "This session is dropped",
    "None of its changes is in your files. The history still has them.",
    link,
  );
}

/**
 * @param {Session} session
 * @param {string} tab
 */
function drawTabs({ key, calls }, tab) {
  const tabs = [
    ["", "Net change"],
    ["calls", "Calls", calls.length],
    ["dropped", "Dropped", dropsOf(calls).length],
  ];
  return tabs.map(([name, label, total], index) => {
    const link = {
      href: `#session/${key}${name && `/${name}`}`,
      "data-key": index + 1,
      "aria-current": name === tab && "page",
    };
    return h("a", link, label, total > 0 && h("span.total", {}, number(total)));
  });
}

/**
 * @param {Session} session
 * @param {() => import("./conflict.js").Place} place
 */
function drawHeading(session, place) {
  const { calls } = session;
  const [first, last, [drop]] = [calls[0], calls.at(-1), dropsOf(calls)];
  const [from, to] = [when(first.time), when(last.time)];
  const isUndone = areUndone(calls);
  const noun = last.session ? "session" : "calls";
  const undo = { verb: "Drop", scope: scopeOf(session), subject: () => `the ${noun}`, place };
  return [
    h("h1", {}, h("span", {}, author(last)), isUndone && badge(drop ? "dropped" : "undone")),
    h(
      "p.facts",
      {},
      last.session && h("span", {}, "Session ", h("span.id", {}, last.session)),
      h("span", {}, count(calls.length, "call")),
      h("span", {}, from.textContent !== to.textContent && [from, " to "], to),
    ),
    h(
      "div.actions",
      {},
      isUndone ? drop && restoreButton(drop, "D", place) : undoButton(`Drop ${noun}`, "D", undo),
    ),
  ];
}

/**
 * @param {string} key
 * @param {string} [tab]
 * @returns {import("./main.js").View | undefined}
 */
export function sessionView(key, tab = "") {
  /** The session as far as it is shown, which is all that a drop takes. */
  let shown = findSession(key);
  if (!shown) return undefined;
  const list = tab === "calls" ? new CallList(shown.calls) : undefined;
  const options = { showsDropped: false, drawEmpty: () => drawEmpty(shown) };
  const change = list || tab === "dropped" ? undefined : new Change(scopeOf(shown), shown.calls, options);
  const slot = change?.slot ?? h("div.slot");
  const place = change?.place ?? (() => ({ slot }));
  const [header, tabs] = [h("header.heading"), h("nav.tabs", { "aria-label": "Views of this session" })];
  const drawHeader = () => {
    fill(header, drawHeading(shown, place));
    fill(tabs, drawTabs(shown, tab));
  };
  const drops = () => (change?.otherDrops() ?? dropsOf(shown.calls)).map((drop) => drop.id).join();
  const drawnDrops = drops();
  drawHeader();

  return {
    title: author(shown.calls.at(-1)),
    sidebarKey: key,
    element: h(
      "div",
      {},
      header,
      tabs,
      change?.element ?? [slot, list?.element ?? drawDrops(dropsOf(shown.calls))],
    ),
    files: change?.files,
    update(isOwn) {
      const calls = findSession(key)?.calls ?? shown.calls;
      const end = calls.findLastIndex((call) => call.id === shown.calls.at(-1).id) + 1;
      const isStale = !findSession(key) || drops() !== drawnDrops;
      // An agent's undo changes the rows above it, and so waits like another's drop.
      const isLive = list && !isStale && calls.slice(end).every((call) => !call.undoes.length);
      if (isLive && end < calls.length && !areUndone(shown.calls)) {
        shown = { key, calls };
        list.show(calls);
        drawHeader();
        return {};
      }
      if (isOwn && !isStale && end > 0) {
        shown = { key, calls: calls.slice(0, end) };
        drawHeader();
        change?.update();
      }
      return { news: news(calls.length - end, isStale), mustReload: isOwn && isStale };
    },
  };
}
