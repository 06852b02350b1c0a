// The page's state, and the only ways to change it.

import { embeddedWord, model } from "#data";
import { counts, fold, phrasesOf, senseOf, tagOf } from "#fold";
import * as journal from "#journal";
import { Refusal, fetchWord, send } from "#server";

const LOOK_MS = 2000; // between looks for what other tabs and commands have changed
const KEPT_WORDS = 20;

export const state = {
  lemma: "",
  mode: "questions",
  /** @type {View | undefined} of the open word, once it has come */
  view: undefined,
  /** @type {Map<string, string>} the lines that the last refit moved, each with its earlier sense */
  moved: new Map(),
  trouble: "", // why the server cannot be reached
  refusal: "", // why it refused the last step
};
/** @type {Map<string, Snapshot>} */
const snapshots = new Map();
/** @type {(() => void)[]} */
const listeners = [];
let requests = Promise.resolve(); // one at a time, so that no answer overtakes another

/** The open word, for code that only runs while there is one. */
export const current = () => /** @type {View} */ (state.view);

/** @param {() => void} listener */
export const subscribe = (listener) => listeners.push(listener);

/** @param {string} lemma */
export function viewOf(lemma) {
  const snapshot = snapshots.get(lemma) ?? (model.live ? undefined : keep(embeddedWord(lemma)));
  return snapshot && fold(snapshot, journal.steps().filter((step) => step.word === lemma));
}

/** @param {string} lemma */
export function open(lemma) {
  Object.assign(state, { lemma, moved: new Map(), refusal: "" });
  update();
  sync();
}

/** @param {Deed} deed */
export function decide(deed) {
  const key = [...crypto.getRandomValues(new Uint32Array(3))].map((part) => part.toString(36)).join("");
  record({ ...deed, key, word: state.lemma, turn: 0 });
}

/** @param {string} reason why a step cannot be taken */
export function refuse(reason) {
  state.refusal = reason;
  update();
}

/** The step that Undo would take back. Without a server, only this browser's own can be. */
export function toUndo() {
  const last = state.view?.history.findLast((entry) => counts(entry) && !entry.failed);
  return last?.key && (model.live || !last.stored) ? last : undefined;
}

/** The step that was undone last, unless another has been made since. */
export function toRedo() {
  const history = state.view?.history ?? [];
  const undone = history.filter((entry) => !counts(entry) && (model.live || entry.step));
  const [last] = undone.sort((a, b) => b.turned - a.turned);
  return last && history.every((entry) => entry.made < last.turned) ? last : undefined;
}

/** Undo a step or, if it is undone, redo it. @param {Entry} entry */
export const turn = (entry) => record({ key: String(entry.key), word: state.lemma, turn: entry.turn + 1 });

/** Whether the server is at work on a step. */
export const isBusy = () => model.live && !state.trouble && journal.steps().length > 0;

export function start() {
  journal.watch(model.live ? sync : update);
  if (!model.live) return;
  const look = async () => {
    if (!document.hidden || journal.steps().length) await sync();
    setTimeout(look, LOOK_MS);
  };
  setTimeout(look, LOOK_MS);
  addEventListener("visibilitychange", sync);
}

/** @param {Parameters<typeof journal.add>[0]} step */
function record(step) {
  journal.add(step);
  Object.assign(state, { refusal: "", moved: new Map() });
  update();
  sync();
}

function update() {
  state.view = viewOf(state.lemma);
  const entry = model.words.find((word) => word.lemma === state.lemma);
  if (entry && state.view) Object.assign(entry, { senses: state.view.senses.length, decided: state.view.labels });
  for (const listener of listeners) listener();
}

/** @param {Snapshot} snapshot */
function keep(snapshot) {
  snapshots.delete(snapshot.lemma);
  snapshots.set(snapshot.lemma, snapshot);
  if (snapshots.size > KEPT_WORDS) snapshots.delete([...snapshots.keys()][0]);
  return snapshot;
}

/** Send the steps that wait, and fetch the open word if it has changed. */
export function sync() {
  if (model.live) requests = requests.then(exchange);
  return requests;
}

async function exchange() {
  let trouble = "";
  try {
    for (let step; (step = journal.steps()[0]);) await deliver(step);
    const known = snapshots.get(state.lemma);
    const snapshot = await fetchWord(state.lemma, state.mode === "entry", known);
    if (snapshot !== known) receive(snapshot);
  } catch (error) {
    trouble = /** @type {Error} */ (error).message;
  }
  if (trouble === state.trouble) return;
  state.trouble = trouble;
  update();
}

/** @param {Step} step */
async function deliver(step) {
  try {
    const snapshot = await send(step, state.mode === "entry", snapshots.get(step.word));
    journal.remove(step); // only now, since the server answers after it has committed
    receive(snapshot);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    journal.remove(step);
    refuse(error.message);
  }
}

/** @param {Snapshot} snapshot */
function receive(snapshot) {
  const before = state.view;
  listPhrases(snapshot, snapshots.get(snapshot.lemma));
  keep(snapshot);
  const after = viewOf(snapshot.lemma);
  if (before?.snapshot.lemma === snapshot.lemma && after) {
    const moves = movesBetween(before, after);
    if (moves.size) state.moved = moves;
  }
  update();
}

/**
 * Keep the list of words level with the phrases that a word has made targets.
 * @param {Snapshot} snapshot @param {Snapshot} [earlier]
 */
function listPhrases({ lemma, history }, earlier) {
  const placeOf = (/** @type {string} */ name) => model.words.findIndex((word) => word.lemma === name);
  const before = phrasesOf(earlier?.history ?? []);
  for (const [phrase, isTarget] of phrasesOf(history)) {
    if (isTarget && placeOf(phrase) < 0) model.words.splice(placeOf(lemma) + 1, 0, { lemma: phrase, senses: 1, decided: 0 });
    if (!isTarget && before.get(phrase) && placeOf(phrase) >= 0) model.words.splice(placeOf(phrase), 1);
  }
}

/** @param {View} before @param {View} after */
function movesBetween(before, after) {
  const lines = after.snapshot.lines.filter((line) => {
    const [was, now] = [before.tags.get(line.id), tagOf(after, line)];
    return was && !was.decided && !now.decided && (senseOf(after, was.sense)?.id ?? was.sense) !== now.sense;
  });
  return new Map(lines.map((line) => [line.id, tagOf(before, line).sense]));
}
