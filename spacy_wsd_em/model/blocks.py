"""Merge consecutive documents into blocks that can be treated as independent.

Consecutive records are often parts of one text, so their contexts are autocorrelated. As in the
method of batch means, the block size doubles until adjacent blocks are uncorrelated. At level `k`,
a block has the documents of one run that start in the same window of `2**k` tokens. A run is a
maximal sequence of consecutive documents of one group. At level 0, each document is a block.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, offsets
from .change import sums_by

MIN_BLOCKS = 8  # per group; with fewer, a permutation test cannot give a small p-value
MIN_Z_SCORE = 2.5  # at which adjacent blocks count as correlated
EXTRA_LEVELS = 1  # above the highest correlated level, where correlation is too weak to detect
MIN_WORDS = 20  # with fewer, the test for correlation has too little power to rule it out
MAX_MEASURED_WORDS = 300  # bounds the run time
MIN_CONCORDANCE_DOCUMENTS = 20
MIN_EFFECTIVE_BLOCKS = 6  # in a concordance, by Kish's formula for blocks of unequal size
LEVEL_COUNT = 40
_EPSILON = 1e-9

POSITION = np.dtype(
    [
        ("document", "i8"),
        ("group", "i8"),
        ("run_start", "i8"),  # token offset of the document's run in the corpus
        ("offset", "i8"),  # token offset of the document in its run
        ("max_level", "i8"),  # highest level at which its group has MIN_BLOCKS blocks
    ]
)


class Autocorrelation(NamedTuple):
    """Inner products of the adjacent blocks that each level merges. Shapes are (LEVEL_COUNT,)."""

    sums: Array
    squared_sums: Array


class WordSample(NamedTuple):
    """Some or all of the occurrences of one word."""

    feature_sets: Sequence[Array]  # each is (sample size, dimensions)
    positions: Array  # a POSITION for each row
    occurrence_count: int  # in the corpus


def locate_documents(groups: Array, token_counts: Array, *, independent: bool = False) -> Array:
    """Return a POSITION for each document. `groups` and `token_counts` are in input order.

    If `independent` is True, no level merges any documents.
    """
    token_counts = np.maximum(token_counts, 1)
    starts = offsets(token_counts)[:-1]
    starts_run = np.diff(groups, prepend=-1) != 0
    positions = np.zeros(len(groups), POSITION)
    positions["document"] = np.arange(len(groups))
    positions["group"] = groups
    positions["run_start"] = np.maximum.accumulate(np.where(starts_run, starts, 0))
    positions["offset"] = starts - positions["run_start"]
    if independent:
        return positions
    max_window_sizes = np.bincount(groups, token_counts) / MIN_BLOCKS
    max_levels = np.log2(np.maximum(max_window_sizes, 1)).astype(np.int64)
    while True:  # a document that spans several windows is only one block
        positions["max_level"] = max_levels[groups]
        starts_block = np.diff(assign_blocks(positions, LEVEL_COUNT), prepend=-1) != 0
        is_too_high = (np.bincount(groups, starts_block) < MIN_BLOCKS) & (max_levels > 0)
        if not is_too_high.any():
            return positions
        max_levels -= is_too_high


def assign_blocks(positions: Array, level: int) -> Array:
    """Return the block id of each POSITION at `level`. Ids increase in input order."""
    window_sizes = 2 ** np.minimum(level, positions["max_level"])
    return positions["run_start"] + positions["offset"] // window_sizes * window_sizes


def select_levels(
    sample_sizes: Mapping[int, int], load_sample: Callable[[int], WordSample]
) -> dict[int, int]:
    """Return a level for each word index in `sample_sizes`.

    The evidence is pooled over the words, because one word may have none: if it occurs in one
    article per group, the group means absorb its correlation. With fewer than MIN_WORDS words,
    correlation is assumed, which costs little power. A concordance is tested on its own evidence,
    because a block that suits running text may have all of its documents.
    """
    concordance_levels = {}
    word_levels = {}
    measurements: list[list[Autocorrelation]] = []
    for word in sorted(sample_sizes, key=sample_sizes.__getitem__, reverse=True):
        sample = load_sample(word)
        if _is_concordance(sample):
            concordance_levels[word] = _select_concordance_level(sample)
        elif len(measurements) < MAX_MEASURED_WORDS:
            measurements.append(
                [_measure_autocorrelation(x, sample.positions) for x in sample.feature_sets]
            )
            word_levels[word] = _find_uncorrelated_level(measurements[-1:])
    has_enough_words = len(measurements) >= MIN_WORDS
    pooled_level = _find_uncorrelated_level(measurements) if has_enough_words else LEVEL_COUNT
    levels = {word: max(word_levels.get(word, 0), pooled_level) for word in sample_sizes}
    return levels | concordance_levels


def _select_concordance_level(sample: WordSample) -> int:
    """Return the word's own level, limited so that no block dominates its largest group."""
    positions = sample.positions.copy()
    largest_group = positions[positions["group"] == np.bincount(positions["group"]).argmax()]
    max_level = int(positions["max_level"].max())
    while max_level:
        _, sizes = np.unique(assign_blocks(largest_group, max_level), return_counts=True)
        if sizes.sum() ** 2 / (sizes @ sizes) >= MIN_EFFECTIVE_BLOCKS:
            break
        max_level -= 1
    positions["max_level"] = np.minimum(positions["max_level"], max_level)
    measurement = [_measure_autocorrelation(x, positions) for x in sample.feature_sets]
    return min(_find_uncorrelated_level([measurement]), max_level)


