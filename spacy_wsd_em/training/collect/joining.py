"""Join the new rows to each word's stored sample, and note which words must be fitted."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ...arrays import Array, groups
from ...model.inventory import Word
from ...workbench.frequencies import add_frequencies
from ...workbench.schema import TEXT
from .knowledge import Knowledge
from .sampling import join, lowest

# A corpus with this share of a word's stored lines has all the earlier text. Its other lines may
# be old too, if the sample has room since a phrase took some.
READ_AGAIN = 0.9


def rows_by_word(known: Knowledge) -> dict[str, Array]:
    """Return the rows that were gathered, and let go of the parts that they came in."""
    rows, known.rows, lemmas = lowest(np.concatenate(known.rows)), [], list(known.words)
    return {lemmas[number]: rows[index] for number, index in groups(rows["word"])}


def join_samples(
    known: Knowledge, found: dict[str, Array], counts: Mapping[str, int], *, renew: bool
) -> dict[str, tuple[Array, Array]]:
    """Store the words. Returns each one's stored rows that stay, and the `found` that join them.

    `counts` has the words' occurrences in the corpus.
    """
    bench, changes, decided, samples = known.bench, known.changes, defaultdict(list), {}
    for line in (*bench.log.labels().values(), *bench.log.stars().values()):
        decided[line.word].append(line.context)
    before = {x: known.words[x].occurrences for x in bench.sample_sizes() if x in counts}
    for lemma, word in known.words.items():
        if lemma in changes.skipped:
            continue
        if lemma in found:
            stored, kept = bench.occurrences(lemma), np.array(decided[lemma], np.uint64)
            joint = join(stored, rows := found.pop(lemma), kept, known.settings, renew=renew)
            samples[lemma] = joint.stored, joint.found
            if joint.has_new_knowledge and lemma in known.in_dictionary:
                changes.required.add(lemma)
            if _count_new_text(word, stored, rows, counts.get(lemma, 0), joint.new_share):
                changes.new_text.add(lemma)
        if _needs_new_columns(word, known):
            changes.required.add(lemma)
        bench.put_word(word)
    _count_lemmas(known, before, counts)
    return samples


def _count_lemmas(known: Knowledge, before: dict[str, int], counts: Mapping[str, int]) -> None:
    """Store the text's frequencies. The words that had occurrences `before` say how much is new."""
    inputs = known.inputs
    if spool := next((spool for spool in (inputs.corpus, inputs.labels) if spool.size), None):
        added = sum(known.words[lemma].occurrences - old for lemma, old in before.items())
        share = added / max(sum(map(counts.__getitem__, before)), 1)
        add_frequencies(known.bench, spool.lemmas, share)


def _count_new_text(word: Word, stored: Array, found: Array, count: int, new_share: float) -> bool:
    """Add the corpus's `count` to the word's occurrences. Returns whether any of those are new."""
    if len(old := stored["context"][stored["source"] == TEXT]):
        if np.isin(old, found["context"]).mean() >= READ_AGAIN:
            word.occurrences = max(word.occurrences, count)
        else:
            word.occurrences += round(count * new_share)  # text read before counts once
        return new_share > 0
    # A model that has lost its contexts knows its own corpus by the word's count.
    is_new, word.occurrences = count != word.occurrences, max(word.occurrences, count)
    return is_new


def _needs_new_columns(word: Word, known: Knowledge) -> bool:
    old, requests = known.before.get(word.lemma), known.changes.requests.get(word.lemma, ())
    return (
        old is None
        or len(word.columns) > len(old.columns)
        or any(word.senses_missing(*request[:2]) > 0 for request in requests)
    )
