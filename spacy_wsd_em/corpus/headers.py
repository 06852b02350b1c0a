"""The header of a dictionary or a word list: which column holds what."""

import unicodedata
from collections.abc import Mapping, Sequence

from ..notes import Notes

# Each column's names, in English, Croatian and Slovene. Of several in one table, the first counts.
WORD = "word, words, lemma, headword, riječ, riječi, natuknica, lema, beseda, iztočnica"
POS = "pos, upos, part of speech, vrsta riječi, vrsta, besedna vrsta"
DICTIONARY = {
    "word": WORD,
    "pos": POS,
    "sense": "sense id, sense, sense name, sense number, label, oznaka, oznaka značenja, "
    "broj značenja, naziv značenja, naziv, smisao, synset, id, značenje, meaning, pomen",
    "gloss": "gloss, definition, description, explanation, definicija, opis, objašnjenje, "
    "tumačenje, razlaga, značenje, meaning, pomen",
    "examples": "examples, example, usage, primjeri, primjer, potvrde, potvrda, primeri, primer",
    "ili": "ili",
}
WORD_LIST = {"word": WORD, "pos": POS, "senses": "senses, number of senses, broj značenja"}
_REPEATABLE = ("gloss", "examples")


class Header:
    """Finds the columns in a row of names. A name that two columns share goes to the first."""

    def __init__(self, cells: Sequence[str], columns: Mapping[str, str]) -> None:
        self.cells, self.places = cells, dict[str, list[int]]()
        free = {place: header_name(cell) for place, cell in enumerate(cells)}
        for column, listed in columns.items():
            names = map(header_name, listed.split(","))
            found = [place for name in names for place in free if free[place] == name]
            if found := sorted(found) if column in _REPEATABLE else found[:1]:
                self.places[column] = found
            free = {place: name for place, name in free.items() if place not in found}

    def read(self, row: Sequence[str], column: str) -> list[str]:
        """Return the cells of a row that are in this column, and not empty."""
        return [row[i] for i in self.places.get(column, ()) if i < len(row) and row[i]]

    def first(self, row: Sequence[str], column: str) -> str:
        return next(iter(self.read(row, column)), "")

    def unused(self, rows: Sequence[Sequence[str]]) -> list[str]:
        """Return the names of the columns that hold something, and are not read."""
        filled = {place for row in rows for place, cell in enumerate(row) if cell}
        places = sorted(filled.difference(*self.places.values()))
        names = dict(enumerate(self.cells))
        return [f"“{names[i]}”" if names.get(i) else f"column {i + 1}" for i in places]


def note_unused(notes: Notes, file: str, names: Sequence[str], columns: Mapping[str, str]) -> None:
    reason = f"columns of {file} not used: they are none of {', '.join(columns)}, or repeat one"
    notes.add(reason, *names, count=len(names))


def header_name(cell: str) -> str:
    """Return the cell's letters alone, so that "Primjer 2" and "rijec" are known names."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFD", cell.lower())))
