"""Vertical files, as Sketch Engine and NoSketch Engine use them: a token a line."""

import html
import re
from collections.abc import Iterator
from typing import Any

from spacy.parts_of_speech import IDS

from ..errors import WsdError
from ..text import sense_name
from .files import File, read_lines
from .records import DOCUMENT_CHARACTERS, NOT_A_UPOS, ReadOptions, Record, Row

_TAG = re.compile(r"<(/?)([?!]?[^\W\d][\w:.-]*)((?: .*?)?)([/?]?)>$")
_ATTRIBUTE = re.compile(r"""(?<![\w:.-])([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")
_ENTITY = re.compile(r"&#?\w+;")
_LEMPOS_SUFFIX = re.compile(r"(?<=.)-[a-z]$")
_COLUMNS = "word lemma lempos upos pos tag msd sense".split()
_SKIPPED = ("_", "-", "")
_ALWAYS_DOCUMENTS = ("doc", "text")
# These mark a part of a document, even where there is no <s> or <p> around them.
_INLINE = "a desc foreign gap head hi incident link mwe name ne note phr q ref term vocal".split()
# How a MULTEXT-East tag starts, and the UPOS that UD Croatian SET gives it most often
_MULTEXT = dict(
    pair.split("=")
    for pair in """
    A=ADJ C=CCONJ Cs=SCONJ I=INTJ M=NUM Mdo=ADJ Mlo=ADJ Mro=ADJ N=NOUN Np=PROPN P=PRON Pd=DET Pi=DET
    Pi3=PRON Pq=DET Pq3=PRON Ps=DET Px=DET Px--=PRON Q=PART R=ADV S=ADP V=VERB Va=AUX Y=NOUN Z=PUNCT
    """.split()
)


class _Structure:
    """The elements that are open. Any around sentences or paragraphs is part of a document."""

    def __init__(self, file: File, options: ReadOptions) -> None:
        self.file, self.notes = file, options.notes
        self.documents: dict[str, dict[str, str]] = {}  # their attributes, outermost first
        self.units: set[str] = set()  # which of <s> and <p> are open
        self.line = 1  # of the tag that began the document
        self.opens_document, self.opens_paragraph, self.opens_sentence = True, False, False
        self._has_sentences = False

    def meet(self, tag: re.Match[str], line: int) -> None:
        closes, name, text, is_empty = tag.groups()
        attributes = {key: _unescape("".join(values)) for key, *values in _ATTRIBUTE.findall(text)}
        name = "p" if name == "seg" else name  # as in TEI transcripts
        if name in ("s", "p"):
            self._has_sentences |= name == "s"
            self.opens_sentence |= self._has_sentences
            self.opens_paragraph |= name == "p"
            self.units = self.units - {name} if closes or is_empty else self.units | {name}
        elif name[0] in "?!":
            return
        elif self._bounds_a_document(name, attributes) and not is_empty:
            names = list(self.documents)
            for inner in names[names.index(name) :] if name in names else ():
                del self.documents[inner]
            if not closes:
                self.documents[name], self.line = attributes, line
            self.opens_document, self.units = True, set()
            return
        if attributes.keys() - {"id", "xml:id"}:
            self.notes.add("tags' attributes not kept: they describe no document", f"<{name}>")

    def _bounds_a_document(self, name: str, attributes: dict[str, str]) -> bool:
        is_outside = bool(attributes) and not self.units and name not in _INLINE
        return name in _ALWAYS_DOCUMENTS or name in self.documents or is_outside

    def record(self) -> Record:
        """Return a new record. Of two attributes with one name, the outer becomes `doc.name`."""
        meta: dict[str, Any] = {}
        for element, attributes in reversed(self.documents.items()):
            meta = {f"{element}.{k}" if k in meta else k: v for k, v in attributes.items()} | meta
        name = meta.pop("id", f"{self.file.name}:{self.line}")
        return Record(name, {"file": self.file.name} | meta)


def read_vertical(file: File, options: ReadOptions) -> Iterator[Record]:
    names, structure = _column_names(options), _Structure(file, options)
    record, widest = structure.record(), 0
    for number, line in _without_comments(file, options):
        if tag := line.startswith("<") and _TAG.match(line.strip()):
            if tag[2] == "g" and record.rows:
                record.rows[-1] = record.rows[-1]._replace(space=False)
            structure.meet(tag, number)
        elif not line.strip():
            structure.opens_sentence |= bool(record.rows)
        else:
            cells = line.split("\t")
            if len(cells) < len(names) or (options.columns is None and len(line.split()) > 1):
                raise WsdError(f"{file.path}:{number}: {_column_fault(cells, options)}")
            limit = DOCUMENT_CHARACTERS * (1 if structure.opens_sentence else 2)
            if structure.opens_document or record.size > limit:
                yield from [record] * bool(record.rows)
                record, structure.opens_document = structure.record(), False
            values = dict(zip(names, map(_unescape, cells), strict=False))
            record.rows.append(_row(values, structure, options))
            structure.opens_sentence = structure.opens_paragraph = False
            widest = max(widest, len(cells))
    yield from [record] * bool(record.rows)
    unnamed = max(widest - len(names), 0)
    options.notes.add("columns not used: --columns does not name them", file.name, count=unnamed)


def upos_of_msd(msd: str) -> str:
    """Return the UPOS of a MULTEXT-East tag."""
    return next((_MULTEXT[msd[:size]] for size in (4, 3, 2, 1) if msd[:size] in _MULTEXT), "X")


def _column_names(options: ReadOptions) -> list[str]:
    names = [name.strip().lower() for name in (options.columns or "word").split(",")]
    if "word" not in names:
        raise WsdError("--columns must name the column “word”, as in --columns word,tag,lemma.")
    if twice := [name for name in _COLUMNS if names.count(name) > 1]:
        raise WsdError(f"--columns names {twice[0]} twice. To skip a column, name it _.")
    for name in (name for name in names if name not in (*_COLUMNS, *_SKIPPED)):
        options.notes.add(f"columns not used: the known ones are {', '.join(_COLUMNS)}", name)
    return names


def _without_comments(file: File, options: ReadOptions) -> Iterator[tuple[int, str]]:
    opened_at = 0
    for number, line in enumerate(read_lines(file.path, options.encoding), 1):
        line = line.strip("\r\n ")
        if opened_at or (line.startswith("<!--") and not line.startswith("<!--\t")):
            opened_at = 0 if line.rstrip().endswith("-->") else opened_at or number
        else:
            yield number, line
    if opened_at:
        raise WsdError(f"{file.path}:{opened_at}: the comment is never closed with -->.")


def _column_fault(cells: list[str], options: ReadOptions) -> str:
    found = f"the line has {len(cells)} tab-separated columns ({' | '.join(cells)[:80]})"
    if options.columns:
        return f"{found}, but --columns names {options.columns}."
    return f"{found}. Name them, as in --columns word,tag,lemma."


def _row(values: dict[str, str], structure: _Structure, options: ReadOptions) -> Row:
    lemma = values.get("lemma") or _LEMPOS_SUFFIX.sub("", values.get("lempos", ""))
    pos, msd = values.get("upos") or values.get("pos", ""), values.get("msd", "")
    if pos not in IDS:
        options.notes.add(NOT_A_UPOS, pos, count=pos not in _SKIPPED)
        pos = ""
    sense = sense_name(values.get("sense", ""))
    if sense not in _SKIPPED and not options.labels:
        options.unread_labels[structure.file.name] += 1
    return Row(
        values["word"] or "_",
        "" if lemma in ("_", "<unknown>") else lemma,
        pos or (upos_of_msd(msd) if msd not in _SKIPPED else ""),
        values.get("tag", msd),
        opens_sentence=structure.opens_sentence,
        opens_paragraph=structure.opens_paragraph,
        sense=sense if options.labels and sense not in _SKIPPED else "",
    )


def _unescape(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text) if "&" in text else text
