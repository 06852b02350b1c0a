"""Learn the small tagger of `context.grammar` from raw text.

Most forms can be only one part of speech, and they teach what the neighbours of each look like.
"""

import numpy as np
from scipy import optimize, sparse

from ...arrays import Array, find, one_hot
from ...context.grammar import A_FULL_VERB, clue_keys, other_verbs
from ...context.lines import build_sentence_counter, sentence_hashes
from ...context.tokens import LAST_LETTER, SENTENCE, WORD, Tokens
from ...model.near_duplicates import MIN_SENTENCES
from ...model.schema import CLUE, ROLES
from ...morphology.readings import Readings
from .survey import Survey

LEARNED_FROM = 200_000  # tokens; more gain little
FEWEST_USES = 10  # of a clue that is kept
PENALTY, STEPS = 10.0, 15  # of the logistic regression
SEED = 0.02  # the odds of a role that grammar speaks against


def learn_clues(survey: Survey, readings: Readings, stop_keys: Array) -> Array:
    """Return the CLUE table that the survey's text teaches."""
    tokens, priors = survey.tokens, np.zeros((len(survey.forms), len(ROLES)), np.float32)
    for number, form in enumerate(survey.forms):
        for reading, share in readings.of.get(form, {}).items():
            priors[number, ROLES.index(reading.role)] += share
    teaches = priors.any(axis=1) & (find(stop_keys, tokens.types["form"]) < 0)
    is_common = (tokens.column("kind") == WORD) | (tokens.opens > 0)
    positions = np.flatnonzero(teaches[tokens.type_ids] & is_common)
    # The same sentences are kept, in whatever order the text was read.
    ranks = sentence_hashes(tokens)[tokens.unit_of(positions, SENTENCE)]
    positions = positions[ranks.argsort(kind="stable")[:LEARNED_FROM]]

    keys = clue_keys(tokens, positions, stop_keys).T
    distinct, columns, uses = np.unique(keys, return_inverse=True, return_counts=True)
    rows = np.arange(0, keys.size + 1, keys.shape[1])
    present = sparse.csr_array(
        (np.ones(keys.size, np.float32), columns.ravel(), rows), (len(keys), len(uses))
    )
    # A key can be the hash of a neighbouring word, so one repeated sentence must not add it.
    is_frequent = (uses >= FEWEST_USES)[columns.ravel()]
    sentence_counts = build_sentence_counter(tokens).count_sentences(
        columns.ravel()[is_frequent], positions.repeat(keys.shape[1])[is_frequent], len(uses)
    )
    is_kept = sentence_counts >= MIN_SENTENCES
    clues = np.zeros(np.count_nonzero(is_kept), CLUE)
    if len(clues):
        by_form = _seeded(tokens, positions, priors)
        letters = np.unique(tokens.column("ending", positions) & LAST_LETTER, return_inverse=True)[
            1
        ]
        by_letter = _normalised(by_form @ one_hot(letters, int(letters.max()) + 1).T + 0.1)[
            :, letters
        ]
        clues["key"] = distinct[is_kept]
        clues["log_odds"] = _regress(present[:, is_kept], by_form, by_letter).round(3)
    return clues


def _regress(present: sparse.csr_array, by_form: Array, by_letter: Array) -> Array:
    """Return (clues, roles): the log odds under which the tokens' forms are likeliest.

    The last two are (roles, tokens): what each token's form says, and what its last letter does.
    """
    transposed = present.T.tocsr()
    scale = (0.1 * transposed.sum(axis=1) + PENALTY)[:, None] ** -0.5  # evens out the curvature

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(len(scale), -1) * scale
        odds = np.exp(np.ascontiguousarray((present @ weights.astype(np.float32)).T))
        known, guessed = by_form * odds, by_letter * odds
        misfit = np.log(guessed.sum(axis=0) / known.sum(axis=0)).sum(dtype=np.float64)
        slope = transposed @ (_normalised(guessed) - _normalised(known)).T + PENALTY * weights
        return misfit + PENALTY / 2 * np.square(weights).sum(), (slope * scale).ravel()

    start, options = np.zeros(len(scale) * len(ROLES)), {"maxiter": STEPS, "maxcor": 5}
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
    return best.x.reshape(len(scale), -1) * scale


def _seeded(tokens: Tokens, positions: Array, priors: Array) -> Array:
    """Return (roles, positions): the types' priors, and what no form shows: adverb or predicate.

    An adverb needs a verb other than "biti", or else an adjective or an adverb after it.
    """
    predicate, adverb = ROLES.index("PREDICATE"), ROLES.index("ADV")
    seeded = priors[tokens.type_ids[positions]].T.copy()
    following = priors[tokens.type_ids.take(positions + 1, mode="clip"), ROLES.index("ADJ") :]
    in_clause = other_verbs(tokens, positions)[1]
    modifies = (in_clause >= A_FULL_VERB) | (following.sum(axis=1) > 0.5)
    either = (seeded[predicate] > 0) & (seeded[adverb] > 0)
    seeded[adverb, either & ~modifies] *= SEED
    seeded[predicate, either & modifies] *= SEED
    return _normalised(seeded)


def _normalised(odds: Array) -> Array:
    return odds / odds.sum(axis=0)
