"""The near view: the closest words on each side, stop words included."""

import numpy as np

from ...model.contexts import Features
from ...model.view import CountedView
from ...settings import Settings
from ..occurrences import Occurrences

SIZE = 4  # words on each side
SALT = 2  # each view has hashes of its own


class NearView(CountedView):
    name = "near"
    graph_share = 0.15
    is_positional = True

    def weight(self, settings: Settings) -> float:
        return settings.near_weight

    def matrix(self, occurrences: Occurrences) -> Features:
        around = occurrences.surroundings
        near = around.words.window(occurrences.spans, occurrences.sentences, SIZE)
        closeness = np.reciprocal(near.distances, dtype=np.float32)
        return Features(near.rows, around.feature_keys(near.tokens, SALT), closeness, near.tokens)
