"""Lemmas from lemmagen3: no download, no torch, and no look at the context."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cache, cached_property
from itertools import filterfalse
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy.attrs import LEMMA, SENT_START
from spacy.tokens import Doc
from spacy.util import get_lang_class
from spacy.vocab import Vocab

from ..context.stop_words import language_stop_words
from ..corpus.reading import is_lemmatized
from ..errors import WsdError
from ..morphology.diacritics import RIVAL, common_spelling, ways_to_type
from ..morphology.guessing import possible_forms
from ..morphology.lists import SHTOKAVIAN, listed_lemmas
from ..morphology.readings import Readings
from ..text import normalise
from .by_type import TypeComponent
from .provenance import stamp
from .respelling import respell, standard_spelling

_CASE_ENDING = re.compile(r"(?<=\w)-(?:a|u|e|i|om|em|ov\w{0,3}|ima)$")  # NATO-a
_LONGEST_WORD = 60  # lemmagen cuts its input at 256 bytes
_MODELS = {"bs": "hr"}  # lemmagen's, for the languages that have none of their own


class LightLemmatizer(TypeComponent):
    """Sets the lemmas that are not set yet."""

    def __init__(self, vocab: Vocab, lang: str, respells: bool = True) -> None:
        from lemmagen3 import Lemmatizer

        super().__init__(vocab)
        self.lang, self.respells = lang, respells and lang in SHTOKAVIAN
        self.signature = f"light_lemmatizer ({lang})"
        languages = sorted([*Lemmatizer.list_supported_languages(), *_MODELS])
        if lang not in languages:
            raise WsdError(
                f"The light lemmatizer has no language {lang!r}. It has {', '.join(languages)}. "
                "For another, name a spaCy pipeline that sets lemmas with --pipeline."
            )

    def annotate(self, docs: list[Doc]) -> None:
        if not (docs := [doc for doc in docs if len(doc)]):
            return
        bounds, (words, sentence_starts, given) = self.read(docs, SENT_START, LEMMA)
        if self.respells:
            words = respell(docs, bounds, words, sentence_starts == 1, self.look_up)
        if not given.all():
            stamp(filterfalse(is_lemmatized, docs) if given.any() else docs, self.signature)
            lemmas = np.where(given, given, self.look_up(self.lemmatize, words))
            self.write(docs, bounds, LEMMA, lemmas)

    def lemmatize(self, text: str) -> str:
        word = normalise(text)
        if (self.respells or self.lang == "hr") and (stem := _CASE_ENDING.sub("", word)) != word:
            return stem
        if len(word) > _LONGEST_WORD or not word.replace("-", "").isalpha():
            return word or text
        return self._lemmagen.lemmatize(word) or word

    def spell(self, lemma: str) -> str:
        """Return a normalised word or phrase as this component's lemmas have it."""
        return " ".join(map(standard_spelling, lemma.split())) if self.respells else lemma

    def missed_forms(self, targets: Collection[str]) -> Iterator[tuple[str, str, str]]:
        """Yield (form, its lemma here, target) for the targets' forms that get another lemma."""
        for target in targets:
            for form in possible_forms(target, self.lang, self.lemmatize):
                if (lemma := normalise(self.lemmatize(form))) != target:
                    yield form, lemma, target

    def restored_forms(self, target: str) -> Iterator[tuple[str, str]]:
        """Yield the target's forms that text with no diacritics gives another lemma, and that."""
        if not self.respells:
            return
        listed = listed_lemmas(self.lang)
        for form in (target, *self.readings.forms.get(target, ())):
            word, odds = common_spelling(form)
            if word != form and odds < RIVAL:
                yield form, self.lemmatize(word)
            # A short text may have no other sign of lacking them.
            for plain in ways_to_type(form):
                if plain not in listed and (lemma := self.lemmatize(plain)) not in listed:
                    yield plain, lemma

    @property
    def readings(self) -> Readings:
        return _readings(self.lang)

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        (path := Path(path)).mkdir(exist_ok=True)
        srsly.write_json(path / "cfg", {"respells": self.respells})
        super().to_disk(path)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> LightLemmatizer:
        # A model of format 1 has no such file, and knows words only as they were typed.
        self.respells = (file := Path(path, "cfg")).exists() and srsly.read_json(file)["respells"]
        return self

    @cached_property
    def _lemmagen(self) -> Any:
        from lemmagen3 import Lemmatizer

        return Lemmatizer(_MODELS.get(self.lang, self.lang))

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.vocab, self.lang, self.respells)


@cache
def _readings(lang: str) -> Readings:
    stop_words = language_stop_words(lang, get_lang_class(lang).Defaults.stop_words)
    return Readings(lang, LightLemmatizer(Vocab(), lang).lemmatize, set(stop_words))
