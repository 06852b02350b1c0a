"""The two distributions of P(view | sense).

Responsibilities have the shape (senses, contexts). `fit` and `score` also take a leading axis
of restarts, so that all restarts share each pass over the data.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import scipy

from ..arrays import Array
from ..settings import Settings
from .contexts import Features

# Stands in for a probability of 0, whose log would turn sums into NaN.
TINY = np.float32(1e-30)
SHRINKAGE = 0.85  # of the covariance toward a sphere: there are few contexts for so many dimensions
IMAGINED_CONTEXTS = 6.0  # at the overall mean; they keep a rare sense's mean from being all noise


class Linear(NamedTuple):
    """log P(view | sense) = weights · view + bias, up to a term that all senses share."""

    weights: Array  # (senses, features)
    bias: Array  # (senses, 1)


class Multinomial:
    """A distribution over a counted view's features for each sense."""

    def __init__(self, features: Features, size: int, settings: Settings) -> None:
        self.settings = settings
        self.keys, columns = np.unique(features.keys, return_inverse=True)
        shape = size, len(self.keys)
        self.counts = scipy.sparse.csr_array((features.values, (features.rows, columns)), shape)
        by_words = settings.normalise_by == "words"
        self.lengths = self.counts.sum(axis=1) if by_words else np.ones(size, np.float32)
        # The m-estimate spreads m imagined words evenly over the vocabulary.
        spread = max(len(self.keys), 1) if settings.smoothing == "m-estimate" else 1
        self.pseudocount = np.float32(settings.smoothing_strength / spread)

    def fit(self, responsibilities: Array) -> Linear:
        """Biočić's equation 4.7; with smoothing, Toman and Ježek's equations 2 and 3."""
        totals = self._totals(responsibilities)
        probabilities = _times(self.counts.T, responsibilities)
        probabilities += self.pseudocount
        probabilities /= totals
        if self.settings.threshold:
            rare = probabilities <= self.settings.threshold
            probabilities = np.where(rare, self.pseudocount / totals, probabilities)
        probabilities += TINY
        return Linear(np.log(probabilities, out=probabilities), np.zeros_like(totals))

    def score(self, fitted: Linear) -> Array:
        return _times(self.counts, fitted.weights)

    def at_random(self, shape: tuple[int, ...], rng: np.random.Generator) -> Linear:
        odds = 1 - rng.random((*shape, len(self.keys)), np.float32)
        totals = odds.sum(axis=-1, keepdims=True)
        return Linear(np.log(odds / totals), np.zeros_like(totals))

    def log_unseen(self, responsibilities: Array) -> Array:
        """Return (senses, 1): what a word that no context held adds to the score."""
        totals = self._totals(responsibilities)
        if self.settings.unseen == "skip":
            return np.zeros_like(totals)
        return np.log(self.pseudocount / totals)

    def held_out_score(self, responsibilities: Array) -> Array:
        """Score each context under counts that leave it out."""
        rows, columns, values, by_row = self._repeated_features
        counts = _times(self.counts.T, responsibilities).take(columns, axis=1)
        counts -= responsibilities.take(rows, axis=1) * values
        np.maximum(counts, 0, out=counts)
        totals = self._totals(responsibilities) - responsibilities * self.lengths
        totals = np.maximum(totals, self.pseudocount)
        seen = counts.sum(axis=0) > 1e-4
        smoothed = self.settings.unseen == "smooth"
        scored = self.counts.sum(axis=1) if smoothed else by_row @ seen.astype(np.float32)
        gains = _times(by_row, np.log1p(counts / self.pseudocount))
        return gains + scored * np.log(self.pseudocount / totals)

    def _totals(self, responsibilities: Array) -> Array:
        imagined = self.pseudocount * np.float32(len(self.keys))
        return (responsibilities @ self.lengths + imagined + TINY)[..., None]

    @cached_property
    def _repeated_features(self) -> tuple[Array, Array, Array, scipy.sparse.csr_array]:
        # Most features occur once, and vanish with their context.
        cells = self.counts.tocoo()
        repeated = np.bincount(cells.col)[cells.col] > 1
        rows, columns, values = cells.row[repeated], cells.col[repeated], cells.data[repeated]
        shape = self.counts.shape[0], len(rows)
        return (
            rows,
            columns,
            values,
            scipy.sparse.csr_array((values, (rows, np.arange(len(rows)))), shape),
        )


class Gaussian:
    """One mean for each sense, and a covariance that all share.

    The covariance is that of all contexts, shrunk toward a sphere. It needs no labels, so raw
    text improves it, and EM solves for it only once.
    """

    def __init__(
        self,
        vectors: Array,
        shrinkage: float = SHRINKAGE,
        imagined_contexts: float = IMAGINED_CONTEXTS,
    ) -> None:
        self.mean = vectors.mean(axis=0)
        self.centred = x = vectors - self.mean
        size, dimensions = x.shape
        self.imagined_contexts = np.float32(imagined_contexts)
        self.slope = np.float32((1 - shrinkage) / size)
        # The vectors have length 1, which gives a few contexts a variance to fall back on.
        variance = (float(np.square(x).sum()) + 1) / (size * dimensions)
        gram = self.slope * (x @ x.T if size < dimensions else x.T @ x)
        gram[np.diag_indices_from(gram)] += shrinkage * variance
        factor = scipy.linalg.cho_factor(gram)
        # centred · covariance⁻¹, solved on whichever side is smaller
        self.solved = (
            scipy.linalg.cho_solve(factor, x)
            if size < dimensions
            else scipy.linalg.cho_solve(factor, x.T).T
        )
        self.distances = np.einsum("ij,ij->i", self.solved, x)

    def fit(self, responsibilities: Array) -> Linear:
        shares = responsibilities / self._totals(responsibilities)
        weights = shares @ self.solved
        midpoints = shares @ self.centred / 2 + self.mean
        return Linear(weights, -(weights * midpoints).sum(axis=-1, keepdims=True))

    def score(self, fitted: Linear) -> Array:
        return fitted.weights @ (self.centred + self.mean).T + fitted.bias

    def held_out_score(self, responsibilities: Array) -> Array:
        """Score each context under means and a covariance that leave it out."""
        own, sums = responsibilities, responsibilities @ self.centred
        solved_sums = responsibilities @ self.solved
        products = solved_sums @ self.centred.T
        squares = (solved_sums * sums).sum(axis=1, keepdims=True)
        squares = squares - 2 * own * products + own**2 * self.distances
        products -= own * self.distances
        # Sherman–Morrison takes the context out of the covariance.
        inflation = 1 / (1 - self.slope * self.distances)
        squares += self.slope * inflation * products**2
        totals = self._totals(responsibilities) - own
        return inflation * products / totals - squares / (2 * totals**2)

    def _totals(self, responsibilities: Array) -> Array:
        return responsibilities.sum(axis=-1, keepdims=True) + self.imagined_contexts


def _times(matrix: scipy.sparse.sparray, vectors: Array) -> Array:
    """Return matrix · vector for each vector along the last axis."""
    *leading, length = vectors.shape
    flat = vectors.reshape(int(np.prod(leading)), length)
    return np.ascontiguousarray((matrix @ flat.T).T).reshape(*leading, matrix.shape[0])
