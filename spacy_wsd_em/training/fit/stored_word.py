"""A word as the workbench has it: what its last fit says of its lines, and what to ask next."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from ...arrays import Array, one_hot
from ...context.tokens import Tokens
from ...model.classifier import Classifier
from ...model.graph import Graph
from ...model.inventory import REJECTED, Word
from ...model.mixture import e_step
from ...model.questions import Questions
from ...model.synsets import Listing
from ...model.task import RULED_OUT, Request, Task
from ...workbench.decisions import LineLabel
from ...workbench.schema import GLOSS, TEXT

# A sentence that has the word twice makes a worse question: not every tool shows which is meant.
TWICE_FITNESS = 0.5


class Material(NamedTuple):
    """What a word's rows give, whatever has been decided of them."""

    graph: Graph
    questions: Questions
    pos: Array
    forms: Array  # as the text has them but for case; the graph's tell a name's capital apart
    rows: slice  # among those of the word's job
    tokens: Tokens  # of that job
    starts: Array  # of the rows, among those


@dataclass
class StoredWord:
    word: Word
    rows: Array  # of OCCURRENCE
    decided: dict[int, LineLabel]  # by context
    classifier: Classifier | None  # of the last fit
    requests: list[Request] = field(default_factory=list)
    listing: Listing | None = None

    def __post_init__(self) -> None:
        self.is_text = self.rows["source"] == TEXT
        contexts = self.rows["context"].tolist() if self.decided else ()
        self.marks = {row: self.decided[x] for row, x in enumerate(contexts) if x in self.decided}
        # For each row, the first column of the sense that it is labelled with, or -1
        self.labels, column_of = np.full(len(self.rows), -1), cache(self.word.column_of)
        self.labels[list(self.marks)] = [column_of(mark.sense) for mark in self.marks.values()]

    def task(self, material: Material) -> Task:
        anchors = self.rows["anchor"].astype(np.int64)
        labels = np.where(self.is_text, np.where(self.rows["split_off"], -1, self.labels), anchors)
        pos_bits = [column.pos_bits for column in self.word.columns]
        anchors[~self.is_text] = -1
        asked = self._marked(lambda mark: mark.asked and mark.sense != REJECTED) & (labels >= 0)
        known = labels, ~self.is_text, anchors, pos_bits, self.requests, asked
        is_gloss = self.rows["source"] == GLOSS
        return Task(material.graph, material.pos, *known, False, is_gloss, self.listing)

    def probabilities(self, material: Material, is_known: Array | None = None) -> Array:
        """Return (senses + 1, contexts) by the last fit. The last row is for rejection.

        The labels on the rows that are `is_known`, which by default are all, are certain.
        """
        assert self.classifier is not None
        task = self.task(material)
        task.labels = np.where(self.is_text, self.labels, task.labels)
        if is_known is not None:
            task.labels[~is_known] = -1
        columns = e_step(self._scores(task, self.classifier) + task.constraints(task.pos_bits))[0]
        return one_hot(np.array(self.word.column_senses), len(self.word.senses) + 1) @ columns

    def questions(self, material: Material, count: int, is_known: Array | None = None) -> list[int]:
        """Return the rows to ask about next, if only the labels of `is_known` rows are given."""
        is_known = self.labels >= 0 if is_known is None else is_known
        probabilities = self.probabilities(material, is_known)
        _, sentence, uses = np.unique(
            self.rows["sentence"], return_inverse=True, return_counts=True
        )
        fitness = np.where(uses[sentence] > 1, TWICE_FITNESS, 1) * (self.is_text & ~is_known)
        return material.questions.order(probabilities, is_known, fitness, count)

    def _marked(self, test: Callable[[LineLabel], bool]) -> Array:
        """Return whether each row has a label that passes the test."""
        passes = np.zeros(len(self.rows), bool)
        passes[[row for row, mark in self.marks.items() if test(mark)]] = True
        return passes

    @staticmethod
    def _scores(task: Task, classifier: Classifier) -> Array:
        """Return (columns, contexts). A column that was added after the fit is unlikely."""
        scores = np.full((len(task.pos_bits), len(task.labels)), RULED_OUT / 2)
        scores[: len(classifier.bias)] = classifier.score(task.contexts)
        return scores
