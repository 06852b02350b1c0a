"""What all words' vectors have in common, which says nothing of any one word's change."""

from collections.abc import Iterable

import numpy as np

from ..arrays import Array
from .change import sums_by

SHARED_AXES = 3  # at most, however many groups there are
FEWEST_WORDS = 20  # a shift that fewer words share may well be a change of their own
EVENNESS = 0.1  # of the mean variance, added to each dimension's, so that an idle one stays small


class CommonGround:
    """The spread of a word's occurrences, and the shift of style and topic between the groups."""

    def __init__(self, words: Iterable[tuple[Array, Array]], size: int) -> None:
        """`words` has each word's vectors and their groups, of which there are `size`."""
        self.count, self.shifts, variances = 0, np.zeros((size, 1)), np.full(1, 1e-12)
        for vectors, groups in words:
            self.count += 1
            self.shifts = self.shifts + sums_by(groups, centred := _centred(vectors), size)
            variances = variances + centred.var(axis=0, ddof=1)
        self.scale = (variances + EVENNESS * variances.mean()) ** -0.5
        self.scale /= np.sqrt(np.square(self.scale) @ variances / self.count)
        axes = np.linalg.svd(self.shifts * self.scale, full_matrices=False).U
        self.contrasts = axes[:, : min(size - 1, SHARED_AXES)]

    def own_part(self, vectors: Array, groups: Array) -> Array:
        """Return a word's vectors in units of the usual spread, less the way that others shift."""
        centred = _centred(vectors)
        vectors = centred * self.scale
        if self.count < FEWEST_WORDS:
            return vectors
        others = (self.shifts - sums_by(groups, centred, len(self.shifts))) * self.scale
        axes = np.linalg.qr(others.T @ self.contrasts).Q
        return vectors - vectors @ axes @ axes.T


def _centred(vectors: Array) -> Array:
    return vectors - vectors.mean(axis=0, dtype=float)
