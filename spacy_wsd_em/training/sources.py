"""What to learn from, and how to run the learning."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike, fspath
from pathlib import Path

from spacy.tokens import Doc

from ..corpus.all_words import is_all_words
from ..corpus.concepts import language_of
from ..corpus.files import as_path, check_encoding, list_files
from ..corpus.wordnet import Wordnet, read_wordnets
from ..errors import WsdError
from ..notes import Notes
from .workers import Workers

# One path; or an iterable of `Doc`s, texts and `Path`s
Source = str | PathLike[str] | Iterable[Doc | str | Path] | None
Names = str | PathLike[str] | Sequence[str | PathLike[str]] | None


@dataclass
class Sources:
    corpus: Source = None
    labels: Source = None
    background: Source = None
    dictionary: str | PathLike[str] | None = None
    encoding: str = "utf-8"
    dictionary_encoding: str = "utf-8"
    columns: str | None = None
    mixed: Iterable[Doc] | None = None  # in place of corpus and labels: text that may have labels
    wordnet: Names = None

    @property
    def is_empty(self) -> bool:
        given = self.corpus, self.labels, self.dictionary, self.mixed, self.wordnet
        return all(source is None for source in given)

    @cached_property
    def wordnets(self) -> list[Wordnet]:
        names = [self.wordnet] if isinstance(self.wordnet, str | PathLike) else self.wordnet or ()
        return [wordnet for name in names for wordnet in read_wordnets(fspath(name))]

    @property
    def lang(self) -> str | None:
        """The language that the wordnets are to tag, if there are any."""
        return language_of(self.wordnets) if self.wordnets else None

    def check(self) -> None:
        """Fail now on what would otherwise fail hours in."""
        check_encoding(self.encoding, "--encoding")
        check_encoding(self.dictionary_encoding, "--dictionary-encoding")
        for source in (self.corpus, self.labels, self.background):
            if isinstance(items := items_of(source), list | tuple):
                paths = [item for item in items if isinstance(item, Path)]
                keyed = list(filter(is_all_words, paths)) if source is self.labels else []
                if keyed and not self.wordnet:
                    raise WsdError(
                        f"The labels in {keyed[0]} would be a wordnet's sense keys. Name that "
                        "wordnet with --wordnet."
                    )
                list_files((path for path in paths if path not in keyed), Notes())


@dataclass
class Resources:
    processes: int | None = None  # all cores
    scheduler: str | None = None  # a Dask scheduler's address
    work_dir: str | PathLike[str] | None = None  # for the spool; shared storage on a cluster
    progress: bool = True
    checkpoints: Path | None = None  # see `encoding.resumable`

    def workers(self) -> Workers:
        workers = Workers(self.processes, self.scheduler, self.work_dir, progress=self.progress)
        workers.checkpoints = self.checkpoints
        return workers


def nothing_to_learn() -> WsdError:
    return WsdError(
        "There is nothing to learn from. Give a corpus, labels, a dictionary or a wordnet."
    )


def items_of(source: Source) -> Iterable[Doc | str | Path]:
    """Return a source as an iterable."""
    if isinstance(source, str) and ("\n" in source or (len(source) > 255 and "/" not in source)):
        raise WsdError("A string alone is taken as a path. Put texts in a list.")
    if isinstance(source, str | PathLike):
        return [as_path(source)]
    return [source] if isinstance(source, Doc) else () if source is None else source
