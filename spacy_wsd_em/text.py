"""Spelling that should not matter: case, composition, invisible marks, styles of quotes."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

INVISIBLE = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff"
LINE_BREAKS = "\n\r\x85\u2028\u2029"
QUOTES = "\"„“”‟«»‚‘’'‹›`´"
_PLAIN = str.maketrans(
    dict.fromkeys(INVISIBLE)
    | dict.fromkeys("„“”‟«»", '"')
    | dict.fromkeys("‚‘’‹›", "'")
    | dict.fromkeys("‐‑–—", "-")
    # Croatian digraphs have code points of their own, and Icelandic ð often stands in for đ.
    | {"ǆ": "dž", "ǉ": "lj", "ǌ": "nj", "ð": "đ", "…": "...", "ﬁ": "fi", "ﬂ": "fl"}
)
_CYRILLIC = "абвгдђежзијклљмнњопрстћуфхцчџш"
_LATIN = "a b v g d đ e ž z i j k l lj m n nj o p r s t ć u f h c č dž š".split()
_TO_LATIN = str.maketrans(dict(zip(_CYRILLIC, _LATIN, strict=True)))
_TO_LATIN_CASED = _TO_LATIN | {
    ord(cyrillic.upper()): latin.title() for cyrillic, latin in zip(_CYRILLIC, _LATIN, strict=True)
}
# Љ is LJ inside an uppercase word, and Lj otherwise.
_UPPERCASE_DIGRAPH = re.compile("[ЉЊЏ](?=[Ѐ-Я])|(?<=[Ѐ-Я])[ЉЊЏ](?![а-џ])")
_WITHOUT_DIACRITICS = str.maketrans("čćđšž", "ccdsz")
_LINE = re.compile(rf"\S(?:[^{LINE_BREAKS}]*\S)?")
_ENDS_SENTENCE = re.compile(rf"[.!?…][{QUOTES})\]]*$")
# Control characters, and what else XML cannot hold
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]+")
_WIDEST_WRAP = 160
_NARROWEST_WRAP = 30


class Line(NamedTuple):
    """The text around an occurrence, and the occurrence's character offsets in it."""

    text: str
    start: int
    end: int


def whole_line(text: str) -> Line:
    """Return a line that is all target."""
    return Line(text, 0, len(text))


def compose(text: str) -> str:
    """Return the text with composed letters, plain quotes and dashes, and no invisible marks."""
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_PLAIN))


def normalise(word: str) -> str:
    """Return the spelling under which a word is counted."""
    return compose(word.lower())


def to_latin(word: str) -> str:
    """Return a normalised word with Latin letters in place of Serbian Cyrillic ones."""
    return word if word.isascii() else word.translate(_TO_LATIN)


def transliterate_cased(text: str) -> str:
    """Return `text` with Serbian Cyrillic transliterated to Latin, preserving case."""
    text = _UPPERCASE_DIGRAPH.sub(lambda match: to_latin(match[0].lower()).upper(), text)
    return text.translate(_TO_LATIN_CASED)


def to_cyrillic(word: str) -> str:
    """Return a normalised Latin word in Serbian Cyrillic."""
    letters = dict(zip(_LATIN, _CYRILLIC, strict=True))
    return re.sub("lj|nj|dž|.", lambda found: letters.get(found[0], found[0]), word)


def without_diacritics(word: str) -> str:
    """Return a normalised word as it is typed on a keyboard that lacks č, ć, đ, š and ž."""
    return word if word.isascii() else word.translate(_WITHOUT_DIACRITICS)


def plainest(word: str) -> str:
    """Return the spelling that all of a word's ordinary spellings have in common."""
    return without_diacritics(to_latin(normalise(word)))


def sense_name(label: str) -> str:
    """Return the label without outer spaces, and with its letters composed."""
    return unicodedata.normalize("NFC", label.strip())


def plain_key(label: str) -> str:
    """Return a sense key in the spelling that its ways of writing an adjective share."""
    if "%" not in label:
        return label
    return re.sub(r"\((a|p|ip)\)", "", label.lower()).replace("%5:", "%3:")


def one_line(text: str) -> str:
    """Return the text without the characters that would move a cursor or break an XML file."""
    return _UNPRINTABLE.sub(" ", text)


def paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the character range of each line. Lines that were only wrapped count as one."""
    lines = list(_LINE.finditer(text))
    if not lines:
        return
    start = lines[0].start()
    for (line, following), wrapped in zip(pairwise(lines), _wraps(text, lines), strict=True):
        if not wrapped:
            yield start, line.end()
            start = following.start()
    yield start, lines[-1].end()


def wrap_width(widths: Sequence[int]) -> int | None:
    """Return the width at which lines of these widths may be wrapped, or None if it is too wide."""
    width = sorted(widths)[len(widths) * 95 // 100]  # a long URL may stick out of wrapped text
    return width if width <= _WIDEST_WRAP else None


def _wraps(text: str, lines: list[re.Match[str]]) -> list[bool]:
    """Return whether each line break is there only because the next word did not fit."""
    if (width := wrap_width([len(line[0]) for line in lines])) is None:
        return [False] * (len(lines) - 1)
    wraps, unfinished = [], 0
    for line, following in pairwise(lines):
        word = following[0].split(maxsplit=1)[0]
        ends = bool(_ENDS_SENTENCE.search(line[0][-5:]))
        full = width >= _NARROWEST_WRAP and len(line[0]) + len(word) >= 0.85 * width
        adjacent = text.count("\n", line.end(), following.start()) < 2
        wraps.append(adjacent and (full or (word[0].islower() and not ends)))
        unfinished += wraps[-1] and not ends
    # Wrapped prose breaks mostly inside sentences. Text with a sentence a line seldom does.
    return wraps if unfinished >= 0.4 * len(wraps) else [False] * len(wraps)
