"""Build the contexts of stored occurrences."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from spacy.vocab import Vocab

from ...arrays import Array, find
from ...context.occurrences import Occurrences, Surroundings
from ...context.vectors import with_vectors
from ...context.views import build_contexts, costly_views
from ...model.contexts import Contexts
from ...model.sense_model import Lexicon, WordVectors
from ...model.view import DenseView
from ...settings import Settings
from ...text import Line, whole_line
from ...workbench.schema import GLOSS, OCCURRENCE, SENTENCE_BITS
from ...workbench.sentences import Excerpt, Sentences
from ...workbench.styles import Styles
from ..encoding import Part, encoded, in_parts
from ..workers import Workers


@dataclass
class Stored:
    """Some occurrences with all that their views need, so that any process can build them."""

    rows: Array
    excerpt: Excerpt
    settings: Settings
    lexicon: Lexicon  # with the vectors of the excerpt's words alone
    cached: dict[DenseView, Array]
    lines: list[Line]  # empty unless they were asked for
    styles: Array | None = None  # as in `Contexts`

    def occurrences(self, *, training: bool) -> Occurrences:
        tokens, spans, *_ = self.excerpt
        surroundings = Surroundings(tokens, spans, self.settings, self.lexicon)
        return Occurrences(surroundings, spans, lambda: self.lines, training)

    def contexts(self, occurrences: Occurrences) -> Contexts:
        contexts = build_contexts(occurrences, self.cached)
        for view, features in contexts.counted.items():
            if view.is_positional:
                contexts.counted[view] = features.select(
                    self.rows["source"][features.rows] != GLOSS
                )
        return replace(contexts, styles=self.styles)


@dataclass
class Loader:
    """Reads occurrences from a workbench."""

    sentences: Sentences
    settings: Settings
    lexicon: Lexicon
    vocab: Vocab
    styles: Styles = field(default_factory=Styles)

    def __call__(self, rows: Array) -> Stored:
        """Return the rows, ready to build. A costly view that is not cached is built from text."""
        excerpt, cached = self.sentences.excerpt(rows), {}
        for view in (costly := costly_views(self.settings, training=True)):
            if (vectors := self.sentences.whole_cache(view.name, rows)) is not None:
                cached[view] = vectors
        lines = self._lines(rows) if len(cached) < len(costly) else []
        lexicon = with_vectors(self.lexicon, self.vocab, excerpt.lemmas)
        if (known := lexicon.vectors) is not None:
            used = np.unique(find(known.keys, excerpt.tokens.types["lemma"]).clip(0))
            lexicon = replace(lexicon, vectors=WordVectors(*(array[used] for array in known)))
        return Stored(rows, excerpt, self.settings, lexicon, cached, lines, self._shifts(rows))

    def _lines(self, rows: Array) -> list[Line]:
        """Return what an encoder reads. A gloss is read whole, since its headword says little."""
        is_whole = (rows["source"] == GLOSS) & (self.settings.encoder_layers == "both")
        pairs = zip(self.sentences.lines(rows), is_whole.tolist(), strict=True)
        return [whole_line(line.text) if whole else line for line, whole in pairs]

    def _shifts(self, rows: Array) -> Array | None:
        if len(self.styles.keys) < 2 or not self.settings.source:
            return None
        _, firsts, which = np.unique(rows["sentence"] >> SENTENCE_BITS, True, True)
        metas = [document.meta for document in self.sentences.documents(rows[firsts])]
        return self.styles.shifts_of(metas)[which]

    def fill_cache(self, samples: Iterable[Array], workers: Workers) -> None:
        """Build and store the costly views' vectors that these occurrences lack."""
        if not (costly := costly_views(self.settings, training=True)):
            return
        rows = np.concatenate([np.zeros(0, OCCURRENCE), *samples])
        rows = rows[rows["sentence"].argsort()]  # a sentence with many targets is then read once
        for view in costly:
            missing = rows[[not found for found in self.sentences.cached_vectors(view.name, rows)]]
            parts = in_parts(missing)
            identity = view.name, self.lexicon.revisions, self.settings.encoder_layers
            work = (Part((identity, x.lines), partial(_build, view, x)) for x in map(self, parts))
            built = encoded(work, len(missing), "contexts", workers)
            for part, vectors in zip(parts, built, strict=True):
                self.sentences.cache_vectors(view.name, part, vectors)


def _build(view: DenseView, stored: Stored) -> Array:
    return view.matrix(stored.occurrences(training=True))
