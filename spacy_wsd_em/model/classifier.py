"""Linear classifiers, which score the occurrences of many words at once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Array, offsets, ranges
from .contexts import Contexts

UNSEEN = np.uint64(0)  # the key of every feature that a word has not seen; it sorts first
_HALF = np.uint64(32)


class Classifier(NamedTuple):
    """One word's weights. A column is a sense, or one part of a merged sense."""

    keys: Array  # (features,), sorted
    weights: Array  # (features, columns)
    dense: Array  # (columns, dimensions of all dense views)
    bias: Array  # (columns,)

    @staticmethod
    def blank(columns: int, width: int) -> Classifier:
        """Return one that scores 0 everywhere. `width` is that of the dense views."""
        shapes = (1, columns), (columns, width), columns
        return Classifier(np.array([UNSEEN]), *(np.zeros(shape, np.float32) for shape in shapes))

    def score(self, contexts: Contexts) -> Array:
        """Return (columns, contexts): log odds."""
        if not (self.weights.any() or self.dense.any()):  # as most words' are, with their one sense
            return self.bias[:, None] + np.zeros(contexts.size)
        words = np.zeros(contexts.size, np.int64)
        scores, _ = Classifiers.pack([self]).score(words, contexts.at_tagging)
        return scores.reshape(contexts.size, len(self.bias)).T

    def columns(self, index: Array | slice) -> Classifier:
        return Classifier(self.keys, self.weights[:, index], self.dense[index], self.bias[index])

    def scale(self, factor: float) -> Classifier:
        return Classifier(self.keys, self.weights * factor, self.dense * factor, self.bias * factor)

    def blend(self, other: Classifier, share: float) -> Classifier:
        """Return the classifier whose scores are the other's by this share, and else these."""
        return self.scale(1 - share).plus(other.scale(share))

    def plus(self, other: Classifier) -> Classifier:
        """Return the classifier whose scores are the sum of the two's."""
        keys = np.union1d(self.keys, other.keys)
        weights = np.tile(self.weights[0] + other.weights[0], (len(keys), 1))
        for part in (self, other):
            weights[keys.searchsorted(part.keys)] += part.weights - part.weights[0]
        return Classifier(keys, weights, self.dense + other.dense, self.bias + other.bias)


