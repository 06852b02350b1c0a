"""Fit one word to its labels and text: start from what is known of it, and run EM."""

from dataclasses import replace

import numpy as np

from ..arrays import Array, one_hot
from ..settings import Settings
from .anchoring import anchor_weight, anchored_responsibilities, keeps_grouping
from .answers import answered_log_odds, answered_weights
from .classifier import UNSEEN, Classifier
from .em import Guide, run_em
from .inventory import share_a_tag
from .mixture import Mixture, Weights, e_step
from .starts import Starts, induced_starts, suggested_log_odds, unexplained_clusters
from .task import Fit, Task

# However much raw text there is, it has the weight of about this many labels in the M-step.
UNLABELLED_WORTH = 45
# A column with less than this much of a context has this bias, so that it takes no line.
NO_LINES, UNUSED_BIAS = 1e-6, -30
PULL = 0.5  # how strongly the start holds EM to the senses that were meant
OUTSIDE_NEW_SENSE = -2.0  # log odds that a new sense has beyond the cluster that it began as
# EM and plain Bayes count equally at this many labels. A dictionary is worth a few.
EM_WORTH, DICTIONARY_WORTH = 25, 15
DICTIONARY_BOOST = 1.8  # a dictionary's few short texts give probabilities that are too timid
CORRECTION_WORTH = 7  # in contexts, of a label on a grouping that otherwise stays
ANSWER_WORTH = 2  # the same of an answer, which has already spread to its like
ANSWERED_STEPS = 3  # of EM; more gain nothing


def fit_labels(task: Task, settings: Settings, weights: Weights) -> Fit:
    """Fit to the labels, the answers and the anchors; or, where there are none, to clusters."""
    if (task.labels >= 0).all():
        known = one_hot(task.labels, len(task.pos_bits))
        return Fit(bayes(task, known, settings, weights), task.pos_bits)

    mixture = Mixture(task.contexts, settings)
    if not (task.asked.any() and task.is_grouped):
        task = replace(task, asked=np.zeros_like(task.asked))  # they are then labels like any
    else:
        answered = replace(task, labels=np.where(task.picked, -1, task.labels))
        fit = _answered(answered, mixture)
        if not task.picked.any():
            return fit
        # The answers give the grouping, and other labels correct it as they would any other.
        grouping = answered.columns_by(fit)
        task = replace(task, anchors=np.where(task.from_dictionary, -1, grouping))
    return (_corrected if keeps_grouping(task) else _guided)(task, mixture, weights)


def _answered(task: Task, mixture: Mixture) -> Fit:
    """Spread the answers along the graph, and let a few steps of EM refine that."""
    log_odds = (answered_log_odds(task) + task.constraints(task.pos_bits)).astype(np.float32)
    guide = Guide(log_odds, np.where(task.asked, ANSWER_WORTH, 1).astype(np.float32))
    responsibilities = run_em(mixture, e_step(log_odds)[0][None], guide, ANSWERED_STEPS).best
    weights = answered_weights(task, mixture.weights)
    classifier = to_classifier(mixture, responsibilities * guide.row_weights, weights)
    return Fit(prune(classifier, mixture, task), task.pos_bits)


def _guided(task: Task, mixture: Mixture, weights: Weights) -> Fit:
    """Run EM from the labels and the anchors, or from clusters where there are none."""
    settings, labelled = mixture.settings, task.labels >= 0
    known = anchored_responsibilities(task)
    (starts, pos_bits, _, clusters), guide = _prepare(task, known, mixture)
    responsibilities, clarity = starts[0], max((x.clarity for x in clusters), default=None)
    if len(pos_bits) == 1 and not task.pos_bits:  # most words; one sense needs no weights
        width = sum(x.shape[1] for x in task.contexts.at_tagging.dense.values())
        return Fit(Classifier.blank(1, width), pos_bits, clarity)
    if len(pos_bits) > 1 and (task.pos_bits or not any(x.is_across_genres for x in clusters)):
        # With nothing to hold it, EM would follow grammar and genre where the graph did not.
        guiding = mixture if task.pos_bits else Mixture(task.contexts.for_clusters, settings)
        responsibilities = run_em(guiding, starts, guide).best
    in_use = np.unique(responsibilities.round(2).argmax(axis=0))
    if not labelled.any() and len(in_use) < len(pos_bits):
        responsibilities = starts[0]  # with too little text, EM lost a sense
    classifier = to_classifier(mixture, responsibilities * guide.row_weights, mixture.weights)
    if labelled.any() and pos_bits == task.pos_bits:
        # The more labels there are, the less EM may overrule what Bayes learns from them alone.
        worth = (labelled & ~task.from_dictionary).sum()
        share = EM_WORTH / (EM_WORTH + worth + min(task.from_dictionary.sum(), DICTIONARY_WORTH))
        temper = min((view.em_temper for view in task.contexts.views), default=1)
        classifier = bayes(task, known, settings, weights).blend(classifier.scale(temper), share)
    return Fit(prune(classifier, mixture, task), pos_bits, clarity)


def _corrected(task: Task, mixture: Mixture, weights: Weights) -> Fit:
    """Keep the first grouping, but for the lines that its corrections draw with them.

    Those go to a corrected-to column in a guided fit, and would not if the labels only confirmed.
    """

    def guided_columns(labels: Array) -> Array:
        return task.columns_by(_guided(replace(task, labels=labels), mixture, weights))

    labelled, columns = task.labels >= 0, task.anchors
    corrects = labelled & (task.labels != task.anchors) & ~task.from_dictionary
    if len(gaining := np.append(task.labels[corrects], task.newly_listed)):
        corrected = guided_columns(task.labels)
        confirmed = guided_columns(np.where(corrects, task.anchors, task.labels))
        is_drawn = (corrected != confirmed) | ~np.isin(corrected, task.anchors)
        columns = np.where(is_drawn & np.isin(corrected, gaining), corrected, columns)
    responsibilities = one_hot(np.where(labelled, task.labels, columns), len(task.pos_bits))
    responsibilities[:, labelled] *= CORRECTION_WORTH
    weights = answered_weights(task, mixture.weights) if task.asked.any() else mixture.weights
    classifier = to_classifier(mixture, responsibilities, weights)
    return Fit(prune(classifier, mixture, task), task.pos_bits)


