"""Load words in groups, so that the sentences that they share are read once."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...arrays import Array, in_runs, offsets
from ...model.graph import Graph
from ...model.mixture import Weights
from ...model.questions import Questions
from ...workbench.frequencies import Frequencies
from .contexts import Loader, Stored
from .describing import Describer
from .stored_word import Material
from .word import WordFit

# Costs are in contexts. A word costs this much besides, and a job takes between these two.
WORD_COST, SMALLEST_JOB, LARGEST_JOB = 50, 15_000, 25_000


class Job(NamedTuple):
    words: list[WordFit]
    stored: Stored
    frequencies: Frequencies = Frequencies()


def jobs(words: Iterable[WordFit], cost: int, load: Loader, workers: int) -> Iterator[Job]:
    """Yield jobs for words of this total cost, several for each worker."""
    limit = min(LARGEST_JOB, max(cost // (4 * workers), SMALLEST_JOB))
    frequencies = Frequencies.read(load.sentences.db)
    for group in in_runs(words, lambda word: len(word.rows) + WORD_COST, limit):
        yield Job(group, load(np.concatenate([word.rows for word in group])), frequencies)


class Built:
    """A job's contexts. No decision changes them, so a review fits a word to them many times."""

    def __init__(self, job: Job, commonest: Array) -> None:
        self.job, self.stored, self.commonest = job, job.stored, commonest
        self.occurrences = job.stored.occurrences(training=True)
        self.contexts = job.stored.contexts(self.occurrences)
        self.bounds = offsets([len(word.rows) for word in job.words]).tolist()

    def material(self, number: int) -> Material:
        """Return what the job's word with this number is fitted to."""
        rows = slice(*self.bounds[number : number + 2])
        graph = Graph(self.contexts.take(np.arange(rows.start, rows.stop)))
        tokens, spans = self.stored.excerpt.tokens, self.occurrences.spans.take(rows)
        pos, forms = tokens.pos_of(spans).astype(np.int64), tokens.column("form", spans.starts)
        return Material(graph, Questions(graph), pos, forms, rows, tokens, spans.starts)

    def fit(self, word: WordFit, material: Material, weights: Weights) -> bool:
        """Fit a word and describe its senses. Returns False if it keeps its weights."""
        senses = word.run(material, self.stored.settings, weights)
        if senses is not None:
            self._describer.describe(word.word, material.rows, senses)
        return senses is not None

    @cached_property
    def _describer(self) -> Describer:
        excerpt, frequencies = self.stored.excerpt, self.job.frequencies
        return Describer(self.occurrences, excerpt, self.commonest, frequencies)
