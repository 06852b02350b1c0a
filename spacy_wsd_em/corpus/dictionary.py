"""Dictionaries: a table of senses, or a file in one of the standard formats."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import WsdError
from ..notes import Notes
from ..text import normalise, sense_name
from .headers import DICTIONARY, Header, note_unused
from .headwords import read_headword, read_pos
from .lexica import read_lexicon, syntax_of
from .lexica.senses import Quote, tidy
from .tables import Rows, read_tables

_NO_WORD = "dictionary senses left out: the headword is not a word or a short phrase"
_SAME_LEMMA = "dictionary senses left out: another form of the same lemma has them"
_CLUE = re.compile(r"[^\W\d_]{2,}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d 00:00:00")
_TITLE_ROWS = 20  # that may stand above the header


@dataclass(frozen=True)
class Entry:
    """One sense of a dictionary."""

    lemma: str
    sense: str
    gloss: str = ""
    examples: tuple[Quote, ...] = ()
    pos: str = ""
    reflexive: bool = False
    ili: str = ""
    synonyms: str = ""
    name: str = ""  # if it has one beside its id, as DMLex's indicator is
    # For exports: the headword as it is written, and the id of the entry that it heads
    headword: str = field(default="", compare=False)
    entry_id: str = field(default="", compare=False)

    @property
    def clues(self) -> set[str]:
        """The words of its name, gloss and examples, but for the headword, and no synonyms."""
        examples = (example.text for example in self.examples)
        text = " ".join([self.name, self.gloss, *examples, "se" * self.reflexive])
        return set(_CLUE.findall(normalise(text))) - set(self.lemma.split())

    @property
    def full_gloss(self) -> str:
        return "; ".join(filter(None, [self.gloss, self.synonyms]))

    @property
    def description(self) -> str:
        """All that says what it means."""
        return "; ".join(filter(None, [self.name, self.full_gloss]))


def read_dictionary(path: Path, lang: str, encoding: str, notes: Notes) -> list[Entry]:
    if not path.is_file():
        raise WsdError(f"{path} does not exist, or is not a file.")
    read = _lexicon_entries if syntax_of(path) else _table_entries
    placed = list(read(path, lang, encoding, own_notes := Notes()))
    notes.update(own_notes)
    entries: dict[tuple[str, str], tuple[str, Entry]] = {}
    for place, entry in placed:
        first_place, first = entries.setdefault((entry.lemma, entry.sense), (place, entry))
        if first != entry:
            raise WsdError(
                f"{place}: {entry.lemma} already has a sense {entry.sense!r}, at {first_place}. "
                "Homonyms and reflexive verbs share a lemma, so their sense ids must differ."
            )
        if first is not entry:
            notes.add("dictionary rows left out: repeats of earlier rows", place)
    if not entries:
        reasons = "".join(f" {line}." for line in own_notes.lines())
        raise WsdError(f"{path} lists no sense of a word or a phrase.{reasons}")
    return [entry for _, entry in entries.values()]


def _table_entries(
    path: Path, lang: str, encoding: str, notes: Notes
) -> Iterator[tuple[str, Entry]]:
    tables = read_tables(path, encoding, "--dictionary-encoding")
    starts = [_find_header(rows) for rows in tables]
    if all(start is None for start in starts):
        raise WsdError(f"{path} needs a header row with the columns word, sense and gloss.")
    for rows, start in zip(tables, starts, strict=True):
        if start is not None:
            yield from _read_rows(path, rows.whole()[start:], lang, notes)
        elif rows.sheet and rows.has_text:
            notes.add(f"sheets of {path.name} not used: no header names word and sense", rows.sheet)


def _find_header(rows: Rows) -> int | None:
    headers = (Header(cells, DICTIONARY).places.keys() for _, cells in rows[:_TITLE_ROWS])
    return next((place for place, found in enumerate(headers) if found >= {"word", "sense"}), None)


def _read_rows(
    path: Path, rows: list[tuple[int, list[str]]], lang: str, notes: Notes
) -> Iterator[tuple[str, Entry]]:
    header = Header(rows[0][1], DICTIONARY)
    rows = [(number, cells) for number, cells in rows if any(cells) and cells != header.cells]
    _check_columns(path, header, rows, notes)
    # With no other column for it, "meaning" both names a sense and defines it.
    name = header.cells[header.places["sense"][0]]
    defines = "gloss" not in header.places and Header([name], {"gloss": DICTIONARY["gloss"]}).places
    word = pos = ""
    for number, cells in rows:
        place = f"{path}:{number}"
        # A merged cell is saved in its first row only.
        pos = header.first(cells, "pos") or ("" if header.first(cells, "word") else pos)
        word = header.first(cells, "word") or word
        if not word or not (sense := sense_name(header.first(cells, "sense"))):
            raise WsdError(f"{place}: the row needs a word and a sense id.")
        if _DATE.fullmatch(sense):
            raise WsdError(f"{place}: the sense id has become a date. Format its column as text.")
        try:
            lemma, reflexive = read_headword(word, lang)
        except WsdError:
            notes.add(_NO_WORD, word)
            continue
        try:
            tag = read_pos(pos)
        except WsdError as error:
            raise WsdError(f"{place}: {error}") from None
        gloss, ili = "; ".join(header.read(cells, "gloss")), header.first(cells, "ili")
        gloss = sense if defines and _CLUE.search(sense) else gloss
        examples = map(str.strip, "|".join(header.read(cells, "examples")).split("|"))
        quotes = tuple(map(Quote, filter(None, examples)))
        yield place, Entry(lemma, sense, gloss, quotes, tag, reflexive, ili, headword=word)


def _check_columns(
    path: Path, header: Header, rows: list[tuple[int, list[str]]], notes: Notes
) -> None:
    for number, cells in rows:
        if any(cells[len(header.cells) :]):
            raise WsdError(
                f"{path}:{number}: the row has more cells than the header. "
                "Put a cell that holds the delimiter in double quotes."
            )
    unused = header.unused([cells for _, cells in rows])
    if unused and not header.places.keys() & {"gloss", "examples"}:
        raise WsdError(
            f"{path} has no column gloss or examples, and would not use {', '.join(unused)}. "
            "Give that one of these names, or delete it."
        )
    note_unused(notes, path.name, unused, DICTIONARY)


def _lexicon_entries(
    path: Path, lang: str, encoding: str, notes: Notes
) -> Iterator[tuple[str, Entry]]:
    counts, seen = Counter[str](), dict[tuple[str, ...], str]()
    for sense in read_lexicon(path, encoding, notes):
        headword = tidy(sense.headword)
        try:
            lemma, reflexive = read_headword(headword, lang)
        except WsdError:
            notes.add(_NO_WORD, headword or sense.id)
            continue
        counts[lemma] += 1
        id, name = sense_name(sense.id) or f"{lemma}-{counts[lemma]}", sense_name(tidy(sense.name))
        if seen.setdefault((lemma, id, sense.gloss), headword) != headword:
            notes.add(_SAME_LEMMA, headword)  # a synset may have tući beside tući se
            continue
        quotes = tuple(quote for quote in map(Quote.tidied, sense.examples) if quote.text)
        entry = Entry(
            *(lemma, id, sense.gloss, quotes, sense.pos, reflexive, sense.ili, sense.synonyms),
            name="" if name == id else name,
            headword=headword,
            entry_id=sense.entry,
        )
        yield f"{path} ({headword})", entry
