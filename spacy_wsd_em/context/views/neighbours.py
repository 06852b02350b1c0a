"""The neighbours view: what kind of word stands just before the target, and what kind after."""

import numpy as np

from ...arrays import Array, unit_rows, weighted_sums
from ...model.sense_model import Lexicon
from ...model.view import DenseView
from ...settings import Settings
from ..occurrences import Occurrences

BESIDE_VECTORS = 0.4  # its weight by default
SIZE = 2  # content words on each side


class NeighboursView(DenseView):
    name = "neighbours"
    graph_share = 0  # clusters would follow syntax

    def weight(self, settings: Settings) -> float:
        weight = settings.neighbours_weight
        return BESIDE_VECTORS * settings.vectors_weight if weight is None else weight

    def is_available(self, lexicon: Lexicon) -> bool:
        return lexicon.vectors is not None and lexicon.vectors.narrow.size > 0

    def width(self, lexicon: Lexicon) -> int:
        return 2 * lexicon.vectors.narrow.shape[1] if lexicon.vectors else 0

    def matrix(self, occurrences: Occurrences) -> Array:
        rows, sides, _, words, weights = _entries(occurrences)
        table, size = _table(occurrences), len(occurrences)
        # A window's entries are in the order of the text, so these rows are sorted.
        starts = (2 * rows + sides).searchsorted(np.arange(2 * size + 1))
        sums = weighted_sums(table, words, weights, starts)
        return unit_rows(sums.reshape(size, -1))

    def parts(self, occurrence: Occurrences) -> tuple[Array, Array]:
        _, sides, tokens, words, weights = _entries(occurrence)
        table = _table(occurrence)
        terms: Array = np.zeros((len(tokens), 2, table.shape[1]))
        terms[np.arange(len(tokens)), sides] = table[words] * weights[:, None]
        terms = terms.reshape(len(tokens), 2 * table.shape[1])
        return tokens, terms / (np.linalg.norm(terms.sum(axis=0)) + 1e-9)


def _table(occurrences: Occurrences) -> Array:
    vectors = occurrences.surroundings.lexicon.vectors
    assert vectors is not None
    return vectors.narrow


def _entries(occurrences: Occurrences) -> tuple[Array, ...]:
    """Return each neighbour's occurrence, side, token, row among the vectors, and weight."""
    around, (window, _) = occurrences.surroundings, occurrences.window
    window = window.select(np.flatnonzero(window.distances <= SIZE))
    words = around.vector_rows[around.tokens.type_ids[window.tokens]]
    rows, tokens, distances = window.select(words >= 0)
    sides = (tokens > occurrences.spans.starts[rows]).astype(np.int64)
    return rows, sides, tokens, words[words >= 0], distances.astype(np.float32) ** -2
