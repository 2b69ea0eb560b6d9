// Line icons on a grid of 16.

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const PATHS = {
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5v.01",
  check: "M3 8.5l3.2 3.2L13 4.5",
  chevron: "M4 6l4 4 4-4",
  cross: "M4 4l8 8M12 4l-8 8",
  expand: "M5 5.5l3-3 3 3M5 10.5l3 3 3-3",
  file: "M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5",
  held: `${RING}M6.5 6v4M9.5 6v4`,
  help: `${RING}M6.2 6.3a1.8 1.8 0 1 1 2.7 1.6c-.6.3-.9.7-.9 1.3M8 11.3v.01`,
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  redo: "M10.5 3l3 3-3 3M13.5 6H6a3.5 3.5 0 0 0 0 7h2",
  theme: "M13.5 9.5A5.8 5.8 0 1 1 6.5 2.5a4.8 4.8 0 0 0 7 7z",
  undo: "M5.5 3l-3 3 3 3M2.5 6H10a3.5 3.5 0 0 1 0 7H8",
  wait: `${RING}M8 4.75V8l2.2 1.5`,
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  const make = (tag) => document.createElementNS("http://www.w3.org/2000/svg", tag);
  const [svg, path] = [make("svg"), make("path")];
  path.setAttribute("d", PATHS[name]);
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", `icon icon-${name}`);
  svg.setAttribute("aria-hidden", "true");
  svg.append(path);
  return svg;
}
