"""Choose how a word is fitted: by its wordnet, by its dictionary, or by its labels and text."""

from ..settings import Settings
from .dictionary_fit import dictionary_reader, fit_dictionary
from .fitting import fit_labels
from .mixture import Weights
from .task import Fit, Task
from .wordnet_fit import fit_synsets


def fit_word(task: Task, settings: Settings, weights: Weights) -> Fit:
    """Return the word's classifier. `weights` are the views' calibrated weights."""
    if task.listing is not None:
        return fit_synsets(task, task.listing, settings, weights)
    if reader := dictionary_reader(task, settings):
        return fit_dictionary(task, reader, settings, weights)
    return fit_labels(task, settings, weights)
