"""Word vectors that come from a spaCy vocabulary."""

import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.vocab import Vocab
from thinc.util import to_numpy

from ..arrays import Array, find, unit_rows
from ..model.sense_model import Lexicon, WordVectors, no_narrow
from .tokens import word_keys

COMMON_WORDS = 20_000  # the most frequent words, which stand for the language


def centre(table: Array, mean: Array | None = None) -> tuple[Array, Array]:
    """Return the rows at length 1, less the mean that all words share; and that mean."""
    table = unit_rows(table)
    if mean is None:
        mean = table[:COMMON_WORDS].mean(axis=0) if len(table) else table.sum(axis=0)
    return unit_rows((table - mean) * table.any(axis=1, keepdims=True)), mean


def fingerprint(vocab: Vocab) -> str | None:
    """Return a description that identifies a vocabulary's vectors, or None if it has none."""
    vectors = vocab.vectors
    if not vectors.size:
        return None
    checksum = zlib.crc32(to_numpy(vectors.data[:64]).tobytes())
    return f"{vectors.mode} vectors of shape {tuple(vectors.shape)}, checksum {checksum:08x}"


def look_up_vectors(vocab: Vocab, words: Sequence[str]) -> Array:
    """Return the vocabulary's vector for each word, or zeros. Floret has one for any word."""
    vectors = vocab.vectors
    if vectors.mode == "floret" and words:
        return to_numpy(vectors.get_batch(list(words)))
    rows = np.array([vectors.find(key=word) for word in words], np.int64)
    return to_numpy(vectors.data[rows]) * (rows >= 0)[:, None]


def with_vectors(lexicon: Lexicon, vocab: Vocab, lemmas: Iterable[str]) -> Lexicon:
    """Return a lexicon that has these lemmas' vectors.

    Of a pipeline's vectors a model keeps only the rarities and the mean, so they are looked up.
    """
    if not lexicon.pipeline_vectors or (kept := lexicon.vectors) is None:
        return lexicon
    words = list(lemmas)
    keys, first = np.unique(word_keys(words), return_index=True)
    table = centre(look_up_vectors(vocab, [words[i] for i in first]), kept.table[0])[0]
    unknown_rarity = kept.rarity.max() if len(kept.keys) else np.float32(1)
    rarity = np.append(kept.rarity, unknown_rarity)[find(kept.keys, keys)]
    return replace(lexicon, vectors=WordVectors(keys, rarity, table, no_narrow(keys)))
