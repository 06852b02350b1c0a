"""Turn documents into `Tokens`, and find the way back."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import LEMMA, NORM, ORTH, POS, SENT_START
from spacy.parts_of_speech import IDS
from spacy.strings import StringStore, hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc, Token

from ..arrays import Array, Memo, mix, offsets, ranges
from ..errors import WsdError
from ..text import normalise, to_latin
from .tokens import (
    CAPITALISED,
    DOCUMENT,
    PARAGRAPH,
    SPACE,
    SYMBOL,
    TYPE,
    UPOS,
    WORD,
    Tokens,
    ending_of,
)

# In `doc.user_data`: the document is not in standard spelling, and its words' `norm` is.
# `Doc.from_docs` warns about any key that is not shaped like a token's.
RESPELLED: Any = ("._.", "wsd_em_respelled", 0, None)

# A hash means the same in every vocabulary, so all can share this.
_DESCRIBED = Memo(
    [("key", "u8"), ("masked", "u8"), ("ending", "u4"), ("kind", "u2"), ("has_digit", "u2")]
)
_UPOS_INDEX = np.zeros(max(IDS.values()) + 1, np.uint8)
_UPOS_INDEX[[IDS[tag] for tag in UPOS]] = range(len(UPOS))
_UPOS_INDEX[IDS["CONJ"]] = UPOS.index("CCONJ")
_LETTER = re.compile(r"[^\W\d_]")
_ADDRESS = re.compile(r"://|^www\.|.@.|\.(jpe?g|png|gif)$")
_NUMBER = re.compile(r"\d+")
_ATTRIBUTES = [ORTH, LEMMA, POS, SENT_START]


@dataclass
class Batch:
    """Documents, their tokens, and the way back from one to the other."""

    docs: Sequence[Doc]
    tokens: Tokens
    doc_starts: Array
    kept: Array  # each token's index among all tokens, whitespace included

    def locate(self, positions: Array) -> tuple[Array, Array]:
        """Return each position's document, and its `Token.i`."""
        index = self.kept[positions]
        docs = self.doc_starts.searchsorted(index, side="right") - 1
        return docs, index - self.doc_starts[docs]

    def position(self, doc: int, i: int) -> int:
        """Return the position of a document's token number `i`."""
        return int(self.kept.searchsorted(self.doc_starts[doc] + i))


class Sieve:
    """Leaves out the text that is far from any target, which with few targets is nearly all."""

    def __init__(self, may_be_targets: Callable[[Array], Array], unit: int) -> None:
        """A `unit` of text stays if it has a token of a TYPE that `may_be_targets`."""
        self.may_be_targets, self.unit, self._verdicts = may_be_targets, unit, Memo(bool)

    def __call__(self, columns: _Columns, opens: Array, strings: StringStore) -> Array:
        """Return the indices of the tokens that stay."""

        def judge(tokens: Array) -> Array:
            return self.may_be_targets(_types_of(columns.take(tokens), strings))

        if not len(found := self._verdicts.look_up(columns.keys(), judge).nonzero()[0]):
            return found
        bounds = (opens >= self.unit).nonzero()[0]
        ends = bounds.searchsorted(found, side="right")
        ends = ends[np.diff(ends, prepend=0) > 0]
        return ranges(bounds[ends - 1], bounds[ends] - bounds[ends - 1])


class _Columns(NamedTuple):
    """spaCy's hashes for each token."""

    orths: Array
    words: Array  # the same in standard spelling
    lemmas: Array

    def take(self, index: Array) -> _Columns:
        return _Columns(*(column[index] for column in self))

    def keys(self) -> Array:
        """Return hashes that are equal for the tokens of one type."""
        return mix(self.orths + (self.words >> np.uint64(1)), 0) ^ self.lemmas


