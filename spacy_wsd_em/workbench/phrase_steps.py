"""The log's side of making a word's phrase a target, and of undoing that."""

import numpy as np

from ..arrays import Array
from .schema import OCCURRENCE
from .store import Workbench

ACTION = "phrase"  # in the log of the word that suggested it; its value is the phrase


def phrase_targets(bench: Workbench) -> set[str]:
    return {x for (x,) in bench.db.execute("SELECT lemma FROM words WHERE lemma LIKE '% %'")}


def log_phrase(bench: Workbench, lemma: str, phrase: str) -> None:
    """Log the step, with the word's sample as it is before the phrase takes its lines."""
    bench.log.add(ACTION, lemma, "", phrase)
    query = "UPDATE steps SET other_rows = ? WHERE id = ?"
    bench.db.execute(query, [bench.occurrences(lemma).tobytes(), bench.log.open_steps[lemma]])


def logged_phrase(bench: Workbench, key: str) -> tuple[str, str, Array] | None:
    """Return the word, the phrase and the earlier sample of a step, if it made a target."""
    row = bench.db.execute(
        "SELECT steps.word, value, other_rows FROM steps "
        "JOIN decisions ON decisions.id = first_row WHERE key = ? AND action = ?",
        [key, ACTION],
    ).fetchone()
    return row and (*row[:2], np.frombuffer(row[2], OCCURRENCE))


def has_decisions(bench: Workbench, lemma: str) -> bool:
    """Return whether any step on a word is in force."""
    query = "SELECT 1 FROM steps WHERE word = ? AND turn % 2 = 0"
    return bool(bench.db.execute(query, [lemma]).fetchone())


def drop_word(bench: Workbench, lemma: str) -> None:
    """Remove a target. Its log stays."""
    bench.db.execute("DELETE FROM words WHERE lemma = ?", [lemma])
    for table in ("classifiers", "occurrences"):
        bench.db.execute(f"DELETE FROM {table} WHERE word = ?", [lemma])
