"""What a workbench keeps of wordnets: concepts as vectors, and which of them each word has."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Array
from ..model.inventory import Hint
from ..model.synsets import Listing
from .cells import AMONG, as_blob, from_blobs

_READ_AT_ONCE = 5000  # concepts


class ListedSense(NamedTuple):
    column: int
    concept: str  # its key
    log_prior: float
    is_name: bool
    bias: float = 0.0  # beside that of its concept


class Taught(NamedTuple):
    """The labelled uses of a concept."""

    total: Array  # the sum of their vectors
    hashes: Array  # so that none counts twice


class StoredWordnet:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def __bool__(self) -> bool:
        query = "SELECT 1 FROM listings UNION ALL SELECT 1 FROM concepts LIMIT 1"
        return bool(self.db.execute(query).fetchone())

    def lemmas(self) -> set[str]:
        """Return the words whose senses are synsets."""
        return {lemma for (lemma,) in self.db.execute("SELECT word FROM listings")}

    def put_senses(self, words: Iterable[tuple[str, list[ListedSense]]]) -> None:
        rows = ((lemma, json.dumps(senses)) for lemma, senses in words)
        self.db.executemany("REPLACE INTO listings VALUES (?, ?)", rows)

    def senses(self, lemma: str) -> list[ListedSense]:
        row = self.db.execute("SELECT senses FROM listings WHERE word = ?", [lemma]).fetchone()
        return [ListedSense(*sense) for sense in json.loads(row[0])] if row else []

    def listing(self, lemma: str) -> Listing | None:
        """Return the word's synsets, if it has any. A lone one may have no weights."""
        if not (senses := self.senses(lemma)):
            return None
        columns, keys, log_priors, are_names, own_biases = zip(*senses, strict=True)
        query = f"SELECT key, weights, bias FROM concepts WHERE key {AMONG}"
        found = {row[0]: row[1:] for row in self.db.execute(query, [json.dumps(keys)])}
        nothing = bytes(max((len(weights) for weights, _ in found.values()), default=0)), 0.0
        blobs, biases = zip(*(found.get(key, nothing) for key in keys), strict=True)
        parts = np.add(biases, own_biases), np.array(log_priors), np.array(are_names)
        return Listing(np.array(columns), from_blobs(blobs), *parts)

    def encoded(self) -> set[str]:
        return {key for (key,) in self.db.execute("SELECT key FROM concepts")}

    def put_concepts(
        self, keys: Sequence[str], hints: Iterable[Hint], weights: Array, biases: Array
    ) -> None:
        rows = zip(keys, hints, weights, biases.tolist(), strict=True)
        self.db.executemany(
            "REPLACE INTO concepts VALUES (?, ?, ?, ?, ?, ?)",
            ((key, *hint, as_blob(row), bias) for key, hint, row, bias in rows),
        )

    def taught(self, keys: Iterable[str]) -> dict[str, Taught]:
        rows = self.db.execute(f"SELECT * FROM taught WHERE key {AMONG}", [json.dumps([*keys])])
        return {
            key: Taught(from_blobs([total])[0], np.frombuffer(seen, "<u8"))
            for key, total, seen in rows
        }

    def put_taught(self, key: str, taught: Taught) -> None:
        blobs = as_blob(taught.total), taught.hashes.tobytes()
        self.db.execute("REPLACE INTO taught VALUES (?, ?, ?)", [key, *blobs])

    def blocks(self) -> Iterator[tuple[Array, Array]]:
        """Yield the keys and the weights of the concepts with a gloss, but for names, in blocks."""
        cursor = self.db.execute(
            "SELECT key, weights FROM concepts WHERE gloss != '' AND name NOT GLOB '[A-ZČĆĐŠŽ]*' "
            "ORDER BY key"
        )
        while rows := cursor.fetchmany(_READ_AT_ONCE):
            keys, blobs = zip(*rows, strict=True)
            yield np.array(keys, object), from_blobs(blobs)

    def hint(self, key: str) -> Hint:
        query = "SELECT name, gloss, ili FROM concepts WHERE key = ?"
        return Hint(*self.db.execute(query, [key]).fetchone())

    def ili_of(self, gloss: str) -> str:
        """Return the ILI of the only concept that has this gloss, or ""."""
        ilis = self.db.execute("SELECT ili FROM concepts WHERE gloss = ?", [gloss]).fetchall()
        return ilis[0][0] if len(ilis) == 1 else ""
