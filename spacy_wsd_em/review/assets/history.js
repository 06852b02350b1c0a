// The open word's steps, the latest first.

import { model } from "#data";
import { $, fill, make } from "#dom";
import { counts } from "#fold";
import { current } from "#store";
import { counted } from "#text";

const LISTED = 500;

/** @param {Entry} entry */
export function describe(entry) {
  // A merged sense has no name any more, and shows its id.
  const name = (/** @type {string} */ id) => current().senses.find((sense) => sense.id === id)?.name ?? id;
  return entry.parts.map(({ action, sense, value, count }) => ({
    label: `${counted(count, "line")} → ${name(sense)}`,
    reject: `rejected ${counted(count, "line")}${value && ` (${value})`}`,
    clear: `gave ${counted(count, "line")} back to the model`,
    star: `starred ${counted(count, "line")}`,
    unstar: `unstarred ${counted(count, "line")}`,
    add: `added ${value || sense}`,
    rename: `renamed ${sense} to ${value}`,
    merge: `merged ${name(sense)} into ${name(value)}`,
    split: `split ${value && `${name(value)} off `}${name(sense)}`,
    phrase: `made “${value}” a target`,
    define: `defined ${name(sense)}: “${value}”`,
  })[action]).join("; ");
}

/** @param {Entry} entry */
export const lineOf = ({ line: start }) => (start ? current().snapshot.lines.find((line) => line.id.startsWith(start)) : undefined);

/** @param {Entry} entry */
function row(entry) {
  const line = entry.parts.reduce((sum, part) => sum + part.count, 0) === 1 && lineOf(entry);
  const notes = [
    !counts(entry) && "undone",
    entry.failed && "left out: the senses have changed since",
    entry.unsaved && !entry.failed && (model.live ? "not saved yet" : "in this browser"),
  ];
  return make("li", { class: counts(entry) && !entry.failed ? "" : "undone" },
    make("time", { class: "quiet" }, entry.time && new Date(entry.time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" })),
    make("div", {},
      make("p", {}, make("span", { class: "deed" }, describe(entry)), ...notes.map((note) => note && make("span", { class: "badge" }, note))),
      line && make("p", { class: "quiet quote" }, line.left.length > 50 && "…", line.left.slice(-50), make("b", {}, line.word), line.right)));
}

/** @type {Mode} */
export const history = {
  draw() {
    const entries = current().history;
    const note = entries.length ? entries.length > LISTED && `and ${counted(entries.length - LISTED, "earlier step")}` : "Nothing has been decided about this word yet.";
    fill($("steps"), ...entries.slice(-LISTED).reverse().map(row), note && make("li", { class: "quiet note" }, note));
  },
  lines: () => [],
  advance() {},
  show() {},
  press: () => false,
};
