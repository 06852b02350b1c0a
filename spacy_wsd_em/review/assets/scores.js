// The model's scores against a gold file, as they were when the page was written.

import { model } from "#data";
import { $, fill, make } from "#dom";
import { counted, percent } from "#text";

/** @param {Scores} scores @param {string} whose */
function summary({ accuracy, baseline, labels, trained_on: trainedOn }, whose) {
  const seen = trainedOn ? ` It was trained on ${trainedOn.toLocaleString("en")} of them.` : "";
  return `Of ${counted(labels, "gold label")} for ${whose}, the model has ${percent(accuracy)} right; one sense for every line would have ${percent(baseline.accuracy)}.${seen}`;
}

/** @param {Scores | null | undefined} scores of the open word */
export function drawScores(scores) {
  $("scores").hidden = !model.scores;
  if (!model.scores) return;
  fill($("scores"),
    make("h2", {}, "Against the gold file"),
    make("p", {}, scores ? summary(scores, "this word") : "The gold file has no labels for this word."),
    scores && !scores.named && make("p", { class: "quiet" }, "Each induced sense counts as the label that it matches best."),
    scores && confusion(scores.confusion),
    make("p", { class: "quiet" }, summary(model.scores, "all words"), " Decisions on this page do not change these figures."));
}

/** @param {Scores["confusion"]} table */
function confusion({ gold, predicted, counts }) {
  const cells = (/** @type {number[]} */ row) => row.map((count) => (
    make("td", { style: `--heat: ${(35 * count) / row.reduce((a, b) => a + b)}%` }, String(count))
  ));
  return make("table", {},
    make("tr", {}, make("th", { class: "quiet" }, "gold ↓ model →"), ...predicted.map((name) => make("th", { scope: "col" }, name ?? "untagged"))),
    ...counts.map((row, number) => make("tr", {}, make("th", { scope: "row" }, gold[number]), ...cells(row))));
}
