// The list of words.

import { model } from "#data";
import { $, field, fill, make } from "#dom";
import { state } from "#store";
import { counted, plain } from "#text";

const LISTED = 150;
const spellings = new Map(model.words.map(({ lemma }) => [lemma, plain(lemma)])); // but for new targets

/** @param {string} lemma */
export const addressOf = (lemma) => `#${encodeURIComponent(lemma)}`;

/** The words that match the search, or else those around the open one. */
function found() {
  const [typed, query] = [field("search").value.trim().toLowerCase(), plain(field("search").value.trim())];
  if (!query) {
    const place = model.words.findIndex((word) => word.lemma === state.lemma);
    return model.words.slice(Math.max(place, 0) - (Math.max(place, 0) % LISTED));
  }
  const rank = (/** @type {WordEntry} */ { lemma }) => [lemma === typed, plain(lemma) === query, plain(lemma).startsWith(query), true].indexOf(true);
  return model.words.filter(({ lemma }) => (spellings.get(lemma) ?? plain(lemma)).includes(query)).sort((a, b) => rank(a) - rank(b));
}

export function drawWords() {
  const words = found();
  const items = words.slice(0, LISTED).map(({ lemma, senses, decided }) => make("li", {},
    make("a", { href: addressOf(lemma), "aria-label": lemma, "aria-current": lemma === state.lemma && "page", tabindex: -1, onclick: leave },
      make("b", {}, lemma),
      decided && make("span", { class: "badge done", title: `${counted(decided, "line")} decided` }, `✓ ${decided}`),
      make("span", { class: "quiet" }, counted(senses, "sense")))));
  const more = (field("search").value.trim() ? words : model.words).length - items.length;
  const note = more ? `${counted(more, "more word")}. Type to find one.` : !items.length && "No such word.";
  fill($("words"), ...items, note && make("li", { class: "quiet note" }, note));
}

/** @param {number} step */
export function openNeighbour(step) {
  const next = model.words[model.words.findIndex((word) => word.lemma === state.lemma) + step];
  if (next) location.hash = addressOf(next.lemma);
}

/** Give the keys back to the page. */
function leave() {
  field("search").value = "";
  /** @type {HTMLElement} */ (document.activeElement).blur();
  setTimeout(drawWords); // after the link has been followed
}

$("search").oninput = drawWords;
$("nav").onkeydown = (event) => {
  const links = [...$("words").querySelectorAll("a")];
  const place = links.findIndex((link) => link === event.target);
  if (event.key === "Enter") links[Math.max(place, 0)]?.click();
  else if (event.key === "Escape") leave();
  else if (event.key === "ArrowDown") links[place + 1]?.focus();
  else if (event.key === "ArrowUp") (links[place - 1] ?? $("search")).focus();
  else return;
  event.preventDefault();
  event.stopPropagation();
};
