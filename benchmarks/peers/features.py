"""What the peers see of an instance."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache

import numpy as np
from lemmagen3 import Lemmatizer
from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.preprocessing import StandardScaler, normalize
from spacy.strings import hash_string
from spacy.util import get_lang_class

from datasets import Instance
from spacy_wsd_em.context.encoder import load_encoder
from spacy_wsd_em.text import Line

_TOKEN = re.compile(r"\w+|[^\w\s]")
# Zhong and Ng's eleven local collocations, from one offset to another
_COLLOCATIONS = [(x, x) for x in (-2, -1, 1, 2)] + [(x, x + 1) for x in (-2, 1)] + [(-1, 1)]
_COLLOCATIONS += [(-3, -1), (-2, 1), (-1, 2), (1, 3)]


class Features:
    def __init__(self, lang: str, vectors=None) -> None:
        """`vectors` are a trained model's word vectors, so that the peers have the same ones."""
        self.lemmatize = cache(Lemmatizer(lang).lemmatize)
        self.stop_words = get_lang_class(lang).Defaults.stop_words
        self.vectors = vectors
        self.rows = vectors and {key: row for row, key in enumerate(vectors.keys.tolist())}
        self.block = cache(self._block)

    def content(self, text: str) -> list[str]:
        lemmas = map(self.lemmatize, _TOKEN.findall(text.lower()))
        return [word for word in lemmas if word.isalpha() and word not in self.stop_words]

    def window(self, instance: Instance, decay: float = 0) -> Counter:
        """The content words, each weighted by its distance to the power of -`decay`."""
        text, start, end = instance[2:]
        return _by_distance(self.content(text[:start]), self.content(text[end:]), decay)

    def stems(self, instance: Instance, decay: float) -> Counter:
        """Like `window`, with the first letters of every token."""
        text, start, end = instance.text.lower(), *instance[3:]
        return _by_distance(
            *([x[:5] for x in _TOKEN.findall(side)] for side in (text[:start], text[end:])), decay
        )

    def collocations(self, instance: Instance) -> dict:
        forms = _around(instance)
        lemmas = [*map(self.lemmatize, forms[:3]), "", *map(self.lemmatize, forms[4:])]
        local = (f"{a},{b}={'_'.join(lemmas[3 + a : 4 + b])}" for a, b in _COLLOCATIONS)
        return dict.fromkeys([*local, f"form={forms[3]}"], 1)

    def endings(self, instance: Instance) -> dict:
        """They stand in for the tags that IMS reads."""
        return {f"{place}={form[-2:]}": 1 for place, form in enumerate(_around(instance)[1:-1])}

    def vector(self, weights: dict[str, float]) -> np.ndarray:
        """The sum of some words' vectors, by their weights and their rarity."""
        known = [word for word in weights if hash_string(word) in self.rows]
        rows = [self.rows[hash_string(word)] for word in known]
        total = self.vectors.rarity[rows] * [weights[x] for x in known] @ self.vectors.table[rows]
        return total / (np.linalg.norm(total) + 1e-9)

    def ims(
        self, instances, decay=0, stems=0, collocations=1, endings=0, vectors=0, vectors_decay=0
    ):
        """Return a sparse row for each. Every kind of feature has its weight as its length."""
        blocks = [
            (1, "window", decay),
            (stems, "stems", decay),
            (collocations, "collocations", None),
            (endings, "endings", None),
            (vectors, "vector", vectors_decay),
        ]
        instances = tuple(instances)
        parts = [weight * self.block(instances, *how) for weight, *how in blocks if weight]
        return sparse.hstack(parts, "csr")

    def _block(self, instances: tuple[Instance, ...], kind: str, decay: float | None):
        if kind == "vector":
            return sparse.csr_matrix([self.vector(self.window(i, decay)) for i in instances])
        options = () if decay is None else (decay,)
        rows = DictVectorizer().fit_transform(getattr(self, kind)(i, *options) for i in instances)
        rows = normalize(rows)
        return sparse.csr_matrix(
            (rows.data, rows.indices.astype("i4"), rows.indptr.astype("i4")), rows.shape
        )


def _by_distance(left: list[str], right: list[str], decay: float) -> Counter:
    weights = Counter()
    for side in (left[::-1], right):
        for distance, word in enumerate(side, 1):
            weights[word] = max(weights[word], distance**-decay)
    return weights


def _around(instance: Instance) -> list[str]:
    """The target's form, with three tokens on each side."""
    text, start, end = instance.text.lower(), *instance[3:]
    left, right = ["<s>"] * 3 + _TOKEN.findall(text[:start]), _TOKEN.findall(text[end:])
    return [*left[-3:], text[start:end], *[*right, "</s>", "</s>", "</s>"][:3]]


def encoded(name: str, instances: Sequence[Instance], layers: str) -> np.ndarray:
    """The standardised vectors of an encoder's "inner" layers, its "top" one, or "both"."""
    both = load_encoder(name)([Line(*i[2:]) for i in instances], "both")
    chosen = dict(zip(("inner", "top"), np.hsplit(both, 2), strict=True)).get(layers, both)
    return StandardScaler().fit_transform(chosen) / chosen.shape[1] ** 0.5
