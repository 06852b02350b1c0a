"""The local view: the form, the terms at ±1 and ±2, the form with each neighbour, their tags."""

import numpy as np

from ...arrays import Array, mix
from ...model.contexts import Features
from ...model.view import CountedView
from ...settings import Settings
from ..occurrences import Occurrences

_NEIGHBOURS = slice(2, 4)  # the places at -1 and +1
_SLOT_SALTS = np.arange(10, 19, dtype=np.uint64)  # five places, two pairs and two tags


class LocalView(CountedView):
    name = "local"
    graph_share = 0.1
    is_evidence = False  # it also fires on the edges of a lone word
    is_positional = True

    def weight(self, settings: Settings) -> float:
        return settings.local_weight

    def form_keys(self, forms: Array) -> Array:
        return mix(forms, int(_SLOT_SALTS[0]))

    def matrix(self, occurrences: Occurrences) -> Features:
        around, (places, inside) = occurrences.surroundings, occurrences.slots
        tokens = around.tokens
        terms = around.terms[tokens.type_ids[places]] * inside
        terms[:, 0] = occurrences.forms
        pairs = mix(terms[:, :1], 0) ^ terms[:, _NEIGHBOURS]
        tags = (tokens.pos[places] * inside)[:, _NEIGHBOURS]
        keys = mix(np.hstack([terms, pairs, tags]), _SLOT_SALTS)
        present = np.ones(keys.shape, bool)
        present[:, -2:] = tags > 0
        rows = np.nonzero(present)[0]
        sources = np.hstack([places, places[:, _NEIGHBOURS], places[:, _NEIGHBOURS]])[present]
        return Features(rows, keys[present], np.ones(len(rows), np.float32), sources)
