"""How far a word's occurrences in some groups are apart, with the document as the unit.

It is a weighted analysis of variance over the documents' mean vectors. A document's weight grows
with its occurrences only as far as those are independent of each other.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist

from ..arrays import Array

# A sense that replaces another then adds a third or so of what it moves the vectors. With
# much more, words of one sense could never rank high.
SENSE_WEIGHT = 0.05
_TINY = 1e-12


def sums_by(owners: Array, values: Array, size: int) -> Array:
    """Return (size, dimensions): the sum of each owner's rows.

    If `owners` is (rows, n), every row is added to n sums.
    """
    starts = np.arange(len(values) + 1) * (owners.size // len(values))
    ones = np.ones(owners.size, values.dtype)
    return sparse.csc_array((ones, owners.ravel(), starts), (size, len(values))) @ values


def by_document(vectors: Array, owners: Array) -> tuple[Array, float, float]:
    """Return the documents' means, the variance within one, and two occurrences' correlation there.

    `owners` numbers the documents from 0, with none empty.
    """
    sizes = np.bincount(owners)
    means = sums_by(owners, vectors, len(sizes)) / sizes[:, None]
    within = np.square(vectors - means[owners]).sum() / max(len(vectors) - len(sizes), 1)
    between = sizes @ np.square(means - vectors.mean(axis=0)).sum(axis=1)
    shared = _component(between, within, sizes)
    return means, within, shared / max(shared + within, _TINY)


@dataclass
class Documents:
    """The documents in which one word occurs."""

    vectors: Array  # (documents, dimensions), less their weighted mean
    weights: Array
    groups: Array  # numbered from 0, with none empty
    owners: Array  # each occurrence's document
    least_noise: float  # a weighted document's variance, if all documents were alike

    @staticmethod
    def of(vectors: Array, documents: Array, groups: Array) -> Documents:
        """Pool some occurrences. The two other arrays have the document and the group of each."""
        _, first, owners, sizes = np.unique(documents, True, True, True)
        means, within, correlation = by_document(vectors, owners)
        weights = sizes / (1 + (sizes - 1) * correlation)
        centred = means - weights @ means / weights.sum()
        return Documents(centred, weights, groups[first], owners, within * np.mean(weights / sizes))

    @cached_property
    def group_weights(self) -> Array:
        return np.bincount(self.groups, self.weights)

    @cached_property
    def means(self) -> Array:
        """(groups, dimensions)"""
        totals = self.group_weights
        sums = sums_by(self.groups, self.weights[:, None] * self.vectors, len(totals))
        return sums / totals[:, None]

    @cached_property
    def between(self) -> float:
        """The sum of squares between the groups."""
        return self.group_weights @ np.square(self.means).sum(axis=1)

    @cached_property
    def noise(self) -> float:
        """What chance adds to that, for each degree of freedom."""
        within = self.weights @ np.square(self.vectors).sum(axis=1) - self.between
        freedom = len(self.weights) - len(self.group_weights)
        return within / freedom if freedom else self.least_noise

    def squared_distance(self, noise: float) -> float:
        """Return that between two groups' means, on average, less what the `noise` adds."""
        return 2 * _component(self.between, noise, self.group_weights)

    def leanings(self, vectors: Array, first: int, second: int) -> Array:
        """Return where the occurrences lie on the way from one group to another, in deviations.

        Each is judged without its own document, or else any two groups would seem apart.
        """
        sides = (self.groups == second).astype(float) - (self.groups == first)
        others = self.group_weights[self.groups] - self.weights
        pulls = (sides * self.weights / np.where(others > 1e-6, others, np.inf))[:, None]
        ways = (
            self.means[second]
            - self.means[first]
            - pulls * (self.vectors - self.means[self.groups])
        )
        leanings = np.einsum("ij,ij->i", vectors - vectors.mean(axis=0), ways[self.owners])
        return (leanings - leanings.mean()) / max(leanings.std(), _TINY)

    def along(self, places: Array) -> float:
        """Return the sum of squares that a straight line over the groups' places explains."""
        totals = self.group_weights
        return np.square(totals * trend_line(totals, places) @ self.means).sum()


def size_of_change(kinds: Sequence[Documents]) -> float:
    """Return the distance between the groups, from a word's vectors and then any senses.

    Between two groups, the vectors' noise is the usual word's, which is their unit. With the word's
    own, a few varied occurrences would pass for noise, though such words are the ones that change.
    Each further group is another chance to differ, so the word's own then takes over.
    """
    vectors, *senses = kinds
    moved = sum(kind.squared_distance(kind.noise) for kind in senses)
    size = len(vectors.group_weights)
    noise = 1 + (vectors.noise - 1) * (size - 2) / size * (len(vectors.weights) > size)
    return float(np.sqrt(vectors.squared_distance(noise) + SENSE_WEIGHT * moved))


def trend_line(totals: Array, places: Array) -> Array:
    """Return the groups' places, centred and scaled to length 1 under the weights (..., groups)."""
    centred = places - (totals @ places / totals.sum(axis=-1))[..., None]
    return centred / np.sqrt(np.vecdot(totals, centred**2))[..., None]


def trend(kinds: Sequence[Documents], places: Array) -> float:
    """Return the part of the groups' difference that follows their order, from 0 to 1."""
    whole = sum(kind.between - (len(places) - 1) * kind.noise for kind in kinds)
    linear = sum(kind.along(places) - kind.noise for kind in kinds)
    return float(np.clip(linear / whole, 0, 1)) if whole > _TINY else 0.0


def most_apart(kinds: Sequence[Documents]) -> tuple[int, int]:
    """Return the two groups whose difference is the clearest, in their order."""
    first, second = np.triu_indices(len(totals := kinds[0].group_weights), 1)
    distances = sum(pdist(kind.means, "sqeuclidean") for kind in kinds)
    best = np.argmax(distances / (1 / totals[first] + 1 / totals[second]))
    return int(first[best]), int(second[best])


def _component(between: float, noise: float, weights: Array) -> float:
    """Return the variance of some classes' true means, from the squares between their observed."""
    spread = weights.sum() - np.square(weights).sum() / weights.sum()
    return max(between - (len(weights) - 1) * noise, 0) / max(spread, _TINY)
