"""A word's steps: list them, undo one, and redo it."""

import json
from dataclasses import replace
from itertools import groupby
from typing import Any

import numpy as np

from ..arrays import find
from ..errors import WsdError
from ..model.inventory import Word
from ..model.storage import read_word
from .schema import OCCURRENCE, TEXT
from .store import Workbench

# Undoing or redoing one of these calls for a refit.
_TEACHING = ("label", "reject", "clear", "add", "merge", "split")


def turn_of(bench: Workbench, key: str) -> tuple[int, bool]:
    """Return a step's turn, or -1 if it is unknown; and whether the log has its decisions."""
    query = "SELECT turn, record_after IS NOT NULL FROM steps WHERE key = ?"
    return bench.db.execute(query, [key]).fetchone() or (-1, False)


def turn_step(bench: Workbench, key: str, turn: int) -> set[str]:
    """Undo a step if `turn` is odd, and else redo it. Returns its word, if that needs a refit."""
    query = "SELECT word, turn, first_row, last_row, record_before, record_after, other_rows"
    row = bench.db.execute(f"{query} FROM steps WHERE key = ?", [key]).fetchone()
    lemma, old_turn, first, last, *records, other_rows = row
    bench.log.add_turn(lemma, key, turn)
    if turn % 2 == old_turn % 2:
        return set()
    word, (wanted, expected) = bench.word(lemma), (read_word(json.loads(x)) for x in records)
    if turn % 2 == 0:
        wanted, expected = expected, wanted
    if _outline(wanted) != _outline(expected):
        later = "SELECT 1 FROM steps WHERE word = ? AND first_row > ? AND turn % 2 = 0"
        if (
            _outline(word) != _outline(expected)
            or bench.db.execute(later, [lemma, last]).fetchone()
        ):
            raise _overtaken(lemma)
        word = _with_estimates(wanted, word)
        _restore(bench, word, key, other_rows)
    if not all(word.find(x.sense) for x in bench.log.labels(lemma).values() if x.sense):
        raise _overtaken(lemma)
    query = "SELECT action FROM decisions WHERE word = ? AND id BETWEEN ? AND ?"
    actions = bench.db.execute(query, [lemma, first, last])
    return {lemma} if any(action in _TEACHING for (action,) in actions) else set()


def history(bench: Workbench, lemma: str) -> list[dict[str, Any]]:
    """Return the word's steps, oldest first. Decisions that belong to none have no key."""
    rows = bench.db.execute(
        "SELECT revision, key, turn, turned_at, made, decisions.id, action, sense, value, context "
        "FROM decisions LEFT JOIN revisions ON position = revision LEFT JOIN steps "
        "ON steps.word = ?1 AND decisions.id BETWEEN first_row AND last_row "
        "WHERE decisions.word = ?1 AND action NOT IN ('undo', 'redo') ORDER BY decisions.id",
        [lemma],
    )
    steps = []
    for (_, key, turn, turned_at, time), group in groupby(rows, lambda row: row[:5]):
        parts: dict[tuple[str, ...], dict[str, Any]] = {}
        decisions = [row[5:] for row in group]
        for _, action, sense, value, context in decisions:
            part = {"action": action, "sense": sense, "value": value, "count": 0}
            parts.setdefault((action, sense, value), part)["count"] += context is not None
        steps.append(
            {
                "key": key,
                "turn": turn or 0,
                "made": decisions[0][0],
                "turned": turned_at or 0,
                "time": time and f"{time.replace(' ', 'T')}Z",
                "parts": list(parts.values()),
                "line": context and f"{context % 2**64:016x}",
            }
        )
    return steps


def _restore(bench: Workbench, word: Word, key: str, other_rows: bytes | None) -> None:
    """Give a word its senses from the other side of a step, and after a split its anchors."""
    rows, columns = bench.occurrences(word.lemma), len(word.columns)
    if other_rows is not None:
        bench.db.execute("UPDATE steps SET other_rows = ? WHERE key = ?", [rows.tobytes(), key])
        other = np.frombuffer(other_rows, OCCURRENCE)
        other = other[other["context"].argsort()]
        places = find(other["context"].copy(), rows["context"])
        for name in ("anchor", "split_off"):
            rows[name][places >= 0] = other[name][places[places >= 0]]
    if (rows["source"][rows["anchor"] >= columns] != TEXT).any():
        raise WsdError("That step came with a dictionary's senses, so it cannot be undone.")
    rows["anchor"][rows["anchor"] >= columns] = -1
    bench.put_word(word)
    bench.put_occurrences(word.lemma, rows)
    if classifier := bench.classifier(word.lemma):
        bench.put_classifier(word.lemma, classifier.columns(slice(columns)))


def _with_estimates(word: Word, present: Word) -> Word:
    """Return the word with what the last fit found, where its senses and columns are the same."""
    found = {sense.id: sense for sense in present.senses}
    for sense in word.senses:
        now = found.get(sense.id, sense)
        sense.share, sense.telling_words = now.share, now.telling_words
        sense.prior, sense.collocations = now.prior, now.collocations
        sense.hints = now.hints
    is_same = _outline(word)[1] == _outline(present)[1]
    columns = present.columns if is_same else word.columns
    return replace(present, senses=word.senses, columns=columns, retired=word.retired)


def _outline(word: Word) -> tuple[object, object]:
    """Return what people have set of a word's senses, without what a fit estimates."""
    senses = [(sense.id, sense.name, sense.gloss) for sense in word.senses]
    return senses, [(column.sense, column.pos_bits) for column in word.columns]


def _overtaken(lemma: str) -> WsdError:
    return WsdError(
        f"Later changes to the senses of {lemma} stand in the way of that undo or redo."
    )
