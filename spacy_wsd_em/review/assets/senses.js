// The open word's heading and senses.

import * as actions from "#actions";
import { model } from "#data";
import { $, button, colour, fill, key, make, mark } from "#dom";
import { tagOf } from "#fold";
import { counted, percent, suggestions } from "#text";

const EXAMPLES = 3;

/** @param {View} view */
export function drawSenses(view) {
  const { occurrences, lines } = view.snapshot;
  const sampled = view.senses.reduce((sum, sense) => sum + sense.count, view.rejected);
  $("about").textContent = [
    counted(occurrences, "occurrence"),
    sampled && sampled < occurrences && `${sampled.toLocaleString("en")} sampled`,
    lines.length < sampled && `${lines.length.toLocaleString("en")} on this page`,
    `${view.labels.toLocaleString("en")} decided`,
  ].filter(Boolean).join(" · ");
  const tagged = sampled - view.rejected;
  $("shares").textContent = sampled ? `share of ${counted(tagged, "line")}` : "share in training";
  fill($("senses"),
    ...view.senses.map((sense) => card(view, sense, sampled ? sense.count / (tagged || 1) : sense.share)),
    view.rejected && make("article", { class: "rejected" },
      make("header", {}, mark(undefined), make("h3", {}, "Rejected"), make("span", {}, counted(view.rejected, "line"))),
      make("p", { class: "quiet" }, "These, and their like, get no sense.")));
}

/** @param {Sense} sense @param {number} share */
const heading = (sense, share) => make("header", {},
  mark(sense), make("h3", {}, sense.name),
  make("span", { class: "share", title: counted(sense.count, "line") }, sense.count && share < 0.005 ? "<1%" : percent(share)),
  make("span", { class: "bar", style: `--share: ${percent(share)}` }));

/** @param {View} view @param {Sense} sense @param {number} share */
function card(view, sense, share) {
  const starred = view.snapshot.lines.filter((line) => tagOf(view, line).starred && tagOf(view, line).sense === sense.id);
  /** @param {string} name @param {(sense: Sense) => unknown} act */
  const control = (name, act) => button(() => act(sense), { "aria-label": `${name} ${sense.name}` }, name);
  return make("article", { class: colour(sense), "data-sense": sense.id },
    heading(sense, share),
    sense.gloss && make("p", { class: "gloss" }, sense.gloss),
    sense.missing && make("p", { class: "badge" }, "Missing from the listed senses"),
    ...suggestions(sense).map((hint, place) => button(
      () => actions.accept(sense, hint), { class: "suggestion", title: "Accept this as its definition" },
      make("span", {}, make("i", {}, "Suggestion: "), make("b", {}, hint.words), ` ${hint.gloss}`),
      !place && sense === actions.suggestedSense() && key("T"))),
    sense.words.length && make("p", { class: "clipped", title: `Telling words: ${sense.words.join(", ")}` }, sense.words.join(", ")),
    sense.collocations.length && make("p", { class: "clipped quiet", title: `Collocations: ${sense.collocations.join(", ")}` }, sense.collocations.join(" · ")),
    ...starred.slice(0, EXAMPLES).map((line) => make("p", { class: "example" }, "★ ", line.left, make("b", {}, line.word), line.right)),
    starred.length > EXAMPLES && make("p", { class: "quiet" }, `and ${starred.length - EXAMPLES} more starred`),
    sense.splitting && make("p", { class: "badge" }, model.live ? "Splitting…" : "To be split when the model learns from this review"),
    make("footer", {}, control("Rename", actions.rename), control("Define", actions.define),
      view.senses.length > 1 && control("Merge", actions.merge), share > 0 && !sense.splitting && control("Split", actions.split)));
}
