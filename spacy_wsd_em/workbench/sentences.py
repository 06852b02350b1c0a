"""The workbench's text: documents, their sampled sentences, and those sentences' tokens."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..arrays import Array, find, mix, offsets, ranges
from ..context.lines import cut_line
from ..context.tokens import DOCUMENT, TYPE, WORD, Spans, Tokens, ending_of, mask_keys
from ..text import Line
from .cells import AMONG, as_blob, from_blobs
from .schema import SENTENCE_BITS, TOKEN

_TYPE_COLUMNS = {
    **dict.fromkeys(("id", "form_key", "lemma_key", "kind"), "i8"),
    "form": "O",
    "lemma": "O",
    "ending": "u4",
}


class Document(NamedTuple):
    digest: bytes
    name: str
    meta: str  # JSON


class Excerpt(NamedTuple):
    """The stored tokens around some occurrences."""

    tokens: Tokens
    spans: Spans
    forms: list[str]  # of each type; empty for numbers and punctuation
    lemmas: list[str]


class Sentences:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.has_erased = False  # in this transaction
        self._types = {name: np.zeros(0, kind) for name, kind in _TYPE_COLUMNS.items()}

    def __bool__(self) -> bool:
        return bool(self.db.execute("SELECT 1 FROM sentences LIMIT 1").fetchone())

    def add_documents(self, documents: Sequence[Document]) -> Array:
        """Store the documents that are new. Returns the id of each one's first sentence."""
        insert = "INSERT OR IGNORE INTO documents (digest, name, meta) VALUES (?, ?, ?)"
        self.db.executemany(insert, documents)
        query = "SELECT id FROM documents WHERE digest = ?"
        ids = [self.db.execute(query, [document.digest]).fetchone()[0] for document in documents]
        return np.array(ids, np.int64) << SENTENCE_BITS

    def add(
        self,
        ids: Array,
        texts: Iterable[str],
        tokens: Tokens,
        spans: Spans,
        spell: Callable[[int], tuple[str, str]],
    ) -> None:
        """Store the sentences at `spans`. `spell` gives the form and the lemma of a type."""
        sizes = spans.ends - spans.starts
        index = ranges(spans.starts, sizes)
        used, type_ids = np.unique(tokens.type_ids[index], return_inverse=True)
        packed = np.zeros(len(index), TOKEN)
        packed["type"] = self._add_types(tokens.types[used], used, spell)[type_ids]
        packed["pos"], packed["opens"] = tokens.pos[index], tokens.opens[index]
        data, bounds = packed.tobytes(), (offsets(sizes) * TOKEN.itemsize).tolist()
        blobs = map(data.__getitem__, map(slice, bounds, bounds[1:], strict=False))
        rows = zip(ids.tolist(), texts, blobs, strict=True)
        self.db.executemany("REPLACE INTO sentences VALUES (?, ?, ?)", rows)

    def excerpt(self, occurrences: Array) -> Excerpt:
        """Return the tokens that the occurrences' windows need."""
        ids = _sentence_ids(occurrences)
        blobs = [blob for (blob,) in self._select("tokens FROM sentences", ids)]
        packed = np.frombuffer(b"".join(blobs), TOKEN)
        firsts = offsets([len(blob) // TOKEN.itemsize for blob in blobs])[:-1]
        opens = packed["opens"].copy()
        opens[firsts[np.diff(ids, prepend=-2) != 1]] = DOCUMENT  # no window may cross a gap

        used, type_ids = np.unique(packed["type"], return_inverse=True)
        stored = self._read_types(used)
        types = np.zeros(len(used), TYPE)
        for name in ("form", "lemma"):
            types[name] = stored[f"{name}_key"].view(np.uint64)
        types["kind"], forms, lemmas = (
            stored["kind"],
            stored["form"].tolist(),
            stored["lemma"].tolist(),
        )
        types["ending"] = stored["ending"]
        shifts = firsts[ids.searchsorted(occurrences["sentence"])]
        spans = Spans(shifts + occurrences["start"], shifts + occurrences["end"])
        return Excerpt(Tokens(types, type_ids, packed["pos"].copy(), opens), spans, forms, lemmas)

    def lines(self, occurrences: Array) -> list[Line]:
        ids, which = np.unique(occurrences["sentence"], return_inverse=True)
        texts = self._select("text FROM sentences", ids)
        places = zip(which.tolist(), occurrences["line"].tolist(), strict=True)
        return [cut_line(texts[sentence][0], *cuts) for sentence, cuts in places]

    def documents(self, occurrences: Array) -> list[Document]:
        """Return each occurrence's document."""
        ids, which = np.unique(occurrences["sentence"] >> SENTENCE_BITS, return_inverse=True)
        found = [Document(*row) for row in self._select("digest, name, meta FROM documents", ids)]
        return [found[document] for document in which.tolist()]

    def find_documents(self, name: str) -> list[int]:
        """Return the ids of the documents that have this name, or came from this file."""
        query = "SELECT id FROM documents WHERE ? IN (name, json_extract(meta, '$.file'))"
        return [id for (id,) in self.db.execute(query, [name])]

    def get_texts(self, documents: Iterable[int]) -> list[str]:
        """Return the stored sentences of the documents with these ids."""
        query = f"SELECT text FROM sentences WHERE id >> {SENTENCE_BITS} {AMONG}"
        return [text for (text,) in self.db.execute(query, [json.dumps(list(documents))])]

    def find_texts(self, texts: Sequence[str]) -> list[int]:
        """Return the ids of the stored sentences that are among `texts`."""
        query = f"SELECT id FROM sentences WHERE text {AMONG}"
        return [id for (id,) in self.db.execute(query, [json.dumps(texts)])]

    def add_duplicates(self, pairs: Iterable[tuple[int, str]]) -> None:
        """Record that a stored sentence also occurs in a document or a file, by (id, its name)."""
        query = (  # a document that is read again is no duplicate of itself
            "INSERT OR IGNORE INTO duplicates SELECT ?, ? FROM documents WHERE id = ? "
            "AND ? NOT IN ('', name, coalesce(json_extract(meta, '$.file'), ''))"
        )
        rows = ((id, hash_name(name), id >> SENTENCE_BITS, name) for id, name in pairs)
        self.db.executemany(query, rows)

    def find_duplicates(self, name: str) -> list[str]:
        """Return the names of the documents that store a sentence of the document `name`."""
        query = (
            "SELECT DISTINCT name FROM duplicates JOIN documents "
            f"ON id = sentence >> {SENTENCE_BITS} WHERE name_hash = ? ORDER BY id"
        )
        return [other for (other,) in self.db.execute(query, [hash_name(name)])]

    def cached_vectors(self, view: str, occurrences: Array) -> list[bytes | None]:
        """Return each occurrence's vector as float16 bytes, or None where there is none yet."""
        query = f"SELECT sentence, start, end, vector FROM cached_vectors WHERE sentence {AMONG}"
        ids = json.dumps(np.unique(occurrences["sentence"]).tolist())
        found = {row[:3]: row[3] for row in self.db.execute(f"{query} AND view = ?", [ids, view])}
        return list(map(found.get, occurrences[["sentence", "start", "end"]].tolist()))

    def whole_cache(self, view: str, occurrences: Array) -> Array | None:
        """Return (occurrences, dimensions), or None unless each has a vector."""
        blobs = list(filter(None, self.cached_vectors(view, occurrences)))
        return from_blobs(blobs) if 0 < len(blobs) == len(occurrences) else None

    def cache_vectors(self, view: str, occurrences: Array, vectors: Array) -> None:
        places = occurrences[["sentence", "start", "end"]].tolist()
        rows = zip(places, vectors, strict=True)
        self.db.executemany(
            "REPLACE INTO cached_vectors VALUES (?, ?, ?, ?, ?)",
            ((view, *place, as_blob(vector)) for place, vector in rows),
        )

    def forget_vectors(self, view: str) -> None:
        self.db.execute("DELETE FROM cached_vectors WHERE view = ?", [view])

    def keep_only(self, samples: Iterable[Array]) -> None:
        """Delete all the text that these arrays of occurrences do not need."""
        ids = np.unique(np.concatenate([np.zeros(0, np.int64), *map(_sentence_ids, samples)]))
        self._keep("sentences", "id", ids)
        self._keep("cached_vectors", "sentence", ids)
        self._keep("duplicates", "sentence", ids)
        self._keep("documents", "id", np.unique(ids >> SENTENCE_BITS))
        used, cursor = np.zeros(0, np.int64), self.db.execute("SELECT tokens FROM sentences")
        while rows := cursor.fetchmany(100_000):
            used = np.union1d(used, np.frombuffer(b"".join(row[0] for row in rows), TOKEN)["type"])
        self._keep("types", "id", used)
        self.has_erased = True

    def _add_types(
        self, types: Array, numbers: Array, spell: Callable[[int], tuple[str, str]]
    ) -> Array:
        """Store the types that are new, and return the ids of all."""
        # Whatever is fitted to these tokens must not hold a number, even as a hash.
        form, lemma = mask_keys(types, types["has_digit"])
        # A type with a digit only in its lemma is stored without strings, so it must not share
        # its id with the type that has the same form as its lemma.
        is_unchanged = types["has_digit"] & (types["kind"] >= WORD) & (form == types["form"])
        ids = mix(mix(form, 0) ^ lemma ^ is_unchanged, types["kind"]).view(np.int64)
        known = self._select("id FROM types", ids, complete=False)
        new = np.flatnonzero(~np.isin(ids, [id for (id,) in known]))
        is_word = (types["kind"] >= WORD) & ~types["has_digit"]
        columns = ids, form.view(np.int64), lemma.view(np.int64), types["kind"], is_word, numbers
        rows = zip(*(column[new].tolist() for column in columns), strict=True)
        self.db.executemany(
            "INSERT OR IGNORE INTO types VALUES (?, ?, ?, ?, ?, ?)",
            ((*row, *(spell(number) if word else ("", ""))) for *row, word, number in rows),
        )
        return ids

    def _read_types(self, ids: Array) -> dict[str, Array]:
        """Return the columns of these types. They never change, so each is read only once."""
        known = self._types
        if len(missing := ids[find(known["id"], ids) < 0]):
            rows = [(*row, ending_of(row[4])) for row in self._select("* FROM types", missing)]
            new, places = (
                np.array(rows, [*_TYPE_COLUMNS.items()]),
                known["id"].searchsorted(missing),
            )
            self._types = known = {x: np.insert(known[x], places, new[x]) for x in known}
        places = known["id"].searchsorted(ids)
        return {name: column[places] for name, column in known.items()}

    def _select(self, columns_and_table: str, ids: Array, *, complete: bool = True) -> list[Any]:
        query = f"SELECT {columns_and_table} WHERE id {AMONG} ORDER BY id"
        rows = self.db.execute(query, [json.dumps(ids.tolist())]).fetchall()
        if complete and len(rows) < len(ids):
            raise sqlite3.DatabaseError("it is damaged, since rows are missing")
        return rows

    def _keep(self, table: str, column: str, ids: Array) -> None:
        query = f"DELETE FROM {table} WHERE {column} NOT {AMONG}"
        self.db.execute(query, [json.dumps(ids.tolist())])


def hash_name(name: str) -> int:
    """Return a hash of a document's id or file name, which fits SQLite's signed integers."""
    return hash_string(name) >> 1


def _sentence_ids(occurrences: Array) -> Array:
    """Return the ids of the sentences that the occurrences' windows reach, sorted."""
    before, after = occurrences["before"], occurrences["after"]
    return np.unique(ranges(occurrences["sentence"] - before, before + after + 1))


def sentence_numbers(occurrences: Array) -> Array:
    """Return the number of each occurrence's sentence in its document, from 1."""
    return occurrences["sentence"] % 2**SENTENCE_BITS + 1
