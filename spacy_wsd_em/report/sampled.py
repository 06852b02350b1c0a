"""Draw each word's occurrences from each group of a corpus, which is read once.

The text waits on disk, so that only the occurrences that stay are ever scored or encoded.
"""

import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array, groups, mix, pick
from ..context.batch import Batch
from ..context.lines import character_spans, cut_line, line_offsets, sentence_hashes
from ..context.tokens import SENTENCE, Spans
from ..corpus.reading import Item
from ..pipeline.component import SenseTagger
from ..text import Line
from ..training.workers import Workers
from .batching import Pipeline
from .groups import Grouping, metadata

GROUPS_AT_FULL_SIZE = 5  # more groups than this share a word's sample, which bounds the work
_WAITING = 200_000  # rows that may gather before the sample is cut down again
SAMPLED = np.dtype(
    [
        ("word", "i4"),
        ("group", "i4"),
        ("document", "i4"),
        ("rank", "u8"),  # a hash of the sentence, so that words tend to share their sentences
        ("part", "i4"),
        ("start", "i4"),
        ("end", "i4"),
        ("decided", "i2"),  # the column that a person chose for the line, or -1
    ]
)


class Part(NamedTuple):
    """A batch of text, without its `Doc`s."""

    batch: Batch
    text: str
    characters: Array  # each token's start and end in the text
    sources: list[str]  # each document's id
    lemmas: list[str]  # each type's

    @staticmethod
    def read(file: Path) -> Part:
        return pickle.loads(file.read_bytes())

    def lines(self, spans: Spans) -> list[Line]:
        places = line_offsets(self.batch.tokens, self.characters, spans)
        return [cut_line(self.text, *row) for row in places.tolist()]


@dataclass
class Sample:
    rows: Array  # of SAMPLED, by word
    occurrences: Counter[tuple[int, int]]  # of each word in each group, in all the text
    files: list[Path]  # of the parts
    positions: Array  # of `blocks.POSITION`, indexed by document

    def renumber(self, order: list[int]) -> None:
        """Give each group the number of its place in `order`."""
        places = np.argsort(order)
        self.rows["group"] = places[self.rows["group"]]
        counts = self.occurrences.items()
        self.occurrences = Counter({(word, int(places[group])): n for (word, group), n in counts})

    def parts(self, rows: Array) -> Iterator[tuple[Path, Array, Spans]]:
        """Yield each part's file that holds some of these rows, their indices, and their spans."""
        for number, own in groups(rows["part"]):
            own = own[rows["start"][own].argsort(kind="stable")]
            spans = Spans(*(rows[name][own].astype(np.int64) for name in ("start", "end")))
            yield self.files[number], own, spans

    def cited(self, rows: Array) -> list[tuple[Line, str]]:
        """Return each row's line, and the id of its document."""
        found: dict[int, tuple[Line, str]] = {}
        for file, own, spans in self.parts(rows):
            part = Part.read(file)
            sources = [part.sources[doc] for doc in part.batch.locate(spans.starts)[0]]
            cited = zip(part.lines(spans), sources, strict=True)
            found.update(zip(own.tolist(), cited, strict=True))
        return [found[row] for row in range(len(rows))]


def draw_sample(
    pipeline: Pipeline,
    items: Iterable[Item],
    grouping: Grouping,
    wanted: Array,
    size: int,
    workers: Workers,
) -> Sample:
    """Return up to `size` occurrences from each group, for each word whose `wanted` is true."""
    kept, waiting, files = np.zeros(0, SAMPLED), list[Array](), list[Path]()
    occurrences: Counter[tuple[int, int]] = Counter()
    find = partial(_find, wanted, workers.folder)
    for metas, token_counts, rows, file in pipeline.map(
        find, items, workers, "Reading", tags=False
    ):
        group, document = (column[rows["document"]] for column in grouping(metas, token_counts))
        rows["group"], rows["document"], rows["part"] = group, document, len(files)
        rows["rank"] = mix(rows["rank"], document)
        files.append(file)
        waiting.append(rows := rows[group >= 0])
        if not len(rows):
            file.unlink(missing_ok=True)
        occurrences.update(rows[["word", "group"]].tolist())
        if sum(map(len, waiting)) > max(len(kept), _WAITING):
            kept, waiting = _cut(np.concatenate([kept, *waiting]), size), []
    kept = _cut(np.concatenate([kept, *waiting]), size)
    return Sample(
        rows=kept, occurrences=occurrences, files=files, positions=grouping.get_positions()
    )


def _find(
    wanted: Array, folder: Path, tagger: SenseTagger, docs: list[Doc]
) -> tuple[list[dict[str, Any]], list[int], Array, Path]:
    """Return the texts' metadata and token counts, the rows, and the part's file.

    The rows' `document` is an index into `docs`.
    """
    predictor, file = tagger.predictor(docs[0]), folder / uuid4().hex
    tokens = (batch := predictor.batch(docs)).tokens
    found = predictor.finder(tokens)
    found = found.take(wanted[found.words])
    if len(rows := np.zeros(len(found.words), SAMPLED)):
        rows["word"], (rows["start"], rows["end"]) = found.words, found.spans
        rows["document"] = batch.locate(rows["start"])[0]
        rows["rank"] = sentence_hashes(tokens)[tokens.unit_of(rows["start"], SENTENCE)]
        rows["decided"] = pick(predictor.decided_columns, found.decisions)
        file.write_bytes(pickle.dumps(_part(batch)))
    return list(map(metadata, docs)), list(map(len, docs)), rows, file


def _part(batch: Batch) -> Part:
    texts, characters = character_spans(batch)
    sources = [str(doc.user_data.get("id", "")) for doc in batch.docs]
    strings: Any = batch.docs[0].vocab.strings
    lemmas = list(map(strings.__getitem__, batch.tokens.types["lemma_id"].tolist()))
    bare = replace(batch, docs=())
    return Part(bare, "".join(texts), characters.astype(np.int32), sources, lemmas)


def _cut(rows: Array, size: int) -> Array:
    """Return the rows that stay, by word.

    Documents take turns, so that one long book cannot speak for its group. So do groups.
    """
    words = rows["word"].astype(np.int64) << 32
    in_document = _turns(words | rows["document"], rows["rank"])
    in_group = _turns(words | rows["group"], in_document, rows["rank"])
    in_word = _turns(words, in_group, rows["rank"])
    rows = rows[(in_group < size) & (in_word < GROUPS_AT_FULL_SIZE * size)]
    return rows[rows["word"].argsort(kind="stable")]


def _turns(owners: Array, *keys: Array) -> Array:
    """Return each row's place among those of its owner, in the order of the keys."""
    order = np.lexsort((*keys[::-1], owners))
    turns, owners = np.empty(len(order), np.int64), owners[order]
    turns[order] = np.arange(len(order)) - owners.searchsorted(owners)
    return turns
