"""The vectors view: the mean of the window's word vectors, weighted by distance and rarity."""

import numpy as np

from ...arrays import Array, unit_rows, weighted_sums
from ...model.sense_model import Lexicon
from ...model.view import DenseView
from ...settings import Settings
from ..occurrences import Occurrences


class VectorsView(DenseView):
    name = "vectors"
    graph_share, close_boost = 1.0, 0.5  # one topic holds several senses
    shows_topic = True
    gloss_temperature, described_temper = 0.2, 0.7

    def weight(self, settings: Settings) -> float:
        return settings.vectors_weight

    def is_available(self, lexicon: Lexicon) -> bool:
        return lexicon.vectors is not None  # a very short text gives none

    def width(self, lexicon: Lexicon) -> int:
        return lexicon.vectors.table.shape[1] if lexicon.vectors else 0

    def matrix(self, occurrences: Occurrences) -> Array:
        return unit_rows(_sums(occurrences, occurrences.window[0].rows, len(occurrences)))

    def parts(self, occurrence: Occurrences) -> tuple[Array, Array]:
        tokens = occurrence.window[0].tokens
        terms = _sums(occurrence, np.arange(len(tokens)), len(tokens))
        return tokens, terms / max(np.linalg.norm(terms.sum(axis=0)), 1e-9)


def _sums(occurrences: Occurrences, rows: Array, size: int) -> Array:
    """Return (size, dimensions): the windows' weighted vectors, each added to one of `rows`."""
    around, (window, weights) = occurrences.surroundings, occurrences.window
    vectors = around.lexicon.vectors
    assert vectors is not None
    words = around.vector_rows[around.tokens.type_ids[window.tokens]]
    known = words >= 0
    words, starts = words[known], rows[known].searchsorted(np.arange(size + 1))
    shares = weights[known] * vectors.rarity[words]
    return weighted_sums(vectors.table, words, shares, starts)
