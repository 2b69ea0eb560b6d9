// Making elements. A string is always text, and always passes through `visible`.

import { spelledOut, visible } from "./visible.js";

/** @typedef {Node | string | false | null | undefined | Child[]} Child */

/** @param {Child[]} children */
function toNodes(children) {
  const given = children.flat(Infinity).filter(Boolean);
  return given.flatMap((child) => (typeof child === "string" ? visible(child) : child));
}

/**
 * @param {string} name A tag with its classes, such as `p.note`.
 * @param {Record<string, string | number | boolean | Function | undefined>} [attributes] `onclick` and the like listen.
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function h(name, attributes = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value === true) element.setAttribute(key, "");
    else if (value !== false && value !== undefined) element.setAttribute(key, spelledOut(String(value)));
  }
  return fill(element, children);
}

/**
 * Replaces what `element` holds.
 * @param {HTMLElement} element
 * @param {...Child} children
 */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  // A spread of very many nodes would overflow the stack.
  for (const node of toNodes(children)) fragment.append(node);
  element.replaceChildren(fragment);
  return element;
}

/**
 * Like `fill`, but a node that is in its place is left alone, and so keeps the focus and the scroll position.
 * @param {HTMLElement} parent
 * @param {HTMLElement[]} nodes
 */
export function arrange(parent, nodes) {
  const [wanted, focused] = [new Set(nodes), document.activeElement];
  for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = next.nextElementSibling;
    else parent.insertBefore(node, next);
  }
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * A button that ignores the second click of a double click, which could land on its successor.
 * @param {string} name
 * @param {Record<string, string | boolean | undefined>} attributes
 * @param {(event: MouseEvent) => unknown} act
 * @param {...Child} children
 */
export function button(name, attributes, act, ...children) {
  const onclick = async (event) => {
    if (event.detail > 1 || element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    try {
      await act(event);
    } finally {
      element.ariaBusy = null;
    }
  };
  const element = h(name, { type: "button", ...attributes, onclick }, children);
  return element;
}
