"""The responsibilities that EM starts from: clusters, chance, or what labels suggest."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, one_hot
from ..settings import Settings
from .contexts import Contexts
from .graph import Graph
from .mixture import Mixture, e_step
from .rare import MIN_CLUSTER
from .sense_count import Clusters, find_clusters
from .task import Request, Task

# Twins are set aside if this many are alike, or if they are this share. Fewer shape no cluster.
MANY_TWINS, TWIN_SHARE = 4, 0.05
REACH, SPREAD_STEPS = 0.7, 15  # how much of a label passes along each link, and how many times
SPREAD_WEIGHT = 0.5  # of the graph's vote, beside the views' scores
OWN_ANCHOR = 2.0  # log odds for a context's own column, at an anchor of weight 1
PROBES = 5  # the clusters in which new senses are looked for
# A cluster is new if no known sense is this much like it, relative to its own cohesion.
EXPLAINED = 0.55


class Starts(NamedTuple):
    responsibilities: Array  # (restarts, columns, contexts)
    pos_bits: list[int]  # of each column
    row_weights: Array  # (contexts,): twins share the weight of one
    clusters: list[Clusters]  # of each request that was clustered


def induced_starts(task: Task, requests: list[Request], free: Array, settings: Settings) -> Starts:
    """Divide the `free` contexts among new columns, separately for each request."""
    rng = np.random.default_rng(settings.seed)
    runs = settings.restarts if settings.start == "random" else 1
    blocks, pos_bits, found = [np.zeros((runs, 0, len(free)), np.float32)], [], []
    row_weights = np.ones(len(free))
    for bits, count, is_named in requests:
        if not len(rows := np.flatnonzero(free & (bits >> task.pos & 1 == 1))):
            continue
        graph = task.graph if len(rows) == len(free) else Graph(task.contexts.take(rows))
        count = count and min(count, len(rows))
        if count == 1:
            start = np.ones((1, len(rows)))
        elif settings.start == "graph" or not count:
            clusters, row_weights[rows] = _clusters(graph, count, is_named, settings)
            found.append(clusters)
            start = one_hot(clusters.of, count := count or int(clusters.of.max()) + 1)
        if settings.start == "random" and count > 1:
            start = _random_start(graph.contexts, count, settings, rng)
        blocks.append(np.zeros((runs, count, len(free)), np.float32))
        blocks[-1][:, :, rows] = start
        pos_bits += [bits] * count
    starts = np.concatenate(blocks, axis=1)
    starts /= np.maximum(starts.sum(axis=1, keepdims=True), 1e-9)
    return Starts(starts, pos_bits, row_weights, found)


def _clusters(
    graph: Graph, count: int | None, is_named: bool, settings: Settings
) -> tuple[Clusters, Array]:
    """Return the contexts' clusters, in which twins count once, and each context's weight."""
    if settings.deduplicate and graph.size > (fewest := max(4 * MIN_CLUSTER, count or 0)):
        firsts, group, sizes = np.unique(graph.twins, return_inverse=True, return_counts=True)
        are_many = sizes.max() >= MANY_TWINS or len(firsts) < (1 - TWIN_SHARE) * graph.size
        if are_many and len(firsts) >= fewest:
            clusters = find_clusters(graph.of(firsts), count, is_named, settings)
            return clusters._replace(of=clusters.of[group]), 1 / sizes[group]
    return find_clusters(graph, count, is_named, settings), np.ones(graph.size)


def _random_start(
    contexts: Contexts, count: int, settings: Settings, rng: np.random.Generator
) -> Array:
    # Biočić, 4.3: the first E-step, under random P(word | sense) and equal P(sense)
    mixture = Mixture(contexts, settings)
    shape = settings.restarts, count, contexts.size
    scores = np.zeros(shape, np.float32) if mixture.counted else rng.random(shape, np.float32)
    for view in mixture.counted.values():
        scores += view.score(view.at_random(shape[:2], rng))
    return e_step(scores)[0]


def label_scores(known: Array, mixture: Mixture, graph: Graph) -> Array:
    """Return (columns, contexts): each context's held-out score under the `known` ones."""
    if not mixture.settings.smoothing_strength:  # a few labels would rule out nearly everything
        mixture = Mixture(graph.contexts, replace(mixture.settings, smoothing_strength=0.1))
    return mixture.held_out_score(known)


def suggested_log_odds(known: Array, mixture: Mixture, graph: Graph) -> Array:
    """Return (columns, contexts): what the `known` responsibilities suggest for each context."""
    # Labels also spread along the graph, which reaches contexts that share no word with them.
    votes = known / np.sqrt(np.maximum(known.sum(axis=1, keepdims=True), 1))
    spread = graph.spread(votes, REACH, SPREAD_STEPS)
    shares = spread / (spread.sum(axis=0) + 1e-12)
    # A held-out score leaves out the context's own anchor, which matters where there are few.
    own = OWN_ANCHOR * known
    return label_scores(known, mixture, graph) + SPREAD_WEIGHT * np.log(shares + 0.02) + own


def unexplained_clusters(
    graph: Graph, columns: Array, explained: Array, wanted: int | None, settings: Settings
) -> Array:
    """Return (new senses, contexts): the clusters that are least like the `explained` contexts.

    `columns` has each context's likeliest column. Without `wanted`, every clear cluster is new.
    """
    raw = np.flatnonzero(~explained)
    count = columns.max() + 1 + wanted if wanted else max(2, min(PROBES, len(raw) // 20))
    if len(raw) < max(count, 2 * MIN_CLUSTER):
        return np.zeros((0, graph.size))
    groups = columns + count
    groups[raw] = Graph(graph.contexts.take(raw)).cluster(count)
    alike, members = graph.likeness(groups), one_hot(groups, count)
    to_known = alike[:count, count:].max(axis=1, initial=0)
    known_share = to_known / np.maximum(alike.diagonal()[:count], 1e-9)
    if not wanted:
        is_new = known_share < EXPLAINED ** (1 / settings.granularity)
        return members[is_new & (members.sum(axis=1) >= MIN_CLUSTER)]
    # One new sense may span several clusters, so each goes with what it is most like.
    chosen, others = np.split(known_share.argsort(kind="stable"), [wanted])
    to_new = alike[others][:, chosen]
    joins = (to_new.max(axis=1) > to_known[others]) & (known_share[others] < EXPLAINED)
    joined = one_hot(np.where(joins, to_new.argmax(axis=1), -1), wanted)
    return members[chosen] + joined @ members[others]
