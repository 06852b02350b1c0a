// Numbers and text as the page shows them.

/** @param {number} share */
export const percent = (share) => `${Math.round(100 * share)}%`;

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** The text as a search sees it, without case or diacritics. @param {string} text */
export const plain = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "").replaceAll("đ", "d");

/** @param {unknown} value of a document's metadata */
export const metaText = (value) => (typeof value === "string" ? value : JSON.stringify(value ?? null));

/** @param {Source} source */
export function describeSource({ name, meta }) {
  const fields = Object.entries(meta).filter(([field, value]) => field !== "file" || !name.startsWith(metaText(value)));
  return [name, ...fields.map(([field, value]) => `${field}: ${metaText(value)}`)].join(" · ");
}

/** @param {Sense} sense */
export const suggestions = (sense) => (sense.gloss ? [] : sense.hints);

/** A few words by which to tell a sense from the others. @param {Sense} sense */
export const hint = (sense) => sense.gloss || sense.words.slice(0, 6).join(", ");
