"""Find the occurrences of targets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array, find, mix, pick
from ..model.schema import LONGEST_SPAN, Finding
from .homographs import Homographs
from .lines import context_hashes
from .phrases import PhraseFinder, hull
from .tokens import WORD, Spans, Tokens, word_keys


class Found(NamedTuple):
    """Occurrences, in the order of the text."""

    members: Array  # (occurrences, the most words of one): their positions, padded with -1
    words: Array  # each one's index among the targets
    decisions: Array  # its row among the decided lines, or -1

    @property
    def spans(self) -> Spans:
        return Spans(*hull(self.members))

    def take(self, index: Array) -> Found:
        return Found(*(column[index] for column in self))


class TargetFinder:
    def __init__(
        self,
        lemmas: Sequence[str],
        pos_bits: Sequence[int],
        finding: Finding,
        stop_keys: Array,
        decided: Array,
    ) -> None:
        """`decided` is of `schema.DECIDED`."""
        self.pos_bits, self.keys = np.array(pos_bits, np.int64), word_keys(lemmas)
        self.lemmas = _Table(self.keys, np.arange(len(lemmas)))
        # An alias mends one known mistake: this form, given this lemma, with or without a tag.
        # So it never overrules a tagger, or a file, that says something else.
        aliases = finding.aliases
        self.aliases = [
            _Table(_pair(chosen["form"], chosen["lemma"]), self.lemmas[chosen["target"]])
            for chosen in (aliases[~aliases["tagged"]], aliases[aliases["tagged"]])
        ]
        self.homographs = Homographs(finding.homographs, finding.clues, stop_keys)
        self.phrases = PhraseFinder(finding.parts, finding.clitics)
        self.decided_forms = np.unique(decided["form"])
        self.decided_contexts = np.ascontiguousarray(decided["context"])
        self.decided_words = decided["word"]
        is_phrase = np.isin(self.keys, self.phrases.targets)
        self.decided_sizes = np.arange(
            1, LONGEST_SPAN + 1 if is_phrase[decided["word"]].any() else 2
        )

    def __call__(self, tokens: Tokens) -> Found:
        if not len(tokens):
            return Found(tokens.type_ids[:, None], tokens.type_ids, tokens.type_ids)
        found = self._words(tokens)
        if len(self.phrases.targets):
            targets, members = self.phrases(tokens, self.homographs)
            phrases = Found(members, self.lemmas[targets], np.full(len(targets), -1))
            found = _overlay(_disjoint(phrases.take(phrases.words >= 0)), found)
        # A decided line is an occurrence of its target, whatever its lemma and tag suggest.
        return _overlay(self._decided(tokens), found) if len(self.decided_forms) else found

    def may_be_targets(self, types: Array) -> Array:
        """Return whether a search can start from each type. Other sentences have no occurrence."""
        is_decided = find(self.decided_forms, types["masked"]) >= 0
        return (
            (self._by_type(types).max(axis=0) >= 0) | is_decided | self.phrases.are_anchors(types)
        )

    def _by_type(self, types: Array) -> Array:
        """Return (3, types): the target with no tag, that with one, and the homograph's row."""
        by_lemma = np.where(types["kind"] >= WORD, self.lemmas[types["lemma"]], -1)
        pairs = _pair(types["form"], types["lemma"])
        by_alias = np.array([table[pairs] for table in self.aliases])
        return np.vstack([np.where(by_alias >= 0, by_alias, by_lemma), self.homographs.rows(types)])

    def _words(self, tokens: Tokens) -> Found:
        untagged, tagged, rows = by_type = self._by_type(tokens.types)
        starts = np.flatnonzero((by_type.max(axis=0) >= 0)[tokens.type_ids])
        type_ids, pos = tokens.type_ids[starts], tokens.pos[starts]
        words = np.where(pos, tagged[type_ids], untagged[type_ids])
        if len(doubtful := np.flatnonzero((rows[type_ids] >= 0) & (pos == 0))):
            targets = self.homographs.targets(tokens, starts[doubtful], rows[type_ids[doubtful]])
            words[doubtful] = self.lemmas[targets]
        covered = (words >= 0) & (self.pos_bits[words] >> pos & 1 == 1)
        return Found(starts[covered, None], words[covered], np.full(covered.sum(), -1))

    def _decided(self, tokens: Tokens) -> Found:
        has_form = find(self.decided_forms, tokens.types["masked"]) >= 0
        if not len(starts := np.flatnonzero(has_form[tokens.type_ids])):
            return Found(starts[:, None], starts, starts)
        ends = (starts[:, None] + self.decided_sizes).ravel().clip(max=len(tokens))
        spans = Spans(starts.repeat(len(self.decided_sizes)), ends)
        rows = find(self.decided_contexts, context_hashes(tokens, spans))
        spans, rows = spans.take(rows >= 0), rows[rows >= 0]
        words = self.decided_words[rows].astype(np.int64)
        return _disjoint(Found(self.phrases.within(tokens, self.keys[words], *spans), words, rows))


def _disjoint(found: Found) -> Found:
    """Return the occurrences that share no token with an earlier one."""
    rows = np.nonzero(found.members >= 0)[0]
    is_first = np.zeros(len(rows), bool)
    is_first[np.unique(found.members[found.members >= 0], return_index=True)[1]] = True
    return found.take(np.setdiff1d(np.arange(len(found.words)), rows[~is_first]))


def _overlay(upper: Found, lower: Found) -> Found:
    """Return the `upper` occurrences, and the `lower` ones that share no token with them."""
    if not len(upper.words):
        return lower
    lower = lower.take(np.isin(lower.members, upper.members[upper.members >= 0]).sum(axis=1) == 0)
    width = max(upper.members.shape[1], lower.members.shape[1])
    members = np.full((len(upper.words) + len(lower.words), width), -1)
    members[: len(upper.words), : upper.members.shape[1]] = upper.members
    members[len(upper.words) :, : lower.members.shape[1]] = lower.members
    both = Found(members, *map(np.append, upper[1:], lower[1:], strict=True))
    return both.take(both.spans.starts.argsort())


class _Table:
    """Maps hashes to indices, and an unknown hash to -1."""

    def __init__(self, keys: Array, values: Array) -> None:
        order = keys.argsort()
        self.keys, self.values = keys[order], values[order]

    def __getitem__(self, keys: Array) -> Array:
        return pick(self.values, find(self.keys, keys))


def _pair(forms: Array, lemmas: Array) -> Array:
    return mix(forms, 0) ^ lemmas
