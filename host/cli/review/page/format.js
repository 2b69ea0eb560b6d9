// Numbers, times and names as a person reads them.

import { h } from "./dom.js";
import { visibleName } from "./visible.js";

/** @import {Change, Entry} from "./api.js" */

const NUMBER = new Intl.NumberFormat();
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

/** Some locales use special spaces and direction marks, which would be drawn as an agent's are. */
const tidy = (text) => text.replace(/\p{Cf}/gu, "").replace(/\s/g, " ");

/** @param {number} value */
export const number = (value) => tidy(NUMBER.format(value));

/**
 * @param {number} value
 * @param {string} noun
 */
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

/** @param {number} bytes */
export function size(bytes) {
  if (bytes < 1024) return count(bytes, "byte");
  return bytes < 1 << 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / (1 << 20)).toFixed(1)} MiB`;
}

/**
 * The time of day, after the date unless that is today's.
 * @param {string} time
 */
export function when(time) {
  const date = new Date(time);
  const day = date.toDateString() === new Date().toDateString() ? "" : `${DAY.format(date)}, `;
  return h("time", { datetime: time, title: tidy(date.toLocaleString()) }, tidy(day + CLOCK.format(date)));
}

/** @param {string} message One of the server's, which start in lower case. */
export function sentence(message) {
  const text = /^[k-z]{8} /.test(message) ? message : message.charAt(0).toUpperCase() + message.slice(1);
  return (text.endsWith(".") ? text : `${text}.`)
    .split("`")
    .map((part, index) => (index % 2 ? h("code", {}, part) : part));
}

/**
 * Each name is isolated, or two that run from right to left would swap places.
 * @param {string} text
 */
export function path(text) {
  const name = (part) =>
    /^[ -~]*$/.test(part) ? visibleName(part) : h("bdi", { dir: "ltr" }, visibleName(part));
  return h("span.path", {}, text.split(/(\/)/).map(name));
}

/** @param {Change} change */
export const paths = (change) => [path(change.path), change.to && [" → ", path(change.to)]];

/** @param {Change} change */
export const nameOf = (change) => change.to ?? change.path;

/**
 * What an entry changed, in one line. A folder is named only if no file is.
 * @param {Entry} entry
 */
export function summary({ changes, changeCount }) {
  const files = changes.filter((change) => change.action !== "created" || !change.path.endsWith("/"));
  const first = files[0] ?? changes[0];
  if (!first) return "no file here";
  const more = changeCount - (files.length ? changes.length - files.length : 0) - 1;
  return [paths(first), more > 0 && ` and ${number(more)} more`];
}

/**
 * Who made a call.
 * @param {Entry} entry
 */
export function author({ client, session, tenant }) {
  const name = client ?? (session ? "Unnamed client" : "No session");
  return tenant ? `${name} (${tenant})` : name;
}

/**
 * @param {number} added
 * @param {number} removed
 */
export function lineCounts(added, removed) {
  const label = `${count(added, "line")} added, ${number(removed)} removed`;
  return h(
    "span.counts",
    { role: "img", "aria-label": label },
    added > 0 && h("span.plus", {}, `+${number(added)}`),
    removed > 0 && h("span.minus", {}, `−${number(removed)}`),
  );
}

/**
 * @param {string} text
 * @param {string} [tone] A class.
 */
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, {}, text);
