"""Keep a dictionary's reflexive senses, such as those of "raditi se", from uses with no "se"."""

import numpy as np

from ...arrays import Array
from ...context.phrases import REACH
from ...context.tokens import SENTENCE, word_keys
from ...model.task import Task
from .stored_word import Material


def barred_reflexives(task: Task, material: Material) -> Array | None:
    """Return `Task.barred`. A use that no plain sense covers is not barred from any."""
    if not task.from_dictionary.any():
        return None
    tokens, starts = material.tokens, material.starts
    first, end = tokens.unit_spans(starts, SENTENCE)
    near = (starts[:, None] + np.arange(-REACH, REACH + 1)).clip(first[:, None], end[:, None] - 1)
    has_se = (tokens.column("form", near) == word_keys(["se"])).any(axis=1)
    # Collecting gives each reflexive sense its bare headword as an example.
    is_headword = task.from_dictionary & has_se & (end - first == 2)
    is_reflexive = np.isin(np.arange(len(task.pos_bits)), task.labels[is_headword])
    has_plain = task.covers(task.pos_bits)[~is_reflexive].any(axis=0)
    return np.outer(is_reflexive, has_plain & ~has_se) if is_reflexive.any() else None
