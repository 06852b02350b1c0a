// A word as it stands: its snapshot, with the browser's steps taken as `training/deciding.py` would.

/** @param {Snapshot} snapshot @param {Step[]} steps of this word, oldest first @returns {View} */
export function fold(snapshot, steps) {
  const view = start(snapshot);
  view.history = joinHistory(snapshot.history, steps);
  for (const entry of view.history) {
    if (entry.step && counts(entry) && !entry.stored) entry.failed = !take(view, entry.step);
  }
  return view;
}

/** Whether a step is in force, and not undone. @param {Entry} entry */
export const counts = (entry) => entry.turn % 2 === 0;

/** The phrases of a word's steps, each with whether its last step is in force. @param {Entry[]} history */
export const phrasesOf = (history) => new Map(history.flatMap((entry) => (
  entry.parts.filter((part) => part.action === "phrase").map((part) => /** @type {const} */ ([part.value, counts(entry)]))
)));

/** The sense that has this id, or that it was merged into. @param {View} view @param {string} [id] */
export const senseOf = (view, id = "") => view.senses.find((sense) => sense.id === (view.merged.get(id) ?? id));

/** @param {View} view @param {Line} line */
export const tagOf = (view, line) => /** @type {Tag} */ (view.tags.get(line.id));

/** Why a sense cannot have this name, or "". @param {View} view @param {string} name @param {Sense} [sense] */
export function nameFault(view, name, sense) {
  const folded = (/** @type {string} */ text) => text.toLowerCase().split(/\s+/).join(" ");
  if (!name) return "Type a name.";
  if (view.senses.some((other) => other !== sense && folded(other.name) === folded(name))) return "Another sense has that name.";
  const isOthersId = name.startsWith(`${view.snapshot.lemma}#`) && (senseOf(view, name) ?? sense) !== sense;
  return isOthersId ? "That is, or was, the id of another sense." : "";
}

/** @param {Snapshot} snapshot @returns {View} */
function start(snapshot) {
  const reasons = new Map(snapshot.decided);
  const stars = new Set(snapshot.stars);
  const tags = new Map(snapshot.lines.map((line, number) => [line.id, {
    sense: snapshot.senses[snapshot.tags[number]]?.id ?? "",
    prob: snapshot.probs[number],
    decided: reasons.has(number),
    reason: reasons.get(number) ?? "",
    starred: stars.has(number),
  }]));
  const senses = snapshot.senses.map((sense) => ({ ...sense }));
  const { rejected, labels } = snapshot;
  return { snapshot, senses, merged: new Map(snapshot.merged), tags, rejected, labels, history: [] };
}

/** @param {Entry[]} saved @param {Step[]} steps */
function joinHistory(saved, steps) {
  /** @type {Entry[]} */
  const history = saved.map((entry) => ({ ...entry, stored: counts(entry) }));
  const byKey = new Map(history.map((entry) => [entry.key, entry]));
  for (const step of steps) {
    let entry = byKey.get(step.key);
    if (!entry && step.action) {
      const [time, line] = [new Date(step.at).toISOString(), step.lines?.[0]?.id ?? null];
      entry = { key: step.key, turn: 0, made: step.at, turned: 0, time, line, parts: partsOf(step), unsaved: true };
      history.push(entry);
      byKey.set(step.key, entry);
    }
    if (!entry) continue;
    if (step.action) entry.step = step;
    if (step.turn > entry.turn) Object.assign(entry, { turn: step.turn, turned: step.at, unsaved: true });
  }
  return history;
}

/** What a step does, as the workbench's log would have it. @param {Step} step @returns {Part[]} */
function partsOf({ action = "label", sense = "", value = "", lines = [] }) {
  if (!["label", "add"].includes(action)) return [{ action, sense, value, count: lines.length }];
  const labels = [...Map.groupBy(lines, (line) => line.sense ?? "")].map(([id, own]) => (
    /** @type {Part} */ ({ action: "label", sense: id, value: "", count: own.length })
  ));
  return action === "add" ? [{ action, sense, value, count: 0 }, ...labels] : labels;
}

/** @param {View} view @param {Step} step @returns {boolean} whether it fits the word */
function take(view, { action, sense: id = "", value = "", lines = [] }) {
  if (action === "phrase") return true; // only the workbench can find its lines
  if (action === "add" && !senseOf(view, id)) {
    if (nameFault(view, value)) return false;
    const look = Math.max(view.snapshot.columns, ...view.senses.map((sense) => sense.look + 1));
    view.senses.push({ id, name: value, gloss: "", hints: [], words: [], collocations: [], share: 0, count: 0, look });
  }
  if (action === "add" || action === "label") {
    const ids = lines.map((line) => senseOf(view, line.sense)?.id);
    if (ids.includes(undefined)) return false;
    lines.forEach((line, number) => change(view, line, { sense: ids[number], prob: 1, decided: true, reason: "" }));
    return true;
  }
  if (lines.length) {
    const rejection = { sense: "", prob: 1, decided: true, reason: value };
    const starring = { starred: action === "star" };
    const changes = action === "reject" ? rejection : action === "clear" ? { decided: false, reason: "" } : starring;
    for (const line of lines) change(view, line, changes);
    return true;
  }
  const sense = senseOf(view, id);
  if (!sense || (action === "rename" && nameFault(view, value, sense))) return false;
  if (action === "rename") sense.name = value;
  if (action === "define") sense.gloss = value;
  if (action === "split") sense.splitting = true;
  return action !== "merge" || merge(view, sense, senseOf(view, value));
}

/** @param {View} view @param {Line} line @param {Partial<Tag>} changes */
function change(view, line, changes) {
  const tag = view.tags.get(line.id);
  if (!tag) return; // another page showed the line
  tally(view, tag, -1);
  tally(view, Object.assign(tag, changes), 1);
}

/** @param {View} view @param {Tag} tag @param {number} amount */
function tally(view, tag, amount) {
  const sense = senseOf(view, tag.sense);
  if (sense) sense.count += amount;
  else view.rejected += amount;
  if (tag.decided) view.labels += amount;
}

/** @param {View} view @param {Sense} gone @param {Sense | undefined} kept */
function merge(view, gone, kept) {
  if (!kept || kept === gone) return Boolean(kept);
  view.senses = view.senses.filter((sense) => sense !== gone);
  for (const [id, into] of view.merged) if (into === gone.id) view.merged.set(id, kept.id);
  view.merged.set(gone.id, kept.id);
  for (const tag of view.tags.values()) if (tag.sense === gone.id) tag.sense = kept.id;
  kept.count += gone.count;
  kept.share += gone.share;
  kept.gloss = [kept.gloss, gone.gloss].filter(Boolean).join("; ");
  kept.words = [...new Set([...kept.words.slice(0, 5), ...gone.words.slice(0, 5)])];
  return true;
}
