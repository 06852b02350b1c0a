"""The workbench's file, its revisions, and the words in it."""

import hashlib
import io
import json
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ..arrays import Array
from ..context.views import views_of
from ..errors import WsdError
from ..model.classifier import Classifier, Classifiers
from ..model.inventory import Edit, Word
from ..model.schema import VECTOR_ARRAYS, Finding
from ..model.sense_model import Lexicon, Pairing, Revision, SenseModel, saved_vectors
from ..model.storage import read_word, word_record
from ..model.view import DenseView, View
from ..progress import logger
from ..settings import Settings, read_settings
from .checksums import Checksums
from .database import (
    BUSY_TIMEOUT,
    connect_database,
    is_workbench,
    remove_journal,
    translate_errors,
    write_database,
)
from .decisions import Log
from .schema import APPLICATION_ID, FIRST_VERSION, NEW_TABLES, OCCURRENCE, TABLES, VERSION
from .sentences import Sentences
from .styles import Styles
from .wordnet import StoredWordnet

_TEXT_TABLES = ("occurrences", "documents", "sentences", "types", "cached_vectors", "duplicates")
_STYLES = ("source_field", "source_keys", "source_totals")
_LEXICON = ("stop_keys", "lemmatizer", "pipeline_vectors", "revisions")


class Workbench:
    """Read and change it inside `transaction`."""

    def __init__(
        self, path: Path | None, timeout: float = BUSY_TIMEOUT, *, salvage: bool = False
    ) -> None:
        self.path = path
        self.db = db = connect_database(path, timeout)
        weakref.finalize(self, db.close)
        if salvage:  # SQLite then reads a file that is shorter than its header says
            db.execute("PRAGMA writable_schema = ON")
        db.execute("PRAGMA cache_size = -64000")  # KiB
        db.execute("PRAGMA secure_delete = ON")
        self.log, self.sentences, self.wordnet = Log(db), Sentences(db), StoredWordnet(db)
        self._checksums = Checksums(db)
        self._changes_at_start = 0

    @staticmethod
    def temporary() -> Workbench:
        """Return an empty workbench in memory. SQLite spills a large one to a nameless file."""
        bench = Workbench(None)
        bench.db.executescript(
            f"PRAGMA auto_vacuum = FULL; PRAGMA application_id = {APPLICATION_ID};" + TABLES
        )
        bench._add_new_tables()
        return bench

    @staticmethod
    def open(path: Path, timeout: float = BUSY_TIMEOUT, *, salvage: bool = False) -> Workbench:
        """Open the file at `path`, waiting up to `timeout` seconds for a writer's lock."""
        if not is_workbench(path):
            problem = "is not a workbench, or is damaged" if path.exists() else "does not exist"
            raise WsdError(f"{path} {problem}. Name another file with --workbench.")
        with translate_errors(path):
            bench = Workbench(path, timeout, salvage=salvage)
            version = bench.version
        if not FIRST_VERSION <= version <= VERSION:
            remedy = "Upgrade spacy-wsd-em." if version > VERSION else "Restore a backup."
            raise WsdError(
                f"{path} has workbench version {version}, and this release reads versions "
                f"{FIRST_VERSION} to {VERSION}. {remedy}"
            )
        return bench

    def copy(self) -> Workbench:
        """Return a temporary copy."""
        copy = Workbench(None)
        with translate_errors(self.path):
            self.db.backup(copy.db)
        return copy

    def save(self, path: Path) -> None:
        """Replace the file at `path` with a copy, atomically."""
        if self.path is None:  # only a file's checksums are kept up to date
            with self.transaction():
                self._checksums.store_all()
        write_database(self.db, path)

    def is_stored_at(self, path: Path) -> bool:
        return self.path is not None and self.path.resolve() == path.resolve()

    def verify(self, *, text: bool = True) -> None:
        """Raise `DamagedWorkbenchError` if the file is damaged. Call it inside a transaction.

        Without `text`, it skips the large tables that an export of the model does not read.
        """
        if self.path is None:
            return
        [(result,)] = self.db.execute("PRAGMA integrity_check(1)")
        if result != "ok":
            raise sqlite3.DatabaseError(result.splitlines()[-1])
        if self.version > FIRST_VERSION:
            self._checksums.verify(() if text else _TEXT_TABLES)

    @contextmanager
    def transaction(self, *, writing: bool = True) -> Iterator[None]:
        """Commit all that the block changes or, if it raises, nothing."""
        with translate_errors(self.path):
            self.db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            try:
                if writing:
                    self._prepare_write()
                yield
                needs_vacuum = writing and self._prepare_commit()
                self.db.commit()
            except (ValueError, LookupError, TypeError) as error:
                if self.path and not isinstance(error, WsdError):  # a damaged row may be the cause
                    self.db.rollback()
                    self.db.execute("BEGIN")
                    self.verify()
                raise
            finally:
                self.log.open_steps.clear()
                self.sentences.has_erased = False
                self.db.rollback()
        if needs_vacuum:
            self._compact_file()

    @property
    def version(self) -> int:
        return self.db.execute("PRAGMA user_version").fetchone()[0]

    @property
    def needs_vacuum(self) -> bool:
        """Whether the unused parts of the file's pages may still hold deleted text."""
        return self.get("needs_vacuum", False)

    def _prepare_write(self) -> None:
        if self.path:  # SQLite has rolled back any hot journal, and leaves an incomplete one
            remove_journal(self.path)
        if self.version < VERSION:
            self._add_new_tables()
            self.put("needs_vacuum", True)  # version 4 did not record an interrupted erasure
            self._checksums.store_all()
        if self.path:
            self._checksums.start_tracking()
        self._changes_at_start = self.db.total_changes

    def _prepare_commit(self) -> bool:
        """Store the checksums. Return True if the file must be compacted after the commit."""
        if self.sentences.has_erased:
            self.put("needs_vacuum", True)
        self._checksums.store_differences()
        return self.needs_vacuum

    def _add_new_tables(self) -> None:
        for statement in NEW_TABLES:
            self.db.execute(statement)
        self.db.execute(f"PRAGMA user_version = {VERSION}")

    def _compact_file(self) -> None:
        """Rewrite the file without deleted text. If that fails, the next write tries again."""
        try:
            self.db.execute("VACUUM")
            with self.transaction():
                self.put("needs_vacuum", False)
        except (sqlite3.OperationalError, WsdError) as error:
            if self.path is None:
                raise WsdError(f"Cannot compact the temporary workbench: {error}") from error
            logger.warning(
                "The change is saved, but %s cannot be compacted (%s), and may still hold deleted "
                "text. Free twice its size on the disk, and run the command again.",
                *(self.path, error.__cause__ or error),
            )

    # What all words share

    def get(self, name: str, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM shared WHERE name = ?", [name]).fetchone()
        if row is None:
            return default
        return np.load(io.BytesIO(row[0])) if isinstance(row[0], bytes) else json.loads(row[0])

    def put(self, name: str, value: Any) -> None:
        """Store an array, or anything that JSON can hold."""
        if isinstance(value, np.ndarray):
            np.save(stream := io.BytesIO(), value)
        self.db.execute(
            "INSERT INTO shared VALUES (?, ?) ON CONFLICT (name) "
            "DO UPDATE SET value = excluded.value WHERE value IS NOT excluded.value",
            [name, stream.getvalue() if isinstance(value, np.ndarray) else json.dumps(value)],
        )

    @property
    def settings(self) -> Settings:
        return read_settings(self.get("settings"))

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self.put("settings", asdict(settings))

    @property
    def lexicon(self) -> Lexicon:
        vectors = saved_vectors(*map(self.get, VECTOR_ARRAYS))
        return Lexicon(vectors=vectors, **{name: self.get(name) for name in _LEXICON})

    @lexicon.setter
    def lexicon(self, lexicon: Lexicon) -> None:
        for name in _LEXICON:
            self.put(name, getattr(lexicon, name))
        for name, array in zip(VECTOR_ARRAYS, lexicon.vectors or (), strict=False):
            self.put(name, array)

    @property
    def finding(self) -> Finding:
        return Finding(*map(self.get, Finding._fields, Finding(), strict=True))

    @finding.setter
    def finding(self, finding: Finding) -> None:
        for name, table in finding._asdict().items():
            self.put(name, table)

    @property
    def styles(self) -> Styles:
        return Styles(*map(self.get, _STYLES, Styles(), strict=True))

    @styles.setter
    def styles(self, styles: Styles) -> None:
        for name, value in zip(_STYLES, styles, strict=True):
            self.put(name, value)

    # Words

    def words(self) -> dict[str, Word]:
        """Return every word by its lemma, in the order in which they were added."""
        rows = self.db.execute("SELECT lemma, record FROM words ORDER BY id")
        return {lemma: read_word(json.loads(record)) for lemma, record in rows}

    def word(self, lemma: str) -> Word:
        row = self.db.execute("SELECT record FROM words WHERE lemma = ?", [lemma]).fetchone()
        if row is None:
            raise WsdError(f"The model has no word {lemma!r}. `wsd-em senses` lists its words.")
        return read_word(json.loads(row[0]))

    def put_word(self, word: Word) -> None:
        self.db.execute(
            "INSERT INTO words (lemma, record) VALUES (?, ?) ON CONFLICT (lemma) "
            "DO UPDATE SET record = excluded.record WHERE record != excluded.record",
            [word.lemma, json.dumps(word_record(word), ensure_ascii=False)],
        )

    def apply(self, edit: Edit) -> None:
        """Rename or merge a sense by its id, and log that. Neither needs a refit."""
        word = self.word(edit.word)
        if made := word.apply(edit):
            self.log.add(*made)
            self.put_word(word)

    def classifier(self, lemma: str) -> Classifier | None:
        """Return the weights of the word's last fit, if it has had one."""
        query = "SELECT keys, weights, dense, bias FROM classifiers WHERE word = ?"
        if (row := self.db.execute(query, [lemma]).fetchone()) is None:
            return None
        keys, weights, dense, bias = map(
            np.frombuffer, row, ("<u8", "<f4", "<f4", "<f4"), strict=True
        )
        return Classifier(keys, weights.reshape(len(keys), -1), dense.reshape(len(bias), -1), bias)

    def classifiers(self, lemmas: Iterable[str]) -> Iterator[Classifier | None]:
        """Yield each word's weights: those of its last fit, or else those of its wordnet."""
        blank = cache(self.blank_weights)
        for lemma in lemmas:
            classifier = self.classifier(lemma)
            if classifier is None and (listing := self.wordnet.listing(lemma)):
                classifier = listing.classifier(hash_string(lemma), *blank())
            yield classifier

    def blank_weights(self) -> tuple[list[View[Any]], int, int]:
        """Return the views at tagging, and the widths of the light ones' and the encoder's."""
        views = views_of(self.settings, lexicon := self.lexicon)
        dense = [view for view in views if isinstance(view, DenseView)]
        encoded = self.get("encoder_width", 0) if any(view.is_costly for view in dense) else 0
        return views, sum(view.width(lexicon) for view in dense), encoded

    def put_classifier(self, lemma: str, classifier: Classifier) -> None:
        blobs = [classifier.keys.tobytes(), *(x.astype("<f4").tobytes() for x in classifier[1:])]
        self.db.execute("REPLACE INTO classifiers VALUES (?, ?, ?, ?, ?)", [lemma, *blobs])

    def occurrences(self, lemma: str) -> Array:
        """Return the word's sample, as an array of OCCURRENCE."""
        row = self.db.execute("SELECT rows FROM occurrences WHERE word = ?", [lemma]).fetchone()
        return np.frombuffer(row[0] if row else b"", OCCURRENCE).copy()

    def put_occurrences(self, lemma: str, rows: Array) -> None:
        self.db.execute("DELETE FROM occurrences WHERE word = ?", [lemma])
        if len(rows):
            self.db.execute("INSERT INTO occurrences VALUES (?, ?)", [lemma, rows.tobytes()])

    def sample_sizes(self) -> dict[str, int]:
        """Return the number of stored occurrences of each word that has any."""
        rows = self.db.execute("SELECT word, length(rows) FROM occurrences")
        return {lemma: size // OCCURRENCE.itemsize for lemma, size in rows}

    # Revisions

    @property
    def head(self) -> Revision | None:
        """The last revision, or None before the first training."""
        query = "SELECT position, digest FROM revisions ORDER BY position DESC LIMIT 1"
        row = self.db.execute(query).fetchone()
        return row and Revision(*row)

    @property
    def pairing(self) -> Pairing:
        return Pairing(self.get("lineage"), self.head or Revision(0, ""))

    def start_lineage(self) -> None:
        """Give an empty workbench a random lineage. Otherwise that is a hash of its first model."""
        self.put("lineage", uuid4().hex[:16])

    def revisions(self) -> list[Revision]:
        return [Revision(*row) for row in self.db.execute("SELECT position, digest FROM revisions")]

    def has_revision(self, revision: Revision) -> bool:
        query = "SELECT 1 FROM revisions WHERE position = ? AND digest = ?"
        return bool(self.db.execute(query, revision).fetchone())

    def descends_from(self, origin: str) -> bool:
        """Return whether a model with this `Pairing.origin` may be in the workbench's history."""
        lineage, _, revision = origin.partition("/")
        position, _, digest = revision.partition("/")
        # A workbench that was rebuilt from a model lacks the revisions before that.
        query = "SELECT position, digest FROM revisions WHERE position >= ? ORDER BY position"
        row = self.db.execute(query, [position]).fetchone()
        is_past = row is not None and (str(row[0]) != position or row[1] == digest)
        return lineage == self.get("lineage") and is_past

    def add_revision(self, revision: Revision) -> None:
        self.db.execute("INSERT INTO revisions (position, digest) VALUES (?, ?)", revision)

    def finish(self) -> SenseModel:
        """Make what this transaction changed a new revision, and return its model."""
        model = self.model()
        self.revise(model.id)
        model.pairing = self.pairing
        return model

    def revise(self, content: str) -> None:
        """Make what this transaction changed a new revision. `content` tells it from any other."""
        self.log.close_steps()
        if self.db.total_changes > self._changes_at_start:
            position, digest = self.head or (0, self.get("lineage", ""))
            content = f"{digest} {content} {self.get('settings')} {self.log.size}"
            digest = hashlib.sha256(content.encode()).hexdigest()[:16]
            self.add_revision(Revision(position + 1, digest))
            self.put("lineage", self.get("lineage", digest))

    def model(self) -> SenseModel:
        """Return the model that the workbench stands for. It holds none of the text."""
        words = list(self.words().values())
        return SenseModel(
            self.settings,
            self.get("view_weights", {}),
            self.lexicon,
            self.finding,
            words,
            Classifiers.shared(filter(None, self.classifiers(word.lemma for word in words))),
            self.log.decided(words),
            self.pairing,
        )
