"""Find what sets the sources of a corpus apart, whatever word is looked at."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from ...arrays import Array, find, groups, unit_rows
from ...context.tokens import DOCUMENT, SENTENCE, word_keys
from ...errors import WsdError
from ...model.sense_model import WordVectors
from ...workbench.styles import Styles, source_keys
from .lexicon import LexiconFor
from .spool import Chunk

MOST_SENTENCES = 50_000  # that are looked at
FEW_WORDS = 200  # more targets than this are in nearly every sentence
FEWEST_SENTENCES = 20  # of a source that is kept


def learn_styles(
    chunks: Sequence[Chunk],
    lexicon_for: LexiconFor,
    field: str,
    named: Collection[str],
    known: Styles,
) -> Styles:
    """Return the styles that are `known`, and those of the chunks' other sources.

    `field` is the metadata that names the source, or "auto" for the one that tells the most.
    Sentences with a `named` target are left out: its sense must not be taken for a style.
    """
    share = MOST_SENTENCES / sum(len(chunk.array("sentence_hashes")) for chunk in chunks)
    sums: dict[str, dict[int, Array]] = defaultdict(dict)
    for chunk in chunks:
        vectors = lexicon_for(chunk).vectors
        assert vectors is not None
        totals = _document_totals(chunk, vectors, word_keys(named), share)
        metas, which = np.unique(
            [row[2] for row in chunk.strings()["documents"]], return_inverse=True
        )
        for number, rows in groups(which):
            for name, key in source_keys(metas[number]).items():
                sums[name][key] = sums[name].get(key, 0) + totals[rows].sum(axis=0)
    if field not in ("auto", known.field, *sums):
        fields = ", ".join(sums) or "none"
        raise WsdError(f"No document has the source field {field!r}. Their fields: {fields}.")
    if field == "auto":
        field = known.field or max(
            sorted(sums), key=lambda x: _spread(_styles(x, sums[x])), default=""
        )
    earlier = (
        dict(zip(known.keys.tolist(), known.totals, strict=True)) if field == known.field else {}
    )
    return _styles(field, sums[field] | earlier)


def _styles(field: str, totals: dict[int, Array]) -> Styles:
    keys = sorted(key for key, total in totals.items() if total[0] >= FEWEST_SENTENCES)
    if not keys:
        return Styles()
    return Styles(field, np.array(keys, np.uint64), np.array([totals[x] for x in keys], np.float32))


def _document_totals(chunk: Chunk, vectors: WordVectors, named: Array, share: float) -> Array:
    """Return (documents, 1 + dimensions): the count and the sum of some sentences' vectors."""
    tokens = chunk.tokens()
    bounds = tokens.bounds(SENTENCE)
    is_named = np.isin(tokens.types["lemma"], named)[tokens.type_ids]
    is_drawn = chunk.drawn(share, 2) & ~np.logical_or.reduceat(is_named, bounds[:-1])
    words = find(vectors.keys, tokens.types["lemma"])[tokens.type_ids]
    kept = np.flatnonzero((words >= 0) & is_drawn.repeat(np.diff(bounds)))
    sentences, rows = np.unique(tokens.unit_of(kept, SENTENCE), return_inverse=True)
    shape = len(sentences), len(vectors.keys)
    means = unit_rows(
        sparse.csr_array((vectors.rarity[words[kept]], (rows, words[kept])), shape) @ vectors.table
    )
    totals = np.zeros((len(tokens.bounds(DOCUMENT)) - 1, 1 + means.shape[1]))
    np.add.at(totals, tokens.unit_of(bounds[sentences], DOCUMENT), np.insert(means, 0, 1, axis=1))
    return totals


def _spread(styles: Styles) -> float:
    """Return how much of the sentences' variance the sources explain. A file wins a tie."""
    if len(styles.keys) < 2:
        return 1e-9 * (styles.field == "file")
    return float(styles.totals[:, 0] @ np.square(styles.shifts).sum(axis=1))
