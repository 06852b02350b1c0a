// The focused mode: one question at a time.

import * as actions from "#actions";
import { model } from "#data";
import { $, button, colour, fill, key, make, mark } from "#dom";
import { senseOf, tagOf } from "#fold";
import { current, isBusy } from "#store";
import { counted, describeSource, hint, percent } from "#text";
import { openNeighbour } from "#words";

const NUMBERED = 9; // senses that have a key of their own
/** @type {Set<string>} */
const skipped = new Set();
/** @type {string | undefined} the question's line, which no refit may swap for another */
let asking;

function question() {
  const view = current();
  const { lines, questions } = view.snapshot;
  const isOpen = (/** @type {Line} */ line) => !tagOf(view, line).decided && !skipped.has(line.id);
  const held = lines.find((line) => line.id === asking);
  if (held || isBusy()) return held; // the next question depends on the last answer
  const doubtful = () => lines.filter(isOpen).sort((a, b) => tagOf(view, a).prob - tagOf(view, b).prob)[0];
  /** @type {Line | undefined} */
  const next = questions.map((number) => lines[number]).find(isOpen) ?? doubtful();
  asking = next?.id;
  return next;
}

function draw() {
  const line = question();
  const isWaiting = !line && isBusy();
  $("asking").classList.toggle("waiting", isWaiting);
  $("asking").inert = isWaiting;
  if (line) fill($("asking"), sentence(line), choices(line), otherAnswers(line));
  else if (!isWaiting) fill($("asking"), nothingLeft());
  drawStanding();
}

/** @param {Line} line */
const sentence = (line) => make("figure", { class: "card", "data-line": line.id },
  make("blockquote", { lang: model.lang ?? "" }, line.left, make("mark", {}, line.word), line.right),
  make("figcaption", {}, make("span", { class: "quiet" }, describeSource(line.source)), guess(line)));

/** What Enter would confirm. @param {Line} line */
function guess(line) {
  const { sense: id, decided, prob } = tagOf(current(), line);
  const sense = senseOf(current(), id);
  return button(() => answer(actions.confirm([line])), { class: "guess" },
    decided ? "Decided:" : `${percent(prob)} sure:`, mark(sense), make("b", {}, sense?.name ?? "Rejected"), key("Enter"));
}

/** @param {Line} line */
function choices(line) {
  const tag = tagOf(current(), line);
  const items = current().senses.map((sense, number) => button(
    () => answer(actions.move([line], sense.id)), { class: `choice ${colour(sense)}${sense.id === tag.sense ? " likely" : ""}` },
    key(number < NUMBERED ? String(number + 1) : "M"), mark(sense),
    make("span", { class: "what" }, make("b", {}, sense.name), make("span", { class: "quiet" }, hint(sense) || (!sense.count && "no lines"))),
  ));
  return make("div", { class: "choices", role: "group", "aria-label": "Which sense is it?" }, ...items);
}

/** @param {Line} line */
const otherAnswers = (line) => make("div", { class: "row" },
  button(() => answer(actions.addSense([line])), {}, "New sense", key("N")),
  button(() => answer(actions.reject([line])), {}, "Reject", key("X")),
  button(() => actions.toggleStar([line]), {}, tagOf(current(), line).starred ? "★ Starred" : "☆ Star", key("S")),
  button(skip, {}, "Skip", key("→")));

function nothingLeft() {
  const { lines } = current().snapshot;
  const again = () => { skipped.clear(); draw(); };
  const hasSkipped = lines.some((line) => !tagOf(current(), line).decided);
  return make("div", { class: "card empty" },
    make("p", {}, lines.length ? "There are no more questions about this word." : "The workbench keeps no lines of this word."),
    hasSkipped && button(again, {}, "Ask the skipped ones again"));
}

function drawStanding() {
  const { snapshot, history } = current();
  const { answers, recent, accuracy, settled } = snapshot.standing;
  const unsaved = history.filter((entry) => entry.step?.asked && !entry.stored && entry.turn % 2 === 0).length;
  const isStale = !model.live && unsaved > 0;
  const hits = recent.filter(Boolean).length;
  const estimate = accuracy === null
    ? settled ? "Every line is decided." : "After a few answers, this says how well the model does."
    : `The model foresaw ${hits} of your last ${recent.length} answers. By all its guesses so far, about ${percent(accuracy)} of the undecided lines are right.`;
  const advice = accuracy !== null && (settled ? "More answers would hardly help." : "More answers will help.");
  $("standing").classList.toggle("settled", settled && !isStale);
  fill($("standing"),
    make("p", {}, make("b", {}, `${counted(answers + unsaved, "answer")}.`), " ", !isStale && advice,
      settled && !isStale && model.words.at(-1)?.lemma !== snapshot.lemma && button(() => openNeighbour(1), { class: "link next" }, "Next word", key(".")),
      !isStale && make("span", { class: "hits", "aria-hidden": true }, ...recent.map((hit) => make("i", { class: hit ? "hit" : "miss" })))),
    make("p", { class: "quiet" }, model.live || (accuracy !== null && !isStale)
      ? estimate
      : "About ten answers a word do the most. The model learns from them when your saved review is given to it."));
}

/** @param {boolean | Promise<boolean>} isDecided */
async function answer(isDecided) {
  if (await isDecided) advance();
}

function advance() {
  asking = undefined;
  draw();
}

function skip() {
  if (asking) skipped.add(asking);
  advance();
}

/** Ask the question that was skipped last. */
function goBack() {
  const last = [...skipped].findLast((id) => current().tags.get(id)?.decided === false);
  if (!last) return;
  skipped.delete(asking = last);
  draw();
}

/** @type {Mode} */
export const questions = {
  draw,
  advance,
  enter() {
    if (asking && current().tags.get(asking)?.decided) asking = undefined;
  },
  lines: () => current().snapshot.lines.filter((line) => line.id === asking),
  show(line) {
    asking = line.id;
    draw();
  },
  press(event) {
    if (!["ArrowRight", " ", "ArrowLeft"].includes(event.key)) return false;
    if (!event.repeat) (event.key === "ArrowLeft" ? goBack : skip)();
    return true;
  },
};
