"""The words around each of a headword's uses, as both shapes of phrase read them."""

from typing import NamedTuple

import numpy as np

from ...arrays import Array, mix
from ...context.phrases import REACH
from ...context.stop_words import QUANTIFIERS
from ...context.tokens import LAST_LETTER, SENTENCE, UPOS, word_keys
from ...morphology.guessing import is_infinitive
from ...morphology.lists import SHTOKAVIAN
from ...morphology.paradigms import CLITICS
from ..evidence import NOUN, VERB, Evidence, Uses

WHOLE = 0.7  # a phrase that has this share of a shorter one's uses replaces it
ADJ = UPOS.index("ADJ")
_GENITIVES = list(map(ord, "aei"))  # their last letters
_NUMBERS = " ".join(["0", "nekoliko", "više", *QUANTIFIERS])


class Candidates(NamedTuple):
    """Phrases of one shape. Each row is a use of one."""

    keys: Array  # equal for the uses of one phrase
    scores: Array
    lines: Array
    members: Array  # (uses, words): their places in the order of the name, padded with -1
    is_plain: Array  # whether the use is fit to name the phrase
    has_verb: Array  # as its first word

    def take(self, index: Array) -> Candidates:
        return Candidates(*(column[index] for column in self))


class Stream:
    """The evidence's tokens without clitics, which may stand anywhere in a phrase."""

    def __init__(self, evidence: Evidence) -> None:
        self.verbs_move = evidence.lang in SHTOKAVIAN  # as in `training.collect.phrases`
        tokens = evidence.tokens
        is_clitic = evidence.among(" ".join(CLITICS) * self.verbs_move)
        is_clitic[evidence.spans.starts] = False
        self.places = np.flatnonzero(~is_clitic)
        self.is_preposition = evidence.is_preposition
        if not evidence.lists.prepositions:
            self.is_preposition = np.where(tokens.pos, self.is_preposition, ~evidence.is_content)
        # A target has no clitic after a function word, where it is mostly that word's object.
        self.is_usable = evidence.is_word & ~evidence.is_name
        self.is_usable &= ~((self.is_preposition | ~evidence.is_content) & np.roll(is_clitic, -1))
        self.in_clause = evidence.is_word & ~evidence.among(evidence.lists.coordinators)
        self.in_clause &= ~evidence.among(evidence.lists.subordinators)
        is_light = np.isin(evidence.lemma_keys, word_keys(evidence.lists.light_verbs.split()))
        self.is_verb = (evidence.pos == VERB) & evidence.is_content | is_light
        # In "središte grada" and "dva puta", the second word goes with the first, and with no verb.
        self.is_number = evidence.among(_NUMBERS)
        governs = (evidence.pos == NOUN) & evidence.is_content | self.is_number
        is_inflected = tokens.column("form") != evidence.lemma_keys
        self.is_attribute = np.roll(governs, 1) & (tokens.opens == 0) & is_inflected
        self.is_attribute &= np.isin(tokens.column("ending") & LAST_LETTER, _GENITIVES)
        self.is_reflexive = evidence.among("se")
        self.forms = tokens.column("form")


class Windows:
    """Arrays of (lines, 2 * REACH + 1), with the headword in column REACH."""

    def __init__(self, lemma: str, uses: Uses, stream: Stream) -> None:
        self.lemma, self.uses, self.evidence, self.stream = lemma, uses, uses.evidence, stream
        self.heads = uses.spans.starts
        index = stream.places.searchsorted(self.heads)[:, None] + np.arange(-REACH, REACH + 1)
        self.places = stream.places.take(index, mode="clip")
        starts, ends = self.evidence.tokens.unit_spans(self.heads, SENTENCE)
        self.is_inside = (self.places >= starts[:, None]) & (self.places < ends[:, None])
        self.is_inside &= (index >= 0) & (index < len(stream.places))
        self.is_preposition = stream.is_preposition[self.places]
        self.lemmas, self.is_verb = (
            self.evidence.lemma_keys[self.places],
            stream.is_verb[self.places],
        )
        # A guess at one form may be wrong, but the headword is known: this "radi" is raditi.
        self.lemmas[:, REACH] = word_keys([lemma])
        if stream.verbs_move:
            self.is_verb[:, REACH] = is_infinitive(lemma, self.evidence.lang)
            self.is_preposition[:, REACH] &= ~self.is_verb[:, REACH]

    def reached(self, flags: Array) -> Array:
        """Return whether each place in the windows is flagged, with all up to the headword."""
        passes = flags[self.places] & self.is_inside
        left = np.logical_and.accumulate(passes[:, REACH - 1 :: -1], axis=1)[:, ::-1]
        right = np.logical_and.accumulate(passes[:, REACH + 1 :], axis=1)
        return np.hstack([left, passes[:, [REACH]], right])

    def count(self, keys: Array, lines: Array) -> Array:
        """Return in how many different sentences each key is."""
        index = np.unique(keys, return_inverse=True)[1]
        sentences = self.evidence.collocator.sentences[self.heads[lines]]
        return np.bincount(index[np.unique(mix(sentences, index), return_index=True)[1]])[index]


def surprise(seen: Array, expected: Array) -> Array:
    """Return the log likelihood ratio of a count that is above its expectation, or else 0."""
    expected = np.minimum(expected, seen)
    return seen * np.log(seen / expected) - seen + expected


def share(keys: Array, flags: Array) -> Array:
    """Return, for each key, the share of its like that are flagged."""
    index = np.unique(keys, return_inverse=True)[1]
    return (np.bincount(index, flags) / np.bincount(index))[index]
