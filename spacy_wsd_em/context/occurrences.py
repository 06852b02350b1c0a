"""Occurrences in their text: what every view is built from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..arrays import Array, find, mix
from ..model.sense_model import Lexicon
from ..settings import Settings
from ..text import Line
from .tokens import CAPITALISED, SENTENCE, WORD, Spans, Tokens, mask_keys
from .windows import BOUNDARIES, Ruler, Window, cut_windows, weigh


class Surroundings:
    """The terms, content words and rulers of the tokens around some spans, which views share."""

    def __init__(
        self,
        tokens: Tokens,
        spans: Spans,
        settings: Settings,
        lexicon: Lexicon,
        *,
        mask_numbers: bool = True,
    ) -> None:
        """`mask_numbers` is False only for format 1 weights, whose keys have unmasked numbers."""
        self.tokens, self.settings, self.lexicon = tokens, settings, lexicon
        types = tokens.types
        self._is_masked = types["has_digit"] & mask_numbers
        self.form_keys, self.lemma_keys = mask_keys(types, self._is_masked)
        self.terms = self.lemma_keys if settings.terms == "lemmas" else self.form_keys
        self.words = Ruler((types["kind"] >= WORD).take(tokens.type_ids))

        # With few targets, most words are in no window, and need not be looked up.
        needed, self._is_content_type = np.zeros((2, len(types)), bool)
        needed[tokens.type_ids[tokens.around(spans.starts, BOUNDARIES[settings.boundary])]] = True
        self._is_content_type[needed] = self._are_content(needed.nonzero()[0])
        self.is_content = self._is_content_type.take(tokens.type_ids)
        self.ruler = Ruler(self.is_content) if settings.elastic else self.words
        self._keys: dict[int, Array] = {}

    def feature_keys(self, tokens: Array, salt: int) -> Array:
        """Return the tokens' terms as the features of the view that has this salt."""
        if salt not in self._keys:
            self._keys[salt] = mix(self.terms, salt)
        return self._keys[salt][self.tokens.type_ids[tokens]]

    @cached_property
    def vector_rows(self) -> Array:
        """Each type's row in the table of word vectors, or -1."""
        assert self.lexicon.vectors is not None
        rows, is_needed = np.full(len(self.terms), -1), self._is_content_type
        if self.lexicon.pipeline_vectors:  # training has no string to look a masked type up by
            is_needed = is_needed & ~self._is_masked
        rows[is_needed] = find(self.lexicon.vectors.keys, self.lemma_keys[is_needed])
        return rows

    def _are_content(self, type_ids: Array) -> Array:
        stopped = find(self.lexicon.stop_keys, self.form_keys[type_ids]) >= 0
        if self.settings.terms == "lemmas":
            stopped |= find(self.lexicon.stop_keys, self.lemma_keys[type_ids]) >= 0
        return (self.tokens.types["kind"][type_ids] >= WORD) & ~stopped


@dataclass
class Occurrences:
    surroundings: Surroundings
    spans: Spans
    lines: Callable[[], list[Line]]  # a function, since few views need the text itself
    training: bool = False  # the papers weigh and cut a window differently in training

    def __len__(self) -> int:
        return len(self.spans.starts)

    def take(self, rows: slice) -> Occurrences:
        return replace(self, spans=self.spans.take(rows), lines=lambda: self.lines()[rows])

    @cached_property
    def forms(self) -> Array:
        """A hash of each occurrence's form. A capital inside a sentence makes another form."""
        tokens, starts = self.surroundings.tokens, self.spans.starts
        is_name = (tokens.column("kind", starts) == CAPITALISED) & (tokens.opens[starts] == 0)
        return self.surroundings.form_keys[tokens.type_ids[starts]] + is_name

    @cached_property
    def sentences(self) -> Spans:
        """Each occurrence's sentence, without the side that the settings leave out."""
        tokens, settings = self.surroundings.tokens, self.surroundings.settings
        return tokens.unit_spans(self.spans.starts, SENTENCE).one_side(self.spans, settings.side)

    @cached_property
    def slots(self) -> tuple[Array, Array]:
        """(occurrences, 5): the target, and the tokens at -2, -1, 1 and 2; and which are there."""
        (starts, ends), sentences = self.spans, self.sentences
        places = np.column_stack([starts, starts - 2, starts - 1, ends, ends + 1])
        inside = (places >= sentences.starts[:, None]) & (places < sentences.ends[:, None])
        return np.where(inside, places, starts[:, None]), inside

    @cached_property
    def window(self) -> tuple[Window, Array]:
        """The content words around each occurrence, and their weights."""
        around, training = self.surroundings, self.training
        tokens, settings = around.tokens, around.settings
        window = cut_windows(tokens, around.ruler, self.spans, settings, training=training)
        if not settings.elastic:
            window = window.select(around.is_content[window.tokens])
        return window, weigh(tokens, self.spans.starts, window, settings, training=training)
