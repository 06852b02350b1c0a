"""Peers that learn from labels. Their options are chosen on the training split."""

import random
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import LinearSVC

from datasets import by_lemma

from . import tune
from .features import Features, encoded

FOLDS, TUNED_ON = 5, 400  # of each word's instances
COSTS = (3, 0.3, 1, 10, 30)
IMS = {
    "decay": (0.5, 0, 1, 1.5),
    "stems": (1, 0, 0.5, 1.5),
    "collocations": (1, 0.5, 1.5),
    "endings": (0.5, 0, 1, 1.5),
}
VECTORS = {"vectors": (1, 0.5, 1.5, 2.5), "vectors_decay": (0.5, 0, 1)}
LAYERS = {"layers": ("inner", "top", "both")}


class Peer(NamedTuple):
    rows: Callable  # of one word's instances, under some options
    model: Callable  # of the option `c`
    grid: dict[str, tuple]

    def guesses(self, training, test) -> tuple[list[str], dict]:
        """Return a sense for each test instance, and the options that cross-validation chose."""
        words, tests, answers = by_lemma(training), by_lemma(test), {}
        drawn = [random.Random(0).sample(x, min(len(x), TUNED_ON)) for x in words.values()]
        best = tune(
            lambda **options: np.mean([self._right(x, **options) for x in drawn]), self.grid
        )
        options = {name: value for name, value in best.items() if name != "c"}
        for lemma, own in tests.items():
            rows, size = self.rows([*words[lemma], *own], **options), len(words[lemma])
            senses = np.array([i.sense for i in words[lemma]])
            found = self._predicted(best["c"], rows[:size], senses, rows[size:])
            answers |= zip(own, found, strict=True)
        return [answers[instance] for instance in test], best

    def _right(self, instances, c, **options) -> float:
        rows, senses = self.rows(instances, **options), np.array([i.sense for i in instances])
        rows = rows if sparse.issparse(rows) else reduced(rows)
        folds = (np.arange(len(senses)) % FOLDS == fold for fold in range(FOLDS))
        right = (self._predicted(c, rows[~x], senses[~x], rows[x]) == senses[x] for x in folds)
        return np.concatenate(list(right)).mean()

    def _predicted(self, c, rows, senses, others) -> np.ndarray:
        if len(set(senses)) == 1:
            return senses[:1].repeat(others.shape[0])
        return self.model(c).fit(rows, senses).predict(others)


def bayes(features: Features) -> Peer:
    rows = partial(features.ims, collocations=0)
    grid = {"c": (0.1, 0.01, 0.03, 0.3, 1), "decay": IMS["decay"]}
    return Peer(rows, lambda c: MultinomialNB(alpha=c), grid)


def ims(features: Features, *, with_vectors: bool = False) -> Peer:
    return Peer(features.ims, _svm, {"c": COSTS} | IMS | (VECTORS if with_vectors else {}))


def encoder_svm(name: str) -> Peer:
    return Peer(partial(encoded, name), _svm, {"c": COSTS} | LAYERS)


def _svm(c: float) -> LinearSVC:
    return LinearSVC(C=c, dual=True, max_iter=5000, random_state=0)


def reduced(rows) -> np.ndarray:
    """Return rows with the same dot products, and no more columns than rows."""
    gram = rows @ rows.T
    lengths, axes = np.linalg.eigh(gram.toarray() if sparse.issparse(gram) else gram)
    return axes * lengths.clip(0) ** 0.5


def least_confidence(rows, pool, test, counts, c: float, seed: int) -> list:
    """Ask as Prodigy does: the line that a logistic regression is least sure of, then refit.

    `rows` are those of `pool`, and then of `test`. Lines are drawn at random until two senses are
    known. Returns (accuracy, macro F1) on `test` after each of `counts` answers.
    """
    rows, senses = reduced(rows), np.array([instance.sense for instance in pool])
    gold = [instance.sense for instance in test]
    doubt, asked, results = np.random.default_rng(seed).random(len(pool)), [], []
    for count in range(1, max(counts) + 1):
        doubt[asked] = -1
        asked.append(int(doubt.argmax()))
        guesses = senses[asked[:1]].repeat(len(test))
        if len(set(senses[asked])) > 1:
            model = LogisticRegression(alpha=1 / c, max_iter=500).fit(rows[asked], senses[asked])
            doubt = 1 - model.predict_proba(rows[: len(pool)]).max(axis=1)
            guesses = model.predict(rows[len(pool) :])
        if count in counts:
            f1 = f1_score(gold, guesses, labels=sorted(set(gold)), average="macro")
            results.append((np.mean(guesses == gold), f1))
    return results
