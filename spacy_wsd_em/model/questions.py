"""Choose the lines whose answers would teach the most."""

from functools import cached_property

import numpy as np
from scipy import linalg

from ..arrays import Array
from .answers import REACH
from .graph import Graph

MOST_LINES = 1500  # that questions are chosen from; the work grows with their cube
NOISE = 0.2  # of an answer, beside the variance of 1 or more that a line has by itself
# From this many labels on, the model knows where it is unsure, and those lines count for more.
LABELS_FOR_DOUBT, LEAST_DOUBT = 8, 0.2
CHANCE = 0.002  # that lines which were not asked about would be such early questions


class Questions:
    """Orders one word's lines. It keeps what costs the most, for the next time it is asked."""

    def __init__(self, graph: Graph) -> None:
        if graph.size > MOST_LINES:  # the first rows are a random sample
            graph = Graph(graph.contexts.take(np.arange(MOST_LINES)))
        self.graph = graph.for_answers

    def order(self, probabilities: Array, is_known: Array, fitness: Array, count: int) -> list[int]:
        """Return up to `count` rows, the best question first.

        Each one most reduces what is unknown of all lines, given the `is_known` rows and the
        questions before it. A sense that none of those is in comes first. `probabilities` is the
        present model's, shaped (senses, contexts). `fitness` scales a row's worth; 0 rules it out.
        """
        size = self.graph.size
        senses, known = probabilities[:, :size].argmax(axis=0), np.flatnonzero(is_known[:size])
        is_open, is_unseen = fitness[:size] > 0, ~np.isin(senses, senses[known])
        if not is_open.any():
            return []
        doubt = np.ones(size, np.float32)
        if len(known) >= LABELS_FOR_DOUBT and len(probabilities) > 1:
            second, first = np.sort(probabilities[:, :size], axis=0)[-2:]
            doubt += LEAST_DOUBT - (first - second)
        unknown = _Unknown(self._covariance_given(known), doubt)
        worth, order = np.sqrt(doubt) * fitness[:size], list[int]()
        while len(order) < count and is_open.any():
            allowed = is_open & is_unseen if (is_open & is_unseen).any() else is_open
            order.append(row := int(np.where(allowed, unknown.gains * worth, -np.inf).argmax()))
            unknown.answer(row)
            is_open[row], is_unseen[senses == senses[row]] = False, False
        return order

    def _covariance_given(self, known: Array) -> Array:
        if not len(known):
            return self._covariance
        related = self._covariance[known]
        among = related[:, known] + NOISE * np.eye(len(known), dtype=np.float32)
        return self._covariance - related.T @ np.linalg.solve(among, related)

    @cached_property
    def _covariance(self) -> Array:
        """(contexts, contexts): how much one line's sense says of another's."""
        links = self.graph.links.astype(np.float32).toarray()
        spread = linalg.inv(np.eye(len(links), dtype=np.float32) - np.float32(REACH) * links)
        return spread @ spread.T


class _Unknown:
    """The lines' covariance as answers come. Each takes off a vector's outer product.

    Only the vectors are kept, so an answer reads the matrix once and never writes it.
    """

    def __init__(self, covariance: Array, doubt: Array) -> None:
        self.first, self.doubt, self.told = covariance, doubt, covariance[:0]
        self.squares = (doubt @ np.square(covariance)).astype(float)
        self.variances = covariance.diagonal() + NOISE

    @property
    def gains(self) -> Array:
        """How much of all lines' variance, weighted by doubt, each line's answer would take off."""
        return self.squares / self.variances

    def answer(self, row: int) -> None:
        told = (self.first[row] - self.told[:, row] @ self.told) / np.sqrt(self.variances[row])
        weighted = self.doubt * told
        overlap = self.first @ weighted - (self.told @ weighted) @ self.told
        self.squares -= told * (2 * overlap - told * (weighted @ told))
        self.variances -= np.square(told)
        self.told = np.vstack([self.told, told])


def questions_to_check(labels: int) -> int:
    """Return how many questions so many labels may have come from, if some were skipped."""
    return 3 * labels + 10


def first_answers(rows: Array, senses: Array, order: list[int], choices: int) -> Array:
    """Return those of a word's first labelled `rows` that answer the questions in `order`.

    Labels come back from other tools with no mark. They are answers if most are on the first
    questions, and leave at most half of those out. Labels of several `senses` may leave out more,
    since they were not picked for their sense. `choices` is how many lines could be labelled.
    """
    places = np.flatnonzero(np.isin(order, rows)) + 1
    counts = np.arange(1, len(places) + 1)
    are_early = 2 * counts >= places
    if np.ptp(senses):
        are_early |= (places / choices) ** counts < CHANCE
    count = counts[are_early & (2 * counts > len(rows))].max(initial=0)
    return np.array(order, np.int64)[places[:count] - 1]
