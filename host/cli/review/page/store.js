// What the page knows of the history, kept up to date.

import { ask } from "./api.js";

/** @import {Entry, Failure, Overview, Scope, Session} from "./api.js" */

const POLL_MILLISECONDS = 1000;
const SESSIONS_AT_ONCE = 20;

export const store = {
  /** @type {Overview | undefined} */
  overview: undefined,
  /** @type {Failure | undefined} Why the overview may be out of date. */
  failure: undefined,
  /** @type {(isOwn: boolean) => unknown} Told whether the person caused the change. */
  onChange: () => {},
};

let sessions = SESSIONS_AT_ONCE;
let queue = Promise.resolve();

/** @param {boolean} isOwn */
export function refresh(isOwn) {
  // One at a time, so that an older answer never replaces a newer one.
  queue = queue.then(async () => {
    try {
      store.overview = await ask("overview", { sessions });
      store.failure = undefined;
    } catch (failure) {
      store.failure = failure;
    }
  });
  return queue.then(() => store.onChange(isOwn));
}

export function loadOlder() {
  sessions += Math.max(SESSIONS_AT_ONCE, sessions >> 1);
  return refresh(true);
}

export async function watch() {
  // A held change is outdated by an edit in another window, which the history does not see.
  addEventListener("focus", () => store.overview?.held.length && refresh(false));
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    const version = await ask("version").catch(() => undefined);
    if (store.failure || version !== store.overview?.version) await refresh(false);
  }
}

/** @param {string} key */
export function findSession(key) {
  return store.overview.sessions.find((session) => session.key === key);
}

/** @param {string} id A call's. */
export function sessionOf(id) {
  return store.overview.sessions.find((session) => session.calls.some((call) => call.id === id));
}

/**
 * The person's undos that stand and took back some of these calls, newest first.
 * @param {Entry[]} calls
 */
export function dropsOf(calls) {
  const ids = new Set(calls.map((call) => call.id));
  return store.overview.undos.filter((undo) => undo.undoes.some((id) => ids.has(id)));
}

/**
 * Whether nothing stands of these calls. An agent's own undo only cancels others.
 * @param {Entry[]} calls
 */
export function areUndone(calls) {
  return calls.every((call) => call.isUndone || (calls.length > 1 && call.undoes.length > 0));
}

/**
 * A session's calls as they are now, and none that follows.
 * @param {Session} session
 * @returns {Scope}
 */
export function scopeOf({ calls }) {
  const { session, id } = calls.at(-1);
  return session ? { session, until: id } : { ids: calls.map((call) => call.id) };
}
