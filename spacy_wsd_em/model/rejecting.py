"""What rejected lines teach.

Topic draws the fit's rejecting column to many good lines, which would lose their sense. So it is
held to a few lines. A name or another word is a matter of form, and is learned by that.
"""

import numpy as np

from ..arrays import Array
from .classifier import UNSEEN, Classifier
from .task import Task

# A form needs this much against it: one rejection as a name, or two as another word.
ENOUGH, AS_A_NAME, AS_ANOTHER_WORD = 2, 2, 1
MINOR_FORM = 0.15  # of the word's lines; a commoner form is surely the word's own as well
MARGIN = 1.0  # log odds by which the least like of a foreign form's lines is rejected
LINES_TAKEN = 5  # at most, by each rejected line
BARRED = 30.0  # log odds against rejecting any other form


def within_forms(classifier: Classifier, task: Task, column: int) -> Classifier:
    """Let the rejecting `column` take only forms that its own lines have."""
    forms = np.unique(task.contexts.forms[task.labels == column])
    return _with_weights(classifier, task, column, forms, np.full(len(forms), BARRED), -BARRED)


def within_limit(classifier: Classifier, task: Task, column: int) -> Classifier:
    """Let the rejecting `column` take only the few lines that are most like its own."""
    gaps = np.sort(_gaps(classifier, task, column)[task.labels < 0])
    if len(gaps) <= (allowed := LINES_TAKEN * max(int((task.labels == column).sum()), 1)):
        return classifier
    excess = max(-gaps[allowed - 1 : allowed + 1].mean(), 0)
    return classifier._replace(bias=classifier.bias - excess * _only(column, classifier))


def against_forms(classifier: Classifier, task: Task, column: int, against: Array) -> Classifier:
    """Let the rejecting `column` take every line of the forms that are foreign.

    `against` has what each context says against its form. One accepted line clears a form.
    """
    forms, which, sizes = np.unique(task.contexts.forms, return_inverse=True, return_counts=True)
    is_foreign = (np.bincount(which, against) >= ENOUGH) & (sizes <= MINOR_FORM * len(which))
    is_foreign[which[(task.labels >= 0) & (task.labels != column)]] = False
    gaps = _gaps(classifier, task, column)
    needed = np.array([gaps[which == form].max() + MARGIN for form in np.flatnonzero(is_foreign)])
    return _with_weights(classifier, task, column, forms[is_foreign], needed.clip(0), 0)


def _gaps(classifier: Classifier, task: Task, column: int) -> Array:
    """Return the log odds that the column lacks to take each context."""
    scores = classifier.score(task.contexts)
    return np.delete(scores, column, axis=0).max(axis=0) - scores[column]


def _only(column: int, classifier: Classifier) -> Array:
    return np.arange(len(classifier.bias)) == column


def _with_weights(
    classifier: Classifier, task: Task, column: int, forms: Array, weights: Array, bias: float
) -> Classifier:
    """Add to the column's weights for these forms, and to its bias, if a view has the forms."""
    for view in task.contexts.counted:
        if len(keys := view.form_keys(forms)):
            only = _only(column, classifier)
            table = np.outer(np.append(0, weights), only)
            extra = Classifier(np.append(UNSEEN, keys), table, 0 * classifier.dense, bias * only)
            return classifier.plus(extra)
    return classifier
