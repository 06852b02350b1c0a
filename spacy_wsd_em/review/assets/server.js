// Requests to `review/server.py`.

import { unpack } from "#data";

const token = new URLSearchParams(location.search).get("token") ?? "";
const REFUSED = [400, 409, 413];

/** The server will never take this step. After any other error, it is worth sending again. */
export class Refusal extends Error {}

/** @param {string} lemma @param {boolean} withEntry @param {Snapshot} [known] @returns {Promise<Snapshot>} */
export function fetchWord(lemma, withEntry, known) {
  const revision = (withEntry && !known?.entry ? undefined : known?.revision) ?? "";
  return call("word", { lemma, revision, ...(withEntry && { entry: "" }) }, known);
}

/** @param {Step} step @param {boolean} withEntry @param {Snapshot} [known] of its word @returns {Promise<Snapshot>} */
export function send(step, withEntry, known) {
  const body = JSON.stringify({ ...step, lines: step.lines?.map(({ id, sense }) => ({ id, sense })) });
  return call("step", withEntry ? { entry: "" } : {}, known, { method: "POST", headers: { "Content-Type": "application/json" }, body });
}

/**
 * @param {string} path @param {Record<string, string>} query
 * @param {Snapshot | undefined} known @param {RequestInit} [options]
 */
async function call(path, query, known, options) {
  const address = `/${path}?${new URLSearchParams({ ...query, sample: known?.sample ?? "", token })}`;
  const response = await fetch(address, options).catch(() => {
    throw new Error("The server has stopped. Start it again with wsd-em review, and open the address that it prints.");
  });
  if (response.status === 403) throw new Error("The server was started again. Open the address that it printed.");
  if (!response.ok) throw new (REFUSED.includes(response.status) ? Refusal : Error)(await response.text());
  /** @type {Packed} */
  const packed = await response.json();
  return known && !packed.lemma ? known : unpack(packed, known);
}
