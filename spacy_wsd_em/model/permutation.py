"""Whether a word's groups differ by more than chance: its documents are dealt out again at random.

Every word starts with a few deals, and gets more only while its q-value could still fall. So the
p-values are as fine as the correction for the number of words needs, at little cost.
"""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from scipy.stats import false_discovery_control
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array, offsets
from .change import Documents, sums_by, trend_line

AXES = 24  # of the documents' vectors; the rest is mostly noise
FIRST_DEALS, GROWTH = 100, 4
ENOUGH_HITS = 20  # deals as extreme as the text, which fix a p-value to about a quarter of itself
# No q-value is refined below the larger of these. A round then has a few million deals at most.
FINEST_Q, FINEST_Q_PER_WORD = 0.0005, 1e-6
_CELLS = 200_000  # documents times deals at once, which bounds the memory
_TIE = 1e-6  # in standard deviations; sums differ in their last bits with the order of their terms


class Test:
    """One word's test. Its statistic is the largest of a few, each on the scale of its chance.

    For each kind of evidence, one is the sum of squares between the groups, unless `only_trend`.
    If the groups have `places`, another is that along a line.
    """

    def __init__(self, kinds: Sequence[Documents], places: Array | None) -> None:
        self.groups, self.places, self.only_trend = kinds[0].groups, places, False
        blocks = [_columns(kind) for kind in kinds]
        self.usual = [np.mean(block[:, 1] / block[:, 0]) for block in blocks]
        self.table = np.hstack(blocks, dtype=np.float32)
        self.bounds = offsets([block.shape[1] for block in blocks])[1:-1]
        chance = self._statistics(self._deals(FIRST_DEALS, 0))
        self.mean, self.scale = chance.mean(axis=0), chance.std(axis=0) + 1e-6
        self.observed = self._largest(self.groups[None])[0]

    def of_trend(self) -> Test:
        """Return the test of the line alone, which has every second statistic of this one."""
        test = copy(self)
        test.only_trend, test.mean, test.scale = True, self.mean[1::2], self.scale[1::2]
        test.observed = test._largest(self.groups[None])[0]
        return test

    def hits(self, deals: int, made: int = 0) -> int:
        """Return how many of so many random deals, after those `made`, differ as the text does."""
        step, least = max(_CELLS // len(self.groups), 1), self.observed - _TIE
        runs = (self._deals(min(step, deals - n), 1 + made + n) for n in range(0, deals, step))
        return sum((self._largest(run) >= least).sum() for run in runs)

    def _deals(self, count: int, seed: int) -> Array:
        rng = np.random.default_rng([len(self.groups), seed])
        return rng.permuted(np.tile(self.groups, (count, 1)), axis=1)

    def _largest(self, deals: Array) -> Array:
        return ((self._statistics(deals) - self.mean) / self.scale).max(axis=1)

    def _statistics(self, deals: Array) -> Array:
        """Return (deals, statistics), from (deals, documents): the group that each is dealt to.

        What each document adds by itself is replaced with the average. Otherwise a group could
        stand out just because its documents are shorter, and so more scattered.
        """
        count, size = len(deals), self.groups.max() + 1
        owners = deals.T + size * np.arange(count)
        table = sums_by(owners, self.table.astype(float), count * size).reshape(count, size, -1)
        squares = []
        for block, usual in zip(np.split(table, self.bounds, axis=2), self.usual, strict=True):
            totals, alone, sums = block[..., 0], block[..., 1], block[..., 2:]
            if not self.only_trend:
                between = np.einsum("ngd,ngd,ng->n", sums, sums, 1 / totals)
                leverage = 1 / totals - 1 / totals.sum(axis=1, keepdims=True)
                squares.append(between - np.vecdot(leverage, alone) + (size - 1) * usual)
            if self.places is not None:
                line = trend_line(totals, self.places)
                along = np.square(np.vecmat(line, sums)).sum(axis=1)
                squares.append(along - np.vecdot(line**2, alone) + usual)
        # The cube root makes a sum of squares nearly normal, however many axes it has.
        return np.cbrt(np.maximum(squares, 0)).T


class Round(NamedTuple):
    """More deals for one test."""

    test: Test
    deals: int
    made: int

    def hits(self) -> int:
        return self.test.hits(self.deals, self.made)


def _play(rounds: list[Round]) -> Iterable[int]:
    return map(Round.hits, rounds)


def q_values(tests: Sequence[Test], play: Callable[[list[Round]], Iterable[int]] = _play) -> Array:
    """Return each test's q-value, by Benjamini and Hochberg's rule. `play` gives rounds' hits."""
    hits, deals = np.zeros((2, len(tests)), np.int64)
    pending, finest = np.arange(len(tests)), max(FINEST_Q, FINEST_Q_PER_WORD * len(tests))
    q = np.ones(len(tests))
    while len(pending):
        more = np.maximum(FIRST_DEALS, (GROWTH - 1) * deals)
        rounds = [Round(tests[n], int(more[n]), int(deals[n])) for n in pending.tolist()]
        hits[pending] += list(play(rounds))
        deals[pending] += more[pending]
        q = false_discovery_control((hits + 1) / (deals + 1))
        pending = np.flatnonzero((hits < ENOUGH_HITS) & (q > finest))
    return q


def _columns(documents: Documents) -> Array:
    """Return each document's weight, its own square, and its weighted place on the main axes."""
    weights = documents.weights
    roots = np.sqrt(weights)[:, None]
    vectors = roots * documents.vectors
    if vectors.shape[1] > AXES:
        axes, lengths, _ = randomized_svd(
            vectors.astype(np.float32), AXES, n_iter=1, random_state=0
        )
        vectors = axes * lengths
    # A heavy document has drawn the mean toward itself.
    alone = weights * np.square(vectors).sum(axis=1) / (1 - weights / weights.sum())
    return np.column_stack([weights, alone, roots * vectors])
