"""A word's dictionary entry: its senses with their examples and collocations, and its phrases.

Entries are made from the workbench when they are asked for, so a model holds no sentence.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..context.collocations import Collocation as Collocation
from ..context.moving import moved
from ..context.tokens import word_keys
from ..corpus.steps import line_id
from ..model.inventory import Sense, Word
from ..pipeline.folders import Opened
from ..training.fit import word_jobs
from ..training.fit.contexts import Loader
from ..training.fit.jobs import Built, Job
from ..training.fit.stored_word import Material, StoredWord
from ..training.workers import Workers
from ..workbench.sentences import sentence_numbers
from .evidence import Evidence, Quotes, Uses
from .examples import PER_SPANNED_WORD, Examples, Faults
from .export import Row, inventory_rows
from .idioms import Idiom, idioms
from .idioms.windows import Stream

EXAMPLES = 5  # for each sense, unless more are starred


class Lengths(NamedTuple):
    """How much an entry shows. A shorter list is the beginning of a longer one."""

    examples: int = EXAMPLES
    collocations: int = 8  # of each pattern
    phrases: int = 20
    phrase_examples: int = 2


class Example(NamedTuple):
    """A sentence of the corpus, and the character offsets of the word in it."""

    text: str
    start: int
    end: int
    source: str  # its document's name; may be empty
    meta: dict[str, Any]  # its document's fields
    starred: bool
    line: str  # its id on the review page
    sentence: int  # its number in that document, from 1

    @property
    def citation(self) -> str:
        is_later = self.source and self.sentence > 1
        return f"{self.source}, sentence {self.sentence}" if is_later else self.source


class Phrase(NamedTuple):
    """A suggested idiom or fixed phrase. It is no target yet."""

    text: str  # as `--words` takes it
    frequency: int  # among the word's stored lines
    examples: list[Example]


@dataclass
class SenseEntry:
    sense: Sense
    frequency: int  # in all the text that was read, as estimated from its share
    share: float
    examples: list[Example] = field(default_factory=list)  # the starred, and then the best
    collocations: list[Collocation] = field(default_factory=list)  # by pattern, strongest first


@dataclass
class Entry:
    word: Word
    frequency: int  # in all the text that was read
    senses: list[SenseEntry]
    phrases: list[Phrase] = field(default_factory=list)  # the likeliest first
    lines: int = 0  # that are stored, and in which collocations and phrases are counted


def entries(
    opened: Opened, words: Sequence[Word], examples: int = EXAMPLES, processes: int | None = 1
) -> Iterator[Entry]:
    """Yield each word's entry, in order. One with no stored lines has only its senses."""
    model = opened.tagger.senses
    if opened.bench is None and model.format_1_lines is None:
        yield from map(bare_entry, words)
        return
    bench = opened.level_workbench()
    sizes, quotes = bench.sample_sizes(), Quotes.shared(bench, opened.nlp.lang)
    load = Loader(bench.sentences, bench.settings, model.lexicon, opened.nlp.vocab, bench.styles)
    lemmas = [word.lemma for word in words if word.lemma in sizes]
    with Workers(processes, None, progress=False) as workers:
        work = ((x, quotes.of(x, bench.sentences)) for x in word_jobs(bench, lemmas, load, workers))
        made = chain.from_iterable(workers.map(partial(_entries_of, Lengths(examples)), work))
        for word in words:
            yield next(made) if word.lemma in sizes else bare_entry(word)


def _entries_of(lengths: Lengths, work: tuple[Job, Quotes]) -> list[Entry]:
    built, editor = Built(work[0], np.zeros(0)), Editor(*work)
    return [editor(word, built.material(n), lengths) for n, word in enumerate(work[0].words)]


def entry_rows(entry: Entry) -> Iterator[Row]:
    """Yield the word's rows of the inventory, with the rest of its entry."""
    phrases = [x._asdict() | {"examples": _records(x.examples)} for x in entry.phrases]
    for row, own in zip(inventory_rows([entry.word]), entry.senses, strict=True):
        scored = [collocation._asdict() for collocation in own.collocations]
        yield row | {"examples": _records(own.examples), "patterns": scored, "phrases": phrases}


