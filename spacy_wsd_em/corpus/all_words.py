"""Text in which all words are labelled with sense keys: NLTK's SemCor, and Raganato's XML."""

import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
from pathlib import Path
from typing import NamedTuple, TypeGuard
from xml.etree import ElementTree

from spacy.tokens import Doc

from ..errors import WsdError, cause_of
from ..text import Line
from .files import opened, read_lines, suffix_of
from .reading import Item, read_items
from .records import ReadOptions, Record, Row

EITHER = ";"  # between the keys of a word that has several right ones
_TAGS = {"1": "NOUN", "2": "VERB", "3": "ADJ", "4": "ADV", "5": "ADJ"}  # by a key's first digit
_ARCHIVES = (".zip", ".tar", ".tgz")
_KEYS = ".gold.key.txt"
# Both kinds of file come as tokens, and an encoder reads ordinary text best.
_QUOTES = {"``": '"', "''": '"'}
_CLOSING = re.compile(r"[.,;:!?)%]|''|'[a-z]*|n't")
_OPENING = ("``", "(", "$")


class Use(NamedTuple):
    """A labelled word in its sentence."""

    line: Line
    label: str


def is_all_words(source: object) -> TypeGuard[Path]:
    """Return whether a file or a folder of labels has these formats, by its name."""
    if not isinstance(source, Path):
        return False
    if source.is_dir():
        return bool(_in_folder(source))
    is_named = suffix_of(source) in (".xml", *_ARCHIVES) or source.name.endswith(_KEYS)
    return is_named and source.exists()


def read_all_words(path: Path) -> Iterator[Use]:
    """Yield each labelled word with its first key."""
    for record in _sentences(path):
        text = "".join(row.form + " " * row.space for row in record.rows)
        starts = accumulate((len(row.form) + row.space for row in record.rows), initial=0)
        for row, start in zip(record.rows, starts, strict=False):
            if row.sense:
                yield Use(Line(text, start, start + len(row.form)), row.sense.split(EITHER)[0])


def read_gold(sources: Iterable[Path | str | Doc], options: ReadOptions) -> Iterator[Item]:
    """Like `read_items`, but these formats are read too."""
    for is_own, run in groupby(sources, is_all_words):
        if is_own:
            yield from chain.from_iterable(map(_sentences, filter(is_all_words, run)))
        else:
            yield from read_items(run, options)


def _sentences(path: Path) -> Iterator[Record]:
    """Yield the labelled sentences of a file, or of those in a folder or an archive."""
    if path.name.endswith(_KEYS):
        path = path.with_name(path.name.removesuffix(_KEYS) + ".data.xml")
    is_empty = True
    for name, data, keys in _files(path):
        try:
            root = ElementTree.fromstring(data)
        except ElementTree.ParseError as error:
            raise WsdError(f"{name} is not well-formed XML: {error}.") from None
        if root.tag not in ("contextfile", "corpus"):
            raise WsdError(f"{name} is neither SemCor's XML nor Raganato's.")
        if root.tag == "corpus" and keys is None:
            raise WsdError(f"{name} needs its labels beside it, in {_keys_name(name)}.")
        gold = {id: found for id, *found in filter(None, map(str.split, keys or ()))}
        for sentence in root.iter("s" if root.tag == "contextfile" else "sentence"):
            rows = _rows(sentence, gold)
            if any(row.sense for row in rows):
                is_empty = False
                yield Record(name, {}, rows=rows)
    if is_empty:
        raise WsdError(f"{path} holds no labelled word in SemCor's or Raganato's XML.")


def _in_folder(folder: Path) -> list[Path]:
    return sorted([*folder.glob("**/br-*.xml"), *folder.glob("**/*.data.xml*")])


def _files(path: Path) -> Iterator[tuple[str, bytes, list[str] | None]]:
    """Yield each XML file's name, its bytes, and the lines of any keys beside it."""
    if path.is_dir() or suffix_of(path) == ".xml":
        for file in _in_folder(path) if path.is_dir() else [path]:
            keys = Path(_keys_name(str(file)))
            with opened(file) as stream:
                yield str(file), stream.read(), [*read_lines(keys)] if keys.is_file() else None
        return
    members = _members(path)
    for name in sorted(x for x in members if re.search(r"(\bbr-\w+|\.data)\.xml$", x)):
        lines = members[key].decode().splitlines() if (key := _keys_name(name)) in members else None
        yield f"{path}/{name}", members[name], lines


def _members(path: Path) -> dict[str, bytes]:
    def is_read(name: str) -> bool:
        return name.endswith((".xml", ".key.txt")) and not Path(name).name.startswith("._")

    try:
        if suffix_of(path) == ".zip":
            with zipfile.ZipFile(path) as archive:
                return {name: archive.read(name) for name in archive.namelist() if is_read(name)}
        with tarfile.open(path) as tar:
            files = ((x.name, tar.extractfile(x)) for x in tar if x.isfile() and is_read(x.name))
            return {name: stream.read() for name, stream in files if stream}
    except Exception as error:  # each compressor fails in its own way
        raise WsdError(f"{path} is damaged or cut short ({cause_of(error)}).") from None


def _keys_name(name: str) -> str:
    return re.sub(r"(\.data)?\.xml(\.\w+)?$", "", name) + _KEYS


def _rows(sentence: ElementTree.Element, gold: dict[str, list[str]]) -> list[Row]:
    """Return the tokens. A labelled one has the lemma and the part of speech of its key."""
    nodes = [(node, token) for node in sentence if (token := (node.text or "").strip())]
    rows: list[Row] = []
    for (node, token), (_, after) in zip(nodes, [*nodes[1:], (None, ".")], strict=False):
        keys = gold.get(node.get("id", ""), [])
        # SemCor labels a name as a use of "person", "group" or "location".
        if node.get("lexsn") and not node.get("pn"):
            keys = [f"{node.get('lemma')}%{x}" for x in node.get("lexsn", "").split(";")]
        lemma, _, number = keys[0].replace("_", " ").partition("%") if keys else ("", "", "")
        rows.append(
            Row(
                _QUOTES.get(token, token.replace("_", " ")),
                lemma,
                _TAGS.get(number[:1], ""),
                space=token not in _OPENING and not _CLOSING.fullmatch(after),
                opens_sentence=not rows,
                sense=EITHER.join(keys),
                target=lemma,
            )
        )
    return rows
