"""Copy the sampled sentences from the spool into the workbench."""

import json
from itertools import pairwise

import numpy as np

from ...arrays import Array, find, groups, mix, offsets, ranges
from ...context.lines import line_offsets
from ...context.occurrences import Surroundings
from ...context.tokens import DOCUMENT, SENTENCE, Spans, Tokens
from ...context.windows import BOUNDARIES, cut_windows
from ...model.sense_model import Lexicon
from ...settings import Settings
from ...text import normalise
from ...workbench.schema import OCCURRENCE
from ...workbench.sentences import Document, Sentences
from ...workbench.store import Workbench
from ..workers import Workers
from .sampling import SPOOLED
from .spool import Chunk


def store_samples(
    bench: Workbench, samples: dict[str, tuple[Array, Array]], chunks: list[Chunk], workers: Workers
) -> None:
    """Store each word's sample: the stored rows that stay, and SPOOLED rows with their text."""
    rows = np.concatenate([np.zeros(0, SPOOLED), *(found for _, found in samples.values())])
    settings, stop_keys, stored = (
        bench.settings,
        bench.get("stop_keys"),
        np.zeros(len(rows), OCCURRENCE),
    )
    lexicon = Lexicon(stop_keys, None, "")
    with workers.bar("Storing", "contexts", len(rows)) as bar:
        for number, index in groups(rows["chunk"]):
            stored[index] = _store(rows[index], chunks[number], bench.sentences, settings, lexicon)
            bar.update(len(index))
    sizes, evicted = bench.sample_sizes(), False
    bounds = pairwise(offsets([len(found) for _, found in samples.values()]))
    for (lemma, (old, _)), (start, end) in zip(samples.items(), bounds, strict=True):
        evicted |= (shrank := len(old) < sizes.get(lemma, 0))
        if start < end or shrank:
            joint = np.concatenate([old, stored[start:end]])
            bench.put_occurrences(lemma, joint[np.lexsort((joint["context"], joint["rank"]))])
    if evicted:
        bench.sentences.keep_only(map(bench.occurrences, bench.sample_sizes()))
    _record_duplicates(bench, rows, chunks)


def _record_duplicates(bench: Workbench, rows: Array, chunks: list[Chunk]) -> None:
    """Record the chunks' documents that repeat a stored sentence. `rows` were just stored."""
    samples = map(bench.occurrences, bench.sample_sizes() if chunks else ())
    pairs = [np.column_stack([x["rank"], x["sentence"].view(np.uint64)]) for x in samples]
    ranks, sentences = np.concatenate([np.zeros((0, 2), np.uint64), *pairs]).T
    ranks, firsts = np.unique(ranks, return_index=True)
    stored_rows, seed = dict(groups(rows["chunk"])), bench.settings.seed
    for number, chunk in enumerate(chunks):
        tokens, matches = chunk.tokens(), find(ranks, mix(chunk.array("sentence_hashes"), seed))
        if number in stored_rows:
            matches[tokens.unit_of(rows["start"][stored_rows[number]], SENTENCE)] = -1
        if len(repeats := np.flatnonzero(matches >= 0)):
            documents = chunk.strings()["documents"]
            owners = tokens.unit_of(tokens.bounds(SENTENCE)[repeats], DOCUMENT)
            ids = sentences[firsts[matches[repeats]]]
            bench.sentences.add_duplicates(
                (id, name)
                for owner, indices in groups(owners)
                for name in _get_names(Document(*documents[owner]))
                for id in ids[indices].tolist()
            )


def _get_names(document: Document) -> set[str]:
    """Return the names by which `erase` finds a document."""
    meta = json.loads(document.meta)
    return {document.name, str(meta.get("file", ""))} if isinstance(meta, dict) else {document.name}


def is_wider(new: Settings, old: Settings) -> bool:
    """Return whether the new window may reach sentences that were not stored for the old one."""
    if new.needs_paragraphs and not old.needs_paragraphs:
        return True
    if new.boundary == "sentence":
        return False
    return (
        BOUNDARIES[new.boundary] > BOUNDARIES[old.boundary]
        or new.elastic > old.elastic
        or old.side not in ("both", new.side)
        or not all(
            any(unit == old_unit and size <= old_size for old_size, old_unit in old.windows)
            for size, unit in new.windows
        )
    )


def _store(
    rows: Array, chunk: Chunk, sentences: Sentences, settings: Settings, lexicon: Lexicon
) -> Array:
    tokens, characters, strings = chunk.tokens(), chunk.array("characters"), chunk.strings()
    spans = Spans(rows["start"].astype(np.int64), rows["end"].astype(np.int64))
    own = tokens.unit_of(spans.starts, SENTENCE)
    first, last = _reach(tokens, spans, own, settings, lexicon)
    needed = np.unique(ranges(first, last + 1 - first))
    bounds = tokens.bounds(SENTENCE)
    starts, ends = bounds[needed], bounds[needed + 1]

    documents, which = np.unique(tokens.unit_of(starts, DOCUMENT), return_inverse=True)
    ids = sentences.add_documents([Document(*strings["documents"][n]) for n in documents.tolist()])
    ids = needed + (ids - tokens.unit_of(tokens.bounds(DOCUMENT)[documents], SENTENCE))[which]
    cuts = map(slice, characters[starts, 0].tolist(), characters[ends - 1, 1].tolist(), strict=True)
    sentences.add(
        ids,
        map(strings["text"].__getitem__, cuts),
        tokens,
        Spans(starts, ends),
        lambda type: (normalise(strings["forms"][type]), normalise(strings["lemmas"][type])),
    )

    stored = np.zeros(len(rows), OCCURRENCE)
    for name in ("rank", "context", "source", "anchor"):
        stored[name] = rows[name]
    stored["sentence"] = ids[needed.searchsorted(own)]
    stored["start"], stored["end"] = spans.starts - bounds[own], spans.ends - bounds[own]
    stored["before"], stored["after"] = own - first, last - own
    stored["line"] = line_offsets(tokens, characters, spans) - characters[bounds[own], :1]
    return stored


def _reach(
    tokens: Tokens, spans: Spans, own: Array, settings: Settings, lexicon: Lexicon
) -> tuple[Array, Array]:
    """Return the first and the last sentence of each span's windows. `own` has its sentence."""
    first, last = own.copy(), own.copy()
    if settings.boundary != "sentence":
        ruler = Surroundings(tokens, spans, settings, lexicon).ruler
        for training in (True, False):
            window = cut_windows(tokens, ruler, spans, settings, training=training)
            reached = tokens.unit_of(window.tokens, SENTENCE)
            np.minimum.at(first, window.rows, reached)
            np.maximum.at(last, window.rows, reached)
    return first, last
