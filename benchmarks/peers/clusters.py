"""Peers that induce senses, with K given. The training split's labels choose their options."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn.cluster import AgglomerativeClustering, KMeans
from sklearn.decomposition import PCA
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin
from sklearn.preprocessing import normalize

from datasets import NONE_OF_THE_ABOVE, by_lemma
from spacy_wsd_em.settings import Settings

from . import tune
from .classifiers import FOLDS, IMS, LAYERS, TUNED_ON
from .features import Features, encoded

K_MEANS = {"method": ("k-means",)}
AGGLOMERATIVE = {"method": ("ward", "average", "complete")}
# What is regressed out of the vectors, the principal axes that are kept, and what learns clusters
CORRECTIONS = {
    "correction": ("neighbours", "form", "none"),
    "axes": ("all", 5, 10, 20, 50),
    "tagger": ("centroid", "logistic"),
}


class Peer(NamedTuple):
    features: Features
    rows: Callable  # of one word's instances, under some options
    grid: dict[str, tuple]

    def ari(self, training, test, counts: dict[str, int]) -> tuple[float, dict]:
        """Return the mean ARI on `test`, and the options that gave the best on `training`.

        It clusters as many of a word's lines as the product does.
        """
        words, tests = by_lemma(training), by_lemma(test)

        def mean(tests, size, **options) -> float:
            own = {x: _drawn(words[x], size) for x in counts}
            return float(
                np.mean([self._ari(own[x], tests.get(x, []), counts[x], **options) for x in own])
            )

        best = tune(partial(mean, {}, TUNED_ON), self.grid)
        return mean(tests, Settings().max_contexts, **best), best

    def _ari(self, own, test, count, method, correction, axes, tagger, **options) -> float:
        rows = self.rows([*own, *test], **options)
        points = rows[: len(own)]
        if correction != "none":
            grammar = DictVectorizer(sparse=False).fit_transform(
                self._grammar(i, correction) for i in own
            )
            points = points - Ridge(3).fit(grammar, points).predict(grammar)
        if axes != "all":
            points = PCA(min(axes, *points.shape), random_state=0).fit_transform(normalize(points))
        model = KMeans(count, n_init=10, random_state=0)
        model = model if method == "k-means" else AgglomerativeClustering(count, linkage=method)
        clusters = model.fit_predict(normalize(points))
        known = rows[: len(own)]
        if test:
            clusters = _tagged(tagger, known, clusters, rows[len(own) :])
        else:  # each training line is tagged by the others
            found, folds = clusters.copy(), np.arange(len(own)) % FOLDS
            for held in (folds == fold for fold in range(FOLDS)):
                clusters[held] = _tagged(tagger, known[~held], found[~held], known[held])
        pairs = zip((i.sense for i in test or own), clusters, strict=True)
        return adjusted_rand_score(
            *zip(*(x for x in pairs if x[0] != NONE_OF_THE_ABOVE), strict=True)
        )

    def _grammar(self, instance, correction: str) -> dict:
        local = self.features.collocations(instance)
        return {x: 1 if x.startswith("form") else 0.3 * (correction == "neighbours") for x in local}


def _drawn(instances: list, size: int) -> list:
    return instances if len(instances) <= size else random.Random(0).sample(instances, size)


def _tagged(tagger: str, rows, clusters, others) -> np.ndarray:
    if len(names := np.unique(clusters)) > 1 and tagger == "logistic":
        return LogisticRegression(alpha=0.1, max_iter=1000).fit(rows, clusters).predict(others)
    centres = np.array([rows[clusters == name].mean(axis=0) for name in names])
    return names[pairwise_distances_argmin(others, centres)]


def tf_idf(features: Features) -> Peer:
    def rows(instances, decay):
        words = features.block(tuple(instances), "window", decay)
        return TfidfTransformer().fit_transform(words[:, words.getnnz(axis=0) > 1]).toarray()

    return Peer(features, rows, K_MEANS | CORRECTIONS | {"decay": IMS["decay"]})


def word_vectors(features: Features) -> Peer:
    def rows(instances, decay):
        return features.block(tuple(instances), "vector", decay).toarray()

    return Peer(features, rows, K_MEANS | CORRECTIONS | {"decay": IMS["decay"]})


def encoder(features: Features, name: str, methods: dict[str, tuple]) -> Peer:
    return Peer(features, partial(encoded, name), methods | CORRECTIONS | LAYERS)
