"""Run a sense model over batches of documents."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import Array, offsets, pick, ranges
from ..context.batch import Batch, Sieve, make_batch
from ..context.lines import lines_in
from ..context.occurrences import Occurrences, Surroundings
from ..context.phrases import hull
from ..context.targets import TargetFinder
from ..context.tokens import DOCUMENT, UPOS, Spans
from ..context.vectors import with_vectors
from ..context.views import build_contexts, costly_views
from ..context.windows import BOUNDARIES
from ..model.sense_model import Posterior, SenseModel
from ..text import normalise

BLOCK = 2048  # occurrences scored at once: few enough that their arrays stay in the cache
FEW_WORDS = 500  # more are in most sentences, so that none are worth leaving out


@dataclass
class Predictions:
    """The occurrences in a batch, in the order of the text."""

    batch: Batch
    members: Array  # (occurrences, the most words of one): their positions, padded with -1
    words: Array  # indices into `SenseModel.words`
    decided: Array  # the column that a person chose for the line, or -1
    posterior: Posterior

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def spans(self) -> Spans:
        return Spans(*hull(self.members))

    @cached_property
    def tokens(self) -> tuple[Array, Array, Array]:
        """For every word of every occurrence: the occurrence, its document and the `Token.i`."""
        is_member = self.members >= 0
        return np.nonzero(is_member)[0], *self.batch.locate(self.members[is_member])

    @cached_property
    def ends(self) -> Array:
        """The `Token.i` after each occurrence's last word."""
        return self.batch.locate(self.spans.ends - 1)[1] + 1

    @cached_property
    def places(self) -> tuple[Array, Array]:
        """Each occurrence's document, and the `Token.i` of its start."""
        return self.batch.locate(self.spans.starts)


class Predictor:
    def __init__(self, model: SenseModel, vocab: Vocab) -> None:
        self.model, self.vocab = model, vocab
        decided = model.decided if model.settings.hold_decisions else model.decided[:0]
        pos_bits = [word.pos_bits for word in model.words]
        self.finder = TargetFinder(
            list(model.index), pos_bits, model.finding, model.lexicon.stop_keys, decided
        )
        self.decided_columns = decided["column"]
        self.sieve = None
        if len(model.words) <= FEW_WORDS:
            self.sieve = Sieve(self.finder.may_be_targets, BOUNDARIES[model.settings.boundary])

    def batch(self, docs: Sequence[Doc], *, whole: bool = False) -> Batch:
        """Return the documents' arrays. Unless `whole`, text with no target may be left out."""
        sieve = None if whole else self.sieve
        return make_batch(docs, paragraphs=self.model.settings.needs_paragraphs, sieve=sieve)

    def __call__(self, batch: Batch, *, one_sense_per_document: bool) -> Predictions:
        members, words, decisions = found = self.finder(batch.tokens)
        spans = found.spans
        decided = pick(self.decided_columns, decisions)
        if len(words):
            scores, evidence = self._score(batch, spans, words)
        if len(words) and self.model.layout.has_rejects:  # such a line is no occurrence at all
            kept = ~self.model.rejected(words, scores, decided)
            scores = scores[kept.repeat(self.model.classifiers.column_counts[words])]
            spans, members = spans.take(kept), members[kept]
            words, decided, evidence = words[kept], decided[kept], evidence[kept]
        if not len(words):
            nothing = Posterior(offsets([]), words, words, words)
            return Predictions(batch, members, words, decided, nothing)
        pos, pools = batch.tokens.pos_of(spans), None
        if one_sense_per_document:
            documents = batch.tokens.unit_of(spans.starts, DOCUMENT)
            pools = (documents * len(self.model.words) + words) * len(UPOS) + pos
        posterior = self.model.posterior(words, pos, scores, evidence, decided, pools)
        return Predictions(batch, members, words, decided, posterior)

    def occurrences(self, batch: Batch, spans: Spans) -> Occurrences:
        lemmas = map(self.vocab.strings.__getitem__, map(int, batch.tokens.types["lemma_id"]))
        lexicon = with_vectors(self.model.lexicon, self.vocab, map(normalise, lemmas))
        model = self.model
        surroundings = Surroundings(
            batch.tokens, spans, model.settings, lexicon, mask_numbers=model.masks_numbers
        )
        return Occurrences(surroundings, spans, partial(lines_in, batch, spans))

    def _score(self, batch: Batch, spans: Spans, words: Array) -> tuple[Array, Array]:
        """Return the scores of all occurrences' columns, end to end, and each one's evidence."""
        classifiers = self.model.classifiers
        widths = classifiers.column_counts[words]
        scores, evidence = np.zeros(widths.sum()), np.zeros(len(words), np.int64)
        # Most words have one sense, which leaves nothing to weigh.
        if not len(order := np.flatnonzero(widths > 1)):
            return scores, evidence
        # Scoring waits on memory, and a word's occurrences read the same weights.
        order = order[words[order].argsort()]
        occurrences = self.occurrences(batch, spans.take(order))
        costly = {view: view.matrix(occurrences) for view in costly_views(self.model.settings)}
        starts = offsets(widths)
        for block in (slice(start, start + BLOCK) for start in range(0, len(order), BLOCK)):
            ready = {view: vectors[block] for view, vectors in costly.items()}
            rows, contexts = order[block], build_contexts(occurrences.take(block), ready)
            cells = ranges(starts[rows], widths[rows])
            scores[cells], evidence[rows] = classifiers.score(words[rows], contexts)
        return scores, evidence
