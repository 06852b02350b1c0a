"""A sense as a dictionary's file gives it, whatever the format."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from ...errors import WsdError
from ...notes import Notes
from ...text import one_line
from ..headwords import read_pos

CORPUS = "corpus"  # in an export, the source of all that was found in text
COLLOCATION = "collocation"  # in an export, the kind of example that is one
ILI_URI = "http://globalwordnet.org/ili/"
_ILI = re.compile(r"https?://(?:ili\.)?globalwordnet\.org/ili/(\S+)")
_UNUSED = "parts of the dictionary not used"
_UNKNOWN_POS = "dictionary entries stand for any part of speech: theirs is not known"


class Quote(NamedTuple):
    """An example, and the character offsets of its headword: equal, if that is not marked."""

    text: str
    start: int = 0
    end: int = 0
    source: str = ""

    def tidied(self) -> Quote:
        """Return it with `tidy` texts, and with its offsets moved to match."""
        end = len(tidy(self.text[: self.end]))
        start = end - len(tidy(self.text[self.start : self.end]))
        span = (start, end) if start < end else (0, 0)
        return Quote(tidy(self.text), *span, tidy(self.source))


class Listed(NamedTuple):
    headword: str  # as it is written
    entry: str  # the id of its entry, which tells homographs apart
    pos: str  # a UPOS, or "" for any
    id: str  # may be empty
    name: str
    gloss: str
    examples: list[Quote]
    ili: str
    synonyms: str = ""


def tidy(text: str) -> str:
    """Return the text on one line, with single spaces, and with nothing that XML cannot hold."""
    return " ".join(one_line(text).split())


def joined(texts: Iterable[str], separator: str = "; ") -> str:
    return separator.join(dict.fromkeys(filter(None, map(tidy, texts))))


def ili_in(uris: Iterable[str]) -> str:
    """Return the id in the first address that is of the Interlingual Index, or ""."""
    return next((unquote(found[1]) for uri in uris if (found := _ILI.fullmatch(uri))), "")


def pos_of(tags: list[list[str]], notes: Notes) -> str:
    """Return the UPOS of an entry that has one, or else "". Each tag is a list of its names.

    Publishers have their own tags, such as n-masc, so one that is not known is no error.
    """
    found = {_upos(names) for names in tags}
    if None in found or len(found) > 1:
        notes.add(_UNKNOWN_POS, joined((names[-1] for names in tags), " and "))
        return ""
    return next(iter(found), None) or ""


def _upos(names: list[str]) -> str | None:
    """Return the UPOS of the first known name, or else of the longest known word in one."""
    words = sorted(re.findall(r"[^\W\d_]+", " ".join(names)), key=len, reverse=True)
    for name in (*names, *words):
        if name.strip(". ").lower() not in ("", "s"):  # an adjective only in a wordnet
            with suppress(WsdError):
                return read_pos(name)
    return None


def note_unused(notes: Notes, kind: str, count: int = 1) -> None:
    notes.add(_UNUSED, kind, count=count)
