// What a person can decide. Those on lines return whether the lines were decided.

import { askText, pick } from "#dialogs";
import { mark } from "#dom";
import { nameFault, senseOf, tagOf } from "#fold";
import { current, decide, state } from "#store";
import { counted, hint, suggestions } from "#text";

const REASONS = [
  { value: "other word", name: "Not this word", about: "another word with the same form" },
  { value: "name", name: "A name", about: "of a person, a place or a thing" },
  { value: "junk", name: "Junk", about: "a fragment, a list or boilerplate" },
];

/** @param {Line[]} lines */
const these = (lines) => (lines.length === 1 ? "this line" : counted(lines.length, "line"));
/** @param {Sense[]} senses */
const asOptions = (senses) => senses.map((sense) => ({ value: sense.id, name: sense.name, about: hint(sense), icon: mark(sense) }));

/** A question stands for many lines, so its answer teaches more. @param {Line[]} decided */
function isQuestion(decided) {
  const { lines, questions } = current().snapshot;
  return state.mode === "questions" && questions.some((number) => lines[number].id === decided[0].id);
}

/** @param {Line[]} lines */
export function confirm(lines) {
  const open = lines.filter((line) => !tagOf(current(), line).decided);
  const tagged = open.map((line) => ({ ...line, sense: tagOf(current(), line).sense }));
  const { kept = [], rejected } = Object.groupBy(tagged, (line) => (line.sense ? "kept" : "rejected"));
  if (kept.length) decide({ action: "label", lines: kept, asked: isQuestion(lines) });
  if (rejected) decide({ action: "reject", lines: rejected, asked: isQuestion(lines) });
  return true;
}

/** @param {Line[]} lines @param {string | undefined} sense an id */
export function move(lines, sense) {
  if (sense === undefined) return false;
  const others = lines.filter((line) => !tagOf(current(), line).decided || tagOf(current(), line).sense !== sense);
  if (others.length) decide({ action: "label", lines: others.map((line) => ({ ...line, sense })), asked: isQuestion(lines) });
  return true;
}

/** @param {Line[]} lines */
export async function chooseSense(lines) {
  const options = [...asOptions(current().senses), { value: "", name: "New sense…" }];
  const sense = await pick(`Move ${these(lines)} to`, options, tagOf(current(), lines[0]).sense || undefined);
  return sense === "" ? addSense(lines) : move(lines, sense);
}

/** @param {Line[]} lines */
export async function addSense(lines) {
  const question = lines.length ? `Name the new sense of ${these(lines)}` : "Name the new sense";
  const name = await askText(question, "", (text) => nameFault(current(), text));
  if (name === undefined) return false;
  let sense = name; // an id is for ever, and this one may have been given out
  for (let number = 2; senseOf(current(), sense); number += 1) sense = `${name}~${number}`;
  decide({ action: "add", sense, value: name, lines: lines.map((line) => ({ ...line, sense })), asked: isQuestion(lines) });
  return true;
}

/** @param {Line[]} lines */
export async function reject(lines) {
  const value = await pick(`Why reject ${these(lines)}?`, REASONS);
  if (value) decide({ action: "reject", value, lines, asked: isQuestion(lines) });
  return Boolean(value);
}

/** Give lines back to the model. @param {Line[]} lines */
export function clear(lines) {
  const decided = lines.filter((line) => tagOf(current(), line).decided);
  if (decided.length) decide({ action: "clear", lines: decided });
  return false;
}

/** @param {Line[]} lines */
export function toggleStar(lines) {
  const without = lines.filter((line) => !tagOf(current(), line).starred);
  decide(without.length ? { action: "star", lines: without } : { action: "unstar", lines });
  return false;
}

/** @param {Sense} sense */
export async function rename(sense) {
  const faultOf = (/** @type {string} */ name) => nameFault(current(), name, senseOf(current(), sense.id));
  const value = await askText(`New name for ${sense.name}`, sense.name, faultOf);
  if (value && value !== sense.name) decide({ action: "rename", sense: sense.id, value });
}

/** @param {Sense} sense */
export async function define(sense) {
  const value = await askText(`Definition of ${sense.name}`, sense.gloss);
  if (value !== undefined && value !== sense.gloss) decide({ action: "define", sense: sense.id, value });
}

/** @param {Sense} sense @param {Hint} suggestion */
export const accept = (sense, suggestion) => decide({ action: "define", sense: sense.id, value: suggestion.gloss });

/** The sense whose first suggestion a key accepts. */
export const suggestedSense = () => current().senses.find((sense) => suggestions(sense).length);

export function acceptFirst() {
  const sense = suggestedSense();
  if (sense) accept(sense, sense.hints[0]);
}

/** @param {Sense} sense */
export async function merge(sense) {
  const others = current().senses.filter((other) => other.id !== sense.id);
  const value = others.length ? await pick(`Merge ${sense.name} into`, asOptions(others)) : undefined;
  if (value) decide({ action: "merge", sense: sense.id, value });
}

/** @param {Sense} sense */
export const split = (sense) => decide({ action: "split", sense: sense.id });

/**
 * Ask which sense is meant, offering that of the line at hand.
 * @param {string} question @param {(sense: Sense) => unknown} act @param {Line[]} lines
 */
export async function onSense(question, act, lines) {
  const id = await pick(question, asOptions(current().senses), lines[0] && tagOf(current(), lines[0]).sense);
  const sense = senseOf(current(), id);
  if (sense) await act(sense);
}
