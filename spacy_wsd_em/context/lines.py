"""The line around an occurrence: its text, for people and encoders, and its hash."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.attrs import IDX, LENGTH, ORTH, SPACY
from spacy.tokens import Doc

from ..arrays import Array, mix, offsets, ranges
from ..model.near_duplicates import DistinctSentenceCounter
from ..text import Line
from .batch import Batch
from .tokens import CAPITALISED, SENTENCE, WORD, Spans, Tokens

REACH = 100  # tokens on each side, so that an endless sentence still gives a short line
TEMPLATE_WORDS = 5  # with fewer words in lower case, a sentence's names are its context
_BASE = 0x9E3779B97F4A7C15  # odd, so that it has an inverse modulo 2**64


def line_spans(tokens: Tokens, spans: Spans) -> Spans:
    """Return the tokens of each occurrence's line: its sentence, up to `REACH` on each side."""
    starts, ends = tokens.unit_spans(spans.starts, SENTENCE)
    return Spans(np.maximum(starts, spans.starts - REACH), np.minimum(ends, spans.ends + REACH))


def sentence_hashes(tokens: Tokens) -> Array:
    """Return a hash of each sentence's forms."""
    bounds = tokens.bounds(SENTENCE)
    places = ranges(np.zeros(len(bounds) - 1, np.int64), np.diff(bounds))
    return np.add.reduceat(mix(tokens.column("form"), places), bounds[:-1])


def context_hashes(tokens: Tokens, spans: Spans) -> Array:
    """Return a hash of each occurrence's line, and of its place there. Saved models hold these.

    Case and spacing do not change it. Nor do numbers, which could be guessed from a hash.
    """
    keys = tokens.column("masked")
    # A polynomial hash, whose running sums give that of any range at once
    powers, inverses = (
        np.full(len(tokens), base, np.uint64).cumprod() for base in (_BASE, pow(_BASE, -1, 2**64))
    )
    sums = np.append(np.uint64(0), (keys * powers).cumsum())
    starts, ends = line_spans(tokens, spans)
    return mix((sums[ends] - sums[starts]) * inverses[spans.starts], spans.ends - spans.starts)


def template_hashes(tokens: Tokens, spans: Spans) -> Array:
    """Like `context_hashes`, but names and marks do not change it either, in a long sentence."""
    is_kept = (tokens.column("kind") == WORD) & ~tokens.column("has_digit")
    before, bounds = offsets(is_kept), tokens.bounds(SENTENCE)
    places = before[:-1] - before[bounds[:-1]].repeat(np.diff(bounds))
    sums = np.add.reduceat(mix(tokens.column("form"), places) * is_kept, bounds[:-1])
    sentences = tokens.unit_of(spans.starts, SENTENCE)
    hashes = mix(sums[sentences], places[spans.starts])
    is_short = np.diff(before[bounds])[sentences] < TEMPLATE_WORDS
    hashes[is_short] = context_hashes(tokens, spans.take(is_short))
    return hashes


def build_sentence_counter(tokens: Tokens) -> DistinctSentenceCounter:
    """Return a counter of distinct sentences whose positions are indices into `tokens`."""
    types, type_ids = tokens.types, tokens.type_ids
    is_word = (types["kind"] >= WORD) & ~types["has_digit"]
    return DistinctSentenceCounter(
        form_keys=types["form"].astype(np.uint32)[type_ids],
        is_word=is_word[type_ids],
        is_capitalised=(types["kind"] == CAPITALISED)[type_ids],
        sentence_bounds=tokens.bounds(SENTENCE),
    )


def texts_of(docs: Sequence[Doc]) -> list[str]:
    """Return each `doc.text`, many times faster than spaCy does."""
    if not docs:
        return []
    orths, spaces = np.concatenate([doc.to_array([ORTH, SPACY]) for doc in docs]).T
    distinct, types = np.unique(orths, return_inverse=True)
    words = np.array(list(map(docs[0].vocab.strings.__getitem__, distinct.tolist())), object)
    pieces = np.stack([words, words + " "])[spaces, types].tolist()
    bounds = offsets(list(map(len, docs))).tolist()
    return ["".join(pieces[start:end]) for start, end in pairwise(bounds)]


def character_spans(batch: Batch) -> tuple[list[str], Array]:
    """Return the documents' texts, and (tokens, 2): each token's start and end in their join."""
    texts = texts_of(batch.docs)
    spans = np.concatenate([doc.to_array([IDX, LENGTH]) for doc in batch.docs]).astype(np.int64)
    spans[:, 0] += offsets([len(text) for text in texts])[:-1].repeat(np.diff(batch.doc_starts))
    return texts, spans[batch.kept].cumsum(axis=1)


def line_offsets(tokens: Tokens, characters: Array, spans: Spans) -> Array:
    """Return (occurrences, 4): where the line starts, the word starts and ends, and the line ends.

    `characters` has each token's start and end.
    """
    lines = line_spans(tokens, spans)
    starts = characters[np.column_stack([lines.starts, spans.starts]), 0]
    return np.hstack([starts, characters[np.column_stack([spans.ends, lines.ends]) - 1, 1]])


def cut_line(text: str, first: int, start: int, end: int, last: int) -> Line:
    """Return the line at a row of `line_offsets`."""
    return Line(text[first:last], start - first, end - first)


def lines_in(batch: Batch, spans: Spans) -> list[Line]:
    texts, characters = character_spans(batch)
    text = "".join(texts)
    return [cut_line(text, *row) for row in line_offsets(batch.tokens, characters, spans).tolist()]
