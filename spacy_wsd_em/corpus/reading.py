"""Read any corpus, and run a pipeline's first components over it."""

import copy
import os
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path
from pickle import PicklingError
from typing import Any, Protocol

import numpy as np
from spacy.attrs import LEMMA
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..arrays import in_runs
from ..errors import WsdError
from ..morphology.readings import Readings
from .conll import read_conllu
from .files import FORMATS, File, format_of, list_files
from .jsonl import read_jsonl
from .plain import read_text
from .records import ReadOptions, Record, Shard
from .vertical import read_vertical

Item = Record | Shard | Doc
# spaCy's tokenizer caches only the first 10,000 words it meets, and is 7× slower on the rest.
TOKENIZER_CACHE = 1_000_000
# Characters in a job. A slow pipeline gets small jobs, to show progress and to share the work.
LIGHT_JOB, HEAVY_JOB = 2_000_000, 100_000
_LIGHT = ("light_", "sentencizer")  # these components are quick, and only fill gaps
_READERS: dict[str | None, Callable[[File, ReadOptions], Iterable[Record | Shard]]] = {
    "text": read_text,
    "jsonl": read_jsonl,
    "conllu": read_conllu,
    "vertical": read_vertical,
    "spacy": lambda file, _: [Shard(file)],
}


def read_items(sources: Iterable[Path | str | Doc], options: ReadOptions) -> Iterator[Item]:
    """Yield the documents of some sources. Paths are read, strings are texts, and `Doc`s pass."""
    # Paths are listed together, so that each file is read once and has a name of its own.
    for are_paths, run in groupby(enumerate(sources, 1), lambda x: isinstance(x[1], os.PathLike)):
        if are_paths:
            paths: Any = (path for _, path in run)
            for file in list_files(paths, options.notes, options.format):
                options.files.add(file.name)
                yield from _READERS[options.format or format_of(file.path)](file, options)
        else:
            yield from (_item(number, source) for number, source in run)


def _item(number: int, source: object) -> Item:
    if isinstance(source, Doc):
        return source
    if isinstance(source, str):
        if source.endswith(tuple(FORMATS)) and os.path.isfile(source):
            raise WsdError(f"In a list, a string is a text. For the file, give Path({source!r}).")
        return Record(str(number), {}, source)
    raise WsdError(f"A source holds Docs, texts or Paths, not {type(source).__name__}.")


class Light(Protocol):
    """What training asks of `pipeline.light_lemmatizer.LightLemmatizer`."""

    lang: str
    readings: Readings

    def lemmatize(self, text: str) -> str: ...
    def spell(self, lemma: str) -> str: ...
    def missed_forms(self, targets: Collection[str]) -> Iterator[tuple[str, str, str]]: ...
    def restored_forms(self, target: str) -> Iterator[tuple[str, str]]: ...


@dataclass
class Annotator:
    """The part of a pipeline that comes before the senses."""

    vocab: Vocab
    tokenizer: Callable[[str], Doc]
    components: list[tuple[str, Any]]  # with their factories' names
    lemmatizer: str = ""  # describes what sets the lemmas

    @staticmethod
    def before(nlp: Language, component: object, *, disabled_too: bool = False) -> Annotator:
        """Return the part of `nlp` that runs before `component`."""
        components = []
        for name, other in nlp.components:
            if other is component:
                break
            factory = nlp.get_pipe_meta(name).factory
            # Trained pipelines ship a disabled senter that would fight their parser.
            runs = name not in nlp.disabled or (disabled_too and factory != "senter")
            if runs and factory != "wsd_em":
                components.append((factory, other))
        return Annotator(nlp.vocab, nlp.tokenizer, components, describe_lemmatizer(nlp))

    @property
    def is_light(self) -> bool:
        return all(name.startswith(_LIGHT) for name, _ in self.components)

    @property
    def light(self) -> Light | None:
        """The light lemmatizer, if it is there. It has no context to go by, and sets no tags."""
        return next((c for factory, c in self.components if factory == "light_lemmatizer"), None)

    def spell(self, lemma: str) -> str:
        """Return a normalised word or phrase in the spelling that the lemmas have."""
        classla = next((c for name, c in self.components if name == "classla_lemmatizer"), None)
        lemmatizer = self.light or classla
        return lemmatizer.spell(lemma) if lemmatizer else lemma

    @property
    def uses_gpu(self) -> bool:
        return any(getattr(component, "runs_on_gpu", False) for _, component in self.components)

    @cached_property
    def apart(self) -> Annotator:
        """A copy to read much text with, so that the user's pipeline stays as it is."""
        try:
            return copy.deepcopy(self)
        except TypeError, PicklingError:  # a component has no copy, so all of them are shared
            shared = {id(component): component for _, component in self.components}
        try:
            return copy.deepcopy(self, shared)
        except TypeError, PicklingError:  # nor has the tokenizer
            return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        """This is a copy, so its vocabulary and its tokenizer are ours to change."""
        vars(self).update(state)
        # spaCy gives a copy's vectors an empty string store, in which floret finds no word.
        self.vocab.vectors.strings = self.vocab.strings
        if all(name.startswith(("light_", "classla_")) for name, _ in self.components):
            # Ours read no lexical attribute, and those are most of the cost of a new word.
            self.vocab.lex_attr_getters = {}  # type: ignore[attr-defined]
        if isinstance(self.tokenizer, Tokenizer):
            self.tokenizer.max_cache_size = TOKENIZER_CACHE  # type: ignore[attr-defined]

    def tokenize(self, items: Iterable[Item]) -> Iterator[Doc]:
        for item in items:
            yield from [item] if isinstance(item, Doc) else item.docs(self.vocab, self.tokenizer)

    def __call__(self, items: Iterable[Item]) -> Iterator[Doc]:
        """Yield lemmatized documents. One that has lemmas keeps them, and its tags."""
        for lemmatized, group in groupby(self.tokenize(items), is_lemmatized):
            docs: Iterable[Doc] = group
            for factory, component in self.components:
                if not lemmatized or factory.startswith(_LIGHT):
                    docs = (
                        component.pipe(docs) if hasattr(component, "pipe") else map(component, docs)
                    )
                elif factory == "classla_lemmatizer":
                    docs = map(component.set_norms, docs)
            yield from docs


def is_lemmatized(doc: Doc) -> bool:
    """Return whether most tokens have a lemma. A ruler, or a file, may give only a few."""
    return doc.has_annotation(LEMMA) and 2 * int(np.count_nonzero(doc.to_array(LEMMA))) >= len(doc)


def describe_lemmatizer(nlp: Language) -> str:
    """Return words that name the components of `nlp` that set lemmas."""
    names = [
        getattr(component, "signature", None) or f"{meta.factory} of {nlp.lang}_{nlp.meta['name']}"
        for name, component in nlp.components
        if "token.lemma" in (meta := nlp.get_pipe_meta(name)).assigns
    ]
    return " and ".join(names) or "lemmas that came with the text"


def split_into_jobs(items: Iterable[Item], annotator: Annotator) -> Iterator[list[Item]]:
    """Yield lists of documents that are each worth sending to a worker."""
    limit = LIGHT_JOB if annotator.is_light else HEAVY_JOB
    return in_runs(items, lambda x: 100 + (6 * len(x) if isinstance(x, Doc) else x.size), limit)
