// The open word's dictionary entry, and the phrases that are suggested for it.

import { model } from "#data";
import { $, button, colour, fill, key, make, mark } from "#dom";
import { phrasesOf, senseOf, tagOf } from "#fold";
import { pointAt } from "#map";
import { current, decide, isBusy, refuse, state, sync } from "#store";
import { describeSource } from "#text";

/** @type {string[]} what the cursor can be on: the ids of examples, and then the phrases */
let stops = [];
let [lemma, place, stop] = ["", 0, ""];

const phrases = () => current().snapshot.entry?.phrases ?? [];
const lines = () => current().snapshot.lines.filter((line) => line.id === stop);

/** A quote's line, with the quoted part as its word. @param {Quote} quote @returns {Line} */
function asLine([id, start, end]) {
  const line = /** @type {Line} */ (current().snapshot.lines.find((other) => other.id === id));
  const text = [...(line.left + line.word + line.right)];
  return { ...line, left: text.slice(0, start).join(""), word: text.slice(start, end).join(""), right: text.slice(end).join("") };
}

/** A sense's examples and collocations, with what this browser has decided since. @param {Sense} sense */
function contents(sense) {
  const view = current();
  const made = Object.entries(view.snapshot.entry?.senses ?? {});
  const parts = made.filter(([id]) => senseOf(view, id) === sense).map(([, part]) => part);
  const ranked = parts.flatMap((part) => part.examples).map(asLine);
  const starred = view.snapshot.lines.filter((line) => tagOf(view, line).starred);
  const examples = [...new Map([...ranked, ...starred].map((line) => [line.id, line])).values()]
    .filter((line) => tagOf(view, line).sense === sense.id)
    .sort((a, b) => Number(tagOf(view, b).starred) - Number(tagOf(view, a).starred));
  return { sense, examples, collocations: parts.flatMap((part) => part.collocations) };
}

/** @param {Line} line @param {boolean} [starred] */
const sentence = ({ left, word, right, source, sentence: number }, starred) => make("p", { class: "sentence", lang: model.lang ?? "" },
  starred && make("span", { class: "starred" }, "★ "), left, make("b", {}, word), right, " ",
  make("small", { title: describeSource(source) }, source.name && number > 1 ? `${source.name}, sentence ${number}` : source.name));

/** @param {string} name one of the stops @param {import("#dom").Child[]} children */
const item = (name, ...children) => make("li", { class: name === stop ? "cursor" : "", onclick: () => moveTo(stops.indexOf(name)) }, ...children);

/** @param {ReturnType<typeof contents>} own */
function senseSection({ sense, examples, collocations }) {
  const patterns = [...Map.groupBy(collocations, ([pattern]) => pattern)].flatMap(([pattern, group]) => [
    make("dt", {}, pattern),
    make("dd", {}, ...group.map(([, text, count, logDice]) => make("span", { title: `${count} lines, logDice ${logDice}` },
      make("span", { class: "collocation" }, text), " ", make("small", {}, `${count} · ${logDice.toFixed(1)}`)))),
  ]);
  return make("section", { class: colour(sense) },
    make("h2", {}, mark(sense), sense.name, make("i", {}, sense.gloss), patterns.length && make("small", {}, "count · logDice")),
    patterns.length && make("dl", { "aria-label": "Collocations, with count and logDice" }, ...patterns),
    make("ol", { class: "examples" }, ...examples.map((line) => item(line.id, sentence(line, tagOf(current(), line).starred)))),
    !examples.length && make("p", { class: "quiet" }, "This page has no example of this sense."));
}

/** @param {Phrase} phrase */
function phraseItem(phrase) {
  const control = phrasesOf(current().history).get(phrase.text)
    ? make("span", { class: "badge" }, model.live ? "Making it a target…" : "To be a target")
    : button(() => makeTarget(phrase), { tabindex: -1 }, "Make a target", key("I"));
  return item(phrase.text,
    make("header", {}, make("b", { class: "phrase" }, phrase.text), make("small", {}, phrase.count.toLocaleString("en")), control),
    ...phrase.examples.map((quote) => sentence(asLine(quote))));
}

/** @param {Phrase} phrase */
function makeTarget({ text, examples }) {
  // While the server works, the list is about to shift under the cursor.
  if (isBusy() || phrasesOf(current().history).get(text)) return;
  const open = examples.map(asLine).filter((line) => !tagOf(current(), line).decided); // a decided line stays with its word
  if (open.length || model.live) decide({ action: "phrase", value: text, examples: open });
  else refuse(`The examples of ${text} are decided. Clear the decision on one.`);
}

function draw() {
  if (!current().snapshot.entry) {
    [stops, stop] = [[], ""];
    return fill($("entry"), make("p", { class: "quiet" }, "Making the entry…"));
  }
  const senses = current().senses.map(contents);
  const ids = senses.flatMap(({ examples }) => examples.map(({ id }) => id));
  stops = [...ids, ...phrases().map(({ text }) => text)];
  const isSame = lemma === state.lemma;
  place = !isSame ? 0 : stops.includes(stop) ? stops.indexOf(stop) : Math.min(place, stops.length - 1);
  [lemma, stop] = [state.lemma, stops[place] ?? ""];
  const scrolled = [...$("entry").children].map((column) => (isSame ? column.scrollTop : 0));
  fill($("entry"),
    make("div", {}, ...senses.map(senseSection)),
    make("div", { id: "phrases" },
      make("h2", {}, "Suggested phrases", key("→")),
      phrases().length ? make("ol", {}, ...phrases().map(phraseItem)) : make("p", { class: "quiet" }, "None stands out in this word's lines.")));
  [...$("entry").children].forEach((column, number) => { column.scrollTop = scrolled[number] ?? 0; });
}

/** @param {number} number */
function moveTo(number) {
  if (!stops[number]) return;
  stop = stops[number];
  draw();
  $("entry").querySelector(".cursor")?.scrollIntoView({ block: "nearest" });
  pointAt(lines()[0]);
}

/** @type {Mode} */
export const article = {
  draw,
  lines,
  enter: sync,
  advance() {},
  show: (line) => moveTo(stops.indexOf(line.id)),
  press(event) {
    const [name, phrase] = [event.key.toLowerCase(), phrases().find(({ text }) => text === stop)];
    /** @type {Record<string, number>} */
    const places = { arrowdown: place + 1, j: place + 1, arrowup: place - 1, k: place - 1, arrowleft: 0, arrowright: stops.length - phrases().length };
    if (name in places) moveTo(places[name]);
    else if (name !== "i") return false;
    else if (phrase && !event.repeat) makeTarget(phrase);
    return true;
  },
};
