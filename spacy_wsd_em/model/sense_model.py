"""A trained model, and how its scores become probabilities."""

import hashlib
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array, offsets, ranges
from ..errors import WsdError
from ..settings import Settings
from ..text import plainest
from .classifier import Classifiers
from .format_1 import Format1Lines
from .inventory import REJECTED, Edit, Sense, Word
from .schema import Finding


class WordVectors(NamedTuple):
    keys: Array  # sorted
    rarity: Array  # each word's weight in a context
    table: Array  # (words, dimensions), of length 1
    narrow: Array  # the same by the words right beside each; of no width if there are none


def saved_vectors(keys: Array | None, *arrays: Any) -> WordVectors | None:
    """Return the vectors of a model or a workbench, or None if it has none."""
    return None if keys is None else WordVectors(keys, *arrays)


def no_narrow(keys: Array) -> Array:
    return np.zeros((len(keys), 0), np.float32)


@dataclass
class Lexicon:
    """What turns tokens into contexts. Words are hashes of their normalised text."""

    stop_keys: Array
    vectors: WordVectors | None
    lemmatizer: str
    pipeline_vectors: str | None = None  # their fingerprint, if the pipeline supplies the table
    revisions: dict[str, str] = field(default_factory=dict)  # of each view's pretrained weights


class Revision(NamedTuple):
    """A place in a workbench's history."""

    position: int
    digest: str  # of all that led to it


@dataclass
class Pairing:
    """Which workbench a model came from, and how the two have parted since."""

    lineage: str  # shared by all that descend from one fresh training
    revision: Revision
    # Release 0.2.0 saved a retrained model without its workbench, and noted here where that ends.
    branched_from: Revision | None = None
    edits: list[Edit] = field(default_factory=list)  # made on the model, and in no log yet

    @property
    def origin(self) -> str:
        """What a review says of the model that it was made for."""
        return f"{self.lineage}/{self.revision.position}/{self.revision.digest}"


class Posterior(NamedTuple):
    """The probabilities of each occurrence's senses, end to end."""

    starts: Array  # (occurrences + 1,)
    senses: Array  # indices into `SenseModel.senses`
    probabilities: Array
    evidence: Array  # (occurrences,): how many clues the model knew; 0 with one candidate

    def best(self) -> tuple[Array, Array]:
        """Return each occurrence's likeliest sense and its probability. The first wins a tie."""
        top = np.maximum.reduceat(self.probabilities, self.starts[:-1])
        winners = np.flatnonzero(self.probabilities == top.repeat(np.diff(self.starts)))
        return self.senses[winners[winners.searchsorted(self.starts[:-1])]], top


class _Layout:
    """The inventory as arrays."""

    def __init__(self, words: list[Word]) -> None:
        self.senses = [sense for word in words for sense in word.senses]
        self.names = np.array([sense.name for sense in self.senses], object)
        # For each ending of an extension's name, the senses' values, unless all are empty
        self.texts = {"": self.names}
        for name in ("id", "gloss", "ili"):
            if any(values := [getattr(sense, name) for sense in self.senses]):
                self.texts[f"_{name}"] = np.array(values, object)
        self.sense_counts = np.array([len(word.senses) for word in words])
        self.first_sense = offsets(self.sense_counts)
        columns = [
            (sense, column.sense == REJECTED, column.share, column.pos_bits)
            for word in words
            for sense, column in zip(word.column_senses, word.columns, strict=True)
        ]
        senses, self.rejects, shares, self.pos_bits = map(np.array, zip(*columns, strict=True))
        self.column_sense = np.where(self.rejects, 0, senses)  # `posterior` gives it no odds
        self.has_rejects = bool(self.rejects.any())
        self.log_share = np.log(shares + 1e-9)


