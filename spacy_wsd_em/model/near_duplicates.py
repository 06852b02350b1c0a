"""Count the sentences that contain a key, with near-duplicate sentences counted once.

An occurrence's context is the `CONTEXT_RADIUS` words on each side of it in its sentence, without
punctuation, numbers and names. Two occurrences of a key are near-duplicates if at least half of
the shorter context is contained in the other.
"""

import numpy as np

from ..arrays import Array, mix, offsets

MIN_SENTENCES = 3  # a model spells out only words that occur in this many distinct sentences
CONTEXT_RADIUS = 6
# A sentence with fewer lowercase words, such as a headline, keeps its capitalised words.
MIN_LOWERCASE_WORDS = 3
SAMPLE_SIZE = 16  # expected occurrences per key in the first pass
_CONTEXT_OFFSETS = np.arange(CONTEXT_RADIUS)[:, None]


class DistinctSentenceCounter:
    """Indexes a tokenized text. Results do not depend on the order of its sentences."""

    def __init__(
        self, form_keys: Array, is_word: Array, is_capitalised: Array, sentence_bounds: Array
    ) -> None:
        """The first three arrays have one entry per token; `is_word` is False for numbers.

        `sentence_bounds` has each sentence's first token index, followed by the token count.
        """
        lengths = np.diff(sentence_bounds)
        is_lowercase = is_word & ~is_capitalised
        skips_names = np.diff(offsets(is_lowercase)[sentence_bounds]) >= MIN_LOWERCASE_WORDS
        is_context: Array = np.where(skips_names.repeat(lengths), is_lowercase, is_word)
        self._sentence_ids = np.arange(len(lengths), dtype=np.int32).repeat(lengths)
        self._words_before = offsets(is_context)
        self._word_bounds = self._words_before[sentence_bounds]
        # 0 is padding. The trailing entry keeps lookups valid in a text without words.
        self._words = np.append(form_keys[is_context].astype(np.uint32) | 1, np.uint32(0))
        word_indices = np.arange(len(self._words) - 1)
        word_indices -= self._word_bounds[:-1].repeat(np.diff(self._word_bounds))
        sums = np.append(np.uint64(0), mix(self._words[:-1], word_indices).cumsum())
        self._sentence_hashes = mix(np.diff(sums[self._word_bounds]), 0)

    def count_sentences(
        self, key_ids: Array, positions: Array, key_count: int, ends: Array | None = None
    ) -> Array:
        """Return each key's number of distinct sentences, capped at `MIN_SENTENCES`.

        Occurrence `i` has the key `key_ids[i]`, in `range(key_count)`, at token `positions[i]`.
        With `ends`, it spans the tokens up to `ends[i]`, which are then not part of its context.
        """

        def count_rows(rows: Array) -> Array:
            row_ends = positions[rows] + 1 if ends is None else ends[rows]
            return self._count_greedily(key_ids[rows], positions[rows], row_ends, key_count)

        # A sample decides most frequent keys. The others are recounted from all occurrences.
        frequencies = np.bincount(key_ids, minlength=key_count)
        quantiles = self._sentence_hashes[self._sentence_ids[positions]] / 2.0**64
        counts = count_rows(quantiles * frequencies[key_ids] <= SAMPLE_SIZE)
        is_undecided = (counts < MIN_SENTENCES) & (frequencies > SAMPLE_SIZE)
        if is_undecided.any():
            counts[is_undecided] = count_rows(is_undecided[key_ids])[is_undecided]
        return counts

    def _count_greedily(
        self, key_ids: Array, positions: Array, ends: Array, key_count: int
    ) -> Array:
        """Count each key's longest context, remove its near-duplicates, and repeat."""
        hashes = self._sentence_hashes[self._sentence_ids[positions]]
        # Keep a key's first occurrence in each sentence.
        pair_hashes = mix(hashes, key_ids)
        order = np.lexsort((self._count_preceding_words(positions), pair_hashes))
        rows = order[np.unique(pair_hashes[order], return_index=True)[1]]
        key_ids = key_ids[rows]
        contexts = self._get_contexts(positions[rows], ends[rows])
        sizes = np.count_nonzero(contexts, axis=0)

        counts = np.zeros(key_count, np.int64)
        remaining = np.argsort(key_ids * (2 * CONTEXT_RADIUS + 1) - sizes, kind="stable")
        for _ in range(MIN_SENTENCES - 1):
            is_first = np.diff(key_ids[remaining], prepend=-1) > 0
            counts[key_ids[remaining[is_first]]] += 1
            references = remaining[is_first][is_first.cumsum() - 1][~is_first]
            remaining = remaining[~is_first]
            candidates = contexts.take(remaining, axis=1)
            is_shared = np.zeros(candidates.shape, bool)
            for reference_words in contexts.take(references, axis=1):
                is_shared |= candidates == reference_words
            shared_counts = (is_shared & (candidates > 0)).sum(axis=0)
            remaining = remaining[2 * shared_counts < sizes[remaining]]
        counts[key_ids[remaining]] += 1  # once per key, however often it is indexed
        return counts

    def _count_preceding_words(self, positions: Array) -> Array:
        """Return the number of context words before each position in its sentence."""
        return self._words_before[positions] - self._word_bounds[self._sentence_ids[positions]]

    def _get_contexts(self, positions: Array, ends: Array) -> Array:
        """Return (2 * CONTEXT_RADIUS, positions): word hashes, padded with 0."""
        sentence_ids = self._sentence_ids[positions]
        left = self._words_before[positions] - 1 - _CONTEXT_OFFSETS
        right = self._words_before[ends] + _CONTEXT_OFFSETS
        left[left < self._word_bounds[sentence_ids]] = -1
        right[right >= self._word_bounds[sentence_ids + 1]] = -1
        return np.vstack([self._words[left], self._words[right]])
