"""The encoder view: a transformer's vector for the target in its sentence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from ...arrays import Array, unit_rows
from ...model.contexts import Contexts
from ...model.sense_model import Lexicon
from ...model.view import DenseView
from ...settings import Layers, Settings
from ...text import Line
from ..encoder import load_encoder
from ..occurrences import Occurrences
from .local import LocalView

CLOSE_FORM_REMOVED = 0.3  # of a form's mean, in a close graph; the rest is a clue to the sense
IMAGINED_USES = 2  # of each form, at the overall mean; they keep a rare form's mean from noise
RIDGE = 3.5  # the same in the regression on grammar
BLOCK = 1500  # contexts in one regression, whose work grows with their cube


class Reader(NamedTuple):
    """An encoder as one model uses it."""

    name: str
    revision: str | None
    layers: Layers

    def vectors(self, lines: Sequence[Line]) -> Array:
        return load_encoder(self.name, self.revision)(lines, self.layers)


class EncoderView(DenseView):
    name = "encoder"
    graph_share = 1.2
    same_sense = 0.39  # an encoder tells all contexts further apart
    em_temper = 0.65
    answered_boost, answered_temper = 2.0, 0.34
    gloss_temperature, described_temper = 0.06, 0.42
    is_costly = True

    def model_name(self, settings: Settings) -> str:
        return settings.encoder or ""

    def weight(self, settings: Settings) -> float:
        return settings.encoder_weight if self.model_name(settings) else 0

    def revision(self, settings: Settings) -> str:
        return load_encoder(self.model_name(settings)).revision

    def reader(self, settings: Settings, lexicon: Lexicon) -> Reader:
        revision = lexicon.revisions.get(self.name)
        return Reader(self.model_name(settings), revision, settings.encoder_layers)

    def matrix(self, occurrences: Occurrences) -> Array:
        around = occurrences.surroundings
        return self.reader(around.settings, around.lexicon).vectors(occurrences.lines())

    def graph_rows(self, contexts: Contexts, is_close: bool) -> Array:
        """Return standardised vectors less what grammar explains, or they would cluster by it."""
        vectors = contexts.dense[self] - contexts.dense[self].mean(axis=0)
        vectors /= vectors.std(axis=0) + 1e-6
        form = np.unique(contexts.forms, return_inverse=True)[1]
        grammar = scipy.sparse.csr_array(
            (np.ones(len(form), np.float32), (np.arange(len(form)), form))
        )
        if is_close:
            means = grammar.T @ vectors / (grammar.sum(axis=0)[:, None] + IMAGINED_USES)
            return unit_rows(vectors - CLOSE_FORM_REMOVED * means[form])
        if (local := LocalView()) in contexts.counted:
            grammar = scipy.sparse.hstack([grammar, local.graph_rows(contexts)], format="csr")
        for rows in np.array_split(np.arange(len(form)), 1 + len(form) // BLOCK):
            vectors[rows] = _residuals(vectors[rows], grammar[rows])
        return unit_rows(vectors)


def _residuals(vectors: Array, features: scipy.sparse.csr_array) -> Array:
    """Return what a ridge regression on the features leaves of the vectors, up to a factor."""
    gram = (features @ features.T).toarray()
    gram[np.diag_indices_from(gram)] += RIDGE
    return scipy.linalg.solve(gram, vectors, assume_a="pos")


class TeacherView(EncoderView):
    """An encoder that guides training, and that the model does not need."""

    name = "teacher"
    em_temper, answered_temper = DenseView.em_temper, DenseView.answered_temper
    described_temper = 0.85
    at_tagging = False

    def model_name(self, settings: Settings) -> str:
        return settings.teacher or ""
