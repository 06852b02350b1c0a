"""A mixture of senses over one word's contexts: Biočić's equations 4.6 to 4.9.

    log P(sense | context) = log P(sense) + Σ weight · log P(view | sense) + constant

Every way of training is `m_step` over some responsibilities, shaped (senses, contexts).
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..settings import Settings
from .contexts import Contexts
from .distributions import TINY, Gaussian, Linear, Multinomial
from .view import CountedView, DenseView, View

Weights = dict[str, float]  # of the prior, and of each view by its name


class Parameters(NamedTuple):
    log_prior: Array  # (senses, 1)
    views: dict[str, Linear]


class Mixture:
    def __init__(self, contexts: Contexts, settings: Settings) -> None:
        self.contexts, self.settings = contexts, settings
        self.weights = view_weights(contexts.views, settings)

    @cached_property
    def counted(self) -> dict[CountedView, Multinomial]:
        return {v: v.distribution(self.contexts, self.settings) for v in self.contexts.counted}

    @cached_property
    def dense(self) -> dict[DenseView, Gaussian]:
        return {v: v.distribution(self.contexts, self.settings) for v in self.contexts.dense}

    @cached_property
    def distributions(self) -> dict[str, Multinomial | Gaussian]:
        return {view.name: x for kind in (self.counted, self.dense) for view, x in kind.items()}

    def m_step(self, responsibilities: Array) -> Parameters:
        """Equation 4.7 for P(view | sense), and 4.8 for P(sense)."""
        sizes = responsibilities.sum(axis=-1, keepdims=True) + TINY
        return Parameters(
            np.log(sizes) - np.log(sizes.sum(axis=-2, keepdims=True)),
            {name: view.fit(responsibilities) for name, view in self.distributions.items()},
        )

    def score(self, parameters: Parameters) -> Array:
        """Return log P(sense, context). Equation 4.9 picks the sense for which it is highest."""
        scores = self.weights["prior"] * parameters.log_prior
        for name, view in self.distributions.items():
            scores = scores + self.weights[name] * view.score(parameters.views[name])
        return scores

    def held_out_parts(self, responsibilities: Array) -> dict[str, Array]:
        """Return the unweighted terms of each context's score, by an M-step that leaves it out."""
        others = responsibilities.sum(axis=-1, keepdims=True) - responsibilities
        parts = {name: v.held_out_score(responsibilities) for name, v in self.distributions.items()}
        return {"prior": np.log(np.maximum(others, 0) + 0.1), **parts}

    def held_out_score(self, responsibilities: Array) -> Array:
        """Return the weighted sum of `held_out_parts`."""
        parts = self.held_out_parts(responsibilities)
        return np.sum([self.weights[name] * part for name, part in parts.items()], axis=0)


def view_weights(views: list[View[Any]], settings: Settings) -> Weights:
    """Return the weights that the settings give, before any calibration."""
    return {"prior": settings.prior_weight} | {view.name: view.weight(settings) for view in views}


def e_step(scores: Array) -> tuple[Array, Array]:
    """Equation 4.6, in log space. Returns the responsibilities, and log P(context)."""
    best = scores.max(axis=-2, keepdims=True)
    # The floor keeps subnormal numbers, which are slow, out of the next M-step.
    responsibilities = np.exp(np.maximum(scores - best, -60))
    totals = responsibilities.sum(axis=-2, keepdims=True)
    responsibilities /= totals
    return responsibilities, (best + np.log(totals))[..., 0, :]
