"""Rank a word's lines as dictionary examples, after GDEX (Kilgarriff and others, 2008).

A line starts with a score of 1, and each fault multiplies it by one of the factors below.
"""

import re

import numpy as np

from ..arrays import Array, mix, offsets
from ..context.tokens import SENTENCE, UPOS
from ..text import QUOTES
from .evidence import VERB, Evidence, Uses

SHORTEST, LONGEST = 7, 18  # words: enough to show the sense, and few enough to read at a glance
FRAGMENT = 0.05  # it is no whole sentence, has no verb, or is markup
PER_MISSING_WORD, PER_EXTRA_WORD = 0.7, 0.92
OPENS_DANGLING = 0.4  # its first word needs the sentence before
OPENS_WITH_VERB = 0.8  # its subject is left out
PER_ANAPHOR = 0.75
PER_RARE_WORD = 0.7
PER_NAME, PER_NUMBER, PER_COMMA = 0.85, 0.75, 0.92
PER_MARK = 0.6  # a bracket, a quote, a dash or a symbol
PER_OBSCENITY = 0.2
NOT_A_STATEMENT = 0.75
FORMULA = 0.4  # it shares a long run of words with other lines, as boilerplate does
FORMULA_WORDS, FORMULA_LINES = 6, 3
HEADWORD_UNCLEAR = 0.5  # the headword is there twice, or is part of a name
RARE_SHARE = 2e-5  # of the corpus; a word above it is common there, whatever the lists say
NO_COLLOCATE = 0.6  # it has none of its sense's collocates or telling words
DOUBT_POWER = 3  # of its sense's probability: a wrong example is worse than a dull one
PER_SPANNED_WORD = 0.7  # of a phrase, which shows best with nothing between its words
# Of a line that is like one already chosen
PER_SHARED_WORD, SAME_NEIGHBOUR, SAME_DOCUMENT = 0.55, 0.6, 0.9
SHORTLIST = 40  # lines, among which unlike ones are looked for

_WHOLE = re.compile(rf"[{QUOTES}¿¡]?(\w).*[^.\s][{QUOTES}]?[.!?。।؟][{QUOTES}]?", re.DOTALL)
_MARKUP = re.compile(r"[|<>{}©®@#*=_\\•→\t]")
_SHOUTING = re.compile(r"[A-ZČĆĐŠŽ][A-ZČĆĐŠŽ]{2} [A-ZČĆĐŠŽ]{2}")
_OBSCENE = re.compile(
    r"(?:za|na|s|od|po)?jeb[aeio]|pizd|kur(?:ac|c|v)|sranj|govn[aou]|fuck|shit|cunt"
)
_VERBS = [VERB, UPOS.index("AUX")]


class Faults:
    """The factor of each of the evidence's tokens, as a logarithm."""

    def __init__(self, evidence: Evidence) -> None:
        tokens, lists = evidence.tokens, evidence.lists
        is_number = evidence.among("0")
        is_mark = evidence.by_type([not form for form in evidence.forms]) & ~is_number
        is_anaphor = evidence.among(lists.anaphors)
        is_dangling = is_anaphor | evidence.among(lists.connectives)
        if not lists.anaphors:
            is_anaphor = tokens.pos == UPOS.index("PRON")
            is_dangling = is_anaphor | (tokens.pos == UPOS.index("CCONJ"))
        self.is_verb = np.isin(evidence.pos, _VERBS)
        self.logs = np.zeros(len(tokens))
        for flags, factor in (
            (is_dangling & (tokens.opens > 0), OPENS_DANGLING),
            (self.is_verb & (tokens.opens > 0), OPENS_WITH_VERB),
            (is_anaphor, PER_ANAPHOR),
            (evidence.is_name, PER_NAME),
            (evidence.by_type([bool(_OBSCENE.match(x)) for x in evidence.forms]), PER_OBSCENITY),
            (is_number, PER_NUMBER),
            (evidence.among(","), PER_COMMA),
            (evidence.among("! ?"), NOT_A_STATEMENT),
            (is_mark & ~evidence.among(". , ! ?"), PER_MARK),
        ):
            self.logs[flags] += np.log(factor)


