"""Fit a word whose senses a dictionary describes."""

from dataclasses import replace

import numpy as np

from ..arrays import one_hot
from ..settings import Settings
from .distributions import Linear
from .em import Guide, run_em
from .fitting import (
    ANSWER_WORTH,
    ANSWERED_STEPS,
    DICTIONARY_WORTH,
    EM_WORTH,
    bayes,
    prune,
    senses_wanted,
    to_classifier,
)
from .glosses import as_classifier, described_log_odds, described_weights, nearest_sense
from .mixture import Mixture, Weights, e_step
from .naming import Listed, judge_clusters
from .task import Fit, Task
from .view import DenseView

FEW_CONTEXTS = 15  # under which a light model is less sure
FEW_GLOSSES = 3  # that are told apart without examples as surely as with them
NEAREST_WORTH = 10  # in contexts, of tagging by the nearest gloss or example


def dictionary_reader(task: Task, settings: Settings) -> DenseView | None:
    """Return the view that can compare the word's contexts with its dictionary, if that is to be.

    It is not where senses are to be induced too, unless an encoder can find those itself.
    """
    if task.from_gloss is None or len(np.unique(task.labels[task.from_dictionary])) < 2:
        return None
    readers = (view for view in task.contexts.dense if view.described_temper)
    reader = max(readers, key=lambda view: view.is_costly, default=None)
    if reader is None or not (reader.tags_by_itself or (task.labels < 0).any()):
        return None
    if reader.is_costly and settings.encoder_layers == "both":
        settings = replace(settings, new_senses=False)
    is_covered = (task.covered_bits >> task.pos & 1 == 1) | (task.labels >= 0)
    is_whole = not task.has_induced and is_covered.all() and senses_wanted(task, settings) == 0
    return reader if is_whole else None


def fit_dictionary(task: Task, reader: DenseView, settings: Settings, weights: Weights) -> Fit:
    """Spread what the dictionary and the labels suggest along the graph, and let EM refine that."""
    task, listed = replace(task, asked=np.zeros_like(task.asked)), len(task.pos_bits)
    induced = np.full(len(task.labels), -1)
    if settings.new_senses and len(rows := np.flatnonzero(~task.from_dictionary)):
        found = judge_clusters(
            task, rows, reader, _listed(task, reader, settings), settings, weights
        )
        task.pos_bits, induced[rows] = found.pos_bits, found.induced
    mixture, nearest = Mixture(task.contexts, settings), nearest_sense(task, reader, settings)
    log_odds = described_log_odds(task, reader, nearest, mixture, induced)
    guide = Guide(log_odds, np.where(task.picked, ANSWER_WORTH, 1).astype(np.float32))
    steps = 1 if reader.is_costly else ANSWERED_STEPS
    responsibilities = run_em(mixture, e_step(log_odds)[0][None], guide, steps).best
    tempered = described_weights(reader, mixture.weights)
    classifier = to_classifier(mixture, responsibilities * guide.row_weights, tempered)
    classifier = classifier.scale(_trust_in_glosses(task))
    known = one_hot(task.labels, len(log_odds))
    if reader.tags_by_itself and known[:, task.from_dictionary].any(axis=1).all():
        share = NEAREST_WORTH / (NEAREST_WORTH + np.count_nonzero(~task.from_dictionary))
        classifier = classifier.blend(as_classifier(task, reader, nearest), share)
    worth = np.count_nonzero(task.picked) + DICTIONARY_WORTH * (not reader.is_costly)
    if worth and len(task.pos_bits) == listed:
        by_labels = bayes(task, known, settings, weights)
        classifier = classifier.blend(by_labels, worth / (worth + EM_WORTH))
    if not reader.tags_by_itself:  # a few contexts only confirm what was guessed of them
        seen = np.count_nonzero(~task.from_dictionary) + FEW_CONTEXTS * task.picked.sum()
        classifier = classifier.scale((seen + FEW_CONTEXTS / 3) / (seen + FEW_CONTEXTS))
    return Fit(prune(classifier, mixture, task), task.pos_bits)


def _trust_in_glosses(task: Task) -> float:
    """Return a factor for the log odds: among many bare glosses, a corpus confirms a guess."""
    assert task.from_gloss is not None
    if not task.from_gloss[task.labels >= 0].all():
        return 1
    rivals = task.covers(task.pos_bits).sum(axis=0).mean()
    return min(1, float(FEW_GLOSSES / rivals) ** 0.5)


def _listed(task: Task, reader: DenseView, settings: Settings) -> Listed:
    labels = task.labels[task.from_dictionary]
    columns = np.unique(labels)
    nearest = Linear(*(part[columns] for part in nearest_sense(task, reader, settings)))
    texts = task.contexts.dense[reader][task.from_dictionary]
    return Listed(columns, nearest, (columns[:, None] == labels) @ texts)
