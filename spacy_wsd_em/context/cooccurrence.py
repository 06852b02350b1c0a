"""Word vectors that are learned from co-occurrence."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array, unit_rows
from .tokens import SENTENCE, Tokens
from .vectors import COMMON_WORDS, centre

REACH = 10  # words further apart than this do not co-occur
BASIS_WORDS = 10_000  # the words whose rows the SVD is fitted to
FAMILY_LETTERS = 6  # about a Croatian stem
OFFSETS = np.array([-2, -1, 1, 2])  # of the tokens that narrow vectors are learned from
CODES = 2**13  # that those tokens are hashed to
NARROW_DIMENSIONS = 32


def learn_vectors(
    words: Sequence[str], text: Array, sentences: Array, dimensions: int
) -> Array | None:
    """Return the positive PMI of nearby words, reduced by SVD; or None for too short a text.

    `words` are ordered by frequency, `text` indexes them, and `sentences` numbers each token.
    """
    return _reduced(words, _cooccurrences(text, sentences, len(words)), dimensions)


def neighbour_codes(tokens: Tokens, positions: Array) -> Array:
    """Return (positions, offsets): a small hash of the lemma at each offset, or 0 for none."""
    starts, ends = tokens.unit_spans(positions, SENTENCE)
    places = positions[:, None] + OFFSETS
    keys = np.where(tokens.types["has_digit"], tokens.types["masked"], tokens.types["lemma"])
    codes = (keys % np.uint64(CODES - 1)).astype(np.uint16) + np.uint16(1)
    inside = (places >= starts[:, None]) & (places < ends[:, None])
    return codes[tokens.type_ids.take(places, mode="clip")] * inside


def learn_narrow(words: Sequence[str], text: Array, codes: Array) -> Array | None:
    """Like `learn_vectors`, by the `neighbour_codes` of each token. These show kind, not topic."""
    blocks = [
        sparse.csr_array(
            (np.full(len(text), 1 / abs(offset), np.float32), (text, column)), (len(words), CODES)
        )
        for offset, column in zip(OFFSETS, codes.T, strict=True)
    ]
    return _reduced(words, sparse.hstack(blocks, format="csr"), NARROW_DIMENSIONS)


def _reduced(words: Sequence[str], counts: sparse.csr_array, dimensions: int) -> Array | None:
    dimensions = min(dimensions, len(words) // 4)
    if dimensions < 2 or not counts.nnz:
        return None
    # Words that begin alike pool their counts, which helps rare and wrongly lemmatized ones.
    _, family = np.unique([word[:FAMILY_LETTERS] for word in words], return_inverse=True)
    members = sparse.csr_array((np.ones(len(words), np.float32), (family, np.arange(len(words)))))
    own, pooled = _positive_pmi(counts), _positive_pmi(members @ counts)
    basis = _principal_axes(own[:BASIS_WORDS], dimensions)
    return centre(unit_rows(own @ basis) + unit_rows(pooled @ basis)[family])[0]


def _cooccurrences(text: Array, sentences: Array, size: int) -> sparse.csr_array:
    counts = sparse.csr_array((size, size), dtype=np.float32)
    for distance in range(1, REACH + 1):
        together = sentences[distance:] == sentences[:-distance]
        pairs = text[:-distance][together], text[distance:][together]
        weights = np.full(len(pairs[0]), distance**-0.4, np.float32)
        counts += sparse.csr_array((weights, pairs), (size, size))
    return (counts + counts.T).tocsr()[:, :COMMON_WORDS]


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    pmi = counts.copy()
    # The power keeps rare contexts from looking more telling than they are.
    contexts = counts.sum(axis=0) ** 0.75
    expected = counts.sum(axis=1).repeat(np.diff(counts.indptr))
    expected *= (contexts / contexts.sum())[counts.indices]
    pmi.data = np.maximum(np.log(counts.data / expected), 0)
    pmi.eliminate_zeros()
    return pmi


def _principal_axes(matrix: sparse.csr_array, dimensions: int) -> Array:
    """Return (columns, dimensions) by SVD. Its seed is fixed, so all models get the same."""
    _, strengths, axes = randomized_svd(
        matrix, dimensions, n_oversamples=16, n_iter=3, transpose=False, random_state=0
    )
    damping = np.maximum(strengths, strengths[0] * 1e-3 + 1e-9) ** -0.3
    return np.ascontiguousarray(axes.T * damping, np.float32)
