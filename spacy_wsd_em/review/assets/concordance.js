// The browsing mode. Rows keep their places through every refit, until a filter or the order changes.

import * as actions from "#actions";
import { model } from "#data";
import { $, button, colour, fill, key, make, mark } from "#dom";
import { chosenLines, drawOptions, resetFilters } from "#filters";
import { senseOf, tagOf } from "#fold";
import { pointAt } from "#map";
import { current, state } from "#store";
import { counted, describeSource, percent } from "#text";

const BATCH = 100; // rows that are added as the list is scrolled
const PAGE = 10; // rows that Page Up and Page Down move
/** @type {Line[]} */
let listed = [];
/** @type {Line[] | undefined} all of the word's lines, when `listed` was chosen from them */
let listedFrom;
/** @type {Set<Line>} */
const selected = new Set();
let cursor = 0;

const rows = () => /** @type {HTMLElement[]} */ ([...$("lines").children]);
const lines = () => (selected.size ? [...selected] : listed.slice(cursor, cursor + 1));

/** @param {string} [keptId] a line to keep the cursor on */
function list(keptId) {
  drawOptions(current());
  [listed, listedFrom] = [chosenLines(current()), current().snapshot.lines];
  selected.clear();
  fill($("lines"));
  $("lines").scrollTop = 0;
  moveTo(listed.findIndex((line) => line.id === keptId));
}

function draw() {
  if (listedFrom !== current().snapshot.lines) {
    const keptId = listed[cursor]?.id;
    if (!current().tags.has(keptId)) resetFilters();
    return list(keptId);
  }
  drawOptions(current());
  rows().forEach(drawRow);
  drawFoot();
}

/** @param {number} count */
function extendTo(count) {
  for (let number = $("lines").childElementCount; number < Math.min(count, listed.length); number += 1) {
    const onclick = (/** @type {MouseEvent} */ event) => moveTo(number, event.shiftKey);
    const row = make("li", { id: `line-${number}`, "data-line": listed[number].id, onclick });
    drawRow($("lines").appendChild(row), number);
  }
}

/** @param {HTMLElement} row @param {number} number */
function drawRow(row, number) {
  const [view, line] = [current(), listed[number]];
  const [tag, isSelected, was] = [tagOf(view, line), selected.has(line), state.moved.get(line.id)];
  const sense = senseOf(view, tag.sense);
  const flags = { cursor: number === cursor, selected: isSelected, decided: tag.decided, moved: was !== undefined };
  row.className = [colour(sense), ...Object.entries(flags).filter(([, isOn]) => isOn).map(([flag]) => flag)].join(" ");
  const shown = JSON.stringify([tag, sense?.name, sense?.look, isSelected, was]);
  if (row.dataset.shown === shown) return;
  row.dataset.shown = shown;
  const control = (/** @type {string} */ label, kind = "") => ({ tabindex: -1, "aria-label": label, title: label, class: kind });
  fill(row,
    button(() => toggle(line), { ...control("Select", "box"), role: "checkbox", "aria-checked": String(isSelected) }, isSelected && "✓"),
    make("span", { class: /\s$/.test(line.left) ? "left spaced" : "left" }, make("span", {}, line.left)),
    make("span", { class: "right" }, make("b", {}, line.word), line.right),
    button(() => actions.chooseSense([line]), control("Move to another sense", "chip"), mark(sense), make("span", {}, sense?.name ?? (tag.reason || "rejected"))),
    make("span", { class: "prob quiet", title: was === undefined ? "The model's probability" : `Moved from ${senseOf(view, was)?.name ?? "elsewhere"}` }, tag.decided ? "" : percent(tag.prob)),
    button(() => actions.toggleStar([line]), { ...control("Star as an example", "star"), "aria-pressed": String(tag.starred) }, tag.starred ? "★" : "☆"),
    button(() => (tag.decided ? actions.clear : actions.confirm)([line]), { ...control(tag.decided ? "Clear the decision" : "Confirm", "tick"), "aria-pressed": String(tag.decided) }, "✓"));
}

function drawFoot() {
  const [line, all] = [listed[cursor], current().snapshot.lines.length];
  const act = (/** @type {(lines: Line[]) => boolean | Promise<boolean>} */ action) => async () => {
    if (await action(lines()) && selected.size) advance();
  };
  fill($("bulk"),
    make("span", { class: "quiet count" }, `${listed.length < all ? `${listed.length.toLocaleString("en")} of ` : ""}${counted(all, "line")}`,
      selected.size && make("b", {}, `, ${selected.size.toLocaleString("en")} selected`)),
    line && button(selectAll, {}, selected.size ? "Select none" : "Select all", key("A")),
    line && button(act(actions.confirm), {}, "Confirm", key("Enter")),
    line && button(act(actions.chooseSense), {}, "Move", key("M")),
    line && button(act(actions.reject), {}, "Reject", key("X")));
  if (!line) return fill($("whole"), make("p", { class: "quiet" }, all ? "No line passes these filters." : "The workbench keeps no lines of this word."));
  fill($("whole"),
    make("p", { lang: model.lang ?? "" }, line.left, make("mark", {}, line.word), line.right),
    make("p", { class: "quiet" }, describeSource(line.source)));
  pointAt(line);
}

/** @param {number} number @param {boolean} [selecting] the lines on the way */
function moveTo(number, selecting) {
  const to = Math.max(0, Math.min(number, listed.length - 1));
  if (selecting) for (const line of listed.slice(Math.min(cursor, to), Math.max(cursor, to) + 1)) selected.add(line);
  cursor = to;
  extendTo(cursor + BATCH);
  draw();
  const [row, box] = [rows()[cursor], $("lines")];
  if (row) box.scrollTop = Math.min(row.offsetTop, Math.max(box.scrollTop, row.offsetTop + row.offsetHeight - box.clientHeight));
}

/** @param {Line | undefined} line */
function toggle(line) {
  if (line && !selected.delete(line)) selected.add(line);
  draw();
}

function selectAll() {
  if (selected.size) selected.clear();
  else for (const line of listed) selected.add(line);
  draw();
}

function advance() {
  const step = selected.size ? 0 : 1;
  selected.clear();
  moveTo(cursor + step);
}

/** List only the lines that the last refit moved. */
export function listMoved() {
  resetFilters("moved");
  list();
}

/** @type {Mode} */
export const concordance = {
  draw,
  lines,
  advance,
  show(line) {
    if (!listed.includes(line)) {
      resetFilters();
      list();
    }
    moveTo(listed.indexOf(line));
  },
  press(event) {
    /** @type {Record<string, number>} */
    const steps = { arrowdown: 1, j: 1, arrowup: -1, k: -1, pagedown: PAGE, pageup: -PAGE, end: listed.length, home: -listed.length };
    const name = event.key.toLowerCase();
    if (name in steps) moveTo(cursor + steps[name], event.shiftKey);
    else if (name === " ") toggle(listed[cursor]);
    else if (name === "a" || (name === "escape" && selected.size)) selectAll();
    else return false;
    return true;
  },
};

$("find").oninput = () => list();
$("filters").onchange = (event) => {
  const filter = /** @type {HTMLElement} */ (event.target);
  if (filter.matches("select")) list();
  if (filter.matches("select:hover")) filter.blur(); // after a click, the keys go back to the lines
};
$("filters").onsubmit = (event) => event.preventDefault();
$("lines").onscroll = () => {
  const { scrollTop, clientHeight, scrollHeight, childElementCount } = $("lines");
  if (scrollTop + 2 * clientHeight > scrollHeight) extendTo(childElementCount + BATCH);
};
