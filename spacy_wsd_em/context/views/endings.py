"""The endings view: the last letters of the target and of its neighbours, which show grammar."""

import numpy as np

from ...arrays import mix
from ...model.contexts import Features
from ...model.view import CountedView
from ...settings import Settings
from ..occurrences import Occurrences

BESIDE_LOCAL = 0.6  # its weight by default
_SLOT_SALTS = np.arange(20, 25, dtype=np.uint64) << np.uint64(32)


class EndingsView(CountedView):
    name = "endings"
    graph_share = 0  # clusters would follow case and tense
    is_evidence = False
    is_positional = True

    def weight(self, settings: Settings) -> float:
        weight = settings.endings_weight
        return BESIDE_LOCAL * settings.local_weight if weight is None else weight

    def matrix(self, occurrences: Occurrences) -> Features:
        places, inside = occurrences.slots
        endings = occurrences.surroundings.tokens.column("ending", places) * inside
        rows, slots = np.nonzero(endings)
        keys = mix(endings[rows, slots].astype(np.uint64), _SLOT_SALTS[slots])
        return Features(rows, keys, np.ones(len(rows), np.float32), places[rows, slots])