class Examples:
    """Chooses among one word's lines."""

    def __init__(self, uses: Uses, faults: Faults) -> None:
        self.uses, self.evidence = uses, uses.evidence
        evidence, index = uses.evidence, uses.index
        words = uses.per_line(evidence.is_word[index])
        is_rare = evidence.is_content[index] & ~evidence.is_everyday[index]
        is_rare[is_rare] = uses.shares(index[is_rare]) < RARE_SHARE
        heads = evidence.lemma_keys[uses.spans.starts]
        is_unclear = uses.per_line(evidence.lemma_keys[index] == heads.repeat(uses.sizes)) > 1
        # In German every noun has a capital, and so has a headword that is a name.
        is_named = evidence.is_name[uses.spans.starts]
        is_unclear |= is_named & (is_named.mean() < 0.5)
        self.quality = (
            np.exp(np.add.reduceat(faults.logs[index], offsets(uses.sizes)[:-1]))
            * PER_MISSING_WORD ** (SHORTEST - words).clip(0)
            * PER_EXTRA_WORD ** (words - LONGEST).clip(0)
            * PER_RARE_WORD ** uses.per_line(is_rare)
            * HEADWORD_UNCLEAR**is_unclear
            * FORMULA ** self._are_formulas()
            * FRAGMENT ** ~self._are_whole(faults)
        )

    def typicality(self, lines: Array, probabilities: Array, typical: Array) -> Array:
        """Return how well these lines show a sense. `typical` has the hashes of its usual words."""
        is_typical = np.isin(self.evidence.lemma_keys[self.uses.index], typical)
        has_none = self.uses.per_line(is_typical)[lines] == 0
        return probabilities**DOUBT_POWER * NO_COLLOCATE**has_none

    def choose(self, lines: Array, fitness: Array | float, count: int, first: Array) -> list[int]:
        """Return all of the `lines` that are flagged as `first`, and the best others up to `count`.

        Each is unlike those before it. No sentence comes twice, unless it is among the first.
        """
        scores = self.quality[lines] * fitness
        order = np.lexsort((-scores, ~first))[: first.sum() + max(SHORTLIST, 2 * count)]
        lines, scores = lines[order].tolist(), scores[order]
        forced, traits = int(first.sum()), list(map(self._traits, lines))
        is_open, chosen = np.ones(len(lines), bool), list[int]()
        while len(chosen) < forced or (len(chosen) < count and is_open.any()):
            best = len(chosen) if len(chosen) < forced else np.where(is_open, scores, -1).argmax()
            chosen.append(lines[best])
            sentence, document, neighbours, words = traits[best]
            is_open &= [other[0] != sentence for other in traits]
            scores *= [
                SAME_DOCUMENT ** (other[1] == document)
                * SAME_NEIGHBOUR ** len(other[2] & neighbours)
                * PER_SHARED_WORD ** len(other[3] & words)
                for other in traits
            ]
        return chosen

    def _traits(self, line: int) -> tuple[int, bytes, set[int], set[int]]:
        """Return a line's sentence, document, headword's neighbours, and other content words."""
        evidence, uses = self.evidence, self.uses
        start, end = uses.lines.starts[line], uses.lines.ends[line]
        first, last = uses.spans.starts[line] - start, uses.spans.ends[line] - start
        keys = evidence.lemma_keys[start:end]
        words = set(keys[evidence.is_content[start:end]].tolist())
        neighbours = {*keys[max(first - 1, 0) : first].tolist(), *keys[last : last + 1].tolist()}
        return (
            evidence.collocator.sentences[start],
            evidence.quotes.documents[uses.rows[line]].digest,
            neighbours & words,
            words.difference(keys[first:last].tolist()),
        )

    def _are_whole(self, faults: Faults) -> Array:
        evidence, uses = self.evidence, self.uses
        starts, ends = evidence.tokens.unit_spans(uses.spans.starts, SENTENCE)
        texts = (evidence.quotes.lines[row].text for row in uses.rows.tolist())
        is_whole = np.fromiter(map(_looks_whole, texts), bool) & (ends - starts == uses.sizes)
        is_tagged = uses.per_line(evidence.pos[uses.index] > 0) > 0
        return is_whole & (~is_tagged | (uses.per_line(faults.is_verb[uses.index]) > 0))

    def _are_formulas(self) -> Array:
        evidence, uses = self.evidence, self.uses
        sums = np.append(np.uint64(0), mix(evidence.lemma_keys[uses.index], 0).cumsum())
        lines = np.arange(len(uses.sizes)).repeat(uses.sizes)
        words = offsets(evidence.is_word[uses.index])
        is_run = words[FORMULA_WORDS:] - words[:-FORMULA_WORDS] == FORMULA_WORDS
        runs = (sums[FORMULA_WORDS:] - sums[:-FORMULA_WORDS])[is_run]
        _, index, counts = np.unique(runs, return_inverse=True, return_counts=True)
        shared = lines[np.flatnonzero(is_run)[counts[index] >= FORMULA_LINES]]
        return np.bincount(shared, minlength=len(uses.sizes)) > 0


def _looks_whole(text: str) -> bool:
    """Return whether a text begins and ends as a sentence does, and has no markup."""
    found = _WHOLE.fullmatch(text)
    if not found or not found[1].isalpha() or found[1].islower():
        return False
    return not (_MARKUP.search(text) or _SHOUTING.search(text) or "://" in text or "www." in text)
