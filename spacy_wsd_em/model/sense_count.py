"""Choose a word's number of senses, and which contexts each begins with."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, one_hot
from ..settings import Settings
from .graph import RESTARTS, Graph
from .k_means import cluster_axes
from .rare import FEWEST_WORDS, MIN_CLUSTER, rare_groups
from .view import View

AXES = 8  # a cut is clear if it is much cleaner than that along the last of these
# The clarity that a word needs to be divided. One that somebody named is probably ambiguous.
CLEAR, CLEAR_IF_NAMED = 0.1, -1.4
# These weigh a clustering. They were fitted on the training splits of Cro36WSD and CoarseWSD-20.
MODULARITY, TOO_ALIKE, EACH_SENSE = 4.2, 5.0, 0.28
ALIKE, CHANCE = 1.5, 8.0  # and these its clarity
BY_GENRE = 0.45  # the correlation with the sources at which a cut between like halves is theirs
SURELY = 0.1  # two clusters that are this much more alike than one sense are surely one


class Clusters(NamedTuple):
    of: Array  # each context's
    clarity: float  # of the word's cleanest cut in two; about 0 where a second sense is doubtful
    is_across_genres: bool = False  # whether they were made to be, which EM would undo


def find_clusters(graph: Graph, count: int | None, is_named: bool, settings: Settings) -> Clusters:
    """Divide the contexts into `count` clusters, or into as many as they show."""
    whole, most = np.zeros(graph.size, np.int64), graph.size // (2 * MIN_CLUSTER)
    if most < 2:
        return Clusters(graph.cluster(count) if count else whole, CLEAR_IF_NAMED)
    axes = graph.embed(max(AXES, count or min(most, settings.max_senses) + 1))
    roughness = 1 - np.einsum("ij,ij->j", axes, graph.links @ axes)
    likeness = closest_pair(graph, halves := cluster_axes(axes[:, :2]))
    are_alike = likeness > graph.same_sense - SURELY / 2
    if are_alike and (sides := _genres_followed(graph, halves)) is not None:
        return find_clusters(graph.of(np.arange(graph.size), sides), count, is_named, settings)
    clarity = np.log((roughness[AXES - 1] + 0.02) / (roughness[1] + 0.02))
    likeness += View.same_sense - graph.same_sense  # on the light views' scale
    clarity -= ALIKE * likeness + CHANCE / np.sqrt(graph.size)
    needed = (CLEAR_IF_NAMED if is_named else CLEAR) - 2 * np.log(settings.granularity)
    if count:
        clusters = cluster_axes(axes[:, :count], RESTARTS)
    elif clarity > needed and settings.max_senses > 1:
        finer = range(3, min(most, settings.max_senses) + 1)
        tried = (cluster_axes(axes[:, :size]) for size in finer)
        candidates = [halves, *(x for x in tried if np.bincount(x).min() >= MIN_CLUSTER)]
        clusters = max(candidates, key=lambda x: _merit(graph, x, roughness, settings))
    else:
        clusters = whole
    if is_named:
        clusters = _with_rare_senses(graph, clusters, count, settings)
    return Clusters(clusters, round(float(clarity), 3), graph.sides is not None)


def closest_pair(graph: Graph, clusters: Array) -> float:
    """Return the highest likeness of two clusters, relative to the likeness within each."""
    alike = graph.likeness(clusters)
    within = np.sqrt(np.maximum(alike.diagonal(), 1e-9))
    return float((alike / np.outer(within, within))[np.triu_indices(len(alike), 1)].max())


def _genres_followed(graph: Graph, halves: Array) -> Array | None:
    """Return the two kinds of source that a cut follows, as a mask of one; or None."""
    if (styles := graph.contexts.styles) is None or graph.sides is not None:
        return None
    _, firsts, sources, sizes = np.unique(styles[:, 0], True, True, True)
    weighted = (styles[firsts] - styles.mean(axis=0)) * np.sqrt(sizes, dtype=np.float32)[:, None]
    sides = (np.linalg.svd(weighted, full_matrices=False).U[:, 0] > 0)[sources]
    if min(sides.sum(), (~sides).sum()) < MIN_CLUSTER or not halves.any():
        return None
    return sides if abs(np.corrcoef(sides, halves)[0, 1]) > BY_GENRE else None


def _merit(graph: Graph, clusters: Array, roughness: Array, settings: Settings) -> float:
    """Score clusters by the gap after them, few links across them, and no two being alike."""
    members = one_hot(clusters, count := clusters.max() + 1)
    between = members @ (graph.links @ members.T)
    between /= between.sum()
    modularity = between.trace() - np.square(between.sum(axis=1)).sum()
    gap = np.log((roughness[count] + 0.05) / (roughness[count - 1] + 0.05))
    same_sense = graph.same_sense ** (1 / settings.granularity)
    too_alike = max(closest_pair(graph, clusters) - same_sense, 0)
    cost = (EACH_SENSE - np.log(settings.granularity) / 2) * count
    return gap + MODULARITY * modularity - TOO_ALIKE * too_alike - cost


def _with_rare_senses(
    graph: Graph, clusters: Array, count: int | None, settings: Settings
) -> Array:
    """Give each small group that is unlike all the clusters one of its own."""
    if (vectors := graph.contexts.for_clusters.topics) is None:
        return clusters
    # A few words are unlike everything by chance.
    is_telling = graph.contexts.word_counts >= FEWEST_WORDS
    main, groups = clusters.max() + 1, rare_groups(vectors * is_telling[:, None], clusters)
    # Where the last cut only divides one sense, a rare one takes its place.
    if groups and main > 1 and closest_pair(graph, clusters) > graph.same_sense + SURELY:
        clusters = graph.cluster(main := main - 1)
    clusters = clusters.copy()
    for number, rows in enumerate(groups[: (count or settings.max_senses) - main]):
        clusters[rows] = main + number
    return clusters
