// Joins the parts of the page, and gives each key its meaning.

import * as actions from "#actions";
import { concordance, listMoved } from "#concordance";
import { model } from "#data";
import { $, once } from "#dom";
import { article } from "#entry";
import { download } from "#file";
import { history, lineOf } from "#history";
import * as journal from "#journal";
import { drawMap, pointAt } from "#map";
import { questions } from "#questions";
import { drawScores } from "#scores";
import { drawSenses } from "#senses";
import { drawStatus } from "#status";
import * as store from "#store";
import { addressOf, drawWords, openNeighbour } from "#words";

/** @type {Record<string, Mode>} */
const MODES = { questions, concordance, entry: article, history };
let mode = questions;

/** @type {Record<string, (lines: Line[]) => boolean | Promise<boolean>>} */
const ON_LINES = {
  enter: actions.confirm, m: actions.chooseSense, n: actions.addSense, x: actions.reject,
  s: actions.toggleStar, backspace: actions.clear, delete: actions.clear,
};
/** @type {Record<string, () => unknown>} */
const COMMANDS = {
  u: () => turn(store.toUndo()),
  y: () => turn(store.toRedo()),
  r: () => actions.onSense("Rename which sense?", actions.rename, mode.lines()),
  d: () => actions.onSense("Define which sense?", actions.define, mode.lines()),
  t: actions.acceptFirst,
  g: () => actions.onSense("Merge which sense?", actions.merge, mode.lines()),
  p: () => actions.onSense("Split which sense?", actions.split, mode.lines()),
  q: () => switchTo("questions"),
  c: () => switchTo("concordance"),
  e: () => switchTo("entry"),
  h: () => switchTo("history"),
  v: showMoved,
  f: () => { switchTo("concordance"); $("find").focus(); },
  "/": () => $("search").focus(),
  ".": () => openNeighbour(1), // brackets would need AltGr on a Croatian keyboard
  ",": () => openNeighbour(-1),
  "?": () => /** @type {HTMLDialogElement} */ ($("help")).showModal(),
};

function draw() {
  const { view, lemma } = store.state;
  $("lemma").textContent = lemma;
  document.body.classList.toggle("loading", !view);
  drawWords();
  drawStatus(showMoved);
  if (!view) return;
  drawSenses(view);
  drawScores(view.snapshot.scores);
  drawMap(view, (line) => { switchTo("concordance"); mode.show(line); });
  mode.draw();
  pointAt(mode.lines()[0]);
}

/** @param {string} name */
function switchTo(name) {
  [store.state.mode, mode] = [name, MODES[name]];
  if (store.state.view) mode.enter?.();
  for (const other of Object.keys(MODES)) {
    $(other).hidden = other !== name;
    $(`to-${other}`).setAttribute("aria-selected", String(other === name));
  }
  window.history.replaceState({ mode: name }, ""); // it outlasts a reload
  draw();
}

function showMoved() {
  if (!store.state.moved.size) return;
  switchTo("concordance");
  listMoved();
}

/** Undo or redo a step, and go to the line that it is about. @param {Entry | undefined} entry */
function turn(entry) {
  if (!entry) return;
  const line = lineOf(entry);
  store.turn(entry);
  if (line && (mode !== questions || entry.turn % 2 === 0)) mode.show(line);
  else if (line && mode.lines().includes(line)) mode.advance(); // the question is answered again
}

/** @param {(lines: Line[]) => boolean | Promise<boolean>} action */
async function onLines(action) {
  const lines = mode.lines();
  if ((lines.length || (action === actions.addSense && mode === history)) && await action(lines)) mode.advance();
}

/** @param {KeyboardEvent} event @returns {boolean} whether the key has a meaning here */
function press(event) {
  const name = event.key.toLowerCase();
  const isAltGr = event.getModifierState("AltGraph");
  if ((event.ctrlKey || event.metaKey) && !isAltGr) {
    if (name === "z") COMMANDS[event.shiftKey ? "y" : "u"]();
    return name === "z";
  }
  if (event.altKey && !isAltGr) return false;
  if (!store.state.view) return "/.,?".includes(name) && (COMMANDS[name]?.(), true);
  if (mode.press(event)) return true;
  const numbered = /^[1-9]$/.test(name) ? store.current().senses[Number(name) - 1] : undefined;
  const action = numbered ? (/** @type {Line[]} */ lines) => actions.move(lines, numbered.id) : ON_LINES[name];
  // A key that is held down must not decide one line after another.
  if (!event.repeat && action) onLines(action);
  else if (!event.repeat) COMMANDS[name]?.();
  return Boolean(action) || name in COMMANDS;
}

function openWord() {
  const word = model.words.find(({ lemma }) => addressOf(lemma) === location.hash) ?? model.words[0];
  store.open(word.lemma);
  switchTo(store.state.mode);
  $("words").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
}

addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (document.querySelector("dialog[open]") || target.closest("dialog")) return;
  if (target.matches("input, select")) {
    if (["Escape", "Enter"].includes(event.key)) target.blur();
  } else if (!(target.matches("button") && ["Enter", " "].includes(event.key)) && press(event)) event.preventDefault();
});
// A button that the mouse has used must not keep the keys.
addEventListener("mousedown", (event) => {
  if (!(/** @type {Element} */ (event.target).closest("body > :not(dialog) button"))) return;
  event.preventDefault();
  /** @type {HTMLElement} */ (document.activeElement).blur();
});
addEventListener("hashchange", openWord);
addEventListener("beforeunload", (event) => { if (journal.isAtRisk()) event.preventDefault(); });
for (const name of Object.keys(MODES)) $(`to-${name}`).onclick = () => switchTo(name);
for (const [id, act] of Object.entries({ undo: COMMANDS.u, redo: COMMANDS.y, save: download, keys: COMMANDS["?"] })) {
  $(id).onclick = id === "save" || id === "keys" ? once(act) : act;
}

for (const lemma of new Set(model.live ? [] : journal.steps().map((step) => step.word))) {
  const [word, view] = [model.words.find((entry) => entry.lemma === lemma), store.viewOf(lemma)];
  if (word && view) Object.assign(word, { senses: view.senses.length, decided: view.labels });
}
store.state.mode = window.history.state?.mode ?? "questions";
store.subscribe(draw);
store.start();
openWord();
