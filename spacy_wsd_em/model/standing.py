"""How a word stands after some answers, judged by the guesses that were made before each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from ..arrays import Array

FEWEST_GUESSES = 3  # that give an estimate
SHIFT_VARIANCE = 0.6  # of how far a word's log odds are off, before any answer shows it
RECENT = 5  # guesses, which must mostly be right for a word to be settled
SETTLED_ANSWERS, SETTLED_ACCURACY, SETTLED_HITS = 8, 0.88, 3
_SURE = 1e-3


class Standing(NamedTuple):
    answers: int
    recent: list[bool]  # whether each of the last guesses was right
    accuracy: float | None  # estimated, on the lines that have no label
    settled: bool  # whether more answers would hardly help


def standing(answers: int, guesses: Sequence[tuple[float, bool]], confidence: Array) -> Standing:
    """Return the standing of a word whose unlabelled lines have this `confidence`.

    `guesses` has each guess's probability, and whether it was right. Questions are harder than
    other lines, so their share of hits would be too low. They only correct the probabilities.
    """
    recent = [is_right for _, is_right in guesses[-RECENT:]]
    if len(guesses) < FEWEST_GUESSES or not len(confidence):
        return Standing(answers, recent, None, not len(confidence))
    probabilities, hits = np.array(guesses, float).T
    odds = _log_odds(probabilities)

    def slope(shift: float) -> float:
        return (hits - expit(odds + shift)).sum() - shift / SHIFT_VARIANCE

    widest = SHIFT_VARIANCE * len(guesses)
    accuracy = float(expit(_log_odds(confidence) + brentq(slope, -widest, widest)).mean())
    settled = (
        answers >= SETTLED_ANSWERS
        and accuracy >= SETTLED_ACCURACY
        and len(recent) == RECENT
        and sum(recent) >= SETTLED_HITS
    )
    return Standing(answers, recent, accuracy, settled)


def _log_odds(probabilities: Array) -> Array:
    return logit(probabilities.clip(_SURE, 1 - _SURE))
