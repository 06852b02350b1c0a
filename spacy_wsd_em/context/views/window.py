"""The window view: the content words around the target. It is the only view of both papers."""

import numpy as np

from ...model.contexts import Features
from ...model.view import CountedView
from ...settings import Settings
from ..occurrences import Occurrences

SALT = 1  # each view has hashes of its own


class WindowView(CountedView):
    name = "window"
    graph_share = 0.3
    scores_unseen = True

    def weight(self, settings: Settings) -> float:
        return settings.window_weight

    def matrix(self, occurrences: Occurrences) -> Features:
        around, (window, weights) = occurrences.surroundings, occurrences.window
        keys = around.feature_keys(window.tokens, SALT)
        features = Features(window.rows, keys, weights, window.tokens)
        return _once(features) if around.settings.count_once else features


def _once(features: Features) -> Features:
    """Keep each word once in each context, at its highest weight."""
    features = features.select(np.lexsort((-features.values, features.keys, features.rows)))
    first = np.ones(len(features.rows), bool)
    first[1:] = (np.diff(features.keys) != 0) | (np.diff(features.rows) != 0)
    return features.select(first)
