"""Files of target words or stop words: one a line, a line of them, or a column of them."""

import re
from pathlib import Path

from spacy.parts_of_speech import IDS

from ..notes import Notes
from .files import as_path
from .headers import WORD_LIST, Header, note_unused
from .tables import Rows, read_tables

_NUMBER = re.compile(r"[\d.,]*\d[ %]*")
_BESIDE_A_COUNT = re.compile(r"(\d+) +(\S+)|(\S+) +([\d.,]*\d\d)")  # "luk 2" is a homonym


def names_a_file(words: str) -> bool:
    """Return whether the setting `words` is a path, and not a list of targets."""
    has_suffix = re.search(r"\.(txt|csv|tsv|xlsx?)$", words, re.I)
    return bool(has_suffix) or (len(words) < 250 and as_path(words).is_file())


def read_word_list(file: str, encoding: str) -> list[str]:
    """Return a file's words, as they would be typed: `kosa/NOUN:2`. Logs what is not used."""
    path, notes = as_path(file), Notes()
    tables = read_tables(path, encoding, "--encoding")
    tables.sort(key=lambda rows: -sum(len(cells) for _, cells in rows))
    for rows in tables:
        if (place := _find_header(rows, path)) is not None:
            words = _under_header(rows.whole(), place, path, notes)
            break
    else:
        words = _without_header(rows := tables[0], path, notes)
    for other in (
        other for other in tables if other.sheet and other.has_text and other is not rows
    ):
        notes.add(f"sheets of {path.name} not used: a list is one sheet", other.sheet)
    notes.log()
    return words


def _find_header(rows: Rows, path: Path) -> int | None:
    """Return the header's index, or None. "riječ" among other words is a word."""
    for place, (_, cells) in enumerate(rows[:10]):
        may_be_alone = path.suffix.lower() != ".txt" and sum(any(x) for _, x in rows[:place]) < 2
        has_values = any(_NUMBER.fullmatch(cell) or cell in IDS for cell in filter(None, cells))
        is_last = not any(any(row) for _, row in rows[place + 1 :])
        is_header = (len(cells) > 1 or may_be_alone) and not has_values and not is_last
        if is_header and "word" in Header(cells, WORD_LIST).places:
            return place
    return None


def _under_header(rows: Rows, place: int, path: Path, notes: Notes) -> list[str]:
    header, below = Header(rows[place][1], WORD_LIST), [row for _, row in rows[place + 1 :]]
    for title in (" ".join(cells).strip() for _, cells in rows[:place] if any(cells)):
        notes.add(f"rows of {path.name} not used: they stand above its header", title[:40])
    note_unused(notes, path.name, header.unused(below), WORD_LIST)
    return [
        f"{word}/{header.first(row, 'pos')}:{header.first(row, 'senses')}".rstrip("/:")
        for row in below
        if (word := header.first(row, "word"))
    ]


def _without_header(rows: Rows, path: Path, notes: Notes) -> list[str]:
    words: list[str] = []
    counted = [number for number, cells in rows.whole() if any(map(_NUMBER.fullmatch, cells[1:]))]
    for number, cells in rows:
        if cells and cells[0].startswith("#"):
            continue
        if len(cells) > 1 and 2 * len(counted) >= len(rows) and number < counted[0]:
            notes.add("rows taken for the head of a frequency list", f"{path.name}:{number}")
            continue
        if len(cells) == 1 and (pair := _BESIDE_A_COUNT.fullmatch(cells[0])):
            cells = list(filter(None, pair.groups()))
        first = len(words)
        for cell in filter(None, cells):
            if len(cells) > 1 and _NUMBER.fullmatch(cell):
                notes.add(
                    f"numbers in {path.name} not used: for numbers of senses, write grad:2, or "
                    "head the columns word and senses"
                )
            elif cell in IDS and len(words) > first:
                words[-1] += f"/{cell}"
            else:
                words.append(cell)
    return words
