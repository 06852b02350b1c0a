"""Find a sense that has too few uses to shape a word's clusters."""

import numpy as np

from ..arrays import Array, one_hot
from .k_means import k_means

MIN_CLUSTER = 5  # fewer contexts than this do not make a sense
FEWEST_WORDS = 3  # in the window of a context that may show a rare sense
LARGEST_SHARE = 0.1
PROBES, FEW_PROBES = 30, 4  # the small clusters among which rare senses are looked for
DISTINCT = 0.33  # a rare sense is this much like its nearest sense, beside the usual probe


def rare_groups(vectors: Array, senses: Array, probes: int = PROBES) -> list[Array]:
    """Return the rows of each small group that is unlike every sense, the most distinct first.

    `vectors` has each context's, of length 1 or 0, and `senses` its present cluster.
    """
    rows = np.flatnonzero(vectors.any(axis=1))
    # Many probes find a sense among varied contexts, and would cut up one among uniform ones.
    for count in (probes, FEW_PROBES):
        if groups := _probe(vectors[rows], senses[rows], min(count, len(rows) // 10)):
            return [rows[members] for members in groups]
    return []


def _probe(vectors: Array, senses: Array, count: int) -> list[Array]:
    """Cluster the contexts finely. Returns masks of the rare senses among those clusters."""
    if count < FEW_PROBES:
        return []
    small = k_means(vectors, count, restarts=2)
    likeness = np.array([_likeness(vectors, small == probe, senses) for probe in range(count)])
    sizes = np.bincount(small, minlength=count)
    is_rare = (sizes >= MIN_CLUSTER) & (sizes < LARGEST_SHARE * len(small))
    usual = np.median(likeness[small])
    groups: list[Array] = []
    for probe in likeness.argsort(kind="stable"):
        if is_rare[probe] and likeness[probe] < DISTINCT * usual:
            # One rare sense may fill several probes.
            members = small == probe
            alike = (g for g in groups if _likeness(vectors, members, g - 1) > DISTINCT * usual)
            if (group := next(alike, None)) is None:
                groups.append(members)
            else:
                group |= members
    return groups


def _likeness(vectors: Array, members: Array, senses: Array) -> float:
    """Return how alike a group and its nearest sense are, relative to the likeness within each."""
    clusters = one_hot(np.where(members, 0, np.where(senses < 0, -1, senses + 1)), senses.max() + 2)
    sums, sizes = clusters @ vectors, clusters.sum(axis=1)
    within = (np.square(sums).sum(axis=1) - sizes) / np.maximum(sizes * (sizes - 1), 1)
    between = sums[1:] @ sums[0] / np.maximum(sizes[1:] * sizes[0], 1)
    relative = between / np.sqrt(np.maximum(within[1:] * within[0], 1e-9))
    # A group that is most of a sense is that sense.
    is_its_own = one_hot(senses, senses.max() + 1) @ members > sizes[1:]
    return 1.0 if is_its_own.any() else float(relative[sizes[1:] > 1].max(initial=-1))
