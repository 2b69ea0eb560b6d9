// Dropping and restoring. Both are undos: a restore undoes the drop.

import { ask } from "./api.js";
import { clearConflicts, showConflicts } from "./conflict.js";
import { button } from "./dom.js";
import { count, sentence, summary } from "./format.js";
import { icon } from "./icons.js";
import { toast } from "./notices.js";
import { refresh, store } from "./store.js";

/** @import {Entry, Scope} from "./api.js" */
/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Undo
 * @property {"Drop" | "Restore"} verb
 * @property {Scope} scope
 * @property {string} [path]
 * @property {() => Child} subject What the toast calls it.
 * @property {() => import("./conflict.js").Place} place
 * @property {(id: string) => void} [onDone] Gets the undo's own id.
 * @property {string} [ifNothing] What to say if no step is selected.
 */

/**
 * @param {Undo} undo
 * @param {string[]} [force] The paths whose conflicts the person overrides.
 */
async function run(undo, force = []) {
  const { verb, scope, path, subject, place, onDone, ifNothing } = undo;
  let done;
  try {
    done = await ask("undo", { scope, path, force });
  } catch ({ code, message, conflicts }) {
    clearConflicts();
    if (!conflicts.length) return toast("bad", (code === "not-found" && ifNothing) || sentence(message));
    const paths = conflicts.map((conflict) => conflict.path);
    const wanted = place();
    // The toast outlives the view that it came from.
    const where = wanted.slot.isConnected ? wanted : { slot: document.querySelector("main .slot") };
    return showConflicts(conflicts, where, verb, () => run(undo, paths));
  }
  clearConflicts();
  onDone?.(done.id);
  await refresh(true);
  const opposite = { verb: verb === "Drop" ? "Restore" : "Drop", scope: { ids: [done.id] }, subject, place };
  const takeBack = done.id && button("button", { "data-key": "u" }, () => run(opposite), "Take back");
  const warnings = done.warnings.map((warning) => [" ", sentence(warning)]);
  toast(
    warnings.length ? "bad" : "good",
    [verb === "Drop" ? "Dropped " : "Restored ", subject(), ".", warnings],
    takeBack,
  );
}

/**
 * @param {string} label
 * @param {string | undefined} key
 * @param {Undo} undo
 * @returns {HTMLElement | undefined} Nothing under a read-only grant.
 */
export function undoButton(label, key, undo) {
  if (!store.overview.isWritable) return undefined;
  return button(
    "button.changes",
    { "data-key": key },
    () => run(undo),
    icon(undo.verb === "Drop" ? "undo" : "redo"),
    label,
  );
}

/**
 * @param {Entry} drop
 * @param {string | undefined} key
 * @param {Undo["place"]} place
 * @param {string} [label] By default, it says if other calls come back too.
 */
export function restoreButton(drop, key, place, label) {
  const calls = count(drop.undoes.length, "call");
  const undo = {
    verb: "Restore",
    scope: { ids: [drop.id] },
    subject: () => (drop.changeCount ? summary(drop) : calls),
    place,
  };
  return undoButton(label ?? (drop.undoes.length > 1 ? `Restore ${calls}` : "Restore"), key, undo);
}
