"""Sentences that survive ordinals, abbreviations, headlines and wrapped lines."""

import re

import numpy as np
from spacy.attrs import IDX, SENT_START, SPACY
from spacy.tokens import Doc

from ..arrays import Array, groups
from ..context.lines import texts_of
from ..text import LINE_BREAKS, QUOTES, compose, paragraphs, plainest, wrap_width
from .by_type import TypeComponent
from .tokenizer import LEADING_ABBREVIATIONS

# What a token can be, as bits
ENDS, MAY_END, CAPITAL, LOWER, CLOSES, SPACE, NEWLINE, CONTINUES = (1 << bit for bit in range(8))

_TITLES = {*map(plainest, LEADING_ABBREVIATIONS), "mrs", "ms", "e.g", "i.e", "gen", "rev", "mt"}
_NEVER_LAST = re.compile(r"\d{1,3}|[IVX]+|[^\W\d]")


class LightSentencizer(TypeComponent):
    """Decides for each token whether it starts a sentence, unless that is known already."""

    def annotate(self, docs: list[Doc]) -> None:
        docs = [doc for doc in docs if len(doc) > 1]
        docs = [doc for doc in docs if not doc.has_annotation(SENT_START, require_complete=True)]
        if not docs:
            return
        bounds, (orths, spaces, given) = self.read(docs, SPACY, SENT_START)
        kinds = self.look_up(self.describe, orths)
        opens = np.zeros(len(kinds) + 1, bool)
        opens[_after_punctuation(kinds, spaces, bounds)] = True
        opens[_after_line_breaks(kinds, docs, bounds)] = True
        opens[bounds] = True
        decided = np.where(opens[:-1], 1, -1).view(np.uint64)
        self.write(docs, bounds, SENT_START, np.where(given, given, decided))

    def describe(self, text: str) -> int:
        if text.isspace():
            return SPACE | NEWLINE * any(mark in text for mark in LINE_BREAKS)
        word = compose(text) or " "
        if not word.strip(".!?"):
            return CONTINUES | (ENDS if word == "." else MAY_END)
        kind = CAPITAL if word[0].isupper() else LOWER if word[0].islower() else 0
        if word.endswith("."):
            leads = plainest(word[:-1]) in _TITLES or _NEVER_LAST.fullmatch(word[:-1])
            return kind | (0 if leads else MAY_END)
        if text in QUOTES + ")]":
            return CLOSES
        return kind | (CONTINUES if word in ",;:" else 0)


def _after_line_breaks(kinds: Array, docs: list[Doc], bounds: Array) -> Array:
    """Return the tokens that open a paragraph."""
    breaks = np.flatnonzero(kinds & np.uint64(NEWLINE))
    words = np.flatnonzero(kinds & np.uint64(SPACE) == 0)
    opening, maybe_wrapped = [breaks[:0]], {}
    for number, index in groups(bounds.searchsorted(breaks, side="right") - 1):
        start, offsets = bounds[number], docs[number].to_array(IDX)
        edges = np.unique(words.searchsorted([start, *breaks[index], bounds[number + 1]]))
        firsts, lasts = words[edges[:-1]], words[edges[1:] - 1]  # of each line
        # Making the text is slow, and lines that are too wide to be wrapped do not need it.
        least_widths = (offsets[lasts - start] - offsets[firsts - start]).tolist()
        if len(firsts) < 2 or wrap_width(least_widths) is None:
            opening.append(firsts[1:])
        else:
            maybe_wrapped[number] = offsets
    texts = texts_of([docs[number] for number in maybe_wrapped])
    for (number, offsets), text in zip(maybe_wrapped.items(), texts, strict=True):
        starts = [start for start, _ in paragraphs(text)][1:]
        opening.append(bounds[number] + offsets.searchsorted(starts))
    return np.concatenate(opening)


def _after_punctuation(kinds: Array, spaces: Array, bounds: Array) -> Array:
    """Return the tokens that open a sentence after a full stop or the like."""
    kinds = np.append(kinds.view(np.int64), [0, 0, 0])
    spaced = np.append(spaces > 0, [True, True, True])
    marks = np.flatnonzero(kinds & (ENDS | MAY_END))
    starts = marks + 1
    # Quotes and brackets that touch the mark belong to its sentence.
    for _ in range(2):
        starts += (kinds[starts] & CLOSES > 0) & ~spaced[starts - 1]
    starts += kinds[starts] & SPACE > 0
    following = kinds[starts]
    first_word = kinds[np.where(following & (CAPITAL | LOWER), starts, starts + 1)]
    # In text without capitals, a full stop is all there is to go by.
    doc = bounds.searchsorted(marks, side="right") - 1
    uncased = (np.bitwise_or.reduceat(kinds[:-3], bounds[:-1]) & CAPITAL == 0)[doc]
    sure = (kinds[marks] & ENDS > 0) & ((following & LOWER == 0) | uncased)
    likely = (first_word & CAPITAL > 0) & (spaced[starts - 1] | (kinds[starts - 1] & SPACE > 0))
    return starts[(sure | likely) & (following & CONTINUES == 0) & (starts < bounds[doc + 1])]
