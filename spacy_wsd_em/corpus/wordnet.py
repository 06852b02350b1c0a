"""Wordnets in WN-LMF, through the `wn` library. Its database is only ever read."""

import codecs
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ..errors import WsdError, cause_of, missing_extra
from .files import as_path, opened, suffix_of

_ID = re.compile(r"[\w-]+(:[\w.+*-]+)?")  # as in omw-hr:2.0
_TAGS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}
# Those between synsets whose uses are alike
_RELATIONS = ("hypernym", "hyponym", "instance_hypernym", "similar", "also")


@dataclass
class Synset:
    id: str
    ili: str = ""
    definition: str = ""
    examples: tuple[str, ...] = ()
    related: tuple[str, ...] = ()  # ids
    words: list[str] = field(default_factory=list)
    sense_examples: list[str] = field(default_factory=list)  # those of its words' senses


class WordnetSense(NamedTuple):
    word: str
    tag: str  # a UPOS, or "" for any
    synset: Synset
    id: str
    key: str  # Princeton's, such as bank%1:14:00::
    uses: int  # its count
    examples: tuple[str, ...]
    number: int = 0  # among the word's senses with its tag, which may be in several entries


class Inflection(NamedTuple):
    """A form that a wordnet lists, as a rule because it is irregular."""

    form: str
    word: str
    tag: str


class Wordnet(NamedTuple):
    id: str
    lang: str
    synsets: dict[str, Synset]
    senses: list[WordnetSense]
    inflections: list[Inflection]


def read_wordnets(name: str | Path) -> list[Wordnet]:
    """Return the wordnets in a file, or the one with an id that `wn` knows."""
    try:
        import wn
    except ImportError as error:
        raise missing_extra("A wordnet", "wordnet", error) from None
    with TemporaryDirectory() as folder:
        try:
            files = _plain_files(str(name), Path(folder, "wordnet.xml"))
            loaded = [wn.lmf.load(file, progress_handler=None)["lexicons"] for file in files]
            wordnets = [_read(lexicon) for lexicons in loaded for lexicon in lexicons]
        except (wn.Error, AssertionError, KeyError, ValueError) as error:
            if isinstance(error, WsdError):
                raise
            raise WsdError(f"{name} is not a wordnet in WN-LMF ({error}).") from None
    if not any(wordnet.senses or wordnet.synsets for wordnet in wordnets):
        raise WsdError(f"{name} lists no sense of a word or a phrase.")
    return wordnets


def _plain_files(name: str, scratch: Path) -> Iterator[Path]:
    """Yield each file in the only form that `wn` loads: plain, and with no byte order mark."""
    from wn.project import iterpackages

    if not (path := as_path(name)).exists():
        if not _ID.fullmatch(name):
            raise WsdError(f"{name} does not exist.")
        path = _fetch(name, scratch)
    if path == scratch:
        yield path
    elif suffix_of(path) == ".xml" and path.is_file():
        with opened(path) as stream, scratch.open("wb") as copy:
            copy.write(stream.read(3).removeprefix(codecs.BOM_UTF8))
            shutil.copyfileobj(stream, copy)
        yield scratch
    else:  # an archive or a folder, as wordnets are published
        yield from (package.resource_file() for package in iterpackages(path))


def _fetch(id: str, scratch: Path) -> Path:
    """Return a copy of the wordnet from `wn`'s database or else, from its downloads, the file."""
    import wn

    if wn.config.database_path.exists() and (added := wn.lexicons(lexicon=id)):
        wn.export(added[-1:], scratch)
        return scratch
    try:
        return wn.download(id, add=False)
    except wn.ProjectError as error:
        raise WsdError(f"{id} is no file, and no wordnet that `wn` knows ({error}).") from None
    except Exception as error:  # the network fails in its own ways
        raise WsdError(f"Cannot download {id}: {cause_of(error)}. Name a file of it.") from None


def _read(lexicon: Any) -> Wordnet:
    synsets = {item["id"]: _synset(item) for item in lexicon.get("synsets", [])}
    senses, inflections = [], []
    for entry in (entry for entry in lexicon.get("entries", []) if not entry.get("external")):
        word = entry["lemma"]["writtenForm"].replace("_", " ")
        tag = _TAGS.get(entry["lemma"]["partOfSpeech"], "")
        inflections += [Inflection(x["writtenForm"], word, tag) for x in entry.get("forms", [])]
        for sense in entry.get("senses", []):
            synset = synsets.get(id := sense["synset"]) or synsets.setdefault(id, Synset(id))
            synset.words.append(word)
            synset.sense_examples += (examples := _texts(sense))
            count = sum(count["value"] for count in sense.get("counts", []))
            key = (sense.get("meta") or {}).get("identifier") or _key_in(sense["id"])
            details = key, count, examples, int(sense.get("n") or 0)
            senses.append(WordnetSense(word, tag, synset, sense["id"], *details))
    lang = lexicon["language"].split("-")[0].lower()
    return Wordnet(lexicon["id"], lang, synsets, senses, inflections)


def _synset(item: Any) -> Synset:
    ili = "" if item.get("ili") == "in" else item.get("ili") or ""  # "in" only proposes one
    related = tuple(x["target"] for x in item.get("relations", []) if x["relType"] in _RELATIONS)
    return Synset(item["id"], ili, "; ".join(_texts(item, "definitions")), _texts(item), related)


def _texts(item: Any, kind: str = "examples") -> tuple[str, ...]:
    return tuple(filter(None, (" ".join(part["text"].split()) for part in item.get(kind, []))))


def _key_in(id: str) -> str:
    """Return the key that Open English WordNet spells in an id, as in oewn-bank__1.14.00.."""
    found = re.fullmatch(r"[^-]+-(.+)__(\d\.\d\d\.\d\d\..*)", id)
    return f"{found[1]}%{found[2].replace('.', ':')}" if found else ""
