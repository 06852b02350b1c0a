"""The log of what people have decided. It only grows.

Its rows belong to steps. The rows of a step that is undone stay, and do not count.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..arrays import Array, find, pick
from ..model.inventory import REJECTED, Word
from ..model.schema import DECIDED

_NEXT_REVISION = "(SELECT coalesce(max(position), 0) + 1 FROM revisions)"
_INSERT = (
    "INSERT INTO decisions (revision, action, word, sense, value, context, form) "
    f"VALUES ({_NEXT_REVISION}, ?, ?, ?, ?, ?, ?)"
)
_COUNTS = (
    "NOT EXISTS (SELECT 1 FROM steps WHERE turn % 2 AND steps.word = decisions.word "
    "AND decisions.id BETWEEN first_row AND last_row)"
)


class LineLabel(NamedTuple):
    """A line's word and sense. The line is known by its hashes alone."""

    context: int
    form: int
    word: str
    sense: str  # an id, which may since have been merged into another; or REJECTED
    reason: str = ""  # for rejecting it
    row: int = 0  # in the log
    asked: bool = False


class Guess(NamedTuple):
    """What the model thought of a question, just before it was answered."""

    sense: str | None  # an id; None if no line of that sense had been labelled yet
    prob: float


class DecidedLines:
    """Looks up stored occurrences in an array of DECIDED."""

    def __init__(self, table: Array) -> None:
        self.table, self._contexts = table, np.ascontiguousarray(table["context"])

    def columns(self, contexts: Array, words: Array | int) -> Array:
        """Return the column that each context was labelled with, as one of `words`; or -1."""
        found = find(self._contexts, contexts)
        is_own = pick(self.table["word"], found) == words
        return np.where(is_own, pick(self.table["column"], found), -1)


