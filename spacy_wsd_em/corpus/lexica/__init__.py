"""Dictionaries in the standard formats: DMLex, TEI Lex-0 and WN-LMF."""

from collections.abc import Iterator
from pathlib import Path

from ...errors import WsdError
from ...notes import Notes
from ..files import opened, suffix_of
from . import dmlex, lmf, markup, tei
from .senses import Listed

_TABLES = (".csv", ".tsv", ".xlsx")
_SYNTAX = {b"<": ".xml", b"{": ".json"}  # by a file's first character
_BEFORE_IT = b"\xef\xbb\xbf\xff\xfe\0 \t\r\n["  # byte order marks, blanks, and a list's bracket


def syntax_of(path: Path) -> str | None:
    """Return ".xml" or ".json" by how the file starts, or else by its name. None means a table."""
    if (suffix := suffix_of(path)) in _TABLES:
        return None
    with opened(path) as stream:
        first = stream.read(1000).lstrip(_BEFORE_IT)[:1]
    return _SYNTAX.get(first, suffix if suffix in _SYNTAX.values() else None)


def read_lexicon(path: Path, encoding: str, notes: Notes) -> Iterator[Listed]:
    """Yield the senses of an XML or JSON file, in its order."""
    try:
        if syntax_of(path) == ".json":
            yield from dmlex.read_json(path, encoding, notes)
        elif markup.root_name(path) == "LexicalResource":
            yield from lmf.read(path, notes)
        else:
            yield from _read_tree(path, notes)
    except RecursionError:
        raise WsdError(f"{path} is nested too deeply to be a dictionary.") from None


def _read_tree(path: Path, notes: Notes) -> Iterator[Listed]:
    root = markup.parse(path)
    if any(next(root.iter(name), None) is not None for name in dmlex.OWN_ELEMENTS):
        return dmlex.read_xml(root, path, notes)
    if root.tag in tei.ROOTS or root.find(".//orth") is not None:
        return tei.read(root, notes)
    raise WsdError(f"{path} is not DMLex, TEI Lex-0 or WN-LMF: it starts with <{root.tag}>.")
