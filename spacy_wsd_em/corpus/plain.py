"""Plain text: a blank line ends a document."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from ..errors import WsdError
from .files import File, read_lines
from .records import DOCUMENT_CHARACTERS, ReadOptions, Record

_TAG = re.compile(r"</?(doc|text|p|s|g)\b[^<]*>$|<!--|<[a-z]+ [^<]*=[^<]*>$")
_CONLLU = re.compile(r"\d[\d.-]*(\t[^\t]+){9}$")
_COLUMNS = re.compile(r"\S+(\t\S+)+$")


def read_text(file: File, options: ReadOptions) -> Iterator[Record]:
    lines = read_lines(file.path, options.encoding)
    head = list(islice(lines, 40))
    if options.format is None:
        _refuse_other_formats(file.path, [line.strip() for line in head if line.strip()])
    held: list[str] = []
    size, first_id = 0, ""
    for number, line in enumerate(chain(head, lines, ["\n"]), 1):
        blank = not line.strip()
        if not blank:
            held.append(line)
            size += len(line)
        # Prefer to cut an endless document where a sentence ends.
        limit = DOCUMENT_CHARACTERS * (1 if line.rstrip().endswith((".", "!", "?")) else 2)
        if held and (blank or size > limit):
            first_line = number - len(held) + (not blank)
            text = "".join(held).rstrip("\r\n")
            id = f"{file.name}:{first_line}"
            yield Record(id, {"file": file.name}, text, continues=first_id)
            held, size, first_id = [], 0, first_id or id
        if blank:
            first_id = ""


def _refuse_other_formats(path: Path, lines: list[str]) -> None:
    """Refuse an annotated file, which as prose would give a model of its tags."""
    content = [line for line in lines if not _TAG.match(line) and not line.startswith("# ")]
    one_word_lines = len(content) < len(lines) and any(map(_TAG.match, lines))
    shapes = {
        "conllu": all(map(_CONLLU.match, content)),
        "vert": sum(map(bool, map(_COLUMNS.match, content))) > 0.8 * len(content)
        or (one_word_lines and not any(" " in line for line in content)),
        "jsonl": all(line.startswith('{"') and line.endswith("}") for line in content),
    }
    for suffix, matches in shapes.items():
        if content and matches:
            raise WsdError(f"{path} looks like a .{suffix} file, not prose. Name it *.{suffix}.")
