"""Choose the views' weights so that probabilities on unseen contexts are honest."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ..arrays import Array, one_hot
from ..settings import Settings
from .mixture import Mixture, Weights, e_step
from .task import RULED_OUT, Task

# How firmly the weights stay at their settings, so that a few labels cannot swing them.
STIFFNESS = 8.0


class HeldOut(NamedTuple):
    """One word's labelled contexts, each scored by a model that did not see it."""

    parts: dict[str, Array]  # (senses, contexts) for the prior and each view
    log_odds: Array  # very low for the senses that the context's tag rules out
    labels: Array


def hold_out(task: Task, settings: Settings) -> HeldOut:
    """Score each of a word's labelled contexts by a model that leaves it out."""
    responsibilities = one_hot(task.labels, len(task.pos_bits))
    parts = Mixture(task.contexts.at_tagging, settings).held_out_parts(responsibilities)
    # A sense's only example cannot be recognised without itself, and says nothing of weights.
    others = responsibilities.sum(axis=1, keepdims=True) - responsibilities
    allowed = task.covers(task.pos_bits) | (responsibilities > 0)
    log_odds = np.where(allowed & (others > 0), 0, RULED_OUT)
    useful = (log_odds * responsibilities).sum(axis=0) == 0
    useful &= (task.labels >= 0) & ~task.from_dictionary
    parts = {name: part[:, useful] for name, part in parts.items()}
    return HeldOut(parts, log_odds[:, useful], task.labels[useful])


def calibrate(words: Sequence[HeldOut], weights: Weights) -> Weights:
    """Return the weights with the least log loss on the held-out labels."""
    names = [name for name, weight in weights.items() if weight and name in words[0].parts]
    start = np.log([weights[name] for name in names])
    # Words with equally many senses are scored together.
    groups = []
    for size in sorted({len(word.log_odds) for word in words}):
        alike = [word for word in words if len(word.log_odds) == size]
        groups.append(
            (
                np.array([np.hstack([word.parts[name] for word in alike]) for name in names]),
                np.hstack([word.log_odds for word in alike]),
                np.hstack([word.labels for word in alike]),
            )
        )

    def loss(log_weights: Array) -> tuple[float, Array]:
        total = STIFFNESS / 2 * np.square(log_weights - start).sum()
        gradient = STIFFNESS * (log_weights - start)
        for parts, log_odds, labels in groups:
            right = labels, np.arange(len(labels))
            scores = np.tensordot(np.exp(log_weights), parts, 1) + log_odds
            errors, normalisers = e_step(scores)
            errors[right] -= 1
            total += (normalisers - scores[right]).sum()
            gradient += np.exp(log_weights) * np.tensordot(parts, errors, 2)
        return total, gradient

    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-9, 2)] * len(names))
    return weights | dict(zip(names, np.exp(best.x).round(4).tolist(), strict=True))
