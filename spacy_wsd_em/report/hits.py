"""A batch's occurrences as records, for every kind of output."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import offsets
from ..context.lines import lines_in
from ..model.inventory import Sense
from ..pipeline.component import SenseTagger
from ..pipeline.predictor import Predictions
from ..text import Line


class Hit(NamedTuple):
    doc: int  # in the batch
    tokens: list[int]  # a phrase has several, and other tokens may stand between them
    lemma: str
    sense: Sense | None  # None if it is under `min_prob`
    prob: float
    evidence: int
    line: Line

    @property
    def is_only_candidate(self) -> bool:
        return self.prob == 1 and not self.evidence


def hits_in(tagger: SenseTagger, predictions: Predictions) -> list[Hit]:
    if not len(predictions):
        return []
    model, (senses, probabilities) = tagger.senses, tagger.decide(predictions)
    known, (rows, _, places) = model.senses, predictions.tokens
    indices, bounds = places.tolist(), offsets(np.bincount(rows)).tolist()
    return list(
        map(
            Hit,
            predictions.places[0].tolist(),
            [sorted(indices[start:end]) for start, end in pairwise(bounds)],
            [model.words[word].lemma for word in predictions.words.tolist()],
            [known[sense] if sense >= 0 else None for sense in senses.tolist()],
            probabilities.round(4).tolist(),
            predictions.posterior.evidence.tolist(),
            lines_in(predictions.batch, predictions.spans),
            strict=True,
        )
    )
