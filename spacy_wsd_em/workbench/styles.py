"""What each source of a corpus adds to all of its sentences, such as the words of an old novel."""

import json
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..arrays import Array

# A source's style is believed by half at this many sentences. Fewer show a topic, and no style.
HALF_BELIEVED = 200


class Styles(NamedTuple):
    field: str = ""  # of the metadata; its values are the sources
    keys: Array = np.zeros(0, np.uint64)  # their hashes
    totals: Array = np.zeros((0, 0), np.float32)  # each source's sentences: count, then their sum

    @property
    def shifts(self) -> Array:
        """(sources, dimensions): how each one's mean sentence vector differs from that of all."""
        sizes, sums = self.totals[:, :1], self.totals[:, 1:]
        return (sums - sizes * sums.sum(axis=0) / sizes.sum()) / (sizes + HALF_BELIEVED)

    def shifts_of(self, metas: Sequence[str]) -> Array:
        """Return the shift of each document with this metadata in JSON, or zeros."""
        places = {key: place for place, key in enumerate(self.keys.tolist())}
        rows = {x: places.get(source_keys(x).get(self.field), -1) for x in set(metas)}
        return np.pad(self.shifts, [(0, 1), (0, 0)])[list(map(rows.__getitem__, metas))]


def source_keys(meta: str) -> dict[str, int]:
    """Return a hash of each value in a document's metadata, and of its file's folder."""
    fields = parsed if isinstance(parsed := json.loads(meta), dict) else {}
    folder = {"folder": PurePosixPath(str(fields["file"])).parent} if "file" in fields else {}
    return {name: hash_string(str(value)) for name, value in (folder | fields).items()}
