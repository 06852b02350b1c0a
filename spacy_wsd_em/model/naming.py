"""Compare a word's clusters with a dictionary's senses or a wordnet's, and find what those lack."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, one_hot, unit_rows
from ..settings import Settings
from .contexts import Contexts
from .distributions import Linear
from .fitting import fit_labels
from .graph import Graph
from .inventory import ANY_POS
from .mixture import Weights
from .rare import MIN_CLUSTER
from .sense_count import closest_pair
from .task import RULED_OUT, Request, Task
from .view import DenseView

# A cluster is explained if it is within this many deviations of being as near to the senses as
# the word's best-explained one is, since one sense often falls into several;
LEAST_DISTANCE = 0.7
# or if it is nearer to its best sense than the other contexts are, by this many deviations;
EXPLAINED = 0.3
# or if a sense lies in its direction from those contexts. The more alike their topics are, the
# less directly that sense must point there.
POINTING, BY_TOPIC = 0.125, 0.35
# Where new senses are asked for, a sense must also point to it this directly, and more so the
# further off it is.
NEW_POINTING, BY_DISTANCE = 0.1, 2.0


class Listed(NamedTuple):
    """The senses of a dictionary or a wordnet."""

    columns: Array
    nearest: Linear  # their log odds, by a context's vector
    centres: Array  # (senses, dimensions): where their texts lie among such vectors


class Judged(NamedTuple):
    """Some contexts' clusters, beside the senses that are listed."""

    of: Array  # each context's cluster
    induced: Array  # its new column, if that cluster is none of the senses; or -1
    pos_bits: list[int]  # of the task's columns, and then of the new ones
    clarity: float | None


def judge_clusters(
    task: Task,
    rows: Array,
    view: DenseView,
    listed: Listed,
    settings: Settings,
    weights: Weights,
) -> Judged:
    """Cluster some contexts, and compare them with the listed senses."""
    count = max((request.senses or 0 for request in task.requests), default=0) or None
    is_ambiguous = len(listed.columns) > 1 or any(request.is_named for request in task.requests)
    part = task.afresh(rows, Request(ANY_POS, count, is_ambiguous))
    contexts = part.contexts
    part.graph = Graph(_inner_layers(contexts, view))
    fit = fit_labels(part, replace(settings, new_senses=False), weights)
    tagged = part.columns_by(fit) * (part.pos.max() + 1) + part.pos  # tags keep contexts apart
    _, firsts, clusters = np.unique(tagged, return_index=True, return_inverse=True)
    vectors, nearest = contexts.dense[view], listed.nearest
    cosines, covers = nearest.weights @ vectors.T, task.covers(task.pos_bits)[listed.columns]
    members = one_hot(clusters, len(firsts))
    scores = cosines + nearest.bias + RULED_OUT * ~covers[:, rows]
    sizes, senses = members.sum(axis=1), (scores @ members.T).argmax(axis=0)
    leads = cluster_leads(clusters, cosines)[senses].diagonal()
    # From the mean of all contexts, a cluster lies in the same direction as from the others'.
    means = members @ vectors / sizes[:, None]
    directions = unit_rows(means - vectors.mean(axis=0))
    pointing = (unit_rows(nearest.weights) @ directions.T).max(axis=0)
    lacks = leads < EXPLAINED * cosines.std(axis=1).mean() * (1 - sizes / len(rows))
    for own in np.flatnonzero(lacks & (sizes < len(rows))):
        lacks[own] = pointing[own] + BY_TOPIC * _likeness(clusters == own, contexts) < POINTING
    centres = unit_rows(listed.centres)
    nearness = (centres @ unit_rows(means).T).max(axis=0)
    distances = nearness.max() - nearness
    lacks &= distances > LEAST_DISTANCE * (centres @ vectors.T).max(axis=0).std()
    if settings.new_senses:
        lacks |= (distances > 0) & (pointing < NEW_POINTING + BY_DISTANCE * distances)
    lacks &= sizes >= MIN_CLUSTER
    lacks[clusters[task.labels[rows] >= 0]] = False  # a person has said what it is
    tags = part.pos[firsts[lacks]].tolist()
    new_bits = [1 | 1 << tag if tag else task.covered_bits for tag in tags]
    induced = np.where(lacks, len(task.pos_bits) + lacks.cumsum() - 1, -1)[clusters]
    return Judged(clusters, induced, [*task.pos_bits, *new_bits], fit.clarity)


def _inner_layers(contexts: Contexts, view: DenseView) -> Contexts:
    """Return the contexts without the view's top layer, whose clusters would follow topic."""
    inner = unit_rows(np.hsplit(contexts.dense[view], 2)[0])
    return replace(contexts, dense=contexts.dense | {view: inner})


def cluster_leads(clusters: Array, cosines: Array) -> Array:
    """Return (senses, clusters): how much nearer each is to each than the word's contexts are."""
    members = one_hot(clusters, clusters.max() + 1)
    return (cosines - cosines.mean(axis=1, keepdims=True)) @ members.T / members.sum(axis=1)


def _likeness(own: Array, contexts: Contexts) -> float:
    """Return how alike the topics of the `own` contexts and of the others are."""
    topics = {view: x for view, x in contexts.dense.items() if view.shows_topic}
    graph = Graph(Contexts(contexts.forms, {}, topics) if topics else contexts)
    return closest_pair(graph, own.astype(np.int64))