def _is_concordance(sample: WordSample) -> bool:
    """Return True if the word occurs in most documents of a long consecutive sequence."""
    documents = np.unique(sample.positions["document"])
    if len(documents) < MIN_CONCORDANCE_DOCUMENTS:
        return False
    sampling_rate = len(sample.positions) / sample.occurrence_count
    return bool(np.median(np.diff(documents)) * sampling_rate <= 1)


def _measure_autocorrelation(features: Array, positions: Array) -> Autocorrelation:
    _, first_rows, owners, sizes = np.unique(
        positions["document"], return_index=True, return_inverse=True, return_counts=True
    )
    positions = positions[first_rows]
    means = sums_by(owners, features.astype(float), len(sizes)) / sizes[:, None]
    _, groups, group_sizes = np.unique(positions["group"], return_inverse=True, return_counts=True)
    group_means = sums_by(groups, means, len(group_sizes)) / group_sizes[:, None]
    block_sums = means - group_means[groups]
    block_sums /= np.sqrt(np.square(block_sums).sum(axis=1).mean() + _EPSILON)
    block_sizes = np.ones(len(block_sums))
    result = Autocorrelation(sums=np.zeros(LEVEL_COUNT), squared_sums=np.zeros(LEVEL_COUNT))
    for level in range(1, positions["max_level"].max() + 1):
        is_merged = np.diff(assign_blocks(positions, level), prepend=-1) == 0
        if not is_merged.any():
            continue
        right = np.flatnonzero(is_merged)
        left = right - 1
        # Subtracting the group mean gives independent blocks a negative covariance. Add it back.
        squares = np.bincount(groups, np.vecdot(block_sums, block_sums) / block_sizes)
        mean_variances = squares / np.maximum(np.bincount(groups) - 1, 1) / group_sizes
        products = np.vecdot(block_sums[left], block_sums[right])
        products += block_sizes[left] * block_sizes[right] * mean_variances[groups[left]]
        result.sums[level] = products.sum()
        result.squared_sums[level] = products @ products
        block_sums[left] += block_sums[right]
        block_sizes[left] += block_sizes[right]
        block_sums = block_sums[~is_merged]
        block_sizes = block_sizes[~is_merged]
        positions = positions[~is_merged]
        groups = groups[~is_merged]
    return result


def _find_uncorrelated_level(measurements: Sequence[Sequence[Autocorrelation]]) -> int:
    """Return a level above every correlated one. `measurements` is (words, feature sets)."""
    sums, squared_sums = np.sum(measurements, axis=0).swapaxes(0, 1)
    is_correlated = sums > MIN_Z_SCORE * np.sqrt(squared_sums + _EPSILON)
    correlated_levels = np.flatnonzero(is_correlated.any(axis=0))
    return int(correlated_levels[-1]) + EXTRA_LEVELS if len(correlated_levels) else 0
