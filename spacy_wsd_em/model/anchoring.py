"""Weigh labels against a word's first grouping, so that a refit keeps each sense's meaning.

Every context votes weakly for the column that it was first put in: its anchor. Labels that
someone picked out, such as four lines of a new sense, say nothing about the other lines, and
leave those votes as they are. A review of the whole word that finds many mistakes overrules them.
"""

import numpy as np

from ..arrays import Array, one_hot
from .task import Task

ANCHORS_WORTH = 25  # in labels, for all of a word's anchors together
HEAVIEST_ANCHOR = 5  # of the few lines that may be left of a word, each stands for several
# Each label of a review scales its column's anchors by this, down to the second number.
GIVING_WAY, LEAST_LEFT = 0.1, 0.01
# A review has at least this many labels; or the second number, if they name only new senses.
REVIEW_SIZE, REVIEW_SIZE_OF_NEW = 8, 15
VARIED_LABELS = 6  # beside those of the largest new sense; they make any labels a review
# Lines drawn at random are no more alike than this, in standard deviations. Beyond the second
# number of labels, the test grows no stricter.
RANDOM_LIKENESS, TESTED_LABELS = 1.5, 25
FEW_MISTAKES = 0.1  # of the labels; a review that corrects no more confirms the grouping
EVEN_SHARE = 0.6  # of the labels that its size gives a column by chance


def keeps_grouping(task: Task) -> bool:
    """Return whether there are labels, and they leave an induced grouping standing."""
    if not (task.is_grouped and (task.labels >= 0).any()):
        return False
    rows = np.flatnonzero(task.picked)
    mistakes = (task.labels[rows] != task.anchors[rows]).sum()
    return int(mistakes) <= FEW_MISTAKES * len(rows) or not _is_review(task, rows)


def anchored_responsibilities(task: Task) -> Array:
    """Return (columns, contexts): 1 for each label, and a small vote for each other anchor."""
    labels, anchors = (one_hot(x, len(task.pos_bits)) for x in (task.labels, task.anchors))
    votes = anchors * (task.labels < 0) * anchor_weight(task)
    rows = np.flatnonzero(task.picked)
    if votes.any() and _is_review(task, rows):
        labelled = anchors[:, rows].sum(axis=1)
        if np.ptp(task.labels[rows]) == 0:  # a few strays of one sense are only mistakes
            labelled *= labelled >= EVEN_SHARE * len(rows) * anchors.mean(axis=1)
        votes *= np.maximum(GIVING_WAY**labelled, LEAST_LEFT)[:, None]
    return labels + votes


def anchor_weight(task: Task) -> float:
    """Return the weight of one anchor, where a label has 1."""
    return min(ANCHORS_WORTH / max(int((task.anchors >= 0).sum()), 1), HEAVIEST_ANCHOR)


def _is_review(task: Task, rows: Array) -> bool:
    """Return whether the labels on these rows speak for the whole word."""
    labels = task.labels[rows]
    is_old = np.isin(labels, task.anchors)
    if is_old.any() and not (labels == task.anchors[rows]).any():
        return False  # only the model's mistakes were labelled
    if len(rows) < (REVIEW_SIZE if is_old.any() else REVIEW_SIZE_OF_NEW):
        return False
    beside_new_sense = len(rows) - np.bincount(labels[~is_old], minlength=1).max()
    if is_old.any() and beside_new_sense >= VARIED_LABELS and np.ptp(labels) > 0:
        return True
    tested = min(len(rows), TESTED_LABELS)
    return task.graph.excess_likeness(rows) * (tested * (tested - 1) / 2) ** 0.5 < RANDOM_LIKENESS
