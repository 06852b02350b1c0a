"""Divide the contexts of one sense in two."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, one_hot
from .graph import Graph
from .sense_count import closest_pair
from .task import Task


class Split(NamedTuple):
    moved: Array  # the contexts that leave the sense
    clarity: float  # higher for large halves that are unlike each other


def split_in_two(task: Task, rows: Array, is_old: Array) -> Split | None:
    """Divide the contexts `rows` of one sense. Returns None if they cannot be divided.

    The half that stays has more of the sense's labels, or else of the contexts that are `is_old`.
    """
    labelled = task.labels[rows] >= 0
    if len(rows) < 2 or labelled.all():
        return None
    graph = Graph(task.contexts.take(rows))
    halves = graph.cluster(2)
    members = one_hot(halves, 2)
    sizes = members.sum(axis=1)
    claims = list(zip(members @ labelled, members @ is_old[rows], sizes, strict=True))
    moves = halves == claims.index(min(claims))
    if labelled[moves].all():
        return None
    return Split(rows[moves], float(np.sqrt(sizes.min())) * (1 - closest_pair(graph, halves)))
