"""The base of components that look at each distinct string once, and write whole arrays."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from spacy.attrs import ORTH
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import Array, Memo, offsets
from ..context.batch import batches
from .declaring import add_requirement


class ByType:
    """Maps a vocabulary's strings through functions, and remembers the results."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab
        self._memos: dict[str, Memo] = defaultdict(lambda: Memo(np.uint64))

    def __call__(self, function: Callable[[str], int | str], keys: Array) -> Array:
        """Return the function's number, or the hash of its string, for each hash of a string."""
        strings = self.vocab.strings

        def compute(new: Array) -> list[int]:
            values = (function(strings[key]) for key in keys[new].tolist())
            return [strings.add(x) if isinstance(x, str) else x for x in values]

        # A memory zone deletes the strings that were added in it, so their hashes are not kept.
        if self.vocab.in_memory_zone:  # type: ignore[attr-defined]
            _, firsts, types = np.unique(keys, return_index=True, return_inverse=True)
            return np.array(compute(firsts), np.uint64)[types]
        return self._memos[function.__name__].look_up(keys, compute)


class TypeComponent:
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab  # the only one to pickle: that of `look_up` may be a training copy
        self.look_up = ByType(vocab)

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in batches(docs, batch_size, 50_000):
            self.annotate(batch)
            yield from batch

    def annotate(self, docs: list[Doc]) -> None:
        raise NotImplementedError

    def read(self, docs: list[Doc], *attributes: int) -> tuple[Array, Array]:
        """Return where each document starts; and a row of all tokens for ORTH and each of these."""
        if docs[0].vocab is not self.look_up.vocab:
            self.look_up = ByType(docs[0].vocab)
        table = np.concatenate([doc.to_array([ORTH, *attributes]) for doc in docs])
        return offsets(list(map(len, docs))), table.T.copy()

    def write(self, docs: list[Doc], bounds: Array, attribute: int, values: Any) -> None:
        for doc, (start, end) in zip(docs, pairwise(bounds.tolist()), strict=True):
            doc.from_array([attribute], values[start:end])

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        add_requirement(Path(path))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.vocab,)
