// A held change, and the person's answer to it.

import { ask } from "./api.js";
import { drawFolders } from "./calls.js";
import { confirm, shortList } from "./dialogs.js";
import { button, fill, h } from "./dom.js";
import { Files } from "./files.js";
import { author, badge, count, number, path, sentence, summary, when } from "./format.js";
import { icon } from "./icons.js";
import { emptyState, toast } from "./notices.js";
import { refresh, sessionOf, store } from "./store.js";

/** @import {FileCard} from "./file.js" */
/** @typedef {"waiting" | "outdated" | "approved" | "rejected" | "ended"} State */

/** For each state: its badge's text and tone, its icon, and what it means. */
const STATES = {
  waiting: ["waits for you", "warn", "held", "Nothing changes until you approve."],
  outdated: [
    "outdated",
    "bad",
    "alert",
    "Its files have changed since it was held, so it cannot be approved. Reject it, and ask the agent again.",
  ],
  approved: ["approved", "good", "check", "Approved. The change is made, and can be dropped like any call."],
  rejected: ["rejected", "plain", "cross", "Rejected. Nothing was changed."],
  ended: [
    "no longer waits",
    "plain",
    "cross",
    "It was rejected elsewhere, or has expired. Nothing was changed.",
  ],
};

/** @param {FileCard} card */
const explain = (card) => [path(card.name), ` (${card.whyUnshown})`];

/**
 * @param {FileCard[]} cards Those that are not shown in full.
 * @param {number} total
 */
function drawUnshown(cards, total) {
  const extent = total > 1 ? `${number(cards.length)} of ${count(total, "file")} not` : "Not";
  return [
    h("b", {}, `${extent} shown in full: `),
    cards.slice(0, 2).map((card, index) => [index > 0 && ", ", explain(card)]),
    cards.length > 2 && ` and ${number(cards.length - 2)} more`,
  ];
}

/**
 * @param {string} id
 * @returns {import("./main.js").View | undefined}
 */
export function heldView(id) {
  const current = () => store.overview.held.find((held) => held.id === id);
  const entry = current();
  if (!entry) return undefined;
  /** @type {State | undefined} What the server has said in answer to the person. */
  let answered;
  const drawEmpty = () =>
    emptyState("file", "No file's content would change", "This change is only about folders.");
  const files = new Files({ ids: [id] }, { drawEmpty, onChange: () => draw() });
  const unshown = () => [...files.cards.values()].filter((card) => card.whyUnshown);

  /** @returns {State} */
  const state = () => {
    if (answered === "approved" || answered === "rejected") return answered;
    if (!current()) return sessionOf(id) ? "approved" : "ended";
    return answered ?? (current().isOutdated || files.warnings.length ? "outdated" : "waiting");
  };

  const answer = async (question, outcome) => {
    try {
      await ask(question, { id });
      answered = outcome;
    } catch ({ code, message }) {
      if (code === "changed") answered = "outdated";
      else toast("bad", sentence(message));
    }
    await refresh(true);
    if (answered === outcome) links.querySelector("a:last-child")?.focus();
  };
  // A click has a count, and a key has none. One stray key must not answer.
  const approveNow = async ({ detail }) => {
    const cards = unshown();
    const warning = [h("p", {}, "You would approve more than this page shows:"), shortList(cards, explain)];
    const isSure = cards.length
      ? await confirm("Approve what you have not seen?", warning, "Approve anyway", "danger")
      : detail > 0 ||
        (await confirm("Approve this change?", h("p", {}, summary(entry)), "Approve", "primary"));
    if (isSure) await answer("approve", "approved");
  };
  const rejectNow = async ({ detail }) => {
    const body = h("p", {}, "The change to ", summary(entry), " is discarded for good.");
    if (detail > 0 || (await confirm("Reject this change?", body, "Reject", "danger")))
      await answer("reject", "rejected");
  };
  const reject = button("button.changes.caution", { "data-key": "r" }, rejectNow, "Reject");
  const approve = button("button.changes.primary", { "data-key": "a" }, approveNow, icon("check"), "Approve");
  const [title, status, links] = [h("h1"), h("p", { role: "status" }), h("span.links")];
  const decision = h(
    "footer.decision",
    {},
    status,
    links,
    store.overview.isWritable && h("span.actions", {}, reject, approve),
  );

  let drawnState;
  function draw() {
    const [now, cards] = [state(), unshown()];
    const [label, tone, symbol, meaning] = STATES[now];
    const isPartial = now === "waiting" && cards.length > 0;
    const readOnly =
      now === "waiting" && !store.overview.isWritable && "This review is read-only, so it cannot answer.";
    fill(
      status,
      icon(isPartial ? "alert" : symbol),
      h("span", {}, isPartial ? drawUnshown(cards, files.cards.size) : readOnly || meaning),
    );
    decision.dataset.tone = isPartial ? "warn" : now === "waiting" ? "plain" : tone;
    approve.disabled = now !== "waiting" || !files.isLoaded;
    reject.disabled = now !== "waiting" && now !== "outdated";
    if (now === drawnState) return;
    drawnState = now;
    fill(title, h("span", {}, "Held change"), badge(label, tone));
    const next = reject.disabled && store.overview.held.find((held) => held.id !== id);
    const toCall = now === "approved" && h("a", { href: `#call/${id}` }, "See the call");
    fill(links, toCall, next && h("a", { href: `#held/${next.id}` }, "Next held change"));
  }
  draw();

  const facts = [
    h("span", {}, author(entry)),
    h("code", {}, entry.tool),
    h("span.id", {}, id),
    when(entry.time),
  ];
  const header = h("header.heading", {}, title, h("p.facts", {}, facts));
  return {
    title: "Held change",
    sidebarKey: id,
    element: h("div.held", {}, header, h("div.slot"), drawFolders(entry), files.element, decision),
    files,
    update() {
      draw();
      return {};
    },
  };
}