@dataclass
class SenseModel:
    settings: Settings
    view_weights: dict[str, float]  # after calibration; the classifiers have them folded in
    lexicon: Lexicon
    finding: Finding
    words: list[Word]
    classifiers: Classifiers
    decided: Array  # of `schema.DECIDED`, sorted by context
    pairing: Pairing
    format_1_lines: Format1Lines | None = None  # never saved

    @cached_property
    def layout(self) -> _Layout:
        return _Layout(self.words)

    @property
    def senses(self) -> list[Sense]:
        return self.layout.senses

    @cached_property
    def index(self) -> dict[str, int]:
        return {word.lemma: i for i, word in enumerate(self.words)}

    @property
    def id(self) -> str:
        """A short name that changes whenever the weights, the names or the merges do."""
        digest = hashlib.sha256(self.classifiers.bias.tobytes())
        digest.update(self.layout.column_sense.astype(np.int64).tobytes())
        digest.update(self.decided.tobytes())
        digest.update("\n".join([*self.index, *self.layout.names]).encode())
        return digest.hexdigest()[:12]

    @property
    def masks_numbers(self) -> bool:
        """False for a model of format 1 that was never refitted, whose features have numbers."""
        return bool(self.view_weights)

    @property
    def holds_decisions(self) -> bool:
        """Whether a person has labelled a line, or renamed or merged a sense."""
        edited = any(sense.name != sense.id or sense.former for sense in self.senses)
        return edited or any(word.labels for word in self.words)

    def target_named(self, lemma: str) -> str | None:
        """Return the target with this lemma, in any spelling that fits only one; or None.

        A verb also names its reflexive, unless it is a target itself.
        """
        if lemma in self.index:
            return lemma
        spelled, plain = self._by_spelling, plainest(lemma)
        alike = spelled.get(plain) or spelled.get(f"{plain} se", [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _by_spelling(self) -> dict[str, list[str]]:
        lemmas = defaultdict(list)
        for lemma in self.index:
            lemmas[plainest(lemma)].append(lemma)
        return lemmas

    def word(self, lemma: str) -> Word:
        """Return the word of `target_named`, or raise."""
        from difflib import get_close_matches

        if target := self.target_named(lemma):
            return self.words[self.index[target]]
        guesses = get_close_matches(lemma, self.index, n=1)
        hint = f"Did you mean {guesses[0]}?" if guesses else "`wsd-em senses` lists its words."
        raise WsdError(f"The model has no word {lemma!r}. {hint}")

    def rename(self, lemma: str, sense: str, name: str) -> None:
        """Give a sense a new name. Its id stays."""
        self.apply(self.word(lemma).with_ids(Edit("rename", lemma, sense, name)))

    def merge(self, lemma: str, source: str, into: str) -> None:
        """Give the uses of the sense `source` to `into`, and retire the id of `source`."""
        self.apply(self.word(lemma).with_ids(Edit("merge", lemma, source, into)))

    def apply(self, edit: Edit) -> None:
        """Make an edit that has ids, and keep it for the workbench's log."""
        word = self.word(edit.word)
        if made := word.apply(edit._replace(word=word.lemma)):
            self.pairing.edits.append(made)
        vars(self).pop("layout", None)

    def rejected(self, words: Array, scores: Array, decided: Array) -> Array:
        """Return whether each occurrence is a rejected line, or is most like those."""
        widths, firsts = self.classifiers.column_counts[words], self.classifiers.first_column[words]
        rejects = self.layout.rejects[ranges(firsts, widths)]
        against, towards = (
            np.maximum.reduceat(np.where(side, scores, -np.inf), offsets(widths)[:-1])
            for side in (rejects, ~rejects)
        )
        return np.where(decided < 0, against > towards, self.layout.rejects[firsts + decided])

    def posterior(
        self,
        words: Array,
        pos: Array,
        scores: Array,
        evidence: Array,
        decided: Array,
        pools: Array | None = None,
    ) -> Posterior:
        """Turn the columns' scores into the senses' probabilities.

        An occurrence with a column in `decided`, and not -1, gets that column's sense for certain.
        Occurrences with the same number in `pools` share one sense.
        """
        layout, widths = self.layout, self.classifiers.column_counts[words]
        starts = offsets(widths)[:-1]
        columns = ranges(self.classifiers.first_column[words], widths)
        log_share = layout.log_share[columns]
        scores = np.where(evidence.repeat(widths), scores, log_share)
        if pools is not None:
            # The prior counts once for the pool, and each occurrence adds its evidence.
            prior = self.settings.prior_weight * log_share
            _, leaders, pool = np.unique(pools, return_index=True, return_inverse=True)
            cells = ranges(starts[leaders[pool]], widths)
            pooled = np.bincount(cells, (scores - prior) * (evidence > 0).repeat(widths))[cells]
            evidence = np.bincount(pool, evidence).astype(np.int64)[pool]
            scores = np.where(evidence.repeat(widths), pooled + prior, log_share)
        is_covered = (layout.pos_bits[columns] >> pos.repeat(widths)) & 1
        scores[is_covered == 0] = -np.inf
        candidates = np.add.reduceat(is_covered, starts)
        if len(rows := np.flatnonzero(decided >= 0)):
            scores[ranges(starts[rows], widths[rows])] = -np.inf
            scores[starts[rows] + decided[rows]] = 0
        odds = np.exp(scores - np.maximum.reduceat(scores, starts).repeat(widths))
        sizes = layout.sense_counts[words]
        bounds = offsets(sizes)
        totals = np.add.reduceat(odds, starts)
        if layout.has_rejects:  # the senses' probabilities leave room for that of rejection
            odds[layout.rejects[columns]] = 0
        odds = np.bincount(bounds[:-1].repeat(widths) + layout.column_sense[columns], odds)
        odds = odds / totals.repeat(sizes)
        evidence = evidence * (np.minimum(candidates, sizes) > 1)
        return Posterior(bounds, ranges(layout.first_sense[words], sizes), odds, evidence)
