// What came with the page.

/** @param {string} id */
const embedded = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Model} */
export const model = embedded("model");

/** A word of a page that has no server. It is parsed only when it is needed. @param {string} lemma */
export const embeddedWord = (lemma) => unpack(embedded(`word-${model.words.findIndex((word) => word.lemma === lemma)}`));

/**
 * @param {Packed} packed @param {Snapshot} [earlier] has the lines, if `packed` lacks them
 * @returns {Snapshot}
 */
export function unpack({ lines, documents = [], ...rest }, earlier) {
  const unpacked = lines?.map(([id, left, word, right, source, x, y, sentence]) => (
    { id, left, word, right, source: documents[source], x, y, sentence }
  ));
  return { ...rest, lines: unpacked ?? earlier?.lines ?? [] };
}
