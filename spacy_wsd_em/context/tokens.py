"""Text as integer arrays."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..arrays import Array

# The largest unit that a token opens
SENTENCE, PARAGRAPH, DOCUMENT = 1, 2, 3
# Kinds of token
SPACE, SYMBOL, WORD, CAPITALISED = range(4)
LAST_LETTER = np.uint32(0xFFFF)  # the bits of an `ending_of` that hold it
# A token's `pos` is an index here. Saved models hold these indices.
UPOS = [
    "",
    *"ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split(),
]

# A type is a distinct pair of a form and a lemma.
TYPE = np.dtype(
    [
        ("form", "u8"),  # these two are word keys
        ("lemma", "u8"),
        ("form_id", "u8"),  # these two are spaCy's hashes of the strings as they are spelled
        ("lemma_id", "u8"),
        ("masked", "u8"),  # the form's key with 0 in place of each number in it
        ("ending", "u4"),  # the form's last two letters; 0 for a number or a mark
        ("lemma_ending", "u4"),
        ("kind", "u1"),
        ("has_digit", "?"),
    ],
    align=True,
)


def word_keys(words: Iterable[str]) -> Array:
    """Return the hashes of some normalised words."""
    return np.fromiter(map(hash_string, words), np.uint64)


def mask_keys(types: Array, is_masked: Array) -> tuple[Array, Array]:
    """Return the types' form keys and lemma keys. Both are the masked form where `is_masked`.

    Training and tagging both derive their features from these, so no feature holds a number.
    """
    masked = types["masked"]
    return np.where(is_masked, masked, types["form"]), np.where(is_masked, masked, types["lemma"])


def ending_of(word: str) -> int:
    """Return the word's last two letters as one number, with the last in its low half."""
    return int.from_bytes(word[-2:].encode("utf-16-be", "replace")[-4:], "big")


class Spans(NamedTuple):
    """Ranges of tokens. An end is the first token after its range."""

    starts: Array
    ends: Array

    def take(self, index: Array | slice) -> Spans:
        return Spans(self.starts[index], self.ends[index])

    def one_side(self, inner: Spans, side: str) -> Spans:
        """Cut each range off at its inner span, if `side` is "left" or "right"."""
        return Spans(
            inner.starts if side == "right" else self.starts,
            inner.ends if side == "left" else self.ends,
        )


@dataclass
class Tokens:
    """Every token but whitespace."""

    types: Array  # of TYPE
    type_ids: Array
    pos: Array  # indices into UPOS
    opens: Array  # SENTENCE, PARAGRAPH, DOCUMENT or 0

    def __len__(self) -> int:
        return len(self.type_ids)

    def column(self, field: str, index: Array | slice = slice(None)) -> Array:
        """Return a field of TYPE for some tokens, or for all."""
        return self.types[field][self.type_ids[index]]

    def bounds(self, unit: int) -> Array:
        """Return where each sentence, paragraph or document starts, and where the last ends."""
        if unit not in self._bounds:
            self._bounds[unit] = np.append(np.flatnonzero(self.opens >= unit), len(self))
        return self._bounds[unit]

    def unit_of(self, positions: Array, unit: int) -> Array:
        """Return the number of each position's sentence, paragraph or document."""
        return self.bounds(unit).searchsorted(positions, side="right") - 1

    def pos_of(self, spans: Spans) -> Array:
        """Return each occurrence's tag. A phrase has none, since any of its words may be first."""
        return self.pos[spans.starts] * (spans.ends - spans.starts == 1)

    def unit_spans(self, positions: Array, unit: int, reach: int = 0) -> Spans:
        """Return the span of each position's unit, with `reach` more units on each side."""
        bounds, index = self.bounds(unit), self.unit_of(positions, unit)
        return Spans(*(bounds.take(i, mode="clip") for i in (index - reach, index + 1 + reach)))

    def around(self, positions: Array, unit: int) -> Array:
        """Return every token of the units that hold these positions, in order."""
        bounds = self.bounds(unit)
        holds = np.zeros(len(bounds) - 1, bool)
        holds[self.unit_of(positions, unit)] = True
        return np.flatnonzero(holds.repeat(np.diff(bounds)))

    @cached_property
    def _bounds(self) -> dict[int, Array]:
        return {}
