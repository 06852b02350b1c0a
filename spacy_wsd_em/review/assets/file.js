// The browser's steps as the file that `wsd-em train --from MODEL --labels FILE` takes.

import { make } from "#dom";
import { counts, senseOf } from "#fold";
import * as journal from "#journal";
import { viewOf } from "#store";

export function download() {
  const href = URL.createObjectURL(new Blob([reviewText()], { type: "application/x-ndjson" }));
  make("a", { href, download: "review.jsonl" }).click();
}

export function reviewText() {
  const records = [...Map.groupBy(journal.steps(), (step) => step.word)].flatMap(([lemma, steps]) => {
    const view = viewOf(lemma);
    return view ? recordsOfWord(view, steps) : steps.flatMap((step) => recordsOf(step));
  });
  return records.map((record) => `${JSON.stringify(record)}\n`).join("");
}

/**
 * An earlier file may have had the undone steps, so they are taken back first, the latest first.
 * @param {View} view @param {Step[]} steps
 */
function recordsOfWord(view, steps) {
  const latest = new Map(steps.map((step) => [step.key, step]));
  const own = view.history.filter((entry) => latest.has(String(entry.key)) && !entry.failed);
  const stepOf = (/** @type {Entry} */ entry) => /** @type {Step} */ (latest.get(String(entry.key)));
  const isPhrase = (/** @type {Entry} */ entry) => entry.parts[0]?.action === "phrase"; // no file can undo one
  const undone = own.filter((entry) => !counts(entry) && !isPhrase(entry)).reverse().map((entry) => {
    const { key, word, origin, at } = stepOf(entry);
    return { key, word, origin, at, turn: entry.turn };
  });
  const done = own.filter((entry) => counts(entry) && (entry.step || !isPhrase(entry))).map((entry) => ({ ...(entry.step ?? stepOf(entry)), turn: entry.turn }));
  return [...undone, ...done].flatMap((step) => recordsOf(step, view));
}

/**
 * A record for each of the step's lines. One that gives a line its last label is also a plain label.
 * @param {Step} step @param {View} [view] @returns {object[]}
 */
function recordsOf({ origin: lineage, at, lines = [], examples, ...step }, view) {
  // A label on several words makes them a target, which then takes its other lines from its words.
  if (examples) return examples.map((line) => ({ ...labelled(line, step.value, `${step.value}#1`), lineage }));
  if (!lines.length) return [{ step, lineage }];
  return lines.map((line) => {
    const { id, sense } = line;
    const [tag, given] = [view?.tags.get(id), view && senseOf(view, sense)];
    const label = !tag || (tag.decided && tag.sense === given?.id) ? given?.name : undefined;
    return { ...labelled(line, step.word, label), step: { ...step, lines: [{ id, sense }] }, lineage };
  });
}

/** @param {Line} line @param {string | undefined} lemma @param {string | undefined} label */
function labelled({ left, word, right, source }, lemma, label) {
  const start = [...left].length; // code points, as Python counts
  return { text: left + word + right, spans: [{ start, end: start + [...word].length, lemma, label }], id: source.name, meta: source.meta };
}
