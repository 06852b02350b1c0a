"""Lemmas, tags and morphology from classla, over spaCy's own tokens."""

import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import srsly
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token
from spacy.vocab import Vocab

from ..context.batch import batches
from ..corpus.files import as_path
from ..corpus.reading import is_lemmatized
from ..errors import WsdError, cause_of, missing_extra
from ..gpu import GPU_ERRORS, is_gpu_available, is_gpu_requested, warn_cpu_fallback
from ..morphology.lists import SHTOKAVIAN
from ..morphology.paradigms import any_forms
from ..text import compose, normalise, to_latin, transliterate_cased
from .declaring import add_requirement
from .light_lemmatizer import LightLemmatizer
from .provenance import stamp
from .respelling import set_latin_norms

PROCESSORS = "tokenize,pos,lemma"
# The languages for which classla publishes models of each type
PUBLISHED_LANGUAGES = {
    "standard": ("bg", "hr", "mk", "sl", "sr"),
    "nonstandard": ("hr", "sl", "sr"),
    "web": ("hr", "sl", "sr"),
    "spoken": ("sl",),
    "standard_jos": ("sl",),
}
TYPES = tuple(PUBLISHED_LANGUAGES)
FALLBACK_LANGUAGES = {"bs": "hr"}  # used unless resources.json lists the language itself
# classla pads a batch to its longest token and sentence, at a great cost in memory.
MAX_TOKEN, MAX_SENTENCE = 50, 200
_BLANK = re.compile(r"\s+")


class ClasslaLemmatizer:
    """Sets the lemmas and tags that are not set yet. A document with all its lemmas is left alone.

    With `words`, classla runs only on the sentences that may hold one of them. The other
    sentences get light lemmas and no tags.
    """

    extras = ("classla",)

    def __init__(
        self,
        vocab: Vocab,
        lang: str,
        type: str,
        dir: str | None,
        use_gpu: bool,
        words: list[str] | None,
    ) -> None:
        if type not in TYPES:
            raise WsdError(f"classla has no type {type!r}. Use one of {', '.join(TYPES)}.")
        self.vocab, self.lang, self.type, self.dir = vocab, lang, type, dir
        # The process's request is read here, so that it is pickled for a cluster's workers.
        self.use_gpu, self.words = use_gpu or is_gpu_requested(), words
        self.transliterates = lang in SHTOKAVIAN
        self.signature = f"classla_lemmatizer ({lang}, {type})"
        self._home_process = os.getpid()

    def __call__(self, doc: Doc) -> Doc:
        self.annotate([doc])
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batches(docs, batch_size, 50_000 if self.words else 10_000):
            self.annotate(batch)
            yield from batch

    def spell(self, lemma: str) -> str:
        """Return a normalised word or phrase in the script of this component's lemmas."""
        return to_latin(lemma) if self.transliterates else lemma

    def set_norms(self, doc: Doc) -> Doc:
        """Give the Serbian Cyrillic tokens of `doc` Latin norms, and return `doc`."""
        if self.transliterates:
            set_latin_norms(doc)
        return doc

    def annotate(self, docs: list[Doc]) -> None:
        for doc in docs:
            self.set_norms(doc)
        docs = [doc for doc in docs if not doc.has_annotation("LEMMA", require_complete=True)]
        ours = [doc for doc in docs if not is_lemmatized(doc)]
        sentences = [sentence for doc in docs for sentence in self._sentences(doc)]
        if sentences:
            texts = [[self._transliterate_text(token.text) for token in s] for s in sentences]
            tagged = self._run([list(map(_for_classla, s)) for s in texts])
            for sentence, forms, words in zip(sentences, texts, tagged, strict=True):
                for token, form, word in zip(sentence, forms, words, strict=True):
                    _fill(token, form, word)
        if self.words:
            self._light.annotate(docs)
        for doc in docs if not self.words else ():
            for token in doc:
                if not token.lemma:
                    token.lemma_, token.pos_ = token.text, "SPACE"
        stamp(ours, self.signature)

    @cached_property
    def runs_on_gpu(self) -> bool:
        """True if a GPU is requested and available, and has not failed."""
        return (self.use_gpu or is_gpu_requested()) and is_gpu_available()

    def to_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> None:
        (path := Path(path)).mkdir(exist_ok=True)
        srsly.write_json(path / "cfg", {"transliterates": self.transliterates})
        add_requirement(path, self.extras)

    def from_disk(self, path: Path, *, exclude: Iterable[str] = ()) -> ClasslaLemmatizer:
        # A model of release 0.2.0 or earlier has no such file, and knows Cyrillic words as such.
        file = Path(path, "cfg")
        self.transliterates = file.exists() and srsly.read_json(file)["transliterates"]
        return self

    def _transliterate_text(self, text: str) -> str:
        """Return `text` in the script of classla's models for `lang`."""
        return transliterate_cased(text) if self.transliterates else text

    def _sentences(self, doc: Doc) -> Iterator[list[Token]]:
        for span in doc.sents if doc.has_annotation("SENT_START") else [doc[:]]:
            if self.words and not any(self._may_be_target(token.text) for token in span):
                continue
            tokens = [token for token in span if _for_classla(token.text)]
            for start in range(0, len(tokens), MAX_SENTENCE):
                yield tokens[start : start + MAX_SENTENCE]

    def _run(self, sentences: list[list[str]]) -> list[list[Any]]:
        if self.runs_on_gpu:
            try:
                return self._run_pipeline(sentences)
            except GPU_ERRORS as error:
                warn_cpu_fallback("classla", error)
            self.runs_on_gpu = False
            vars(self).pop("_pipeline", None)
        return self._run_pipeline(sentences)

    def _run_pipeline(self, sentences: list[list[str]]) -> list[list[Any]]:
        pipeline = self._pipeline
        import torch

        if os.getpid() != self._home_process:
            torch.set_num_threads(1)  # a forked thread pool hangs, and the cores are taken anyway
        with torch.inference_mode():
            return [sentence.words for sentence in pipeline(sentences).sentences]

    @cached_property
    def _pipeline(self) -> Any:
        classla = _import_classla()
        from classla.resources.common import DEFAULT_MODEL_DIR

        folder = as_path(self.dir or os.environ.get("CLASSLA_RESOURCES_DIR", DEFAULT_MODEL_DIR))
        kind = "default" if self.type == "standard" else self.type
        lang = self.lang
        logger = logging.getLogger("classla")
        previous_level = logger.level
        try:
            index = folder / "resources.json"
            resources = json.loads(index.read_bytes()) if index.exists() else {}
            if lang not in resources:
                lang = FALLBACK_LANGUAGES.get(lang, lang)
            if _has_models(resources, folder, lang, kind):
                return classla.Pipeline(
                    lang,
                    dir=str(folder),
                    type=kind,
                    processors=PROCESSORS,
                    tokenize_pretokenized=True,
                    use_gpu=self.runs_on_gpu,
                    logging_level="ERROR",
                )
        except Exception as error:  # classla raises a bare Exception, among others
            if self.runs_on_gpu and isinstance(error, GPU_ERRORS):
                raise  # `_run` retries on the CPU
            cause = f"{type(error).__name__}: {cause_of(error)}"
            raise WsdError(
                f"classla's {self.type} models for {lang!r} in {folder} do not load ({cause})."
            ) from error
        finally:
            logger.setLevel(previous_level)
        message = f"classla's {self.type} models for {lang!r} are missing from {folder}"
        if lang not in PUBLISHED_LANGUAGES[self.type]:
            raise WsdError(
                f"{message}, and classla publishes this type only for "
                f"{', '.join(PUBLISHED_LANGUAGES[self.type])}. Use another type or lemmatizer."
            )
        raise WsdError(
            f'{message}. Get them with: python -c "import classla; '
            f"classla.download('{lang}', dir=r'{folder}', type='{kind}', "
            f"processors='{PROCESSORS}')\""
        )

    @cached_property
    def _light(self) -> LightLemmatizer:
        return LightLemmatizer(self.vocab, self.lang)

    @cached_property
    def _may_be_target(self) -> Callable[[str], bool]:
        words = {
            word for target in self.words or () for word in self.spell(normalise(target)).split()
        }
        targets = words | set(map(self._light.lemmatize, words))
        forms = {form for form, _, _ in self._light.missed_forms(targets)}
        forms |= {form for target in targets for form in any_forms(target)}

        @lru_cache(2**18)
        def is_candidate(text: str) -> bool:
            form = self.spell(normalise(text))
            return form in forms or self._light.lemmatize(form) in targets

        return is_candidate

    def __getstate__(self) -> dict[str, Any]:
        loaded = ("_pipeline", "runs_on_gpu", "_light", "_may_be_target")
        return {name: value for name, value in vars(self).items() if name not in loaded}


