"""Keep enough uses of a rare sense in the sample of a word that has very many."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Array, groups
from ...context.occurrences import Occurrences, Surroundings
from ...context.tokens import Spans
from ...context.views.vectors import VectorsView
from ...model.rare import FEWEST_WORDS, rare_groups
from ...settings import Settings
from .lexicon import LexiconFor
from .spool import Chunk

POOL = 10  # times `max_contexts`: the occurrences among which rare senses are looked for
MOST_POOLED = 500_000  # occurrences of all words together
PROBES = 60
RARE_SHARE = 0.015  # of the sample, which a rare sense gets at least


def pool_size(words: int, settings: Settings) -> int:
    """Return how many occurrences to draw for each of this many named words."""
    return max(
        settings.max_contexts, min(POOL * settings.max_contexts, MOST_POOLED // max(words, 1))
    )


def top_up(
    rows: Array,
    chunks: Sequence[Chunk],
    lexicon_for: LexiconFor,
    settings: Settings,
) -> None:
    """Lower the ranks of some rare senses' SPOOLED rows, which are by word and by rank."""
    sizes = np.bincount(rows["word"])
    crowded = np.flatnonzero(sizes[rows["word"]] > settings.max_contexts)
    if not len(crowded):
        return
    parts, order = [], rows["chunk"][crowded].argsort(kind="stable")
    for number, index in groups(rows["chunk"][crowded]):
        chunk, own = chunks[number], rows[crowded[index]]
        spans = Spans(own["start"].astype(np.int64), own["end"].astype(np.int64))
        around = Surroundings(chunk.tokens(), spans, settings, lexicon_for(chunk))
        occurrences = Occurrences(around, spans, list, training=True)
        sizes = np.bincount(occurrences.window[0].rows, minlength=len(own))
        parts.append(VectorsView().matrix(occurrences) * (sizes >= FEWEST_WORDS)[:, None])
    vectors = np.concatenate(parts)[order.argsort()]
    for _, index in groups(rows["word"][crowded]):
        for members in rare_groups(vectors[index], np.zeros(len(index), np.int64), PROBES):
            kept = crowded[index[members[: round(RARE_SHARE * settings.max_contexts)]]]
            rows["rank"][kept] //= np.uint64(2**32)
