"""Score a word's contexts by how near their vectors are to those of a dictionary's texts."""

import numpy as np

from ..arrays import Array, one_hot, unit_rows
from ..settings import Settings
from .classifier import UNSEEN, Classifier
from .distributions import Linear
from .mixture import Mixture, Weights, e_step
from .starts import label_scores
from .task import RULED_OUT, Task
from .view import DenseView

LENGTH_POWER = 0.5  # of a gloss's words in its prior; a short one is near any use of its headword
INNER_SHARE = 0.3  # of a gloss's inner layers, which say less of it than the top one
ORDER_DECAY = 0.3  # the nth sense has the prior n ** -ORDER_DECAY: common ones are listed first
EXAMPLE_POWER = 1.0  # of the number of its examples in that prior: common ones have more
# Of a sense's score for the word's mean use, which joins its prior; and the uses that halve that
USUAL_SHARE, FEW_USES = 0.5, 20
REACH, SPREAD_STEPS = 0.8, 20  # how much of a vote passes along each link, and how many times
SHARPNESS, LEAST_SHARE = 3, 1e-3  # as in `answers`
LABEL_VOTES = 15  # where a line that the dictionary judged has one
ANCHOR_SHARE = 0.4  # of a line's vote; it goes to the sense that the line had first


def nearest_sense(task: Task, view: DenseView, settings: Settings) -> Linear:
    """Return log odds that grow with a vector's cosine to the mean of each sense's texts."""
    assert task.from_gloss is not None
    rows = np.flatnonzero(task.from_dictionary)
    vectors, is_gloss = task.contexts.dense[view][rows], task.from_gloss[rows]
    # What all the texts share says nothing, if they are like real uses. To an encoder, no gloss is.
    is_centred = not (view.is_costly and is_gloss.all())
    centre = vectors.mean(axis=0) * is_centred
    vectors = unit_rows(vectors - centre)
    if view.is_costly and settings.encoder_layers == "both":
        vectors[is_gloss] = unit_rows(
            vectors[is_gloss] * np.repeat([INNER_SHARE, 1], len(centre) // 2)
        )
    members = one_hot(task.labels[rows], len(task.pos_bits))
    weights = unit_rows(members @ vectors) / view.gloss_temperature
    bias = -weights @ centre - ORDER_DECAY * np.log(np.arange(1, len(members) + 1))
    # A sense with no example is at enough of a disadvantage already.
    if (examples := members @ ~is_gloss)[members.any(axis=1)].all():
        bias += EXAMPLE_POWER * np.log1p(examples)
    if not is_centred:
        bias += LENGTH_POWER * np.log1p(members @ task.contexts.word_counts[rows])
    elif not is_gloss.all():
        uses = task.contexts.dense[view][~task.from_dictionary]
        bias += USUAL_SHARE * weights @ (uses - centre).sum(axis=0) / (len(uses) + FEW_USES)
    return Linear(weights, np.where(members.any(axis=1), bias, RULED_OUT / 2)[:, None])


def described_log_odds(
    task: Task, view: DenseView, nearest: Linear, mixture: Mixture, induced: Array
) -> Array:
    """Return (columns, contexts): the dictionary's and the labels' votes, spread over the graph.

    `induced` has the column of each context in a cluster that the dictionary lacks, or -1.
    """
    constraints, columns = task.constraints(task.pos_bits), len(task.pos_bits)
    scores = nearest.weights @ task.contexts.dense[view].T + nearest.bias + constraints
    # Shared words count too, which makes up for weak vectors.
    votes = e_step(scores + label_scores(one_hot(task.labels, columns), mixture, task.graph))[0]
    is_anchored = (task.anchors >= 0) & (task.labels < 0)
    votes += ANCHOR_SHARE * is_anchored * (one_hot(task.anchors, columns) - votes)
    votes += (induced >= 0) * (task.labels < 0) * (one_hot(induced, columns) - votes)
    votes[:, task.picked] *= LABEL_VOTES
    spread = task.graph.spread(votes, REACH, SPREAD_STEPS)
    log_odds = SHARPNESS * np.log(spread / spread.sum(axis=0) + LEAST_SHARE) + constraints
    return log_odds.astype(np.float32)


def described_weights(view: DenseView, weights: Weights) -> Weights:
    """Return the weights of the prior and the views, for a word that rests on its dictionary."""
    boosted = weights | {view.name: weights[view.name] * view.answered_boost}
    return {name: view.described_temper * weight for name, weight in boosted.items()}


def as_classifier(task: Task, view: DenseView, nearest: Linear) -> Classifier:
    """Return a classifier that has these weights for the view, and ignores the others."""
    columns = len(task.pos_bits)
    dense = [
        nearest.weights if other == view else np.zeros((columns, vectors.shape[1]), np.float32)
        for other, vectors in task.contexts.at_tagging.dense.items()
    ]
    unseen = np.zeros((1, columns), np.float32)
    return Classifier(np.array([UNSEEN]), unseen, np.hstack(dense), nearest.bias[:, 0])
