// The steps that this browser keeps: all of them or, with a server, those that are not yet sent.
// Each has an item of its own in the storage, so that two tabs never overwrite each other.

import { model } from "#data";

const prefix = `wsd-em:${model.origin.split("/")[0]}:`;
/** @type {Map<string, Step>} those that the storage refused */
const unstored = new Map();
/** @type {Step[] | undefined} */
let known;

/** @param {Step} step */
const itemName = (step) => `${prefix}${step.key}:${step.turn}`;

/** Whether a step was made on this model or an earlier state of it, and not on a fork. @param {Step} step */
function isOurs(step) {
  const [, position, digest] = step.origin.split("/");
  const positions = Object.keys(model.revisions).map(Number);
  // A workbench that was rebuilt from a model lacks the revisions before that.
  const isForgotten = !(position in model.revisions) && positions.some((later) => later > Number(position));
  return isForgotten || model.revisions[position] === digest;
}

/** @returns {Step[]} oldest first */
export function steps() {
  known ??= [...stored(), ...unstored.values()].filter(isOurs).sort((a, b) => a.at - b.at);
  return known;
}

/** @returns {Step[]} */
function stored() {
  try {
    const items = Object.entries(localStorage).filter(([name]) => name.startsWith(prefix));
    return items.map(([, value]) => JSON.parse(value));
  } catch {
    return []; // the browser allows no storage
  }
}

/** @param {Omit<Step, "origin" | "at">} fields */
export function add(fields) {
  const step = { ...fields, origin: model.origin, at: Math.max(Date.now(), (steps().at(-1)?.at ?? 0) + 1) };
  try {
    localStorage.setItem(itemName(step), JSON.stringify(step));
  } catch {
    unstored.set(itemName(step), step);
  }
  known = [...steps(), step];
}

/** @param {Step} step */
export function remove(step) {
  if (!unstored.delete(itemName(step))) localStorage.removeItem(itemName(step));
  known = undefined;
}

/** Whether closing the page would lose any step. */
export const isAtRisk = () => unstored.size > 0;

/** @param {() => void} react to a change that another tab has made */
export function watch(react) {
  addEventListener("storage", (event) => {
    if (event.key !== null && !event.key.startsWith(prefix)) return;
    known = undefined;
    react();
  });
}
