"""Find input files, and read their lines."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..atomic import DRAFT
from ..errors import WsdError
from ..notes import Notes

MAX_LINE = 50_000_000
STDIN = Path("-")
# In a folder of shards: what they were made from, and a mark until the last one is written
MANIFEST, UNFINISHED = "annotation.json", "unfinished"
FORMATS = {
    ".txt": "text",
    ".text": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".conllu": "conllu",
    ".vert": "vertical",
    ".vrt": "vertical",
    ".spacy": "spacy",
}
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
_KNOWN = f"{', '.join(FORMATS)}; a text format may add {', '.join(_OPENERS)}"
# What systems and programs leave in a folder. Nobody means these as text.
_LITTER = (".DS_Store", "._", "__MACOSX", "~$", "Thumbs.db", "desktop.ini", DRAFT, MANIFEST)
# What `surrogateescape` makes of bytes that do not decode, and the NULs of UTF-16 or binary data
_UNDECODED = re.compile("[\0\udc80-\udcff]")


class File(NamedTuple):
    path: Path
    name: str  # in ids and metadata: the end of its path, enough to tell it from the others


def as_path(path: str | os.PathLike[str]) -> Path:
    """Return the path with a leading ~ expanded, as a shell would."""
    return Path(os.path.expanduser(path))


def suffix_of(path: Path) -> str:
    """Return the ending that names the format, which may come before a compressor's."""
    return (Path(path.stem) if path.suffix.lower() in _OPENERS else path).suffix.lower()


def format_of(path: Path) -> str | None:
    suffix = suffix_of(path)
    if suffix == ".spacy" and path.suffix.lower() in _OPENERS:
        return None
    return FORMATS.get(suffix) if suffix else "text"


def list_files(paths: Iterable[Path], notes: Notes, format: str | None = None) -> list[File]:
    """Return the files to read, each once, with folders opened in name order.

    With a `format`, a file that is named itself may have any ending.
    """
    files = []
    for path in map(as_path, paths):
        if (path / UNFINISHED).exists():
            raise WsdError(
                f"{path} is only partly annotated. Run `wsd-em annotate` again to finish."
            )
        if path.is_dir():
            if not (found := sorted(_walk(path, notes, set()))):
                raise WsdError(f"{path} holds no file that can be read: {_KNOWN}.")
            files += [File(file, file.relative_to(path).as_posix()) for file in found]
        elif path != STDIN and not path.exists():
            raise WsdError(f"{path} does not exist.")
        elif not (format or format_of(path)):
            raise WsdError(f"{path}: its name does not end in a known format: {_KNOWN}.")
        else:
            files.append(File(path, path.name))
    return _named_apart(_without_repeats(files, notes))


def _walk(folder: Path, notes: Notes, above: set[Path]) -> Iterator[Path]:
    """Yield the files that can be read under a folder. `above` has the folders that lead to it."""
    above = above | {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if path.name.startswith(_LITTER):
            continue
        if path.name.startswith("."):
            notes.add("files or folders not read: they are hidden", str(path))
        elif not path.exists():
            notes.add("links not read: they lead nowhere", str(path))
        elif path.is_dir() and any(other.is_relative_to(path.resolve()) for other in above):
            notes.add("links not read: they lead back to a folder above them", str(path))
        elif path.is_dir():
            yield from _walk(path, notes, above)
        elif suffix_of(path) and format_of(path):
            yield path
        else:
            notes.add("files not read: the name does not end in a known format", str(path))


def _without_repeats(files: list[File], notes: Notes) -> list[File]:
    """Keep one path to each file: the first that is not a link, if there is one."""
    first: dict[object, int] = {}
    is_link = [file.path.resolve() != Path(os.path.abspath(file.path)) for file in files]
    for number in sorted(range(len(files)), key=is_link.__getitem__):
        path = files[number].path
        identity = path if path == STDIN else identity_of(path) or path.resolve()
        if first.setdefault(identity, number) != number:
            notes.add("files not read again: another name or link leads to them", str(path))
    return [files[number] for number in sorted(first.values())]


def identity_of(path: Path | int) -> tuple[int, int] | None:
    """Return what all the names of one file share, or None if its file system has no such thing."""
    status = os.stat(path)
    return (status.st_dev, status.st_ino) if status.st_ino else None


def _named_apart(files: list[File]) -> list[File]:
    """Lengthen the names that several files share, by a folder at a time."""
    while max((counts := Counter(file.name for file in files)).values(), default=0) > 1:
        for number, (path, name) in enumerate(files):
            if counts[name] > 1:
                parts = path.absolute().parts[-name.count("/") - 2 :]
                files[number] = File(path, "/".join(parts))
    return files


def check_encoding(encoding: str, flag: str) -> None:
    try:
        "".encode(codecs.lookup(encoding).name)
    except LookupError:
        raise WsdError(f"{flag} {encoding}: no such encoding. Try cp1250 or utf-16.") from None


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """Yield the file's bytes as a stream, decompressed if its name says so."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    with opener(sys.stdin.fileno() if path == STDIN else path, "rb") as stream:
        try:
            yield stream
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            if getattr(error, "errno", None):  # the system's fault, not the file's
                raise
            raise WsdError(f"{path} is damaged or cut short ({error}).") from None


def read_lines(path: Path, encoding: str = "utf-8", flag: str = "--encoding") -> Iterator[str]:
    """Yield the lines with their endings. A byte order mark is dropped."""
    number, may_be_utf_8 = 1, not codecs.lookup(encoding).name.startswith("utf")
    try:
        with opened(path) as raw:
            stream = io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")
            for number, line in enumerate(iter(partial(stream.readline, MAX_LINE + 1), ""), 1):
                if may_be_utf_8 and not line.isascii():
                    _refuse_utf_8(
                        line.encode(encoding, "surrogateescape"), f"{path}:{number}", flag
                    )
                    may_be_utf_8 = False
                if _UNDECODED.search(line):
                    raise UnicodeError
                if len(line) > MAX_LINE:
                    raise WsdError(f"{path}:{number}: the line is over {MAX_LINE:,} characters.")
                yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise WsdError(
            f"{path}:{number}: this is not {encoding} text, or holds a NUL. Save it as UTF-8, or "
            f"name its encoding: {flag} cp1250 for Croatian Windows, or {flag} utf-16."
        ) from None


def _refuse_utf_8(line: bytes, place: str, flag: str) -> None:
    """Refuse UTF-8 under another name, since it decodes with no error, and as nonsense."""
    with suppress(UnicodeDecodeError):
        line.decode()
        raise WsdError(
            f"{place}: this file is UTF-8, which {flag} would garble. Save any others as UTF-8 "
            f"too, and leave out {flag}."
        )
