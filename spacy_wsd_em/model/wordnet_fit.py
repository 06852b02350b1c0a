"""Fit a word whose senses are a wordnet's synsets."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, one_hot
from ..settings import Settings
from .dictionary_fit import NEAREST_WORTH
from .distributions import Linear
from .fitting import CORRECTION_WORTH, fit_labels, prune, to_classifier
from .glosses import as_classifier
from .mixture import Mixture, Weights, e_step
from .naming import Listed, cluster_leads, judge_clusters
from .synsets import Listing
from .task import RULED_OUT, Fit, Task

CLUSTER_SAY = 1.5  # of a context's cluster in its synset, where its own vector has 1
TEMPER = 0.8  # of the views' weights; it makes the probabilities honest
NEAREST_SHARE = 0.5  # of an encoder's scores; clusters miss the rare senses that it finds
REVIEWED = 10  # labels, at which a word's grouping counts as much as its wordnet
POSSIBLE = 1e-3  # in contexts, what any synset has, so that none is ruled out


def fit_synsets(task: Task, listing: Listing, settings: Settings, weights: Weights) -> Fit:
    """Let each context and its cluster choose among the synsets, and labels correct that."""
    view = next(view for view in task.contexts.dense if view.is_costly)
    vectors, size = task.contexts.dense[view], len(task.labels)
    nearest, clarity, clusters = listing.nearest(vectors.shape[1]), None, task.anchors
    cosines, is_first = nearest.weights @ vectors.T, (task.anchors < 0).all()
    if is_first:
        listed = Listed(listing.columns, nearest, nearest.weights)
        found = judge_clusters(task, np.arange(size), view, listed, settings, weights)
        task = replace(task, pos_bits=found.pos_bits, anchors=found.induced)
        clusters, clarity = found.of, found.clarity
    clusters = np.unique(clusters, return_inverse=True)[1]
    log_odds = np.full((len(task.pos_bits), size), RULED_OUT / 2, np.float32)
    leads = cluster_leads(clusters, cosines)[:, clusters]
    log_odds[listing.columns] = cosines + nearest.bias + CLUSTER_SAY * leads
    shares = e_step(log_odds + task.constraints(task.pos_bits))[0]
    task = replace(task, anchors=np.where(task.anchors < 0, shares.argmax(axis=0), task.anchors))
    columns = _corrected(task, settings, weights)

    # The wordnet has no say in a line that a person, a correction or an induced sense has.
    trust = (labels := np.count_nonzero(task.labels >= 0)) / (labels + REVIEWED)
    is_taken = (task.labels >= 0) | (columns != task.anchors) | ~np.isin(columns, listing.columns)
    firmness = np.where(is_taken, 1, trust).astype(np.float32)
    shares += firmness * (one_hot(columns, len(shares)) - shares)
    shares[:, task.labels >= 0] *= CORRECTION_WORTH if labels < size else 1
    shares[listing.columns] += POSSIBLE / size
    mixture = Mixture(task.contexts, settings)
    tempered = {name: TEMPER * weight for name, weight in mixture.weights.items()}
    classifier = to_classifier(mixture, shares, tempered | {"prior": 1})
    if view.tags_by_itself:
        share = max(NEAREST_WORTH / (NEAREST_WORTH + size), NEAREST_SHARE * (1 - trust))
        by_column = _for_all_columns(nearest, listing, cosines, shares)
        classifier = classifier.blend(as_classifier(task, view, by_column), share)
    return Fit(prune(classifier, mixture, task), task.pos_bits, clarity)


def _corrected(task: Task, settings: Settings, weights: Weights) -> Array:
    """Return each context's column, once the labels have corrected its anchor."""
    if (task.labels < 0).all() or (task.labels >= 0).all():
        return np.where(task.labels < 0, task.anchors, task.labels)
    grouped = replace(task, has_induced=True, requests=[])
    return task.columns_by(fit_labels(grouped, replace(settings, new_senses=False), weights))


def _for_all_columns(nearest: Linear, listing: Listing, cosines: Array, shares: Array) -> Linear:
    """Return the synsets' weights by column. Any other takes those of the one most like it."""
    synsets = ((cosines + nearest.bias) @ shares.T).argmax(axis=0)
    synsets[listing.columns] = np.arange(len(listing.columns))
    return Linear(nearest.weights[synsets], nearest.bias[synsets])
