"""Draw each target's occurrences evenly from the whole corpus.

A word keeps the occurrences whose sentences have the lowest seeded hashes. That is a uniform
sample, it does not depend on the order or the chunking of the text, a repeated sentence or a
filled-in template counts once, and words tend to share their sentences.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ...arrays import Array, mix, offsets
from ...context.lines import context_hashes, template_hashes
from ...context.targets import TargetFinder
from ...context.tokens import SENTENCE, Spans
from ...settings import Settings
from ...workbench.schema import TEXT
from ..workers import Workers
from .spool import Chunk

# An occurrence in the spool. The first four fields are those of the workbench's OCCURRENCE.
SPOOLED = np.dtype(
    [
        ("rank", "u8"),
        ("context", "u8"),
        ("source", "u1"),
        ("anchor", "i2"),
        ("template", "u4"),  # equal for lines that differ only in their names and numbers
        ("word", "i4"),
        ("chunk", "i4"),
        ("start", "i4"),
        ("end", "i4"),
    ]
)


class Joint(NamedTuple):
    """One word's sample, after new rows have joined it."""

    stored: Array  # the OCCURRENCE rows that stay
    found: Array  # the SPOOLED rows that are to be stored
    new_share: float  # of the found rows in the sample, those that were not there before
    has_new_knowledge: bool  # whether the dictionary's rows have changed


def spooled_rows(chunk: Chunk, number: int, spans: Spans, settings: Settings) -> Array:
    """Return SPOOLED rows for spans in the chunk with this number."""
    tokens = chunk.tokens()
    sentences = tokens.unit_of(spans.starts, SENTENCE)
    hashes = chunk.array("sentence_hashes")[sentences]
    if not settings.deduplicate:
        hashes = mix(hashes, sentences + (number << 32))
    rows = np.zeros(len(sentences), SPOOLED)
    rows["rank"], rows["context"] = mix(hashes, settings.seed), context_hashes(tokens, spans)
    rows["chunk"], rows["start"], rows["end"], rows["anchor"] = number, *spans, -1
    return rows


def sample(
    chunks: Sequence[tuple[int, Chunk]], finder: TargetFinder, settings: Settings, workers: Workers
) -> tuple[Array, Array, Array]:
    """Return the sampled rows, all the decided ones, and how often each target occurs."""
    size, limit = len(finder.pos_bits), settings.max_contexts
    counts = np.zeros(size, np.int64)
    cutoffs = np.full(size, 2**64 - 1, np.uint64)
    kept, waiting, decided = np.zeros(0, SPOOLED), [], [np.zeros(0, SPOOLED)]
    draw = partial(_draw, finder=finder, settings=settings)
    with workers.bar("Finding targets", "chunks", len(chunks)) as bar:
        for rows, labelled, found in workers.map(draw, chunks, here=workers.are_few(chunks)):
            counts += found
            decided.append(labelled)
            waiting.append(rows[rows["rank"] <= cutoffs[rows["word"]]])
            if sum(map(len, waiting)) > max(len(kept), 100_000):
                kept, waiting = lowest(np.concatenate([kept, *waiting]), limit), []
                sizes = np.bincount(kept["word"], minlength=size)
                cutoffs[sizes == limit] = kept["rank"][sizes.cumsum()[sizes == limit] - 1]
            bar.update()
    return lowest(np.concatenate([kept, *waiting]), limit), np.concatenate(decided), counts


def lowest(rows: Array, limit: int | None = None) -> Array:
    """Return each word's distinct rows by rank. Of equal rows, the first stays.

    With a `limit`, that many stay, and only one of each template.
    """
    rows = rows[np.lexsort((rows["context"], rows["rank"], rows["word"]))]
    repeats = np.zeros(len(rows), bool)
    repeats[1:] = np.all([np.diff(rows[name]) == 0 for name in ("context", "rank", "word")], axis=0)
    rows = rows[~repeats]
    if limit is None:
        return rows
    templates = rows["word"].astype(np.int64) << 32 | rows["template"]
    rows = rows[np.sort(np.unique(templates, return_index=True)[1])]
    return rows[np.arange(len(rows)) - offsets(np.bincount(rows["word"]))[rows["word"]] < limit]


def join(stored: Array, found: Array, decided: Array, settings: Settings, *, renew: bool) -> Joint:
    """Join one word's found rows to its stored ones, and cut the whole to `max_contexts`.

    Rows from a dictionary, and those whose context is among `decided`, are never cut. With
    `renew`, a stored row that was found again is stored again, with its anchor.
    """
    old, new = _identities(stored, settings), _identities(found, settings)
    seen_again, is_new = np.isin(old, new), ~np.isin(new, old)
    # A dictionary's entry for a sense replaces the one from before.
    described = np.isin(stored["anchor"], found["anchor"][found["source"] != TEXT])
    outdated = described & (stored["source"] != TEXT) & ~seen_again
    kept = np.append(~outdated, is_new)
    if renew:
        anchors = dict(zip(old.tolist(), stored["anchor"].tolist(), strict=True))
        found["anchor"] = list(
            map(anchors.get, new.tolist(), found["anchor"].tolist(), strict=True)
        )
        kept = np.append(~outdated & ~seen_again, np.ones(len(found), bool))
    ranks, contexts, sources = (
        np.append(stored[name], found[name]) for name in ("rank", "context", "source")
    )
    drawn = np.flatnonzero(kept & (sources == TEXT) & ~np.isin(contexts, decided))
    kept[drawn[np.lexsort((contexts[drawn], ranks[drawn]))[settings.max_contexts :]]] = False
    stays, joins = np.split(kept, [len(stored)])
    added, repeated = (joins & is_new).sum(), (stays & seen_again).sum() + (joins & ~is_new).sum()
    has_new_knowledge = outdated.any() or (found["source"][is_new] != TEXT).any()
    return Joint(
        stored[stays], found[joins], added / max(added + repeated, 1), bool(has_new_knowledge)
    )


def _identities(rows: Array, settings: Settings) -> Array:
    """Return hashes that are equal for rows that count as one occurrence."""
    return rows["context"] if settings.deduplicate else mix(rows["context"], rows["rank"])


def _draw(job: tuple[int, Chunk], finder: TargetFinder, settings: Settings) -> tuple[Array, ...]:
    number, chunk = job
    found = finder(tokens := chunk.tokens())
    rows = spooled_rows(chunk, number, found.spans, settings)
    hashes = (
        template_hashes(tokens, found.spans)
        if settings.deduplicate
        else mix(rows["rank"], rows["context"])
    )
    rows["template"] = hashes >> np.uint64(32)
    rows["word"], is_decided = found.words, found.decisions >= 0
    counts = np.bincount(found.words, minlength=len(finder.pos_bits))
    return lowest(rows[~is_decided], settings.max_contexts), lowest(rows[is_decided]), counts
