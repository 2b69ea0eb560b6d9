// Keeps the order of the calls in one step of the AI SDK, which starts them all at once.

/** @typedef {{ id: string, writes: boolean, hasArrived: boolean, ended: Promise<void>, end: () => void }} Call */

/**
 * A call that needs approval does not reach its tool in this step, and nothing tells the others of that.
 * So a call that has not arrived is waited for only this long.
 */
const ARRIVAL_MS = 2000;

/** @type {WeakMap<object, Call[]>} Each step's calls, in the model's order. */
const steps = new WeakMap();

/**
 * Reserves the step's next place for a call that the model made.
 * @param {object} step
 * @param {string} id
 * @param {boolean} writes
 */
export function announce(step, id, writes) {
  callsOf(step).push(newCall(id, writes));
}

/**
 * Runs `work` once the step's earlier calls have ended. Only reads overlap.
 * The server's order is not enough: it lets a read pass a write that waits for another program's lock.
 * @template T
 * @param {object} step
 * @param {string} id
 * @param {boolean} writes
 * @param {() => Promise<T>} work
 */
export async function inOrder(step, id, writes, work) {
  const calls = callsOf(step);
  let own = calls.find((call) => call.id === id && !call.hasArrived);
  if (!own) {
    // A call that was approved later is not announced, so it follows those that have arrived.
    own = newCall(id, writes);
    calls.splice(calls.findLastIndex((call) => call.hasArrived) + 1, 0, own);
  }
  own.hasArrived = true;
  try {
    await waitFor(calls.slice(0, calls.indexOf(own)).filter((call) => writes || call.writes));
    return await work();
  } finally {
    own.end();
  }
}

/** @param {Call[]} calls */
async function waitFor(calls) {
  let timer;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, ARRIVAL_MS)));
  await Promise.race([Promise.all(calls.map((call) => call.ended)), timeout]);
  clearTimeout(timer);
  await Promise.all(calls.filter((call) => call.hasArrived).map((call) => call.ended));
}

/** @param {object} step */
function callsOf(step) {
  const calls = steps.get(step) ?? [];
  steps.set(step, calls);
  return calls;
}

/**
 * @param {string} id
 * @param {boolean} writes
 * @returns {Call}
 */
function newCall(id, writes) {
  let end = () => {};
  /** @type {Promise<void>} */
  const ended = new Promise((resolve) => (end = resolve));
  return { id, writes, hasArrived: false, ended, end };
}