def _records(examples: list[Example]) -> list[Row]:
    return [example._asdict() for example in examples]


def bare_entry(word: Word) -> Entry:
    """Return what a model alone knows of a word."""
    frequency = max(word.occurrences, word.contexts)
    tagged = frequency * (1 - word.rejected_share)
    senses = [SenseEntry(sense, round(tagged * sense.share), sense.share) for sense in word.senses]
    return Entry(word, frequency, senses)


class Editor:
    """Makes the entries of a job's words. An entry does not depend on the job's other words."""

    def __init__(self, job: Job, quotes: Quotes) -> None:
        self.evidence = evidence = Evidence(job, quotes)
        self.faults, self.stream = Faults(evidence), Stream(evidence)

    def __call__(self, word: StoredWord, material: Material, lengths: Lengths) -> Entry:
        entry, probabilities = bare_entry(word.word), word.probabilities(material)
        senses = probabilities.argmax(axis=0)
        kept = np.flatnonzero(word.is_text & (senses < len(entry.senses)))
        entry.lines = int(word.is_text.sum())
        if not len(kept):
            return entry
        uses, senses = Uses(self.evidence, material.rows.start + kept), senses[kept]
        examples, scale = Examples(uses, self.faults), max(entry.frequency / entry.lines, 1)
        is_starred = np.isin(word.rows["context"][kept], self.evidence.quotes.stars)
        collocations = self.evidence.collocator(
            uses.spans, senses, len(entry.senses), scale, lengths.collocations
        )
        for number, (own, found) in enumerate(zip(entry.senses, collocations, strict=True)):
            lines = np.flatnonzero(senses == number)
            usual = [*own.sense.telling_words, *(x.collocate for x in found[: Lengths().examples])]
            fitness = examples.typicality(
                lines, probabilities[number, kept[lines]], word_keys(usual)
            )
            chosen = examples.choose(lines, fitness, lengths.examples, is_starred[lines])
            own.examples = [self._example(uses.rows[line], is_starred[line]) for line in chosen]
            own.collocations = _by_pattern(found)
        if " " not in word.word.lemma:
            is_decided = word.labels[kept] >= 0
            entry.phrases = [
                self._phrase(idiom, examples, is_decided, lengths.phrase_examples)
                for idiom in idioms(word.word.lemma, uses, self.stream)[: lengths.phrases]
            ]
        return entry

    def _phrase(self, idiom: Idiom, examples: Examples, is_decided: Array, count: int) -> Phrase:
        uses, lines, shown = examples.uses, idiom.lines, []
        shifts = np.subtract(idiom.spans, uses.spans.take(lines))
        # A decided line would stay with its word, so it shows the phrase only if no other does.
        fitness = PER_SPANNED_WORD ** (idiom.spans.ends - idiom.spans.starts) * ~is_decided[lines]
        for line in examples.choose(lines, fitness, count, np.zeros(len(lines), bool)):
            [start_by, end_by] = shifts[:, lines.searchsorted(line)].tolist()
            shown.append(self._example(uses.rows[line], False, start_by, end_by))
        return Phrase(idiom.text, len(lines), shown)

    def _example(self, row: int, starred: bool, start_by: int = 0, end_by: int = 0) -> Example:
        evidence = self.evidence
        document, form = (
            evidence.quotes.documents[row],
            self.stream.forms[evidence.spans.starts[row]],
        )
        line = moved(evidence.quotes.lines[row], start_by, end_by)
        id = line_id(int(evidence.rows["context"][row]), int(form))
        number = int(sentence_numbers(evidence.rows[row]))
        return Example(*line, document.name, json.loads(document.meta), bool(starred), id, number)


def _by_pattern(collocations: list[Collocation]) -> list[Collocation]:
    """Bring each pattern's together. They come with the strongest first, and so do the patterns."""
    patterns = list(dict.fromkeys(collocation.pattern for collocation in collocations))
    return sorted(collocations, key=lambda collocation: patterns.index(collocation.pattern))
