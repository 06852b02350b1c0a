"""The senses' shares in one group of texts.

Counting tags flattens a trend, because each tag leans on the training text's shares. EM over the
prior alone removes that lean (Saerens, Latinne and Decaestecker, 2002). That EM is unstable on
uncalibrated probabilities, so it may only rescale the tag frequencies, by a bounded factor.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

from ..arrays import Array
from .change import by_document, sums_by

_Z = 1.96
_LEAST_PRIOR, _SCALING_STEPS = 0.005, 20
_PSEUDOCOUNT = 0.05  # keeps the estimate off the edge, where its curvature says nothing
MAX_CORRECTION = 1.25  # factor by which EM may rescale a sense's tag frequency, up or down


class Shares(NamedTuple):
    estimate: Array
    low: Array  # of a 95% interval
    high: Array


def implied_prior(probabilities: Array, shares: Array) -> Array:
    """Return the prior under which `estimate_shares` finds `shares` in these probabilities.

    After a few answers, a small sense has some probability everywhere. Taken against its share of
    the tags, that would look like a rise in any text, even in the training text.
    """
    prior = shares = np.maximum(shares, _LEAST_PRIOR)
    for _ in range(_SCALING_STEPS):
        likelihoods = probabilities / prior
        prior = np.maximum(prior * ((1 / (likelihoods @ shares)) @ likelihoods), 1e-9)
        prior /= prior.sum()
    return prior


def count_tags(probabilities: Array, min_prob: float = 0) -> Array:
    """Return each sense's number of tags. A row whose maximum is under `min_prob` has no tag."""
    tagged = probabilities[probabilities.max(axis=1) >= min_prob]
    return np.bincount(tagged.argmax(axis=1), minlength=probabilities.shape[1])


def shares_by_group(
    groups: Sequence[tuple[Array, Array]], prior: Array, min_prob: float = 0
) -> list[Shares]:
    """Return the shares in each group, from its probabilities and each occurrence's block."""
    # One group's documents may agree by luck, so all say how far a document keeps to a sense.
    filled = [group for group in groups if len(group[0])]
    centred = np.concatenate([own - own.mean(axis=0) for own, _ in filled])
    owners = np.unique(np.concatenate([own for _, own in filled]), return_inverse=True)[1]
    correlation = by_document(centred, owners)[2]
    return [
        _estimate_bounded_shares(probabilities, prior, blocks, correlation, min_prob)
        for probabilities, blocks in groups
    ]


def _estimate_bounded_shares(
    probabilities: Array, prior: Array, blocks: Array, correlation: float, min_prob: float
) -> Shares:
    """Return the tag frequencies, rescaled toward the EM estimate by at most MAX_CORRECTION.

    The interval contains the intervals of both. A sense with no tag has share 0 and lower bound 0.
    If no row reaches `min_prob`, the most probable senses are counted, and the interval is [0, 1].
    """
    corrected = estimate_shares(probabilities, prior, blocks, correlation)
    row_count, sense_count = probabilities.shape
    if sense_count == 1 or not row_count:
        return corrected
    is_tagged = probabilities.max(axis=1) >= min_prob
    if is_tagged.any():
        tags = np.eye(sense_count)[probabilities[is_tagged].argmax(axis=1)]
        counted = _estimate_tag_frequencies(tags, blocks[is_tagged], correlation)
    else:
        frequencies = count_tags(probabilities) / row_count
        counted = Shares(estimate=frequencies, low=np.zeros(sense_count), high=np.ones(sense_count))
    shares = corrected.estimate.clip(
        counted.estimate / MAX_CORRECTION, counted.estimate * MAX_CORRECTION
    )
    shares /= shares.sum()
    return Shares(
        estimate=shares,
        low=np.min([shares, counted.low, corrected.low], axis=0),
        high=np.max([shares, counted.high, corrected.high], axis=0),
    )


def _estimate_tag_frequencies(tags: Array, blocks: Array, correlation: float) -> Shares:
    """Return the relative frequencies of the one-hot `tags`, which are (occurrences, senses)."""
    frequencies = tags.mean(axis=0)
    variance = np.maximum(frequencies * (1 - frequencies), _PSEUDOCOUNT / len(tags))
    influences = (tags - frequencies) / len(tags)
    sizes = np.full(len(frequencies), len(tags))
    effective_sizes = _worth_in_documents(sizes, variance, influences, blocks, correlation)
    return _add_wilson_interval(frequencies, effective_sizes)


def estimate_shares(
    probabilities: Array, prior: Array, documents: Array | None = None, correlation: float = 0
) -> Shares:
    """Return a group's shares from its (occurrences, senses) probabilities under `prior`.

    `documents` has each occurrence's document. Without it, the occurrences count as independent.
    With it, two in one document have at least this `correlation`.
    """
    size, senses = probabilities.shape
    if senses == 1 or not size:
        return Shares(prior, np.full(senses, float(senses == 1)), np.ones(senses))
    likelihoods = probabilities / np.maximum(prior, _LEAST_PRIOR)
    shares = np.full(senses, 1 / senses)
    for _ in range(500):
        counts = shares * ((1 / (likelihoods @ shares)) @ likelihoods) + _PSEUDOCOUNT
        shares, before = counts / counts.sum(), shares
        if np.abs(shares - before).max() < 1e-6:
            break
    slopes = likelihoods / (likelihoods @ shares)[:, None]
    inverse = np.linalg.inv(slopes.T @ slopes + np.diag(_PSEUDOCOUNT / shares**2))
    sums = inverse.sum(axis=1)
    covariance = inverse - np.outer(sums, sums) / inverse.sum()  # the shares sum to 1
    # Wilson's interval, for as many sure occurrences as would give this variance
    variance = shares * (1 - shares)
    worth = np.minimum(variance / np.maximum(covariance.diagonal(), 1e-12), size)
    if documents is not None:
        pulls = (slopes - slopes.mean(axis=0)) @ covariance
        worth = _worth_in_documents(worth, variance, pulls, documents, correlation)
    return _add_wilson_interval(shares, worth)


def _add_wilson_interval(shares: Array, sizes: Array) -> Shares:
    """Return `shares` with their 95% intervals, for the effective sample `sizes`."""
    variance = shares * (1 - shares)
    middle = (shares + _Z**2 / (2 * sizes)) / (1 + _Z**2 / sizes)
    margin = _Z * np.sqrt(variance / sizes + _Z**2 / (4 * sizes**2)) / (1 + _Z**2 / sizes)
    return Shares(shares, np.maximum(middle - margin, 0), np.minimum(middle + margin, 1))


def _worth_in_documents(
    worth: Array, variance: Array, pulls: Array, documents: Array, correlation: float
) -> Array:
    """Return what is left of the occurrences' worth, given that a document keeps to its senses.

    It is a jackknife over documents. `pulls` has how far each occurrence moves each share.
    """
    _, owners, sizes = np.unique(documents, return_inverse=True, return_counts=True)
    parts = sizes / len(documents)
    count = 1 / np.square(parts).sum()  # of equal documents that would be as good as these
    least = worth * count / len(documents)  # if no document ever changed its sense
    if len(sizes) == 1:
        return least
    shifts = sums_by(owners, pulls, len(sizes)) / (1 - parts[:, None])
    resampled = variance / np.maximum(np.square(shifts).sum(axis=0), 1e-12)
    expected = worth / (1 + (len(documents) / count - 1) * correlation)
    # Few documents say little of their own variance (Korn and Graubard, 1998).
    doubt = (_Z / stdtrit(max(count - 1, 1), ndtr(_Z))) ** 2
    return np.maximum(np.minimum(resampled, expected) * doubt, least)
