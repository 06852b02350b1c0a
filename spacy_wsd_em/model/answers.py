"""Spread the answers to a word's questions over all of its contexts.

A question is chosen to stand for many lines, so its answer reaches further than another label.
"""

import numpy as np

from ..arrays import Array, one_hot
from .mixture import Weights
from .task import RULED_OUT, Task

REACH, SPREAD_STEPS = 0.9, 40  # how much of an answer passes along each link, and how many times
SHARPNESS = 2  # a context's odds are its shares of the spread answers, to this power
LEAST_SHARE = 1e-3  # keeps a sense possible where none of its answers reach
# The first grouping is worth this many answers, until there is one for each of its columns.
# Every further answer then scales it by the second number.
GROUPING_WORTH, FADING = 12, 0.5
RENAMING_ANSWERS = 4  # with fewer, no other sense takes the place of a whole group
# Few answers leave senses unseen. So scores grow with this power of their number, in this range.
TRUST_GROWTH, FEWEST_ANSWERS, USUAL_ANSWERS, MOST_ANSWERS = 0.25, 3, 10, 60


def answered_log_odds(task: Task) -> Array:
    """Return (columns, contexts): what the labels, which are answers, suggest for each context."""
    votes = one_hot(task.labels, len(task.pos_bits)) + _grouping_votes(task) * (task.labels < 0)
    spread = task.graph.for_answers.spread(votes, REACH, SPREAD_STEPS)
    log_odds = SHARPNESS * np.log(spread / (spread.sum(axis=0) + 1e-12) + LEAST_SHARE)
    # A tag rules out more firmly, so a line that no other column covers still has one.
    return np.where(votes.any(axis=1, keepdims=True), log_odds, RULED_OUT / 2)


def answered_weights(task: Task, weights: Weights) -> Weights:
    """Return the weights of the prior and the views, for a word that rests on its answers."""
    views = task.contexts.views
    count = float(np.clip(task.asked.sum(), FEWEST_ANSWERS, MOST_ANSWERS))
    temper: float = min(view.answered_temper for view in views)
    temper *= (count / USUAL_ANSWERS) ** TRUST_GROWTH
    boosts = {view.name: view.answered_boost for view in views}
    return {name: temper * boosts.get(name, 1) * weight for name, weight in weights.items()}


def _grouping_votes(task: Task) -> Array:
    """Return (columns, contexts): each anchor's vote for the sense that its group was found to be.

    A group whose answers disagree has no vote. One with no answer yet votes for itself, and keeps
    pace with the answers, so that it stays until it is asked about.
    """
    size, count = len(task.labels), int(task.asked.sum())
    anchors = one_hot(task.anchors, len(task.pos_bits))
    found = one_hot(task.labels, len(task.pos_bits)) @ anchors.T > 0  # (senses, groups)
    sizes = anchors.sum(axis=1)
    weight = GROUPING_WORTH * FADING ** max(count - int((sizes > 0).sum()), 0) / size
    own = np.maximum(max(weight, count / size), 1 / np.maximum(sizes, 1))
    if count < RENAMING_ANSWERS:
        found &= np.eye(len(found), dtype=bool)
    elif not found[sizes > 0].any():  # the person has no use for the groups
        own[:] = 0
    senses = found.sum(axis=0)
    return (found * (senses == 1) * weight + np.diag(own * (senses == 0))) @ anchors
