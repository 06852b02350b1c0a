"""Read the input once, and keep it on disk as compact arrays."""

import hashlib
import json
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, groupby
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import srsly
from spacy.strings import hash_string  # type: ignore[attr-defined]
from spacy.tokens import Doc

from ...arrays import Array, mix
from ...context.batch import Batch, batches, make_batch
from ...context.lines import character_spans, sentence_hashes
from ...context.tokens import DOCUMENT, UPOS, WORD, Tokens
from ...corpus.labels import NOT_A_TARGET, form_and_lemma, labelled_words, place_of
from ...corpus.reading import Annotator, Item, split_into_jobs
from ...notes import Notes
from ...text import Line, normalise
from ..workers import Workers, fetch_pipeline

MAX_COUNTED_WORDS = 2_000_000  # past this, the rarer half of the counts is dropped
COUNTED_FORMS = 5000  # of each chunk; forms are counted only to find the commonest
COUNTS = ("lemmas", "content_lemmas", "names", "forms")  # the fields of a spool
_CONTENT_POS = [UPOS.index(tag) for tag in ("", "NOUN", "VERB", "ADJ")]


class Labelled(NamedTuple):
    """A label on a token, or a phrase, of a chunk."""

    position: int
    end: int
    sense: str
    given_lemma: str
    form: str
    lemma: str
    pos: int
    pos_was_given: bool
    form_key: int  # with any number in it masked
    line_key: int  # of its whole document as a line
    place: str  # for messages

    @property
    def is_phrase(self) -> bool:
        return self.end > self.position + 1


class Chunk:
    """A run of documents on disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def array(self, name: str) -> Array:
        return np.asarray(np.load(self.folder / f"{name}.npy", mmap_mode="r"))

    def tokens(self) -> Tokens:
        return Tokens(*map(self.array, ("types", "type_ids", "pos", "opens")))

    def drawn(self, share: float, seed: int) -> Array:
        """Return whether each sentence is in a sample that does not depend on the text's order."""
        return mix(self.array("sentence_hashes"), seed) / 2.0**64 <= share

    def strings(self) -> dict[str, Any]:
        """Return the text, each type's form and lemma, and each document's `Document` fields."""
        return srsly.read_msgpack(self.folder / "strings.msgpack")


