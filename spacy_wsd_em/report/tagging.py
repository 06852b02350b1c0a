"""Tag many documents on the workers, and write the result."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc, DocBin

from ..atomic import replacing
from ..context.lines import texts_of
from ..corpus.reading import Item
from ..pipeline.component import SenseTagger
from ..progress import logger
from ..training.workers import Workers
from .batching import Pipeline
from .hits import hits_in
from .tagged import WRITERS


class _Tagged(NamedTuple):
    output: str | bytes
    documents: int
    without_targets: int


def tag_items(
    pipeline: Pipeline, items: Iterable[Item], kind: str, workers: Workers, *, one_by_one: bool
) -> Iterator[Any]:
    """Yield each batch's output: a `DocBin`'s bytes for the kind "spacy", and else text.

    At the end, says how many documents had no target.
    """
    tag, documents, empty = partial(_tag, kind, pipeline.tagger.senses.id), 0, 0
    for run in ([item] for item in items) if one_by_one else [items]:
        for part in pipeline.map(tag, run, workers):
            documents, empty = documents + part.documents, empty + part.without_targets
            yield part.output
    if not documents:
        logger.warning("The input holds no text.")
    elif empty:
        logger.warning(f"{empty:,} of {documents:,} documents had no target word.")


def write_tagged(parts: Iterable[Any], kind: str, output: Path) -> None:
    with replacing(output) as draft:
        if kind == "spacy":
            stored = DocBin(store_user_data=True)
            for part in parts:
                stored.merge(DocBin(store_user_data=True).from_bytes(part))
            stored.to_disk(draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                file.writelines(parts)


def _tag(kind: str, model: str, tagger: SenseTagger, docs: list[Doc]) -> _Tagged:
    predictions = tagger.predict(docs)
    counts = len(docs), len(docs) - len(np.unique(predictions.places[0]))
    if kind == "spacy":
        tagger.set_annotations(docs, predictions)
        for doc in docs:
            doc.user_data["model"] = model
        return _Tagged(DocBin(docs=docs, store_user_data=True).to_bytes(), *counts)
    hits, lines = defaultdict(list), list[str]()
    for hit in hits_in(tagger, predictions):
        hits[hit.doc].append(hit)
    for number, (doc, text) in enumerate(zip(docs, texts_of(docs), strict=True)):
        lines += WRITERS[kind](doc, text, hits[number], model)
    return _Tagged("".join(lines), *counts)
