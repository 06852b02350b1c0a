"""Describe a fitted word's senses: their shares, telling words and collocations."""

from collections import Counter

import numpy as np

from ...arrays import Array, find
from ...context.collocations import Collocator
from ...context.lines import build_sentence_counter
from ...context.occurrences import Occurrences
from ...context.tokens import CAPITALISED, word_keys
from ...model import portrait
from ...model.inventory import Word
from ...model.near_duplicates import MIN_SENTENCES
from ...workbench.frequencies import Frequencies
from ...workbench.sentences import Excerpt


class Describer:
    """Describes the words whose occurrences are in one excerpt."""

    def __init__(
        self, occurrences: Occurrences, excerpt: Excerpt, commonest: Array, frequencies: Frequencies
    ) -> None:
        self.occurrences, self.excerpt, self.tokens = occurrences, excerpt, excerpt.tokens
        self.ranks = {key: rank for rank, key in enumerate(commonest.tolist())}
        around = occurrences.surroundings
        self.names = excerpt.lemmas if around.settings.terms == "lemmas" else excerpt.forms
        self.terms = around.terms
        self.is_spelled = np.fromiter(map(bool, self.names), bool)
        counts = frequencies.of(keys := self.tokens.types["lemma"].copy())
        self.collocator = Collocator(
            self.tokens, excerpt.forms, excerpt.lemmas, keys, counts, around.lexicon.stop_keys
        )
        self.counter = build_sentence_counter(self.tokens)

    def describe(self, word: Word, rows: slice, senses: Array) -> None:
        """Set the telling words and collocations. `senses` is as `Word.column_senses`, by row."""
        telling = self._telling_words(word, rows, senses)
        collocations = self._collocations(word, rows, senses)
        for sense, words, pairs in zip(word.senses, telling, collocations, strict=False):
            sense.telling_words, sense.collocations = words, pairs

    def _telling_words(self, word: Word, rows: slice, senses: Array) -> list[list[str]]:
        window, _ = self.occurrences.window
        window = window.select(slice(*window.rows.searchsorted([rows.start, rows.stop])))
        types = self.tokens.type_ids[window.tokens]
        is_shown = self.is_spelled[types] & (self.terms[types] != word_keys([word.lemma]))
        window, terms = window.select(is_shown), self.terms[types[is_shown]]
        size, sentences = _size(word, senses), self.collocator.sentences[window.tokens]
        term_senses = senses[window.rows - rows.start]
        keys, counts = portrait.count_by_sense(terms, term_senses, sentences, size)
        keys, counts = self._discount_near_duplicates(
            keys, counts, terms, term_senses, window.tokens
        )
        sizes = np.bincount(senses, minlength=size)
        types = types[is_shown]
        is_lower = self.tokens.types["kind"][types] != CAPITALISED

        def spell(key: int) -> str:
            """The lemma of a name is often no word, so its usual form stands for it."""
            own = (terms == key).nonzero()[0]
            name = self.names[types[own[0]]]
            if is_lower[own].any():
                return name
            uses = set(zip(types[own].tolist(), sentences[own].tolist(), strict=True))
            forms = Counter(self.excerpt.forms[type] for type, _ in uses)
            if name in forms:
                return name
            form = min(forms, key=lambda form: (-forms[form], form))
            positions = window.tokens[own]
            positions = positions[self.tokens.column("form", positions) == word_keys([form])]
            [count] = self.counter.count_sentences(np.zeros_like(positions), positions, 1)
            return form if count >= MIN_SENTENCES else name

        return portrait.telling_words(keys, counts, sizes, spell, self.ranks)

    def _discount_near_duplicates(
        self, keys: Array, counts: Array, terms: Array, term_senses: Array, positions: Array
    ) -> tuple[Array, Array]:
        """Filter the `keys` and `counts` of `count_by_sense` by their distinct sentences.

        The last three arrays have one entry per occurrence of a term. A sense's count becomes 1
        if all of its sentences with the key are near-duplicates.
        """
        key_ids = find(keys, terms)
        rows = np.flatnonzero(key_ids >= 0)
        key_ids = key_ids[rows]
        # The last row of cells counts each key over all senses.
        cells = np.append(term_senses[rows] * len(keys) + key_ids, counts.size + key_ids)
        distinct = self.counter.count_sentences(
            cells, np.tile(positions[rows], 2), counts.size + len(keys)
        ).reshape(len(counts) + 1, len(keys))
        is_kept = distinct[-1] >= MIN_SENTENCES
        return keys[is_kept], np.where(distinct[:-1] > 1, counts, distinct[:-1])[:, is_kept]

    def _collocations(self, word: Word, rows: slice, senses: Array) -> list[list[str]]:
        spans, top = self.occurrences.spans.take(rows), portrait.COLLOCATIONS
        scale = max(word.occurrences / len(senses), 1)
        found = self.collocator(spans, senses, len(word.senses), scale, top, self.counter)
        return [[collocation.text for collocation in own[:top]] for own in found]


def _size(word: Word, senses: Array) -> int:
    """Return the number of senses, with rejected lines as one more."""
    return max(len(word.senses), int(senses.max()) + 1)
