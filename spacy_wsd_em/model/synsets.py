"""Weights for a wordnet's synsets, from their glosses, examples and labelled uses."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..arrays import Array, unit_rows
from .classifier import UNSEEN, Classifier
from .distributions import Linear
from .view import CountedView, View

# These were fitted to SemCor and to the training splits of CoarseWSD-20 and Cro36WSD.
USE_WORTH, RELATED_WORTH = 0.75, 2.9  # in a synset's vector, where its definition has 1.7
HALF_TRUSTED = 2  # uses or examples, at which their mean has half of its say
SCALE = 11.5  # log odds for each unit of cosine
INNER_SHARE = 0.37  # of that scale, for the inner layers
USED_COST = 0.145  # of that scale; any use is nearer to a mean of uses than to a gloss
WORD_REMOVED = 0.45  # of the score that a synset gives the word alone, which any use of it earns
# The prior's powers: of a sense's count, of its rank beside that count or alone, and of the count
# of its concept beside those two or alone
COUNT_POWER, RANK_POWER, LONE_RANK_POWER = 0.3, 0.3, 1.2
CONCEPT_POWER, LONE_CONCEPT_POWER = 0.5, 0.15
NAME_ODDS = 3.0  # log odds for a name where the word has a capital, and against one elsewhere


class Texts(NamedTuple):
    """Some texts of each concept."""

    sums: Array  # (concepts, dimensions), of their vectors
    counts: Array


class Listing(NamedTuple):
    """The synsets of one word."""

    columns: Array
    weights: Array  # (synsets, dimensions of the encoder); none for a word with one synset
    biases: Array
    log_priors: Array
    are_names: Array  # whether each is written with a capital, and others are not

    @property
    def shares(self) -> Array:
        return prior_shares(self.log_priors, self.are_names)

    def nearest(self, width: int) -> Linear:
        """Return the synsets' log odds by an encoder's vector of this width."""
        weights = self.weights if self.weights.size else np.zeros((len(self.columns), width))
        return Linear(weights.astype(np.float32), (self.biases + np.log(self.shares))[:, None])

    def classifier(
        self, lemma_key: int, views: Iterable[View[Any]], light_width: int, width: int
    ) -> Classifier:
        """Return the word's classifier without contexts. With no encoder, that is its prior."""
        dense = np.zeros((len(self.columns), light_width + width), np.float32)
        bias, keys = np.log(self.shares), [np.array([UNSEEN])]
        if width and len(self.columns) > 1:
            dense[:, light_width:], bias = self.weights, bias + self.biases
        if self.are_names.any():
            capitalised = np.array([lemma_key], np.uint64) + np.uint64(1)
            keys += [view.form_keys(capitalised) for view in views if isinstance(view, CountedView)]
        sorted_keys = np.sort(np.concatenate(keys))
        weights = 2 * NAME_ODDS * np.outer(sorted_keys != UNSEEN, self.are_names)
        return Classifier(sorted_keys, weights, dense, bias).columns(self.columns.argsort())


def concept_weights(
    described: Texts, uses: Texts, related: scipy.sparse.csr_array
) -> tuple[Array, Array]:
    """Return (concepts, dimensions) of weights for an encoder's vector, and the biases.

    `described` has the wordnet's lines, and counts its examples. `uses` has these concepts first,
    and then any others that `related` links them to.
    """
    size = len(described.sums)
    trust = uses.counts / (uses.counts + HALF_TRUSTED)
    by_relatives = related @ (uses.sums / (uses.counts + HALF_TRUSTED)[:, None]).astype(np.float32)
    by_relatives *= (RELATED_WORTH / (related @ trust + HALF_TRUSTED))[:, None]
    sums = described.sums + USE_WORTH * uses.sums[:size] + by_relatives
    inner, top = (unit_rows(half) for half in np.hsplit(sums, 2))
    seen = described.counts + uses.counts[:size]
    # Each half of a context's vector has the length 1 / √2.
    weights = 2**0.5 * SCALE * np.hstack([INNER_SHARE * inner, top])
    return weights, -USED_COST * SCALE * seen / (seen + HALF_TRUSTED)


def prior_shares(log_odds: Array, are_names: Array) -> Array:
    odds = np.exp(log_odds - NAME_ODDS * are_names)
    return odds / odds.sum()


def log_priors(counts: Array | None, ranks: Array | None, concept_counts: Array) -> Array:
    """Return the log odds of a word's senses, by what its wordnet has of counts and of an order.

    A concept's count is mostly that of other words, or of another language, so it says less.
    """
    if counts is None and ranks is None:
        return LONE_CONCEPT_POWER * np.log1p(concept_counts)
    odds = CONCEPT_POWER * np.log1p(concept_counts)
    if counts is not None:
        odds += COUNT_POWER * np.log(counts + 0.5)
    if ranks is not None:
        odds -= (LONE_RANK_POWER if counts is None else RANK_POWER) * np.log(ranks)
    return odds