@dataclass
class Spool:
    """The chunks of one source, and what was counted in them."""

    chunks: list[Chunk] = field(default_factory=list)
    labels: list[list[Labelled]] = field(default_factory=list)  # for each chunk
    size: int = 0
    tagged: bool = False
    has_paragraphs: bool = False
    lemmas: Counter[str] = field(default_factory=Counter)
    content_lemmas: Counter[str] = field(default_factory=Counter)  # empty if there are no tags
    names: Counter[str] = field(default_factory=Counter)  # the lemmas that are tagged as such
    forms: Counter[str] = field(default_factory=Counter)
    notes: Notes = field(default_factory=Notes)

    @property
    def all_labels(self) -> list[Labelled]:
        return list(chain.from_iterable(self.labels))

    def extend(self, other: Spool) -> None:
        self.chunks += other.chunks
        self.labels += other.labels
        self.size += other.size
        self.tagged |= other.tagged
        self.has_paragraphs |= other.has_paragraphs
        self.notes.update(other.notes)
        for name in COUNTS:
            counts = getattr(self, name)
            counts.update(getattr(other, name))
            if len(counts) > MAX_COUNTED_WORDS:
                setattr(self, name, Counter(dict(counts.most_common(MAX_COUNTED_WORDS // 2))))


class _Job(NamedTuple):
    annotator: Annotator | Path
    items: list[Item]
    folder: Path
    paragraphs: bool
    phrases: frozenset[str]


class Spooler:
    """Lemmatizes documents on the workers, and writes them as chunks in their folder."""

    def __init__(self, annotator: Annotator, workers: Workers, *, paragraphs: bool):
        self.annotator, self.folder, self.workers = annotator, workers.folder, workers
        self.paragraphs = paragraphs
        self.phrases = frozenset[str]()  # the targets that have several words, at their plainest
        self._numbers = count()

    def __call__(self, items: Iterable[Item], what: str) -> Iterator[Spool]:
        """Yield a spool for each chunk. `what` names the text in the progress bar."""
        for are_docs, run in groupby(items, lambda item: isinstance(item, Doc)):
            yield from self._spool_run(run, what, are_docs=are_docs)

    def _spool_run(self, items: Iterable[Item], what: str, *, are_docs: bool) -> Iterator[Spool]:
        # A Doc is already parsed, and costs more to send than to spool.
        annotator = self.annotator if are_docs else self.annotator.apart
        here = are_docs or self.workers.would_share_a_gpu(annotator)
        groups = split_into_jobs(items, annotator)
        source, groups, here = self.workers.hand_out(annotator, groups, here=here)
        jobs = (
            _Job(
                source, group, self.folder / f"{next(self._numbers)}", self.paragraphs, self.phrases
            )
            for group in groups
        )
        with self.workers.bar(f"Reading {what}", "tokens") as bar:
            for part in chain.from_iterable(self.workers.map(_spool, jobs, here=here)):
                bar.update(part.size)
                yield part

    def whole(self, items: Iterable[Item], what: str) -> Spool:
        spool = Spool()
        for part in self(items, what):
            spool.extend(part)
        return spool


def line_key(line: Line) -> int:
    """Return a hash of a line's exact text, and of where its word starts."""
    return hash_string(line.text) ^ line.start


def _spool(job: _Job) -> list[Spool]:
    annotator = fetch_pipeline(job.annotator)
    parts = []
    for number, docs in enumerate(batches(annotator.tokenize(job.items), 10**6, 10**6)):
        tags_given = [doc.has_annotation("POS") for doc in docs]
        batch = make_batch(list(annotator(docs)), paragraphs=job.paragraphs)
        if len(batch.tokens):
            chunk = Chunk(job.folder.with_suffix(f".{number}"))
            strings: Any = batch.docs[0].vocab.strings
            forms, lemmas = (
                list(map(strings.__getitem__, batch.tokens.types[name].tolist()))
                for name in ("form_id", "lemma_id")
            )
            texts = _write(batch, chunk, forms, lemmas)
            part = count_words(batch.tokens, forms, lemmas, np.ones(len(batch.tokens), bool))
            part.chunks, part.labels = (
                [chunk],
                [_labels(batch, texts, tags_given, job.phrases, part.notes)],
            )
            part.has_paragraphs = any("paragraphs" in doc.spans for doc in batch.docs)
            parts.append(part)
    return parts


def _write(batch: Batch, chunk: Chunk, forms: list[str], lemmas: list[str]) -> list[str]:
    """Write the batch as a chunk. Returns its documents' texts."""
    tokens = batch.tokens
    texts, characters = character_spans(batch)
    arrays = {
        "types": tokens.types,
        "type_ids": tokens.type_ids.astype(np.int32),
        "pos": tokens.pos,
        "opens": tokens.opens,
        "sentence_hashes": sentence_hashes(tokens),
        "characters": characters.astype(np.int32),
    }
    chunk.folder.mkdir(exist_ok=True)
    for name, array in arrays.items():
        np.save(chunk.folder / f"{name}.npy", array)
    documents = []
    for number in batch.locate(tokens.bounds(DOCUMENT)[:-1])[0].tolist():
        data = batch.docs[number].user_data
        name = str(data.get("id", ""))
        meta = json.dumps(data.get("meta", {}), default=str, skipkeys=True)
        digest = hashlib.blake2b(f"{name}\0{texts[number]}".encode(), digest_size=12).digest()
        documents.append((digest, name, meta))
    strings = {"text": "".join(texts), "forms": forms, "lemmas": lemmas, "documents": documents}
    srsly.write_msgpack(chunk.folder / "strings.msgpack", strings)
    return texts


def count_words(tokens: Tokens, forms: list[str], lemmas: list[str], chosen: Array) -> Spool:
    """Return a spool with no chunks, and the counts of the `chosen` tokens."""
    is_word = chosen & (tokens.column("kind") >= WORD)

    def tally(field: str, names: list[str], among: Array, limit: int | None = None) -> Counter[str]:
        _, examples, words = np.unique(tokens.types[field], return_index=True, return_inverse=True)
        sizes = np.bincount(words[tokens.type_ids[among]])
        top = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)][:limit]
        commonest = (normalise(names[example]) for example in examples[top].tolist())
        return Counter(dict(zip(commonest, sizes[top].tolist(), strict=True)))

    spool = Spool(size=int(chosen.sum()), tagged=bool(tokens.pos.any()))
    spool.lemmas = tally("lemma", lemmas, is_word)
    spool.forms = tally("form", forms, is_word, COUNTED_FORMS)
    if spool.tagged:
        spool.content_lemmas = tally("lemma", lemmas, is_word & np.isin(tokens.pos, _CONTENT_POS))
        spool.names = tally("lemma", lemmas, is_word & (tokens.pos == UPOS.index("PROPN")))
    return spool


def _labels(
    batch: Batch,
    texts: list[str],
    tags_given: Sequence[bool],
    phrases: Container[str],
    notes: Notes,
) -> list[Labelled]:
    labels = []
    for number, (doc, given) in enumerate(zip(batch.docs, tags_given, strict=True)):
        spans = doc.spans.get("senses", ())
        text_key = line_key(Line(texts[number], 0, 0)) if len(spans) else 0
        for span in spans:
            if (words := labelled_words(span, phrases)) is None:
                notes.add(NOT_A_TARGET, place_of(span))
                continue
            start, last = (batch.position(number, i) for i in (words.start, words.end - 1))
            pos, key = int(batch.tokens.pos[start]), text_key ^ words.start_char
            form_key = int(batch.tokens.types["masked"][batch.tokens.type_ids[start]])
            names = span.label_, normalise(span.id_), *form_and_lemma(words)
            details = pos, given and start == last, form_key, key, place_of(span)
            labels.append(Labelled._make([start, last + 1, *names, *details]))
    return labels
