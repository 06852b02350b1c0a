// Corpus text only ever becomes text nodes and attribute values, never markup.

/** @typedef {Node | string | false | null | undefined | 0} Child */

const SVG = ["svg", "path"];
const SHAPES = [
  "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "M-4.5-4.5h9v9h-9z", "M0-5.5 6 5H-6z", "M0-6 6 0 0 6-6 0z",
  "M-2-6h4v4h4v4h-4v4h-4v-4h-4v-4h4z", "M0 5.5 6-5H-6z", "M-6-2.5h12v5h-12z",
];
const CROSS = "M-5-3.5l1.5-1.5 3.5 3.5 3.5-3.5 1.5 1.5-3.5 3.5 3.5 3.5-1.5 1.5-3.5-3.5-3.5 3.5-1.5-1.5 3.5-3.5z";
const COLOURS = 8;

/** @param {string} id */
export const $ = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
export const field = (id) => /** @type {HTMLInputElement} */ ($(id));

/**
 * @param {string} tag
 * @param {Record<string, unknown>} attributes those named on… are handlers; false leaves one out
 * @param {Child[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const node = SVG.includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") Object.assign(node, { [name]: value });
    else if (value !== false) node.setAttribute(name, String(value));
  }
  node.append(...present(children));
  return /** @type {HTMLElement} */ (node);
}

/**
 * Replace an element's children. The focus stays on the control that has the same label.
 * @param {HTMLElement} parent @param {Child[]} children
 */
export function fill(parent, ...children) {
  const focused = parent.contains(document.activeElement) && labelOf(document.activeElement);
  parent.replaceChildren(...present(children));
  const controls = /** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll("a, button"));
  if (focused) [...controls].find((control) => labelOf(control) === focused)?.focus();
}

/**
 * A button that takes a double click for one click.
 * @param {() => unknown} act @param {Record<string, unknown>} attributes @param {Child[]} children
 */
export const button = (act, attributes, ...children) => make(
  "button", { type: "button", ...attributes, onclick: once(act) }, ...children,
);

/** @param {() => unknown} act */
export const once = (act) => (/** @type {MouseEvent} */ event) => { if (event.detail < 2) act(); };

/** @param {string} name */
export const key = (name) => make("kbd", {}, name);
/** @param {Sense | undefined} sense undefined for a rejected line */
export const colour = (sense) => (sense ? `c${sense.look % COLOURS}` : "rejected");
/** @param {Sense | undefined} sense */
export const shape = (sense) => (sense ? SHAPES[sense.look % SHAPES.length] : CROSS);
/** @param {Sense | undefined} sense */
export const mark = (sense) => make(
  "svg", { class: `mark ${colour(sense)}`, viewBox: "-6 -6 12 12", "aria-hidden": true },
  make("path", { d: shape(sense) }),
);

/** @param {Child[]} children */
const present = (children) => /** @type {(Node | string)[]} */ (children.filter(Boolean));
/** @param {Element | null} control */
const labelOf = (control) => control?.getAttribute("aria-label") ?? control?.textContent;
