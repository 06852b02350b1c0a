"""Phrases in which a verb moves about its noun: "voditi računa", "doći na red"."""

import numpy as np

from ...arrays import Array, mix
from ...context.phrases import REACH
from ...context.tokens import LAST_LETTER
from ...morphology.agreement import may_agree
from ..evidence import NOUN
from .windows import ADJ, Candidates, Windows, share, surprise

FEWEST_PAIRS = 2  # uses
VERB_PLACES = 3  # that a verb has beside a noun, so chance brings the two together more often
# A light verb is frequent everywhere, so with a verb the plain count matters too.
VERB_WEIGHT, PER_USE = 0.5, 5
LEAST_RATIO = 1.2  # of a verb's uses with a noun to those that chance would give
# A pair's score is multiplied by DOUBT unless one form of its noun has this share of its uses,
# and may be the verb's subject in no more than this share of its own.
USUAL, SUBJECT, DOUBT = 0.4, 0.6, 0.3


def verb_pairs(around: Windows) -> Candidates:
    """Return the pairs of a verb and a noun in one clause, with the noun's preposition."""
    evidence, stream, window = around.evidence, around.stream, around.places
    in_clause, is_verb = around.reached(stream.in_clause), around.is_verb
    head_is_verb = is_verb[:, [REACH]]
    # No verb stands between the two.
    passed = np.abs(is_verb.cumsum(axis=1) - is_verb[:, : REACH + 1].sum(axis=1)[:, None])
    passed[:, :REACH] -= head_is_verb
    passed[:, REACH + 1 :] -= is_verb[:, REACH + 1 :]
    is_noun = (evidence.pos[window] == NOUN) & evidence.is_content[window]
    is_noun &= ~stream.is_number[window]
    is_partner = np.where(head_is_verb, is_noun, is_verb) & stream.is_usable[window]
    is_partner[:, REACH] = False
    is_partner[(evidence.pos[around.heads] == ADJ) & ~head_is_verb[:, 0]] = False
    lines, columns = np.nonzero(is_partner & in_clause & (passed == 0))
    partners, heads = window[lines, columns], around.heads[lines]
    verbs, nouns = np.where(head_is_verb[lines, 0], [heads, partners], [partners, heads])

    keys = mix(around.lemmas[lines, np.where(head_is_verb[lines, 0], REACH, columns)], 0)
    is_free = ~stream.is_attribute[nouns]
    lines, partners, verbs, nouns = (x[is_free] for x in (lines, partners, verbs, nouns))
    keys = keys[is_free]

    members = np.column_stack([verbs, *_before(around, nouns), nouns])
    is_bare = members[:, 1] < 0
    for places in members.T[1:]:
        inflects = is_bare | (evidence.pos[places] == ADJ) | stream.is_preposition[places]
        words = np.where(inflects, evidence.lemma_keys[places], stream.forms[places])
        keys = mix(keys, 0) ^ words * (places >= 0)
    uses = around.count(keys, lines)
    expected = len(window) * VERB_PLACES * around.uses.shares(partners)
    scores = VERB_WEIGHT * surprise(uses, expected) + PER_USE * (uses - 1)
    is_subject = is_bare & _may_be_subjects(around, nouns, verbs)
    # A phrase keeps its noun in one case, as a rule, so each form is judged apart.
    cases = mix(keys, 0) ^ stream.forms[nouns]
    as_subject = share(cases, is_subject)
    is_usual = around.count(cases, lines) >= np.maximum(USUAL * uses, FEWEST_PAIRS)
    scores *= np.where(share(keys, is_usual & (as_subject <= SUBJECT)) > 0, 1, DOUBT)
    is_kept = share(keys, as_subject) < 1
    is_kept &= uses >= np.maximum(FEWEST_PAIRS, LEAST_RATIO * expected)
    has_verb = np.ones(len(keys), bool)
    return Candidates(keys, scores, lines, members, as_subject < 1, has_verb).take(is_kept)


def _may_be_subjects(around: Windows, nouns: Array, verbs: Array) -> Array:
    """Return which nouns may be their verbs' subjects, as in "vatra gori", which is no phrase."""
    evidence, tokens = around.evidence, around.evidence.tokens
    forms = (map(evidence.forms.__getitem__, tokens.type_ids[x]) for x in (nouns, verbs))
    ends_in_a = tokens.column("ending", nouns) & LAST_LETTER == ord("a")
    is_nominative = ends_in_a & (around.stream.forms[nouns] == evidence.lemma_keys[nouns])
    return is_nominative | np.fromiter(map(may_agree, *forms, strict=True), bool, len(nouns))


def _before(around: Windows, nouns: Array) -> tuple[Array, Array]:
    """Return the place of each noun's preposition, and of an adjective between them; or -1."""
    evidence, is_preposition = around.evidence, around.stream.is_preposition
    one, two = (nouns - 1).clip(0), (nouns - 2).clip(0)
    opens, is_next = evidence.tokens.opens, is_preposition[one]
    is_next &= opens[nouns] == 0
    is_modified = is_preposition[two] & (opens[one] == 0) & (opens[nouns] == 0) & ~is_next
    is_modified &= evidence.is_word[one]
    is_modified &= (evidence.pos[one] == ADJ) | ~evidence.is_content[one]
    return np.select([is_next, is_modified], [one, two], -1), np.where(is_modified, one, -1)