def _import_classla() -> Any:
    try:
        import classla
    except ImportError as error:
        raise missing_extra("classla_lemmatizer", "classla", error) from None
    return classla


def _has_models(resources: dict[str, Any], folder: Path, lang: str, kind: str) -> bool:
    """Return whether every model's file is there. classla would do without an unlisted one."""
    from classla.resources import common

    if lang not in resources:
        return False
    common.set_logging_level("ERROR", None)
    wanted = dict.fromkeys(PROCESSORS.split(","), kind)
    listed = common.maintain_processor_list(resources, lang, None, wanted)
    listed = common.add_dependencies(resources, lang, listed)
    config = common.build_default_config(resources, lang, str(folder), listed)
    files = (path for key, path in config.items() if key.endswith("_path"))
    return len(listed) == len(wanted) and all(map(os.path.exists, files))


def _fill(token: Token, form: str, word: Any) -> None:
    """Give the token whatever it lacks of classla's word. `form` is its transliterated text."""
    if not token.lemma:
        token.lemma_ = word.lemma if len(form) <= MAX_TOKEN and word.lemma else form
    token.pos_ = token.pos_ or (word.upos if word.upos in IDS else "X")
    token.tag_ = token.tag_ or word.xpos or ""
    if not token.has_morph():  # type: ignore[attr-defined]
        token.set_morph(word.feats or "")  # type: ignore[attr-defined]


def _for_classla(text: str) -> str:
    return _BLANK.sub("", compose(text))[:MAX_TOKEN]
