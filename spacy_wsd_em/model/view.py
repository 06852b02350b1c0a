"""A view is one kind of evidence about an occurrence. `context.views` lists them all."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from ..arrays import Array
from ..settings import Settings
from .contexts import Contexts, Features
from .distributions import Gaussian, Multinomial

if TYPE_CHECKING:
    from .sense_model import Lexicon


class View[Matrix](ABC):
    """Turns occurrences into a matrix, and gives the distribution that a sense has over it."""

    name: str
    graph_share: float  # its part in the similarity of two contexts
    close_boost = 1.0  # scales that in the graph that answers spread along
    # Two clusters are one sense above this likeness. The lowest among the views applies.
    same_sense = 0.55
    # Scales the scores of EM, which believes its own guesses. The lowest among the views applies.
    em_temper = 0.8
    # With a few answers, the view's weight is scaled by the first, and all scores by the lowest
    # of the second. That makes the probabilities honest at `answers.USUAL_ANSWERS`.
    answered_boost, answered_temper = 1.0, 0.57
    at_tagging = True  # or else it only guides the training of the other views

    @abstractmethod
    def weight(self, settings: Settings) -> float:
        """Return the view's weight in a sense's score. 0 turns it off."""

    @abstractmethod
    def matrix(self, occurrences: Any) -> Matrix:
        """Return a row for each of some `context.occurrences.Occurrences`."""

    @abstractmethod
    def distribution(self, contexts: Contexts, settings: Settings) -> Multinomial | Gaussian:
        """Return what counts the view under responsibilities, and gives its linear weights."""

    def is_available(self, lexicon: Lexicon) -> bool:
        """Return whether the lexicon has what the view needs."""
        return True

    def revision(self, settings: Settings) -> str | None:
        """Return the version of the view's pretrained weights, if it has any."""
        return None

    # A view has no state, so a copy that comes from another process is the same view.
    def __eq__(self, other: object) -> bool:
        return type(other) is type(self)

    def __hash__(self) -> int:
        return hash(self.name)


class CountedView(View[Features]):
    """Features that are counted, such as words."""

    close_boost = 2.0
    is_evidence = True  # whether a known feature counts toward `token._.sense_evidence`
    is_positional = False  # whether it needs a real use of the word, which a gloss is not
    scores_unseen = False  # whether `unseen = "smooth"` applies

    def form_keys(self, forms: Array) -> Array:
        """Return the features that stand for these forms of the target, if the view has such."""
        return forms[:0]

    def distribution(self, contexts: Contexts, settings: Settings) -> Multinomial:
        return Multinomial(contexts.counted[self], contexts.size, settings)

    def graph_rows(self, contexts: Contexts, length: float = 1) -> scipy.sparse.csr_array:
        """Return (contexts, features): TF-IDF rows of this length."""
        features, size = contexts.counted[self], contexts.size
        keys, columns, counts = np.unique(features.keys, return_inverse=True, return_counts=True)
        values = features.values * np.log((size + 1) / np.minimum(counts, size))[columns]
        values *= (length / np.sqrt(np.bincount(features.rows, values**2) + 1e-12))[features.rows]
        starts = features.rows.searchsorted(np.arange(size + 1))
        return scipy.sparse.csr_array(
            (values.astype(np.float32), columns, starts), (size, len(keys))
        )


class DenseView(View[Array]):
    """A vector of length 1 for each occurrence."""

    shows_topic = False  # whether its vectors are those of the words around
    is_costly = False  # whether its vectors are kept in the workbench, and never made twice
    # If it can read a dictionary: what divides its cosines with the senses' texts, and what scales
    # all scores of a word that rests on those
    gloss_temperature = described_temper = 0.0

    @property
    def tags_by_itself(self) -> bool:
        """Whether its nearest sense is good with no corpus, as an encoder's is."""
        return self.is_costly and self.at_tagging

    def width(self, lexicon: Lexicon) -> int:
        """Return the length of a light view's vectors."""
        return 0

    def distribution(self, contexts: Contexts, settings: Settings) -> Gaussian:
        return Gaussian(contexts.dense[self])

    def graph_rows(self, contexts: Contexts, is_close: bool) -> Array:
        """Return (contexts, dimensions): the vectors by which a `Graph` compares contexts."""
        return contexts.dense[self]

    def parts(self, occurrence: Any) -> tuple[Array, Array]:
        """Split one occurrence's vector into terms. Returns their tokens, and the terms.

        The token -1 stands for the view as a whole.
        """
        return np.array([-1]), self.matrix(occurrence)
