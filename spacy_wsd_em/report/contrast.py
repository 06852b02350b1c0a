"""One word across the groups: its figures, senses, collocates and examples."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Array, groups
from ..context.tokens import word_keys
from ..model.change import Documents, most_apart, size_of_change, trend
from ..model.common_ground import CommonGround
from ..model.inventory import Word
from ..model.portrait import count_by_sense, telling_words
from ..model.shares import count_tags
from .context_vectors import Measured
from .export import Row
from .frequency import shares_of

EXAMPLES, COLLOCATES = 4, 6  # for each side
LEAST_MOVE = 0.05  # of a share, for its sense to have risen or fallen
READABLE = (8, 40)  # tokens in a line that is neither a fragment nor a page


@dataclass
class Uses:
    """One word's part of a sample."""

    word: Word
    rows: Array  # of SAMPLED
    evidence: Measured
    occurrences: list[int]  # in all the text of each group
    blocks: Array  # each row's block id; blocks are the independent units


class Contrast:
    """Only the groups that have the word are numbered."""

    def __init__(
        self, uses: Uses, names: list[str], places: Array | None, common: CommonGround
    ) -> None:
        """`names` are those of all groups, and `places` are theirs if they have an order."""
        self.uses, self.word, self.evidence = uses, uses.word, uses.evidence
        self.documents, self.has_order = uses.rows["document"], places is not None
        self.present, self.groups = np.unique(uses.rows["group"], return_inverse=True)
        self.names = [names[group] for group in self.present]
        self.places = None
        if places is not None and len(set(places[self.present])) > 2:
            self.places = places[self.present]
        self.probabilities = self.evidence.probabilities.reshape(len(uses.rows), -1)
        vectors = common.own_part(self.evidence.vectors, uses.rows["group"])
        evidence = [vectors, self.probabilities] if len(self.word.senses) > 1 else [vectors]
        self.kinds = [Documents.of(kind, self.documents, self.groups) for kind in evidence]
        self.block_kinds = self.kinds
        if len(np.unique(uses.blocks)) < len(self.kinds[0].weights):
            self.block_kinds = [Documents.of(kind, uses.blocks, self.groups) for kind in evidence]
        self.sides = most_apart(self.kinds)
        self.leanings = self.kinds[0].leanings(vectors, *self.sides)

    def row(self) -> Row:
        """Return the row, which still lacks its q-values and the text of its examples."""
        senses = [sense.name for sense in self.word.senses]
        by_group = [self._group(group, own) for group, own in groups(self.groups)]
        order = np.argsort(-np.abs(self.moves), kind="stable")
        row: Row = {"word": self.word.lemma, "change": round(size_of_change(self.kinds), 4), "q": 1}
        if self.has_order:
            steady = None if self.places is None else round(trend(self.kinds, self.places), 4)
            row |= {"trend": steady, "trend_q": None}
        return row | {
            "from": self.names[self.sides[0]],
            "to": self.names[self.sides[1]],
            "rose": [senses[n] for n in order if self.moves[n] >= LEAST_MOVE],
            "fell": [senses[n] for n in order if self.moves[n] <= -LEAST_MOVE],
            "senses": {sense.name: sense.hint for sense in self.word.senses},
            "groups": dict(zip(self.names, by_group, strict=True)),
            "collocates": self._collocates(),
            "examples": [
                {
                    "group": self.names[self.groups[n]],
                    "sense": senses[self.probabilities[n].argmax()],
                }
                for n in self._examples
            ],
        }

    @property
    def examples(self) -> Array:
        """The examples' rows, of SAMPLED."""
        return self.uses.rows[self._examples]

    @cached_property
    def shares(self) -> Array:
        """(groups, senses, 3): each share, and the ends of its interval."""
        found = [(self.probabilities[own], self.uses.blocks[own]) for _, own in groups(self.groups)]
        return np.array(shares_of(self.word, found)).transpose(0, 2, 1)

    @cached_property
    def tag_counts(self) -> Array:
        """(groups, senses)"""
        return np.array([count_tags(self.probabilities[rows]) for _, rows in groups(self.groups)])

    @cached_property
    def moves(self) -> Array:
        """How much each sense's share grows from the first side to the second.

        It is 0 unless the sense's tag frequency changes in the same direction.
        """
        first, second = self.shares[list(self.sides), :, 0]
        counts = self.tag_counts[list(self.sides)]
        frequencies = counts / counts.sum(axis=1, keepdims=True)
        is_consistent = (second - first) * (frequencies[1] - frequencies[0]) > 0
        return np.where(is_consistent, second - first, 0)

    def _group(self, group: int, own: Array) -> Row:
        shares = zip(self.word.senses, self.shares[group].round(4).tolist(), strict=True)
        tag_counts = zip(self.word.senses, self.tag_counts[group].tolist(), strict=True)
        return {
            "occurrences": self.uses.occurrences[self.present[group]],
            "sampled": len(own),
            "documents": len(np.unique(self.documents[own])),
            "tagged": {sense.name: count for sense, count in tag_counts},
            "shares": {sense.name: share for sense, share in shares},
            "leaning": np.quantile(self.leanings[own], [0.5, 0.25, 0.75]).round(2).tolist(),
        }

    def _collocates(self) -> dict[str, list[str]]:
        """Return the words that stand beside this one on each side, and seldom on the other."""
        own = np.flatnonzero(np.isin(self.groups, self.sides))
        side = (self.groups[own] == self.sides[1]).astype(np.int64)
        lemmas = self.evidence.collocates[own]
        rows, _ = cells = np.nonzero((lemmas != 0) & (lemmas != word_keys([self.word.lemma])))
        keys, counts = count_by_sense(lemmas[cells], side[rows], rows.astype(np.uint64), 2)
        found = telling_words(keys, counts, np.bincount(side), self.evidence.lemmas.__getitem__, {})
        return {self.names[n]: x[:COLLOCATES] for n, x in zip(self.sides, found, strict=True)}

    @cached_property
    def _examples(self) -> Array:
        """The occurrences that are most like their side and least like the other."""
        lengths = self.evidence.lengths
        is_awkward = lengths != lengths.clip(*READABLE)
        moves = self.moves[self.probabilities.argmax(axis=1)]
        chosen = []
        for side, sign in zip(self.sides, (-1, 1), strict=True):
            order = np.lexsort((-sign * self.leanings, is_awkward, sign * moves < LEAST_MOVE))
            order = order[self.groups[order] == side]
            is_repeat = np.ones(len(order), bool)  # of a document that has given a line
            is_repeat[np.unique(self.documents[order], return_index=True)[1]] = False
            chosen.append(self._select_examples(order[is_repeat.argsort(kind="stable")], side))
        return np.concatenate(chosen)

    def _select_examples(self, ranked_rows: Array, group: int) -> Array:
        """Return the first EXAMPLES of `ranked_rows`, limiting each minority sense to its share."""
        shares = self.shares[group, :, 0]
        quotas = np.where(shares > 0.5, EXAMPLES, np.ceil(EXAMPLES * shares))
        tags = self.probabilities[ranked_rows].argmax(axis=1)
        ranks_in_sense = np.zeros(len(tags), np.int64)
        for _, indices in groups(tags):
            ranks_in_sense[indices] = np.arange(len(indices))
        return ranked_rows[ranks_in_sense < quotas[tags]][:EXAMPLES]
