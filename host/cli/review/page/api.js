// Questions to the server, and the types of its answers.

/**
 * @typedef {{action: string, path: string, to?: string}} Change
 *
 * @typedef {object} Entry A call, a held change or a person's undo.
 * @property {string} id
 * @property {string} time
 * @property {string} tool
 * @property {string?} tenant
 * @property {string?} session
 * @property {string?} client
 * @property {string} status
 * @property {boolean} isApproved
 * @property {boolean} isUndone
 * @property {boolean} isRestorable
 * @property {boolean} [isOutdated] Whether a held change's files have changed since.
 * @property {string[]} undoes
 * @property {Change[]} changes Only the first few, unless it is held.
 * @property {number} changeCount
 *
 * @typedef {{key: string, calls: Entry[]}} Session Its calls are oldest first.
 *
 * @typedef {object} Overview
 * @property {string} version
 * @property {string[]} roots
 * @property {boolean} isWritable
 * @property {Entry[]} held
 * @property {Session[]} sessions
 * @property {Entry[]} undos The person's undos that stand, newest first.
 * @property {boolean} hasOlder
 * @property {string[]} warnings
 *
 * @typedef {{session: string, until: string} | {ids: string[]}} Scope
 * @typedef {{old: number, new: number, lines: string[]}} Hunk
 *
 * @typedef {object} Text
 * @property {"text"} kind
 * @property {Hunk[]} [hunks] A large diff has none until it is asked for.
 * @property {number} added
 * @property {number} removed
 * @property {number} oldLines
 * @property {boolean} canShow
 * @property {boolean} isDocument
 * @property {boolean} hasCrlf
 * @property {(string?)[]} encodings
 *
 * @typedef {{size: number, image: string?, isText: boolean}} Side
 * @typedef {Text | {kind: "binary", sides: (Side?)[], text: Text?} | {kind: "same" | "missing"}} Content
 * @typedef {Change & {content?: Content, modes?: (string?)[]}} Part An unread one has no content.
 *
 * @typedef {{line: number, now: string[], undone: string[]}} Overlap
 * @typedef {{path: string, cause: string, calls: string[], overlaps: Overlap[]}} Conflict
 */

export class Failure extends Error {
  /** @param {{code: string, message: string, conflicts?: Conflict[]}} failure The code is `gone` if nothing answered. */
  constructor({ code, message, conflicts = [] }) {
    super(message);
    this.code = code;
    this.conflicts = conflicts;
  }
}

/**
 * @param {"version" | "overview" | "diff" | "undo" | "approve" | "reject"} question
 * @param {object} [details]
 * @throws {Failure}
 */
export async function ask(question, details) {
  let response, text;
  try {
    response = await fetch("api", {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ do: question, ...details }),
      // Under no-referrer, some browsers send `Origin: null`.
      referrerPolicy: "same-origin",
    });
    text = await response.text();
  } catch {
    throw new Failure({ code: "gone", message: "the server does not answer" });
  }
  if (response.ok) return JSON.parse(text);
  if (response.status === 409) throw new Failure(JSON.parse(text));
  throw new Failure({ code: "refused", message: `the server answered ${response.status}` });
}