def to_classifier(mixture: Mixture, responsibilities: Array, weights: Weights) -> Classifier:
    """Take one last M-step, and fold all views into one linear classifier."""
    log_prior, fitted = mixture.m_step(responsibilities)
    columns = len(responsibilities)
    bias = weights["prior"] * np.maximum(log_prior, np.log(0.1 / responsibilities.sum()))
    bias[responsibilities.sum(axis=1) < NO_LINES] = UNUSED_BIAS
    dense: list[Array] = [np.zeros((columns, 0), np.float32)]
    for name in (view.name for view in mixture.dense if view.at_tagging):
        dense.append(weights[name] * fitted[name].weights)
        bias = bias + weights[name] * fitted[name].bias
    keys = [np.array([UNSEEN])]
    tables: list[Array] = [np.zeros((columns, 1), np.float32)]
    for view, counts in mixture.counted.items():
        if view.scores_unseen:
            tables[0] = weights[view.name] * counts.log_unseen(responsibilities)
        if columns > 1:
            keys.append(counts.keys)
            tables.append(weights[view.name] * fitted[view.name].weights)
    order = np.concatenate(keys).argsort()
    table = np.hstack(tables).T[order]
    table -= table.mean(axis=1, keepdims=True)
    return Classifier(np.concatenate(keys)[order], table, np.hstack(dense), bias[:, 0])


def bayes(task: Task, known: Array, settings: Settings, weights: Weights) -> Classifier:
    """Return the classifier of one M-step over the `known` responsibilities."""
    rows = np.flatnonzero(known.any(axis=0))
    classifier = to_classifier(
        Mixture(task.contexts.at_tagging.take(rows), settings), known[:, rows], weights
    )
    boosted = settings.calibrate and task.from_dictionary[rows].all()
    return classifier.scale(DICTIONARY_BOOST) if boosted else classifier


def _prepare(task: Task, known: Array, mixture: Mixture) -> tuple[Starts, Guide]:
    """Return where EM starts, and its guide."""
    settings, covered = mixture.settings, task.covered_bits
    # Known senses take the uses that they cover. A target's other uses get induced senses.
    free = (covered >> task.pos & 1 == 0) & (task.labels < 0)
    others = [r._replace(pos_bits=r.pos_bits & ~covered | 1) for r in task.requests]
    starts, pos_bits, row_weights, clusters = induced_starts(task, others, free, settings)
    log_odds = np.zeros(starts.shape[1:])
    if task.pos_bits:
        suggested = suggested_log_odds(known, mixture, task.graph) + task.constraints(task.pos_bits)
        start, normalisers = e_step(suggested)
        new = _new_senses(task, start.argmax(axis=0), settings) * ~free
        start = np.vstack([start * (~free & ~new.any(axis=0)), new])
        starts = np.concatenate([np.tile(start, (len(starts), 1, 1)), starts], axis=1)
        pull = PULL * (suggested - normalisers)
        log_odds = np.vstack([pull, np.where(new, 0, OUTSIDE_NEW_SENSE), log_odds])
        pos_bits = [*task.pos_bits, *[covered] * len(new), *pos_bits]
        if not (unlabelled := task.labels < 0).all():
            row_weights[unlabelled] = min(1, UNLABELLED_WORTH / unlabelled.sum())
            row_weights[unlabelled & (task.anchors >= 0)] *= max(1, anchor_weight(task))
    log_odds = log_odds + task.constraints(pos_bits)
    guide = Guide(log_odds.astype(np.float32), row_weights.astype(np.float32))
    return Starts(starts.astype(np.float32), pos_bits, row_weights, clusters), guide


def _new_senses(task: Task, columns: Array, settings: Settings) -> Array:
    """Return (new senses, contexts): the senses that grow beside the known ones."""
    if (wanted := senses_wanted(task, settings)) == 0:
        return np.zeros((0, len(task.labels)))
    return unexplained_clusters(task.graph, columns, task.labels >= 0, wanted, settings)


def senses_wanted(task: Task, settings: Settings) -> int | None:
    """Return how many senses are to grow beside the known ones, or None for any number."""
    counts = [
        count for bits, count, _ in task.requests if count and share_a_tag(bits, task.covered_bits)
    ]
    if counts:
        return max(sum(counts) - len(task.pos_bits), 0)
    return None if settings.new_senses else 0


def prune(classifier: Classifier, mixture: Mixture, task: Task) -> Classifier:
    """Keep the features that sway the most decisions."""
    # Raw text gives far more features than it needs. Labels earn room for theirs.
    taught = sum(int((task.labels[x.rows] >= 0).sum()) for x in task.contexts.counted.values())
    size = mixture.settings.max_features + 2 * taught
    if len(classifier.keys) <= size + 1:
        return classifier
    use = np.zeros(len(classifier.keys))
    for view in mixture.counted.values():
        use[classifier.keys.searchsorted(view.keys)] = view.counts.sum(axis=0)
    sway = use * np.ptp(classifier.weights, axis=1)
    sway[0] = np.inf
    kept = np.sort(np.argsort(-sway, kind="stable")[: size + 1])
    return classifier._replace(keys=classifier.keys[kept], weights=classifier.weights[kept])
