"""What is known of each sampled occurrence: its senses, a vector, and the words beside it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np
from spacy.vocab import Vocab

from ..arrays import Array, offsets, ranges, unit_rows
from ..context.lines import line_spans
from ..context.occurrences import Occurrences, Surroundings
from ..context.tokens import Spans
from ..context.vectors import with_vectors
from ..context.views import build_contexts, costly_views
from ..context.views.encoder import EncoderView
from ..context.views.near import NearView
from ..model.contexts import Contexts
from ..model.sense_model import SenseModel
from ..text import normalise
from ..training.encoding import PART
from ..training.workers import Workers, fetch
from .sampled import Part, Sample

COLLOCATE_REACH = 3  # content words on each side
LIGHT_BLOCK = 20_000  # occurrences in a job, where no encoder reads them
NEAR_DIMENSIONS = 128  # that the nearest words are hashed into; more gained nothing


@dataclass
class Measured:
    """Arrays with a row for each row of a `Sample`."""

    vectors: Array  # on disk
    probabilities: Array  # of the senses, end to end
    starts: Array  # of each row's probabilities
    collocates: Array  # spaCy's hashes of their lemmas, padded with 0
    lengths: Array  # of the lines, in tokens
    is_rejected: Array
    lemmas: dict[int, str]  # of the collocates

    def take(self, rows: Array) -> Measured:
        sizes, collocates = self.starts[rows + 1] - self.starts[rows], self.collocates[rows]
        return Measured(
            np.asarray(self.vectors[rows]),
            self.probabilities[ranges(self.starts[rows], sizes)],
            offsets(sizes),
            collocates,
            self.lengths[rows],
            self.is_rejected[rows],
            _spelled(collocates, self.lemmas),
        )


class _Block(NamedTuple):
    """Some occurrences in one part of the text."""

    file: Path
    rows: Array
    spans: Spans


def measure(
    model: SenseModel, vocab: Vocab, sample: Sample, workers: Workers, *, light: bool
) -> Measured:
    """Score the sample. With `light`, a teacher is not used."""
    rows, size = sample.rows, len(sample.rows)
    starts = offsets(model.layout.sense_counts[rows["word"]])
    known = Measured(
        np.zeros(0),
        np.zeros(starts[-1]),
        starts,
        np.zeros((size, 2 * COLLOCATE_REACH), np.uint64),
        np.zeros(size, np.int32),
        np.zeros(size, bool),
        {},
    )
    encodes = bool(costly_views(model.settings, training=not light))
    step = PART if encodes else LIGHT_BLOCK
    places = [
        (file, own[start : start + step], spans.take(slice(start, start + step)))
        for file, own, spans in sample.parts(rows)
        for start in range(0, len(own), step)
    ]
    here = not workers.on_cluster if encodes else workers.are_few(places)
    tool = model, vocab if model.lexicon.pipeline_vectors else Vocab()
    work = (_Block(file, rows[own], spans) for file, own, spans in places)
    source, blocks, here = workers.hand_out(tool, work, here=here)
    done = workers.map(partial(_measure, source, light), blocks, here=here)
    with workers.bar("Reading contexts", "occurrences", size) as bar:
        for (_, own, _), part in zip(places, done, strict=True):
            if not known.vectors.size:
                shape = size, part.vectors.shape[1]
                known.vectors = np.memmap(workers.folder / "vectors", "f2", "w+", shape=shape)
            for name in ("vectors", "collocates", "lengths", "is_rejected"):
                getattr(known, name)[own] = getattr(part, name)
            known.probabilities[ranges(starts[own], np.diff(part.starts))] = part.probabilities
            known.lemmas |= part.lemmas
            bar.update(len(own))
    return known


def _measure(source: tuple[SenseModel, Vocab] | Path, light: bool, block: _Block) -> Measured:
    (model, vocab), part, spans = fetch(source), Part.read(block.file), block.spans
    tokens, lexicon = (
        part.batch.tokens,
        with_vectors(model.lexicon, vocab, map(normalise, part.lemmas)),
    )
    around = Surroundings(tokens, spans, model.settings, lexicon, mask_numbers=model.masks_numbers)
    occurrences = Occurrences(around, spans, partial(part.lines, spans))
    contexts, vectors = _read(occurrences, light=light)
    words, decided = block.rows["word"].astype(np.int64), block.rows["decided"].astype(np.int64)
    scores, evidence = model.classifiers.score(words, contexts)
    posterior = model.posterior(words, tokens.pos_of(spans), scores, evidence, decided)
    collocates = _collocates(occurrences)
    lemmas = dict(zip(tokens.types["lemma_id"].tolist(), part.lemmas, strict=True))
    return Measured(
        vectors.astype(np.float16),
        posterior.probabilities,
        posterior.starts,
        collocates,
        np.diff(line_spans(tokens, spans), axis=0)[0],
        model.rejected(words, scores, decided),
        _spelled(collocates, lemmas),
    )


def _spelled(collocates: Array, lemmas: dict[int, str]) -> dict[int, str]:
    return {key: lemmas[key] for key in np.unique(collocates[collocates > 0]).tolist()}


def _read(occurrences: Occurrences, *, light: bool) -> tuple[Contexts, Array]:
    """Return the contexts, and the encoder's or the teacher's vectors, or else light ones."""
    around = occurrences.surroundings
    if not (costly := costly_views(around.settings, training=not light)):
        contexts = build_contexts(occurrences, {})
        return contexts, _light_vectors(occurrences, contexts)
    view = cast(EncoderView, costly[0])
    reader = view.reader(around.settings, around.lexicon)
    if reader.layers != "inner":
        vectors = own = reader.vectors(occurrences.lines())
    else:  # the top layer shows change better, and costs nothing more
        vectors = reader._replace(layers="both").vectors(occurrences.lines())
        own = unit_rows(np.hsplit(vectors, 2)[0])
    return build_contexts(occurrences, {view: own}), vectors


def _light_vectors(occurrences: Occurrences, contexts: Contexts) -> Array:
    """Return the nearest words, hashed, beside the mean of the window's word vectors."""
    near, hashed = NearView().matrix(occurrences), np.zeros((contexts.size, NEAR_DIMENSIONS))
    signs = np.where(near.keys >> np.uint64(63), 1, -1)
    columns = (near.keys >> np.uint64(32)) % np.uint64(NEAR_DIMENSIONS)
    np.add.at(hashed, (near.rows, columns), signs * near.values)
    topics = [] if contexts.topics is None else [contexts.topics]
    return np.hstack([unit_rows(hashed), *topics])


def _collocates(occurrences: Occurrences) -> Array:
    window, tokens = occurrences.window[0], occurrences.surroundings.tokens
    rows, places, distances = window.select(np.flatnonzero(window.distances <= COLLOCATE_REACH))
    slots = distances - 1 + COLLOCATE_REACH * (places > occurrences.spans.starts[rows])
    lemmas = np.zeros((len(occurrences), 2 * COLLOCATE_REACH), np.uint64)
    lemmas[rows, slots] = tokens.column("lemma_id", places)
    return lemmas
