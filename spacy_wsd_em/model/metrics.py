"""Scores of predicted senses against gold ones, each beside its trivial baseline.

Loading any model imports this, so the slow libraries are imported only where they are used.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array

MEASURES = ("accuracy", "macro_f1", "ari", "bcubed_f", "one_to_one")
CALIBRATION_BINS = 10


class Judged(NamedTuple):
    """A labelled occurrence."""

    gold: str
    sense: str | None
    prob: float = 0.0
    trained_on: bool = False  # whether the model had this line as a label


class Confusion(NamedTuple):
    gold: list[str]
    predicted: list[str | None]
    counts: Array  # (gold, predicted)

    @staticmethod
    def of(items: Sequence[Judged]) -> Confusion:
        pairs = Counter(item[:2] for item in items)
        gold = sorted({pair[0] for pair in pairs})
        predicted = sorted({pair[1] for pair in pairs}, key=lambda name: (name is None, name))
        return Confusion(
            gold, predicted, np.array([[pairs[g, p] for p in predicted] for g in gold])
        )

    def best_matching(self) -> dict[str | None, str]:
        """Pair senses and gold labels one to one. An untagged token is always wrong."""
        tagged = [name is not None for name in self.predicted]
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(self.counts[:, tagged], maximize=True)
        return {self.predicted[c]: self.gold[r] for r, c in zip(rows, columns, strict=True)}


def adjusted_rand_index(counts: Array) -> float:
    if 1 in counts.shape:  # one group on either side agrees with nothing but one group
        return float(counts.size == 1)
    cells = np.indices(counts.shape).reshape(2, -1).repeat(counts.ravel(), axis=1)
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(*cells))


def bcubed_f(counts: Array) -> float:
    precision = (counts**2 / counts.sum(axis=0)).sum() / counts.sum()
    recall = (counts**2 / counts.sum(axis=1, keepdims=True)).sum() / counts.sum()
    return float(2 * precision * recall / (precision + recall))


def calibration_error(probabilities: Array, correct: Array) -> float:
    bins = np.minimum(probabilities * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probabilities - correct)).sum() / len(bins))


def score_each(
    words: Sequence[tuple[Sequence[Judged], bool]],
) -> list[tuple[dict[str, float], Array]]:
    """Return each word's measures, and which of its items are right.

    A word comes with whether its senses are named like the labels. If not, they are matched first.
    """
    results, golds, answers, bounds = [], [], [], [0]
    for items, named in words:
        confusion = Confusion.of(items)
        matching = confusion.best_matching()
        places: dict[str | None, int] = {label: i for i, label in enumerate(confusion.gold)}
        gold = np.array([places[item.gold] for item in items])
        matched = np.array([places.get(matching.get(item.sense), -1) for item in items])
        given = np.array([places.get(item.sense, -1) for item in items]) if named else matched
        scores = {
            "accuracy": float((given == gold).mean()),
            "ari": adjusted_rand_index(confusion.counts),
            "bcubed_f": bcubed_f(confusion.counts),
            "one_to_one": float((matched == gold).mean()),
        }
        results.append((scores, given == gold))
        golds.append(gold + bounds[-1])
        answers.append(np.where(given < 0, -1, given + bounds[-1]))
        bounds.append(bounds[-1] + len(places))
    # One call for all words, since each call spends milliseconds on checking its input.
    labels = np.arange(bounds[-1])
    from sklearn.metrics import f1_score

    f1 = f1_score(np.concatenate(golds), np.concatenate(answers), labels=labels, average=None)
    for (scores, _), (start, end) in zip(results, pairwise(bounds), strict=True):
        scores["macro_f1"] = float(f1[start:end].mean())
    return results


def score_words(judged: dict[str, list[Judged]], usual: dict[str, str | None]) -> dict[str, Any]:
    """Return the scores of each word, and overall.

    `usual` has the most frequent sense of each word whose senses are named like the labels.
    """
    lemmas = sorted(judged)
    trivial = {w: [Judged(x.gold, usual.get(w, "one cluster")) for x in judged[w]] for w in lemmas}
    results, baselines = (
        score_each([(found[lemma], lemma in usual) for lemma in lemmas])
        for found in (judged, trivial)
    )
    words: dict[str, dict[str, Any]] = {}
    probabilities, correct = [], []
    for lemma, (scores, right), (baseline, _) in zip(lemmas, results, baselines, strict=True):
        items = judged[lemma]
        tagged, confusion = np.array([x.sense is not None for x in items]), Confusion.of(items)
        words[lemma] = {
            "labels": len(items),
            "trained_on": sum(item.trained_on for item in items),
            "named": lemma in usual,
            "coverage": float(tagged.mean()),
            **scores,
            "baseline": baseline,
            "confusion": confusion._replace(counts=confusion.counts.tolist())._asdict(),
        }
        probabilities.append(np.array([item.prob for item in items])[tagged])
        correct.append(right[tagged])

    scored = list(words.values())
    sizes = [word["labels"] for word in scored]
    # Against one gold sense, ARI can only be 0 or 1.
    ambiguous = [word for word in scored if len(word["confusion"]["gold"]) > 1] or scored

    def overall(pick: Callable[[dict[str, Any]], dict[str, float]]) -> dict[str, float]:
        means = {name: np.mean([pick(word)[name] for word in scored]) for name in MEASURES}
        means["ari"] = np.mean([pick(word)["ari"] for word in ambiguous])
        for name in ("accuracy", "one_to_one"):
            means[name] = np.average([pick(word)[name] for word in scored], weights=sizes)
        return {name: float(value) for name, value in means.items()}

    sure, right = np.concatenate(probabilities), np.concatenate(correct)
    return {
        "labels": sum(sizes),
        "trained_on": sum(word["trained_on"] for word in scored),
        "coverage": len(sure) / sum(sizes),
        **overall(lambda word: word),
        "baseline": overall(lambda word: word["baseline"]),
        "calibration_error": calibration_error(sure, right) if len(sure) else None,
        "by_min_prob": [
            {
                "min_prob": least,
                "coverage": float(kept.sum() / sum(sizes)),
                "accuracy": float(right[kept].mean()),
            }
            for least in (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
            if (kept := sure >= least).any()
        ],
        "words": words,
    }
