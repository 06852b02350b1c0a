"""How often each lemma occurs in all the text that was read. The samples cannot say."""

import io
import sqlite3
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..arrays import Array, find, pick
from ..context.tokens import word_keys
from .store import Workbench

FEWEST, MOST = 2, 200_000  # uses of a lemma, and lemmas; any other is as rare as a sample shows
_NAME = "frequencies"  # in the table `shared`
_ROW = np.dtype([("key", "<u8"), ("count", "<i8")])


class Frequencies(NamedTuple):
    """It is empty in a workbench that has read no corpus."""

    keys: Array = np.zeros(0, np.uint64)  # sorted
    counts: Array = np.zeros(0, np.int64)

    @staticmethod
    def read(db: sqlite3.Connection) -> Frequencies:
        row = db.execute("SELECT value FROM shared WHERE name = ?", [_NAME]).fetchone()
        table = np.load(io.BytesIO(row[0])) if row else np.zeros(0, _ROW)
        return Frequencies(table["key"].copy(), table["count"].copy())

    def of(self, lemma_keys: Array) -> Array:
        return pick(self.counts, find(self.keys, lemma_keys)).clip(0)


def add_frequencies(bench: Workbench, lemmas: Mapping[str, int], new_share: float) -> None:
    """Add a text's counts. All but `new_share` of that text has been counted before."""
    lemmas = {x: count for x, count in lemmas.items() if count >= FEWEST and x.isalpha()}
    old, keys = Frequencies.read(bench.db), word_keys(lemmas)
    table = np.zeros(len(joint := np.union1d(old.keys, keys)), _ROW)
    counts = np.zeros(len(joint), np.int64)
    counts[joint.searchsorted(keys)] = list(lemmas.values())
    table["key"], table["count"] = joint, np.maximum(old.of(joint) + new_share * counts, counts)
    bench.put(_NAME, table[np.sort(np.argsort(-table["count"], kind="stable")[:MOST])])
