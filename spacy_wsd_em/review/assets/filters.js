// Which lines the concordance lists, and in what order.

import { model } from "#data";
import { $, field } from "#dom";
import { tagOf } from "#fold";
import { state } from "#store";
import { metaText, plain } from "#text";

const collator = new Intl.Collator(model.lang ?? undefined, { sensitivity: "accent" });
const ANY = "*"; // the other options' values begin with "="
/** @param {string} text */
const wordsOf = (text) => text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

/** @type {Record<string, (tag: Tag, line: Line) => boolean>} */
const STATES = {
  any: () => true,
  open: (tag) => !tag.decided,
  decided: (tag) => tag.decided,
  starred: (tag) => tag.starred,
  moved: (_, line) => state.moved.has(line.id),
};

/** @type {Record<string, (view: View, line: Line) => string | number>} what each order sorts by */
const ORDERS = {
  suggested(view, line) {
    const { lines, questions } = view.snapshot;
    const place = questions.findIndex((number) => lines[number] === line);
    return place < 0 ? questions.length + Number(tagOf(view, line).decided) : place;
  },
  doubtful: (view, line) => tagOf(view, line).prob,
  surest: (view, line) => -tagOf(view, line).prob,
  left: (_, line) => wordsOf(line.left).reverse().join(" "),
  right: (_, line) => wordsOf(line.right).join(" "),
  random: () => Math.random(),
};

/** @param {View} view */
export function chosenLines(view) {
  const [query, sense, form, name, value] = ["find", "sense", "form", "field", "value"].map((id) => field(id).value);
  const [wanted, below] = [plain(query.trim()), Number(field("doubt").value)];
  const lines = view.snapshot.lines.filter((line) => {
    const tag = tagOf(view, line);
    return (sense === ANY || sense === `=${tag.sense}`) && tag.prob < below && STATES[field("state").value](tag, line)
      && (form === ANY || form === `=${line.word}`)
      && (value === ANY || value === `=${valueOf(line.source, name)}`)
      && (!wanted || plain(line.left + line.word + line.right).includes(wanted));
  });
  const keyed = lines.map((line) => ({ line, by: ORDERS[field("order").value](view, line) }));
  keyed.sort(({ by: a }, { by: b }) => (typeof a === "string" ? collator.compare(a, String(b)) : a - Number(b)));
  return keyed.map(({ line }) => line);
}

/** List the word's senses, forms and metadata as options. @param {View} view */
export function drawOptions(view) {
  const sources = [...new Set(view.snapshot.lines.map((line) => line.source))];
  const names = [...new Set(sources.flatMap((source) => Object.keys(source.meta)))].sort();
  offer("sense", "Any sense", [...view.senses.map(({ id, name }) => [id, name]), ["", "Rejected"]]);
  const forms = [...Map.groupBy(view.snapshot.lines, (line) => line.word)].sort(([a], [b]) => collator.compare(a, b));
  offer("form", "Any form", forms.map(([form, lines]) => [form, `${form} (${lines.length})`]));
  offer("field", "Any source", names.map((name) => [name, name]));
  const values = field("field").value === ANY ? [] : sources.map((source) => valueOf(source, field("field").value));
  offer("value", "Any value", [...new Set(values)].sort(collator.compare).map((value) => [value, value]));
  $("value").hidden = !values.length;
}

/** Show every line, but for a filter on their state. @param {string} wanted one of STATES */
export function resetFilters(wanted = "any") {
  for (const id of ["sense", "form", "field", "value", "doubt"]) /** @type {HTMLSelectElement} */ ($(id)).selectedIndex = 0;
  field("find").value = "";
  field("state").value = wanted;
}

/** @param {Source} source @param {string} option that names a field */
const valueOf = (source, option) => metaText(source.meta[option.slice(1)] ?? "(none)");

/** @param {string} id @param {string} any @param {string[][]} options values with their names */
function offer(id, any, options) {
  const [select, listed] = [field(id), JSON.stringify(options)];
  if (select.dataset.listed === listed) return; // new options would close an open list
  const chosen = select.value;
  select.replaceChildren(new Option(any, ANY), ...options.map(([value, name]) => new Option(name, `=${value}`, false, chosen === `=${value}`)));
  select.dataset.listed = listed;
}
