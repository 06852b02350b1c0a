"""The EM loop."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array
from .mixture import Mixture, Parameters, e_step

# The views' weights give honest probabilities, under which EM's clusters would melt together.
SHARPNESS = 2.0
DAMPING = 0.5  # leave-one-out EM can oscillate unless each step keeps this much of the last
# A near-symmetric start is flat at first, so one small step does not prove convergence.
MIN_STEPS, CALM_STEPS = 10, 3


class Guide(NamedTuple):
    """What is known of each context before EM starts."""

    log_odds: Array  # (senses, contexts), added to the scores; very low rules a sense out
    row_weights: Array  # (contexts,), each context's weight in the M-step


class Runs(NamedTuple):
    responsibilities: Array  # (restarts, senses, contexts), after the last step
    objectives: list[list[float]]  # each restart's objective at each step

    @property
    def best(self) -> Array:
        return self.responsibilities[np.argmax([steps[-1] for steps in self.objectives])]


def run_em(mixture: Mixture, starts: Array, guide: Guide, steps: int | None = None) -> Runs:
    """Run EM from all `starts`, shaped (restarts, senses, contexts), until each one stops.

    `steps` takes the place of the setting `max_steps`.
    """
    settings = mixture.settings
    runs = Runs(starts.copy(), [[] for _ in starts])
    changes: list[list[float]] = [[] for _ in starts]
    running, responsibilities = np.arange(len(starts)), starts
    previous = np.full((len(starts), 1), np.inf)
    for _ in range(steps or settings.max_steps):
        responsibilities, objective, watched = _step(mixture, responsibilities, guide)
        change = np.abs(watched - previous).max(axis=1)
        for index, run in enumerate(running):
            runs.objectives[run].append(float(objective[index]))
            changes[run].append(float(change[index]))
        previous = watched
        done = np.array([_converged(changes[run], settings.tolerance) for run in running])
        if settings.stop != "steps" and done.any():
            runs.responsibilities[running[done]] = responsibilities[done]
            running, previous = running[~done], watched[~done]
            responsibilities = responsibilities[~done]
        if not len(running):
            break
    runs.responsibilities[running] = responsibilities
    return runs


def _step(mixture: Mixture, responsibilities: Array, guide: Guide) -> tuple[Array, Array, Array]:
    """Take an M-step and an E-step.

    Returns the new responsibilities, the objective, and the values that the stopping rule watches.
    """
    settings, weighted = mixture.settings, responsibilities * guide.row_weights
    if settings.leave_one_out:  # in textbook EM, a context's rare words hold it where it began
        scores = SHARPNESS * np.array(list(map(mixture.held_out_score, weighted)))
        updated, likelihoods = e_step(scores + guide.log_odds)
        objective = likelihoods @ guide.row_weights
        return DAMPING * responsibilities + (1 - DAMPING) * updated, objective, objective[:, None]
    parameters = mixture.m_step(weighted)
    updated, likelihoods = e_step(mixture.score(parameters) + guide.log_odds)
    objective = (likelihoods * guide.row_weights).sum(axis=-1, dtype=np.float64)
    objective += _log_smoothing_prior(mixture, parameters)
    if settings.stop == "parameters":
        return updated, objective, _probabilities(mixture, parameters)
    return updated, objective, objective[:, None] / updated.shape[-1]


def _converged(changes: list[float], tolerance: float) -> bool:
    recent = changes[-CALM_STEPS:]
    return len(changes) >= MIN_STEPS and max(recent) < tolerance and recent[-1] <= recent[0]


def _log_smoothing_prior(mixture: Mixture, parameters: Parameters) -> Array | float:
    return sum(
        mixture.weights[view.name]
        * counts.pseudocount
        * parameters.views[view.name].weights.sum(axis=(-2, -1), dtype=np.float64)
        for view, counts in mixture.counted.items()
        if counts.pseudocount
    )


def _probabilities(mixture: Mixture, parameters: Parameters) -> Array:
    logs = [parameters.log_prior, *(parameters.views[v.name].weights for v in mixture.counted)]
    return np.exp(np.concatenate(logs, axis=-1)).reshape(len(parameters.log_prior), -1)