def make_batch(docs: Sequence[Doc], *, paragraphs: bool, sieve: Sieve | None = None) -> Batch:
    """Return the arrays of documents that share a vocabulary."""
    table = np.concatenate([doc.to_array(_ATTRIBUTES) for doc in docs])
    doc_starts, strings = offsets(list(map(len, docs))), docs[0].vocab.strings
    orths, lemmas, pos, sentence_starts = table.T
    columns = _Columns(orths, _in_standard_spelling(docs, doc_starts, orths), lemmas)
    if not lemmas.any() and (_described(orths, strings)["kind"] >= WORD).any():
        raise WsdError(
            "wsd_em needs lemmas, and these documents have none. Add a lemmatizer before it: "
            'nlp.add_pipe("light_lemmatizer", before="wsd_em"), or "classla_lemmatizer".'
        )
    opens = np.zeros(len(table) + 1, np.uint8)
    opens[:-1] = sentence_starts == 1
    if paragraphs:
        for doc, start in zip(docs, doc_starts, strict=False):
            for span in doc.spans.get("paragraphs", ()):
                opens[[start + span.start, start + span.end]] = PARAGRAPH
    opens[doc_starts] = DOCUMENT

    kept = sieve(columns, opens, strings) if sieve else np.arange(len(table))
    if not len(kept):
        return Batch(docs, Tokens(np.zeros(0, TYPE), kept, opens[:0], opens[:0]), doc_starts, kept)
    columns = columns.take(kept) if sieve else columns
    distinct, type_ids = np.unique(columns.keys(), return_inverse=True)
    example = np.empty(len(distinct), np.int64)
    example[type_ids] = np.arange(len(kept))
    types = _types_of(columns.take(example), strings)
    real = (types["kind"] != SPACE).take(type_ids).nonzero()[0]
    kept, upos = kept.take(real), _UPOS_INDEX.take(pos.view(np.int64)[kept.take(real)])
    return Batch(
        docs, Tokens(types, type_ids.take(real), upos, _opened(opens, kept)), doc_starts, kept
    )


def _opened(opens: Array, kept: Array) -> Array:
    """Return the kept tokens' `opens`. A unit that opens on another token opens on the next."""
    starts = opens.nonzero()[0]
    opened = np.zeros(len(kept) + 1, np.uint8)
    np.maximum.at(opened, kept.searchsorted(starts), opens[starts])
    return opened[:-1]


def spelled(token: Token) -> tuple[str, str]:
    """Return a token's form and lemma, as a batch has them."""
    form, lemma = normalise(token.text), normalise(token.lemma_ or token.text)
    if RESPELLED in token.doc.user_data and form != form.upper():
        return normalise(token.norm_) or form, to_latin(lemma)
    return form, lemma


def _in_standard_spelling(docs: Sequence[Doc], doc_starts: Array, orths: Array) -> Array:
    """Return the `orths`, with the norms in their place in the documents that were respelled."""
    if not (numbers := [n for n, doc in enumerate(docs) if RESPELLED in doc.user_data]):
        return orths
    words = orths.copy()
    for number in numbers:
        norms = docs[number].to_array(NORM)
        np.copyto(words[slice(*doc_starts[number : number + 2])], norms, where=norms > 0)
    return words


def _types_of(columns: _Columns, strings: StringStore) -> Array:
    """Return the TYPE of each row. It changes the columns."""
    orths, words, lemmas = columns
    forms = _described(orths, strings)
    if len(rows := np.flatnonzero((words != orths) & (forms["kind"] >= WORD))):
        standard = _described(words[rows], strings)
        standard["kind"] = forms["kind"][rows]
        for row in rows[(standard["key"] != forms["key"][rows]) & (lemmas[rows] > 0)].tolist():
            # A file's own lemma may be Cyrillic.
            lemmas[row] = strings.add(to_latin(normalise(strings[int(lemmas[row])])))
        orths[rows], forms[rows] = words[rows], standard
    types = np.empty(len(orths), TYPE)
    types["form"], types["kind"] = forms["key"], forms["kind"]
    types["form_id"], types["masked"] = orths, forms["masked"]
    types["lemma_id"] = lemmas = np.where(lemmas, lemmas, orths)
    described = _described(lemmas, strings)
    types["lemma"], types["lemma_ending"] = described["key"], described["ending"]
    types["has_digit"] = forms["has_digit"] | described["has_digit"]
    types["ending"] = forms["ending"] * ((forms["kind"] >= WORD) & ~types["has_digit"])
    return types


def _described(keys: Array, strings: StringStore) -> Array:
    return _DESCRIBED.look_up(keys, lambda new: [_describe(strings[x]) for x in keys[new].tolist()])


def _describe(text: str) -> tuple[int, int, int, int, bool]:
    word = normalise(text)
    has_digit = not word.isalpha() and bool(_NUMBER.search(word))
    if word.isalpha() or (_LETTER.search(word) and not _ADDRESS.search(word)):
        kind = CAPITALISED if text[0].isupper() and not text.isupper() else WORD
    else:
        kind = SYMBOL if word.strip() else SPACE
        word = "0" if has_digit else word
    masked = _NUMBER.sub("0", word) if has_digit else word
    return hash_string(word), hash_string(masked), ending_of(masked), kind, has_digit


def batches(docs: Iterable[Doc], max_docs: int, max_tokens: int) -> Iterator[list[Doc]]:
    """Yield runs of documents that share a vocabulary, each within the two limits."""
    batch: list[Doc] = []
    size = 0
    for doc in docs:
        if batch and doc.vocab is not batch[0].vocab:
            yield batch
            batch, size = [], 0
        batch.append(doc)
        size += len(doc)
        if len(batch) >= max_docs or size >= max_tokens:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
