"""The stored text that entries are made from, with what is known of each of its words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from spacy.vocab import Vocab

from ..arrays import Array, find, offsets, ranges
from ..context.collocations import Collocator
from ..context.lines import line_spans
from ..context.tokens import CAPITALISED, UPOS, Spans, word_keys
from ..morphology.function_words import function_words
from ..morphology.lists import SHTOKAVIAN, frequencies
from ..morphology.readings import Readings
from ..pipeline.light_lemmatizer import LightLemmatizer
from ..text import Line
from ..training.fit.jobs import Job
from ..workbench.phrase_steps import phrase_targets
from ..workbench.sentences import Document, Sentences
from ..workbench.store import Workbench

NOUN, VERB = UPOS.index("NOUN"), UPOS.index("VERB")


class Quotes(NamedTuple):
    """What entries need beside a job, so that any process can make them."""

    lang: str
    stars: Array  # the hashes of starred contexts
    phrases: set[str]  # those that are targets already
    lines: Sequence[Line] = ()  # for each of the job's rows
    documents: Sequence[Document] = ()

    @staticmethod
    def shared(bench: Workbench, lang: str | None) -> Quotes:
        """Return the part that is the same for every job."""
        stars = np.fromiter(bench.log.stars(), np.uint64)
        return Quotes(lang or "xx", stars, phrase_targets(bench))

    def of(self, job: Job, sentences: Sentences) -> Quotes:
        rows = job.stored.rows
        return self._replace(lines=sentences.lines(rows), documents=sentences.documents(rows))


class Evidence:
    """A job's text. Its arrays go by token."""

    def __init__(self, job: Job, quotes: Quotes) -> None:
        self.quotes, self.lang, self.rows = quotes, quotes.lang, job.stored.rows
        tokens, self.spans, self.forms, self.lemmas = job.stored.excerpt
        self.tokens, self.pos, self.frequencies = tokens, tokens.pos, job.frequencies
        self.lists = function_words(self.lang)
        self.is_word = self.by_type(list(map(str.isalpha, self.forms)))
        self.is_preposition = self.among(self.lists.prepositions)
        is_governed = np.roll(self.is_preposition, 1) & (tokens.opens == 0)
        if self.lang in SHTOKAVIAN and not tokens.pos.any():
            guesses = list(map(_guesser(self.lang), self.forms, self.lemmas, strict=True))
            self.lemmas = [lemma for lemma, _ in guesses]
            self.pos = np.array([pos for _, pos in guesses], np.uint8)[tokens.type_ids]
            self.pos[is_governed & (self.pos == VERB)] = NOUN  # "u vodi"
        self.is_preposition = np.where(
            tokens.pos, tokens.pos == UPOS.index("ADP"), self.is_preposition
        )
        stop_keys, counts = job.stored.lexicon.stop_keys, job.frequencies.of(tokens.types["lemma"])
        lemma_keys = word_keys(self.lemmas)
        self.collocator = Collocator(tokens, self.forms, self.lemmas, lemma_keys, counts, stop_keys)
        self.is_content = self.collocator.is_content
        self.lemma_keys = lemma_keys[tokens.type_ids]
        self.counts = np.maximum(counts, job.frequencies.of(lemma_keys))[tokens.type_ids]
        self.is_name = (tokens.column("kind") == CAPITALISED) & (tokens.opens == 0)
        self.is_name &= np.roll(self.is_word, 1) | np.roll(self.among(","), 1)

    def by_type(self, flags: list[bool] | Array) -> Array:
        return np.asarray(flags, bool)[self.tokens.type_ids]

    def among(self, forms: str) -> Array:
        """Return whether each token is one of these forms, which have spaces between them."""
        return self.by_type(np.isin(self.tokens.types["form"], word_keys(forms.split())))

    @cached_property
    def is_everyday(self) -> Array:
        """Whether each token is among its language's frequent forms."""
        return self.by_type(find(_everyday_keys(self.lang), self.tokens.types["form"]) >= 0)


@dataclass
class Uses:
    """One word's lines in the evidence."""

    evidence: Evidence
    rows: Array  # among the evidence's

    def __post_init__(self) -> None:
        evidence = self.evidence
        self.spans = evidence.spans.take(self.rows)
        self.lines: Spans = line_spans(evidence.tokens, self.spans)
        self.sizes = self.lines.ends - self.lines.starts
        self.index = ranges(self.lines.starts, self.sizes)  # the lines' tokens, end to end
        self._lemmas, self._counts = np.unique(evidence.lemma_keys[self.index], return_counts=True)
        self.total = max(int(evidence.frequencies.counts.sum()), len(self.index))

    def per_line(self, flags: Array) -> Array:
        """Return each line's sum of some values that go by `index`."""
        return np.add.reduceat(flags, offsets(self.sizes)[:-1], dtype=np.int64)

    def shares(self, places: Array) -> Array:
        """Return the share of the corpus that these tokens' lemmas have."""
        evidence = self.evidence
        here = self._counts.take(
            self._lemmas.searchsorted(evidence.lemma_keys[places]), mode="clip"
        )
        return np.maximum(evidence.counts[places], here) / self.total


@cache
def _everyday_keys(lang: str) -> Array:
    return np.sort(word_keys(frequencies(lang)))


class _Guesser:
    """Gives a Shtokavian form its likeliest lemma and tag, with no look at the context."""

    def __init__(self, readings: Readings) -> None:
        self.readings, self.known = readings, dict[tuple[str, str], tuple[str, int]]()

    def __call__(self, form: str, lemma: str) -> tuple[str, int]:
        if (form, lemma) not in self.known:
            self.known[form, lemma] = self._guess(form, lemma)
        return self.known[form, lemma]

    def _guess(self, form: str, lemma: str) -> tuple[str, int]:
        is_infinitive = lemma.endswith(("ti", "ći"))
        if lemma.endswith("nuti") and form.startswith(lemma[:-1]) and form not in lemma:
            return lemma[:-1], UPOS.index("ADJ")  # "pognute glave"; the lists lack most of these
        if not (readings := self.readings.of.get(form)):
            return lemma, VERB if is_infinitive else NOUN * bool(form)
        best = max(readings, key=readings.__getitem__)
        if best.role == "VERB":  # the lists prefer Serbian spellings
            return lemma if is_infinitive else best.lemma, VERB
        is_misread = best.pos != "ADV" and not any(r[:2] == (lemma, best.pos) for r in readings)
        tag = "ADJ" if best.pos == "VERB" else best.pos
        return best.lemma if is_misread else lemma, UPOS.index(tag)


@cache
def _guesser(lang: str) -> _Guesser:
    return _Guesser(LightLemmatizer(Vocab(), lang).readings)
