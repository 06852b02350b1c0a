"""A document as a file gives it. Records are cheap to send to the processes that make `Doc`s."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from spacy.tokens import Doc, DocBin, Span
from spacy.vocab import Vocab

from ..errors import WsdError
from ..model.inventory import Edit
from ..notes import Notes
from ..text import paragraphs
from .files import File
from .steps import Step

DOCUMENT_CHARACTERS = 100_000  # an endless document is cut near this length
NOT_A_UPOS = "tags not used as parts of speech: they are not UPOS tags"


class Label(NamedTuple):
    start: int
    end: int
    sense: str
    lemma: str = ""
    quoted: str = ""  # the word, if the file repeats it


class Row(NamedTuple):
    """A token of a CoNLL-U or vertical file."""

    form: str
    lemma: str = ""
    pos: str = ""
    tag: str = ""
    morph: str = ""
    space: bool = True
    opens_sentence: bool = False
    opens_paragraph: bool = False
    sense: str = ""
    target: str = ""  # the lemma that `sense` is a sense of, if it is not the token's own


@dataclass
class Record:
    id: str
    meta: dict[str, Any]
    text: str = ""
    labels: list[Label] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)  # in place of text and labels
    conllu: list[str] = field(default_factory=list)  # the sentences as written, to write back
    place: str = ""  # the file and line of its labels
    continues: str = ""  # the id of the first piece, if it is a later one of an endless document

    @property
    def size(self) -> int:
        return len(self.text) + 6 * len(self.rows)

    def docs(self, vocab: Vocab, tokenizer: Callable[[str], Doc]) -> Iterator[Doc]:
        doc = _from_rows(vocab, self.rows) if self.rows else self._from_text(tokenizer)
        doc.user_data.update(id=self.id, meta=self.meta)
        if self.continues:
            doc.user_data["continues"] = self.continues
        if self.conllu:
            doc.user_data["conllu"] = self.conllu
        if self.labels and self.place:
            doc.user_data["place"] = self.place
        yield doc

    def _from_text(self, tokenizer: Callable[[str], Doc]) -> Doc:
        doc = tokenizer(self.text)
        if len(ranges := list(paragraphs(self.text))) > 1:
            spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in ranges)
            doc.spans["paragraphs"] = [span for span in spans if span]
        if self.labels:
            doc.spans["senses"] = [_align(doc, label) for label in self.labels]
        return doc


@dataclass
class Shard:
    """A `.spacy` file."""

    file: File

    @property
    def size(self) -> int:
        return self.file.path.stat().st_size

    def docs(self, vocab: Vocab, tokenizer: Callable[[str], Doc]) -> Iterator[Doc]:
        try:
            stored = DocBin(store_user_data=True).from_disk(self.file.path)
        except ValueError, KeyError, TypeError, zlib.error:
            raise WsdError(f"{self.file.path} is damaged, or is not a spaCy DocBin.") from None
        for number, doc in enumerate(stored.get_docs(vocab), 1):
            doc.user_data.setdefault("id", f"{self.file.name}:{number}")
            doc.user_data.setdefault("meta", {"file": self.file.name})
            yield doc


def _align(doc: Doc, label: Label) -> Span:
    """Return the span of the tokens that the offsets mostly cover, since offsets often slip."""
    touched = doc.char_span(label.start, label.end, alignment_mode="expand")
    covered = {
        token.i: min(label.end, token.idx + len(token)) - max(label.start, token.idx)
        for token in touched or ()
        if not token.text.isspace()
    }
    chosen = [i for i, size in covered.items() if size > len(doc[i]) / 2]
    chosen = chosen or [max(covered, key=covered.__getitem__, default=0)]
    return Span(doc, chosen[0], chosen[-1] + 1, label=label.sense, span_id=label.lemma)


def _from_rows(vocab: Vocab, rows: list[Row]) -> Doc:
    forms, lemmas, pos, tags, morphs, spaces, sentences, opens_paragraph, senses, _ = map(
        list, zip(*rows, strict=True)
    )
    doc = Doc(
        vocab,
        words=forms,
        spaces=[*spaces[:-1], False],
        lemmas=lemmas if any(lemmas) else None,
        pos=pos if any(pos) else None,
        tags=tags if any(tags) else None,
        morphs=morphs if any(morphs) else None,
        sent_starts=[True, *sentences[1:]] if any(sentences) else None,
    )
    if any(opens_paragraph):
        starts = [i for i, opens in enumerate(opens_paragraph) if opens or not i]
        ends = [*starts[1:], len(doc)]
        doc.spans["paragraphs"] = [doc[start:end] for start, end in zip(starts, ends, strict=True)]
    if any(senses):
        doc.spans["senses"] = [
            Span(doc, own[0], own[-1] + 1, label=rows[own[0]].sense, span_id=rows[own[0]].target)
            for own in _labelled_rows(rows)
        ]
    return doc


def _labelled_rows(rows: list[Row]) -> list[list[int]]:
    """Return the rows of each label. Every word of a phrase has its sense and its lemma."""
    labels: list[list[int]] = []
    unfinished: dict[tuple[str, str], list[int]] = {}
    for i, row in enumerate(rows):
        if row.opens_sentence:
            unfinished = {}
        if row.sense:
            key = row.sense, row.target
            if not (own := unfinished.setdefault(key, [])):
                labels.append(own)
            own.append(i)
            if sum(len(rows[n].form.split()) for n in own) >= len(row.target.split()):
                del unfinished[key]
    return labels


class SavedStep(NamedTuple):
    """A step in a review file."""

    step: Step
    place: str
    records: list[Record]  # the text of each of its lines


@dataclass
class ReadOptions:
    """How to read, and what reading found beside the documents."""

    encoding: str = "utf-8"
    columns: str | None = None  # of a vertical file
    labels: bool = False  # whether to read the labels
    notes: Notes = field(default_factory=Notes)
    format: str | None = None  # in place of what the file's name says
    group_by: str | None = None  # a field that must have one value in each document
    files: set[str] = field(default_factory=set)  # the names of those that were read
    retraining: bool = False  # whether a review's steps and edits will be taken
    edits: list[tuple[Edit, str]] = field(default_factory=list)  # renames and merges, and where
    steps: list[SavedStep] = field(default_factory=list)
    lineages: dict[str, str] = field(default_factory=dict)  # that reviews name, each with its file
    edited: set[str] = field(default_factory=set)  # the files that change a model's senses
    # Without `labels`: how many each file has, and the files whose labels are shaped like a review
    unread_labels: Counter[str] = field(default_factory=Counter)
    reviews: set[str] = field(default_factory=set)