@dataclass
class Classifiers:
    """Every word's classifier, end to end."""

    keys: Array
    weights: Array  # flat
    dense: Array
    dense_rows: Array  # each column's; a wordnet's words share their synsets
    bias: Array
    feature_counts: Array  # (words,)
    column_counts: Array  # (words,)

    def __post_init__(self) -> None:
        self.first_feature = offsets(self.feature_counts)
        self.first_column = offsets(self.column_counts)
        self.first_weight = offsets(self.feature_counts * self.column_counts)

    @staticmethod
    def pack(words: Sequence[Classifier]) -> Classifiers:
        dense = np.concatenate([word.dense for word in words], dtype=np.float32)
        return Classifiers(
            np.concatenate([word.keys for word in words]),
            np.concatenate([word.weights.ravel() for word in words], dtype=np.float32),
            dense,
            np.arange(len(dense)),
            np.concatenate([word.bias for word in words], dtype=np.float32),
            np.array([len(word.keys) for word in words], np.int64),
            np.array([len(word.bias) for word in words], np.int64),
        )

    @staticmethod
    def shared(words: Iterable[Classifier]) -> Classifiers:
        """Like `pack`, but equal dense rows are kept once, and in float16 if that loses nothing."""
        numbers: dict[bytes, int] = {}
        rows, bare, is_half = [], [], True
        for word in words:
            dense = word.dense.astype(np.float32)
            rows += [numbers.setdefault(row.tobytes(), len(numbers)) for row in dense]
            bare.append(word._replace(dense=np.zeros((len(dense), 0), np.float32)))
            is_half = is_half and np.array_equal(dense, dense.astype(np.float16))
        table = np.array(
            [np.frombuffer(row, np.float32) for row in numbers], "<f2" if is_half else "<f4"
        )
        return replace(Classifiers.pack(bare), dense=table, dense_rows=np.array(rows, np.int64))

    def __getitem__(self, word: int) -> Classifier:
        keys = self.keys[self.first_feature[word] : self.first_feature[word + 1]]
        weights = self.weights[self.first_weight[word] : self.first_weight[word + 1]]
        columns = slice(self.first_column[word], self.first_column[word + 1])
        dense = self.dense[self.dense_rows[columns]].astype(np.float32)
        return Classifier(keys, weights.reshape(len(keys), -1), dense, self.bias[columns])

    def score(self, words: Array, contexts: Contexts) -> tuple[Array, Array]:
        """Return the scores of all occurrences' columns, end to end, and each one's evidence."""
        widths = self.column_counts[words]
        starts = offsets(widths)
        columns = ranges(self.first_column[words], widths)
        scores = self.bias[columns].astype(np.float64)
        known = np.zeros(contexts.size, np.int64)
        if contexts.dense:
            first, *others = contexts.dense.values()
            vectors = np.hstack([first, *others]) if others else first
            dense = self.dense.take(self.dense_rows.take(columns), axis=0)
            scores += np.einsum("ij,ij->i", vectors.repeat(widths, axis=0), dense)
            known += vectors.any(axis=1)
        for view, (rows, keys, values, _) in contexts.counted.items():
            seen, features = self._find(words[rows], keys)
            if view.is_evidence:
                known += np.bincount(rows[seen], minlength=contexts.size)
            if view.scores_unseen and self._scores_unseen:
                features, seen_features = np.zeros(len(rows), np.int64), features
                features[seen] = seen_features
            else:
                rows, values = rows[seen], values[seen]
            sizes = widths[rows]
            cells = ranges(starts[rows], sizes)
            shifts = self.first_weight[words[rows]] + features * sizes - starts[rows]
            terms = self.weights.take(cells + shifts.repeat(sizes)) * values.repeat(sizes)
            scores += np.bincount(cells, terms, len(scores))
        return scores, known

    def _find(self, words: Array, keys: Array) -> tuple[Array, Array]:
        """Return the indices of the keys that their words know, and their places in those words."""
        first = self.first_feature.take(words)
        buckets = first + _bucket(keys, self.feature_counts.take(words))
        places, ends = self._directory.take(buckets), self._directory[1:].take(buckets)
        pending = np.flatnonzero(places < ends)
        places, found = places.take(pending).astype(np.int64), np.full(len(keys), -1)
        while len(pending):
            stored, wanted = self.keys.take(places), keys.take(pending)
            hits = np.flatnonzero(stored == wanted)
            found[pending.take(hits)] = places.take(hits)
            places += 1
            further = np.flatnonzero((stored < wanted) & (places < ends.take(pending)))
            pending, places = pending.take(further), places.take(further)
        seen = np.flatnonzero(found >= 0)
        return seen, (found - first).take(seen)

    @cached_property
    def _directory(self) -> Array:
        """Where each bucket of keys starts. Hashes spread evenly, so a bucket holds one or two."""
        directory = np.zeros(len(self.keys) + 1, np.int32)
        directory[self.first_feature[1:]] = 1  # right for the many words that have one key
        bounds = np.column_stack([self.first_feature[:-1], self.first_feature[1:]])
        for start, end in bounds[self.feature_counts > 1].tolist():
            buckets = _bucket(self.keys[start:end], end - start)
            directory[start + 1 : end + 1] = np.bincount(buckets, minlength=end - start)
        return directory.cumsum(out=directory)

    @cached_property
    def _scores_unseen(self) -> bool:
        return bool(self.weights[ranges(self.first_weight[:-1], self.column_counts)].any())


def _bucket(keys: Array, sizes: Array | int) -> Array:
    return (keys >> _HALF).view(np.int64) * sizes >> 32
