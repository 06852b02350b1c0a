"""The input and the output of one word's fit."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, one_hot
from .classifier import Classifier
from .contexts import Contexts
from .graph import Graph
from .synsets import Listing

RULED_OUT = -1e4  # log odds


class Request(NamedTuple):
    """A target: the parts of speech that it covers, and its number of senses if that is fixed."""

    pos_bits: int
    senses: int | None
    is_named: bool = True  # or else it was picked for being frequent


@dataclass
class Task:
    """One word's contexts, and what is known of them. A column is a sense, or a part of one."""

    graph: Graph  # of the contexts
    pos: Array
    labels: Array  # each context's column by a label or a dictionary, or -1
    from_dictionary: Array
    anchors: Array  # each context's column when it was first grouped, or -1
    pos_bits: list[int]  # for each column that exists already
    requests: list[Request]
    asked: Array  # whether each context's label answers a question
    has_induced: bool = False  # whether clustering made any of those columns
    from_gloss: Array | None = None  # whether each context is a gloss, and no use of the word
    listing: Listing | None = None  # its synsets, if its senses are a wordnet's
    barred: Array | None = None  # (first columns, contexts): a reflexive sense where no "se" is

    @property
    def contexts(self) -> Contexts:
        return self.graph.contexts

    @property
    def picked(self) -> Array:
        """Whether each context has a label that a person gave it unasked."""
        return (self.labels >= 0) & ~self.from_dictionary & ~self.asked

    @property
    def is_grouped(self) -> bool:
        """Whether it has an induced grouping, and that covers all of its unlabelled contexts."""
        return self.has_induced and bool((self.anchors[self.labels < 0] >= 0).all())

    @property
    def covered_bits(self) -> int:
        """The parts of speech that some column covers."""
        return int(np.bitwise_or.reduce(np.array(self.pos_bits, np.int64)))

    @property
    def newly_listed(self) -> Array:
        """The columns that a dictionary describes, and that no context is anchored on."""
        return np.setdiff1d(self.labels[self.from_dictionary], self.anchors)

    def afresh(self, rows: Array, request: Request) -> Task:
        """Return the task of clustering some contexts, as if nothing were known of them."""
        unknown, no = np.full(len(rows), -1), np.zeros(len(rows), bool)
        graph = Graph(self.contexts.take(rows))
        return Task(graph, self.pos[rows], unknown, no, unknown, [], [request], no)

    def covers(self, pos_bits: list[int]) -> Array:
        """Return (columns, contexts): whether each column covers each context's part of speech."""
        return np.array(pos_bits, np.int64)[:, None] >> self.pos & 1 == 1

    def constraints(self, pos_bits: list[int]) -> Array:
        """Return (columns, contexts): log odds against what a context's tag or label forbids."""
        labelled = one_hot(self.labels, len(pos_bits)) > 0
        covers = self.covers(pos_bits)
        if self.barred is not None:
            covers[: len(self.barred)] &= ~self.barred
        allowed = np.where(self.labels < 0, covers, labelled)
        return np.where(allowed, 0, RULED_OUT).astype(np.float32)

    def log_odds(self, fit: Fit) -> Array:
        """Return (columns, contexts) by a fit, without what a tag or a label forbids."""
        return fit.classifier.score(self.contexts) + self.constraints(fit.pos_bits)

    def columns_by(self, fit: Fit) -> Array:
        return self.log_odds(fit).argmax(axis=0)


class Fit(NamedTuple):
    classifier: Classifier
    pos_bits: list[int]  # for the task's columns, and then for any that the fit added
    clarity: float | None = None  # as in `sense_count.Clusters`, if the fit clustered the word
