"""A small tagger: what a token's neighbours say of its part of speech, in Shtokavian text."""

import numpy as np

from ..arrays import Array, find, is_among, mix, offsets
from .tokens import CAPITALISED, LAST_LETTER, SENTENCE, SYMBOL, WORD, Tokens, ending_of, word_keys

A_COPULA, A_FULL_VERB = 1, 2  # bits
NEAR = 2  # tokens
_A_NAME = 1  # in place of a hash
_VOWELS = np.array(list(map(ord, "aeio")), np.uint32)
_INFINITIVES = np.array([ending_of("ti"), ending_of("ći")], np.uint32)
[_COPULA] = word_keys(["biti"])
_CONJUNCTIONS = word_keys("da jer što koji ako kad kada dok ali kako nego pa".split())


def clue_keys(tokens: Tokens, positions: Array, stop_keys: Array) -> Array:
    """Return (clues, positions): hashes of the grammar around each token."""
    own = tokens.column("ending", positions) & LAST_LETTER
    starts, ends = tokens.unit_spans(positions, SENTENCE)
    places = positions + np.array([[-1], [1], [-2], [2]])
    # Each neighbour is described in four ways, from the finest to the coarsest.
    used, index = np.unique(tokens.type_ids.take(places, mode="clip"), return_inverse=True)
    types, index = tokens.types[used], index.reshape(places.shape)
    described = _described(types, stop_keys)[:, index]
    described[:3, (types["kind"] == CAPITALISED)[index] & (places > starts)] = _A_NAME
    lemmas, endings, classes, letters = described * ((places >= starts) & (places < ends))
    keys = np.vstack(
        [
            other_verbs(tokens, positions),
            letters[:2],
            classes[:2],
            endings,
            lemmas[:2],
            mix(letters[:2], 0) ^ own,  # agreement
            mix(classes[:2], 0) ^ own,
            mix(classes[[0, 0, 1]], 0) ^ classes[1:],
        ]
    )
    return mix(keys, np.arange(len(keys))[:, None])


def other_verbs(tokens: Tokens, positions: Array) -> Array:
    """Return (3, positions): the other verbs in a token's sentence, in its clause, and close by."""
    types = tokens.types
    is_verb = is_among(types["lemma_ending"], _INFINITIVES)
    verbs = np.where(types["lemma"] == _COPULA, A_COPULA, is_verb * A_FULL_VERB)[tokens.type_ids]
    is_cut = (types["kind"] == SYMBOL) & ~types["has_digit"]
    is_cut |= is_among(types["form"], _CONJUNCTIONS) | is_among(types["lemma"], _CONJUNCTIONS)
    cuts = np.append(np.flatnonzero((tokens.opens > 0) | is_cut[tokens.type_ids]), len(tokens))
    clause = cuts[cuts.searchsorted(positions, "right") + np.array([[-1], [0]])]
    close = np.maximum(clause[0], positions - NEAR), np.minimum(clause[1], positions + NEAR + 1)
    starts, ends = np.stack([tokens.unit_spans(positions, SENTENCE), clause, close], axis=1)
    found = np.zeros(starts.shape, np.uint64)
    for kind in (A_COPULA, A_FULL_VERB):
        before = offsets(verbs == kind)
        found[before[ends] - before[starts] > (verbs[positions] == kind)] += np.uint64(kind)
    return found


def _described(types: Array, stop_keys: Array) -> Array:
    """Return (4, types): the lemma; both endings; a rough class with the last letter; that letter.

    A function word or a mark stands for itself in the last three.
    """
    letter, lemma_ending = (types["ending"] & LAST_LETTER).astype(np.uint64), types["lemma_ending"]
    vowel = (lemma_ending & LAST_LETTER) * is_among(lemma_ending & LAST_LETTER, _VOWELS)
    kinds = np.array([lemma_ending, vowel + is_among(lemma_ending, _INFINITIVES)], np.int64)
    is_plain = (types["kind"] < WORD) | (find(stop_keys, types["form"]) >= 0)
    rough = np.where(is_plain, types["masked"], np.vstack([mix(letter, kinds << 16), letter]))
    return np.vstack([types["lemma"] * ~types["has_digit"], rough])
