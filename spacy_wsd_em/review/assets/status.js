// Whether the work is saved, what the last step did, and what Undo and Redo would do.

import { model } from "#data";
import { $, button, fill, make } from "#dom";
import { download } from "#file";
import { senseOf, tagOf } from "#fold";
import { describe } from "#history";
import * as journal from "#journal";
import { state, toRedo, toUndo } from "#store";
import { counted } from "#text";

/** @param {() => void} showMoved */
export function drawStatus(showMoved) {
  drawSaving();
  for (const [id, entry] of Object.entries({ undo: toUndo(), redo: toRedo() })) {
    $(id).toggleAttribute("disabled", !entry);
    $(id).title = entry ? describe(entry) : "";
  }
  $("news").classList.toggle("refused", Boolean(state.refusal));
  fill($("news"), state.refusal ? `Not done. ${state.refusal}` : lastStep(), !state.refusal && moves(showMoved));
}

function drawSaving() {
  const waiting = journal.steps();
  const kept = journal.isAtRisk() ? "This browser cannot keep your work, so save it before you leave." : "";
  const count = counted(new Set(waiting.map((step) => step.key)).size, "step");
  const unsaved = state.trouble ? `${count} not saved` : "Saving…";
  $("saved").textContent = model.live
    ? waiting.length ? unsaved : state.trouble ? "Saved · no server" : "Saved"
    : waiting.length ? `${count} in this browser` : "Nothing decided yet";
  $("saved").className = !model.live ? "quiet" : state.trouble ? "bad" : waiting.length ? "quiet" : "good";
  $("save").hidden = model.live;
  $("save").toggleAttribute("disabled", !waiting.length);
  $("trouble").hidden = !state.trouble && !kept;
  fill($("trouble"),
    make("span", {}, state.trouble, " ", kept || (waiting.length ? `This browser keeps ${count}, and sends them then.` : "You can go on: this browser keeps what you decide.")),
    waiting.length && button(download, {}, "Save as a file"));
}

function lastStep() {
  const turnedAt = (/** @type {Entry} */ entry) => Math.max(entry.made, entry.turned);
  const last = state.view?.history.toSorted((a, b) => turnedAt(a) - turnedAt(b)).at(-1);
  return last && make("span", {}, last.turn % 2 ? "Undone: " : last.turn ? "Redone: " : "Last: ", describe(last));
}

/** @param {() => void} showMoved */
function moves(showMoved) {
  const { view, moved } = state;
  const lines = view?.snapshot.lines.filter((line) => moved.has(line.id)) ?? [];
  if (!view || !lines.length) return undefined;
  const groups = [...Map.groupBy(lines, (line) => senseOf(view, tagOf(view, line).sense)?.name ?? "rejected")];
  const where = groups.map(([name, own]) => `${groups.length > 1 ? `${own.length} ` : ""}to ${name}`).join(", ");
  const sources = new Set(moved.values());
  const emptied = view.senses.filter((sense) => !sense.count && sources.has(sense.id)).map((sense) => `; ${sense.name} is now empty`).join("");
  return button(showMoved, { class: "link", title: "Show them" }, `${counted(lines.length, "other line")} moved${groups.length > 1 ? ":" : ""} ${where}${emptied}`);
}
