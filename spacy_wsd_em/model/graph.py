"""A graph that links each context to its nearest neighbours."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import linalg, sparse

from ..arrays import Array, one_hot
from .contexts import Contexts
from .k_means import cluster_axes
from .view import View

NEIGHBOURS = 15
RANK_DECAY = 0.7  # the link to the nth nearest has the strength n ** -RANK_DECAY
FAINT = 0.01  # the strength of a link that only keeps the graph in one piece
RESTARTS = 10  # of k-means, where only one number of clusters is tried
# Two contexts are copies, or fill one template, above these shares of the highest similarity:
ALIKE, TWIN = 0.6, 0.4  # by all views, and by the counted ones
_BLOCK = 2000  # rows of similarities held at once
_FAR = 1e9  # a context's distance from itself
_SPARE_BITS = 2**29 - 1  # of a float64 that was a float32


class Graph:
    def __init__(
        self, contexts: Contexts, *, is_close: bool = False, sides: Array | None = None
    ) -> None:
        """Clusters need broad topics. A close graph trusts shared words and forms more.

        With `sides`, each context has neighbours on both of them, in proportion to their sizes.
        """
        self.contexts, self.size, self.is_close = contexts, contexts.size, is_close
        self.sides = sides
        self._is_small = self.size <= _BLOCK  # then all similarities are worked out once, and kept

    @cached_property
    def for_answers(self) -> Graph:
        """The graph that questions are chosen on, and that their answers spread along."""
        return Graph(self.contexts, is_close=True)

    def of(self, rows: Array, sides: Array | None = None) -> Graph:
        """Return the graph of some contexts, which are compared just as they are here."""
        part = Graph(self.contexts.take(rows), is_close=self.is_close, sides=sides)
        if self._is_small:
            part._whole = self._whole.take(rows, 0).take(rows, 1)
        else:
            part._dense, part._counted = self._dense[rows], self._counted[rows]
        return part

    @property
    def same_sense(self) -> float:
        """The likeness above which two clusters are one sense."""
        return min((view.same_sense for view in self.contexts.views), default=0)

    @cached_property
    def twins(self) -> Array:
        """For each context, the first of those that are nearly the same as it."""
        nearest, similarities = self._nearest
        rows, ranks = np.nonzero(
            similarities > ALIKE * sum(v.graph_share for v in self.contexts.views)
        )
        others, firsts = nearest[rows, ranks], np.arange(self.size)
        if len(rows) and self.contexts.counted:
            # Vectors say only that two are on one topic. Twins have the same words.
            shared = similarities[rows, ranks] - np.vecdot(self._dense[rows], self._dense[others])
            are_twins = shared > TWIN * sum(view.graph_share for view in self.contexts.counted)
            pairs = np.array([rows[are_twins], others[are_twins]])
            np.minimum.at(firsts, pairs.ravel(), pairs[::-1].ravel())
        return firsts[firsts[firsts]]

    @cached_property
    def _nearest(self) -> tuple[Array, Array]:
        """(contexts, neighbours): each one's nearest, in order, and its similarity to those."""
        count = max(1, min(NEIGHBOURS, self.size // 4))
        nearest, similarities = [], []
        for start in range(0, self.size, _BLOCK):
            distance = -self._similarity(slice(start, start + _BLOCK))
            np.fill_diagonal(distance[:, start:], _FAR)
            if self.sides is None:
                nearest.append(_smallest(distance, count))
            else:
                nearest.append(_smallest_by_side(distance, count, self.sides))
            similarities.append(-np.take_along_axis(distance, nearest[-1], 1))
        return np.concatenate(nearest), np.concatenate(similarities)

    @cached_property
    def links(self) -> sparse.csr_array:
        """(contexts, contexts): symmetric, and normalised by degree."""
        nearest, similarities = self._nearest
        size, count = nearest.shape
        # A faint chain joins the graph's islands, whose equal eigenvalues would hide one another.
        rows = np.append(np.arange(size).repeat(count), np.arange(size - 1))
        columns = np.append(nearest, np.arange(1, size))
        # An odd line has neighbours too, but its answer would say less of them.
        trust = similarities.clip(FAINT) if self.is_close else np.ones(nearest.shape)
        by_rank = np.arange(1, count + 1) ** -RANK_DECAY
        strengths = np.append(by_rank * trust / trust.mean(), np.full(size - 1, FAINT))
        rows, columns = np.append(rows, columns), np.append(columns, rows)
        scale = np.bincount(rows, strengths := np.append(strengths, strengths)) ** -0.5
        return sparse.csr_array((strengths * scale[rows] * scale[columns], (rows, columns)))

    def spread(self, votes: Array, reach: float, steps: int) -> Array:
        """Pass (senses, contexts) votes along the links, which carry the share `reach` of them."""
        spread = votes
        for _ in range(steps):
            spread = (1 - reach) * votes + reach * (spread @ self.links)
        return spread

    def embed(self, dimensions: int) -> Array:
        """Return (contexts, dimensions): the links' eigenvectors, smoothest first."""
        dimensions = min(dimensions, self.size)
        if self.size < max(200, 4 * dimensions):  # the dense solver is the faster here
            last = self.size - dimensions, self.size - 1
            axes = linalg.eigh(self.links.toarray(), subset_by_index=last)[1]
        else:
            start = np.random.default_rng(0).random(self.size)
            axes = sparse.linalg.eigsh(self.links, dimensions, which="LA", v0=start, tol=1e-5)[1]
        return axes[:, ::-1]

    def cluster(self, count: int) -> Array:
        """Return each context's cluster, by spectral clustering."""
        return cluster_axes(self.embed(count), RESTARTS)

    def likeness(self, clusters: Array) -> Array:
        """Return (clusters, clusters): the mean similarity of two contexts, one from each."""
        members = one_hot(clusters, clusters.max() + 1)
        sizes = members.sum(axis=1)
        totals = self._summed(members) @ members.T
        return totals / np.maximum(np.outer(sizes, sizes) - np.diag(sizes), 1)

    def excess_likeness(self, rows: Array) -> float:
        """Return how much more alike these contexts are than any two, in standard deviations."""
        rows = rows[:_BLOCK]
        usual = self._summed(np.ones(self.size, np.float32)) / (self.size - 1)
        excess = self._similarity(rows) - usual[rows, None] - usual + usual.mean()
        excess[np.arange(len(rows)), rows] = np.nan
        return float(np.nanmean(excess[:, rows]) / (np.nanstd(excess) + 1e-9))

    def _similarity(self, rows: Array | slice) -> Array:
        """Return (rows, contexts)."""
        if self._is_small:
            return self._whole[rows]
        overlap = (self._counted[rows] @ self._counted.T).toarray()
        return self._dense[rows] @ self._dense.T + overlap

    def _summed(self, weights: Array) -> Array:
        """Return `weights` times the similarities, without each context's to itself."""
        if self._is_small:
            return weights @ self._whole - weights * self._whole.diagonal()
        parts = self._dense, self._counted
        return np.add(*(weights @ x @ x.T - weights * (x * x).sum(axis=1) for x in parts))

    @cached_property
    def _whole(self) -> Array:
        # Without the features that occur once, the rest are few enough for a dense product.
        shared = self._counted[:, np.flatnonzero(np.bincount(self._counted.indices) > 1)]
        return self._dense @ self._dense.T + shared @ shared.toarray("F").T

    @cached_property
    def _dense(self) -> Array:
        contexts = self.contexts.for_clusters
        parts = [v.graph_rows(contexts, self.is_close) * self._length(v) for v in contexts.dense]
        return np.hstack([np.zeros((self.size, 0), np.float32), *parts])

    @cached_property
    def _counted(self) -> sparse.csr_array:
        contexts = self.contexts.for_clusters
        parts = [v.graph_rows(contexts, self._length(v)) for v in contexts.counted]
        return sparse.hstack(parts or [sparse.csr_array((self.size, 0), dtype=np.float32)], "csr")

    def _length(self, view: View[Any]) -> float:
        """Return the length of the view's rows, at which their products have its share."""
        return (view.graph_share * (view.close_boost if self.is_close else 1)) ** 0.5


def _smallest(distance: Array, count: int) -> Array:
    """Return the columns of each row's smallest values, in order."""
    # Widening adds bits that can hold the column, and `argpartition` is three times as slow.
    packed = np.asarray(distance, np.float32).astype(np.float64)
    packed.view(np.int64)[:] |= np.arange(distance.shape[1])
    packed.partition(count - 1)
    return np.sort(packed[:, :count]).view(np.int64) & _SPARE_BITS


def _smallest_by_side(distance: Array, count: int, sides: Array) -> Array:
    """Like `_smallest`, but by each column's rank on its own side, as a share of that side."""
    halves = np.flatnonzero(sides), np.flatnonzero(~sides)
    nearest = [own[_smallest(distance[:, own], min(count, len(own)))] for own in halves]
    shares = [(np.arange(min(count, len(own))) + 0.5) / len(own) for own in halves]
    return np.hstack(nearest)[:, np.concatenate(shares).argsort(kind="stable")[:count]]