class Log:
    """Add to it before a word's record changes, since a step remembers the earlier record."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        db.create_function("undescribed", 1, _undescribed)
        self.open_steps: dict[str, int | None] = {}  # by word; a new word's first rows have none

    @property
    def size(self) -> int:
        return self.db.execute("SELECT coalesce(max(id), 0) FROM decisions").fetchone()[0]

    def add(self, action: str, word: str, sense: str, value: str = "") -> None:
        """Log a decision about a sense."""
        self._append([(action, word, sense, value, None, None)])
        if action == "split":  # it regroups the lines
            self.db.execute(
                "UPDATE steps SET other_rows = (SELECT rows FROM occurrences WHERE word = ?) "
                "WHERE id = ? AND other_rows IS NULL",
                [word, self.open_steps[word]],
            )

    def add_lines(self, action: str, lines: Iterable[LineLabel]) -> None:
        """Log one kind of decision about some lines."""
        self._append([(action, *x[2:5], _signed(x.context), _signed(x.form)) for x in lines])

    def add_labels(self, labels: Sequence[LineLabel], words: dict[str, Word]) -> set[str]:
        """Log the labels that say something new. Returns the words that gain or lose a line."""
        current = self.labels(next(iter(words)) if len(words) == 1 else None)
        changed, new = set(), []
        for label in labels:
            old = current.get(label.context)
            if (
                old
                and old.word == label.word
                and (words[old.word].current_id(old.sense), old.reason) == label[3:5]
            ):
                continue
            changed |= {label.word, (old or label).word}
            new.append(label)
        self.add_lines("label", (label for label in new if label.sense != REJECTED))
        self.add_lines("reject", (label for label in new if label.sense == REJECTED))
        return changed

    def add_turn(self, word: str, key: str, turn: int) -> None:
        """Log that a step was undone or redone."""
        self.db.execute(_INSERT, ["undo" if turn % 2 else "redo", word, "", key, None, None])
        query = "UPDATE steps SET turn = ?, turned_at = ? WHERE key = ?"
        self.db.execute(query, [turn, self.size, key])

    def add_undone(self, word: str, key: str, turn: int) -> None:
        """Log that a step was undone before it ever came, so that an older file cannot make it."""
        self._append([("undo", word, "", key, None, None)])
        self.db.execute("DELETE FROM steps WHERE key = ?", [key])
        query = "UPDATE steps SET key = ?, turn = ?, last_row = first_row WHERE id = ?"
        self.db.execute(query, [key, turn, self.open_steps.pop(word)])

    def add_answers(self, guesses: dict[int, Guess]) -> None:
        """Mark the labels in these rows as answers to questions."""
        rows = ((row, *guess) for row, guess in guesses.items())
        self.db.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?, ?)", rows)

    def labels(self, word: str | None = None) -> dict[int, LineLabel]:
        """Return the last label of each line, or of each of one word's, by its context's hash."""
        query = (
            "SELECT action, context, form, word, sense, value, id, decision IS NOT NULL "
            "FROM decisions LEFT JOIN answers ON decision = id "
            f"WHERE action IN ('label', 'reject', 'clear') AND {_COUNTS} "
            # A line may since have been given to another word.
            "AND (?1 IS NULL OR context IN (SELECT context FROM decisions WHERE word = ?1)) "
            "ORDER BY id"
        )
        labels: dict[int, LineLabel] = {}
        for action, context, form, *rest in self.db.execute(query, [word]):
            label = LineLabel(context % 2**64, form % 2**64, *rest)
            earlier = labels.pop(label.context, None)
            if action != "clear":  # a second thought about a question still answers it
                labels[label.context] = (
                    label._replace(asked=True) if earlier and earlier.asked else label
                )
        return {key: label for key, label in labels.items() if word in (None, label.word)}

    def stars(self, word: str | None = None) -> dict[int, LineLabel]:
        """Return the starred lines, or one word's, by their contexts' hashes."""
        query = (
            "SELECT action, context, form, word FROM decisions WHERE action IN ('star', 'unstar') "
            f"AND {_COUNTS} AND (?1 IS NULL OR word = ?1) ORDER BY id"
        )
        last = {row[1] % 2**64: row for row in self.db.execute(query, [word])}
        return {
            context: LineLabel(context, form % 2**64, lemma, "")
            for context, (action, _, form, lemma) in last.items()
            if action == "star"
        }

    def get_defined_senses(self) -> dict[str, set[str]]:
        """Return, by word, the ids of the senses whose definition has ever been typed."""
        defined: dict[str, set[str]] = {}
        query = "SELECT word, sense FROM decisions WHERE action = 'define'"
        for word, sense in self.db.execute(query):
            defined.setdefault(word, set()).add(sense)
        return defined

    def guesses(self, labels: Iterable[LineLabel]) -> list[tuple[Guess, LineLabel]]:
        """Return those of the labels that are answers, oldest first, each with its guess."""
        by_row = {label.row: label for label in labels}
        query = (
            "SELECT * FROM answers WHERE decision IN (SELECT value FROM json_each(?)) ORDER BY 1"
        )
        rows = self.db.execute(query, [json.dumps(list(by_row))])
        return [(Guess(*guess), by_row[row]) for row, *guess in rows]

    def decided(self, words: Sequence[Word]) -> Array:
        """Return the labels as an array of DECIDED, with indices into `words`."""
        index = {word.lemma: number for number, word in enumerate(words)}
        place = cache(lambda lemma, sense: (index[lemma], words[index[lemma]].column_of(sense)))
        labels = sorted(self.labels().values())
        return np.array([(*label[:2], *place(*label[2:4])) for label in labels], DECIDED)

    def since(self, position: int) -> list[tuple[str, ...]]:
        """Return (action, word, sense, value) of the decisions after a revision."""
        query = "SELECT action, word, sense, value FROM decisions WHERE revision > ? ORDER BY id"
        return self.db.execute(query, [position]).fetchall()

    def close_steps(self, key: str | None = None, turn: int = 0) -> None:
        """End the open steps. `key` names the one of a review, and any others are named here."""
        if self.open_steps:
            self.db.execute("DELETE FROM steps WHERE key = ?", [key])  # see `add_undone`
        self.db.executemany(
            "UPDATE steps SET key = coalesce(?, key), turn = ?, last_row = ?, record_after = "
            "(SELECT undescribed(record) FROM words WHERE lemma = word) WHERE id = ?",
            [(key, turn, self.size, step) for step in self.open_steps.values()],
        )
        self.open_steps.clear()

    def _append(self, rows: list[tuple[str, str, str, str, int | None, int | None]]) -> None:
        first = self.size + 1
        for word in dict.fromkeys(row[1] for row in rows if row[1] not in self.open_steps):
            step = self.db.execute(
                "INSERT INTO steps (key, word, first_row, record_before) "
                "SELECT ?, lemma, ?, undescribed(record) FROM words WHERE lemma = ?",
                [f"{word}/{first}", first, word],
            )
            self.open_steps[word] = step.lastrowid if step.rowcount else None
        self.db.executemany(_INSERT, rows)


def _undescribed(record: str) -> str:
    """Return a word's record without the corpus's words, which the log must not keep."""
    word = json.loads(record)
    for sense in word["senses"]:
        sense["telling_words"], sense["collocations"] = [], []
    return json.dumps(word, ensure_ascii=False)


def _signed(key: int) -> int:
    return key - (key >> 63 << 64)
