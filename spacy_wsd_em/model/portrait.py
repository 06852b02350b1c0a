"""The words by which a person recognises a sense."""

from collections.abc import Callable, Mapping

import numpy as np

from ..arrays import Array, mix
from .near_duplicates import MIN_SENTENCES as MIN_SENTENCES

TELLING_WORDS = 10
COLLOCATIONS = 6
COMMON_WORD_WEIGHT = 0.4  # of the corpus's commonest word; it rises to 1 down the list
_CELL_BITS = np.uint64(2**30 - 1)  # of a sighting; the others hold a hash of its sentence


def count_by_sense(keys: Array, senses: Array, sentences: Array, size: int) -> tuple[Array, Array]:
    """Return the keys that are in enough sentences, and (senses, keys): in how many each is.

    The three arrays have an entry for each sighting of a key.
    """
    keys, columns = np.unique(keys, return_inverse=True)
    hashes = mix(sentences, 0) & ~_CELL_BITS

    def count_distinct(cells: Array, length: int) -> Array:
        sightings = np.sort(hashes | cells.astype(np.uint64))
        distinct = sightings[np.diff(sightings, prepend=~sightings[:1]) != 0]
        return np.bincount((distinct & _CELL_BITS).view(np.int64), minlength=length)

    is_common = count_distinct(columns, len(keys)) >= MIN_SENTENCES
    counts = count_distinct(senses * len(keys) + columns, size * len(keys))
    return keys[is_common], counts.reshape(size, len(keys))[:, is_common]


def telling_words(
    keys: Array, counts: Array, sizes: Array, spell: Callable[[int], str], ranks: Mapping[int, int]
) -> list[list[str]]:
    """Return the words that are most over-represented in each sense's contexts.

    `sizes` are the senses' numbers of contexts, and `ranks` those of the corpus's commonest words.
    """
    scores = counts
    if np.count_nonzero(sizes) > 1:
        shares = sizes[:, None] / max(sizes.sum(), 1)
        expected = counts.sum(axis=0) * shares
        scores = (counts - expected) / np.sqrt(expected * (1 - shares) + 1)
    lists = []
    # A word that a sense has only once would give away that one line.
    for row in np.where(counts > 1, scores, 0):
        top = np.argsort(-row, kind="stable")[: 3 * TELLING_WORDS]
        ranked = [
            (-score * _commonness_weight(key, ranks), key)
            for key, score in zip(keys[top].tolist(), row[top].tolist(), strict=True)
            if score > 0
        ]
        lists.append([spell(key) for _, key in sorted(ranked)[:TELLING_WORDS]])
    return lists


def _commonness_weight(key: int, ranks: Mapping[int, int]) -> float:
    return min(1, COMMON_WORD_WEIGHT + ranks[key] / len(ranks)) if key in ranks else 1
