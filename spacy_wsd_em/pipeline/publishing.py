"""Save a pipeline so that it is safe to publish.

spaCy saves every string that a pipeline has read, and every path in its config, and a component has
no say in that. So a pipeline in which one of our components is made gets its own `to_disk` and
`to_bytes`. They call the methods that it had, and no class or other pipeline is changed.
"""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import srsly
from spacy.language import Language
from spacy.strings import StringStore
from thinc.api import Config

from ..atomic import updating
from ..corpus.files import as_path
from .component import taggers_of
from .declaring import add_requirement
from .model_directory import MODEL_FILE, get_workbench_paths

_REPLACED = ("config", "strings")  # of the parts that spaCy saves
# Our settings that name files or machines: under [initialize.components], and of the corpus reader
_SOURCES = "corpus labels background dictionary wordnet workbench scheduler work_dir".split()
_READER = "spacy_wsd_em.Corpus.v1"
_PATH_VARIABLE = re.compile(r"\$\{paths[.:](\w+)")


class Serializer:
    """The `to_disk` and `to_bytes` of one pipeline."""

    def __init__(self, nlp: Language) -> None:
        self.nlp = nlp
        self._overrides = {name: vars(nlp).get(name) for name in ("to_disk", "to_bytes")}

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the pipeline as `Language.to_disk` does, without its texts' strings or paths."""
        from .saving import saving_components

        exclude, directory, taggers = list(exclude), as_path(path), taggers_of(self.nlp)
        if not taggers:
            return self._call_original("to_disk", path, exclude=exclude)
        paths = get_workbench_paths(directory, list(taggers))
        saved = {name: tagger for name, tagger in taggers.items() if name not in exclude}
        with saving_components(directory, saved, paths) if saved else updating(directory) as draft:
            self.write_files(draft, exclude)

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        """Serialize the pipeline as `Language.to_bytes` does, with the same omissions."""
        exclude = list(exclude)
        if not taggers_of(self.nlp):
            return self._call_original("to_bytes", exclude=exclude)
        parts = srsly.msgpack_loads(self._call_original("to_bytes", exclude=[*exclude, *_REPLACED]))
        if "config" not in exclude:
            parts["config.cfg"] = _get_public_config(self.nlp).to_bytes()
        if not {"vocab", "strings"} & set(exclude):
            strings = {"strings": _get_needed_strings(self.nlp).to_bytes()}  # type: ignore[attr-defined]
            parts["vocab"] = srsly.msgpack_dumps(srsly.msgpack_loads(parts["vocab"]) | strings)
        return srsly.msgpack_dumps(parts)

    def write_files(self, draft: Path, exclude: Iterable[str] = ()) -> None:
        """Write the pipeline into the new directory `draft`, and touch no workbench."""
        taggers = taggers_of(self.nlp)
        self._call_original("to_disk", draft, exclude=[*exclude, *_REPLACED, *taggers])
        for name in taggers.keys() - exclude:
            taggers[name].write_file(draft / name / MODEL_FILE)
            add_requirement(draft / name, taggers[name].extras)
        if "config" not in exclude:
            _get_public_config(self.nlp).to_disk(draft / "config.cfg")
        if not {"vocab", "strings"} & set(exclude):
            _get_needed_strings(self.nlp).to_disk(draft / "vocab" / "strings.json")

    def _call_original(self, name: str, *arguments: Any, exclude: list[str]) -> Any:
        method = self._overrides[name] or getattr(type(self.nlp), name).__get__(self.nlp)
        return method(*arguments, exclude=exclude)


def ensure_serializer(nlp: Language) -> Serializer:
    """Return the pipeline's `Serializer`. The first call installs it."""
    if "_wsd_em_serializer" not in (attributes := vars(nlp)):
        attributes["_wsd_em_serializer"] = serializer = Serializer(nlp)
        attributes.update(to_disk=serializer.to_disk, to_bytes=serializer.to_bytes)
    return attributes["_wsd_em_serializer"]


def _get_needed_strings(nlp: Language) -> StringStore:
    """Return the strings that the pipeline needs when it is loaded, and none from its texts."""
    strings, pipes = nlp.vocab.strings, [pipe for _, pipe in nlp.components]
    needed = {strings[key] for key in nlp.vocab.vectors.key2row if key in strings}
    for pipe in pipes:
        for name in ("labels", "label_data"):  # a trainable lemmatizer's rules are in the second
            needed.update(_iter_strings(getattr(pipe, name, None)))
    # spaCy's components and ours add any others themselves. Another package's may not.
    modules = {
        type(pipe).__module__.partition(".")[0] for pipe in pipes if hasattr(pipe, "to_disk")
    }
    if modules - {"spacy", "spacy_wsd_em"}:
        seen = {text for word in nlp.vocab for text in (word.orth_, word.lower_, word.norm_)}
        needed |= set(strings) - seen
    return StringStore(sorted(needed))


def _iter_strings(data: Any) -> Iterator[str]:
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list | tuple):
        for part in data.items() if isinstance(data, dict) else data:
            yield from _iter_strings(part)


def _get_public_config(nlp: Language) -> Config:
    """Return the config without the paths in our settings, or those in [paths] that are unused."""
    config = nlp.config.copy()
    initialize = config.get("initialize", {})
    other_components = dict(initialize.get("components", {}))
    for name, tagger in taggers_of(nlp).items():
        _clear_values(other_components.pop(name, {}), _SOURCES)
        if tagger.is_trained:  # the model has these by value
            settings = tagger.senses.settings
            config["components"][name].update(words=settings.words, stop_words=settings.stop_words)
    for corpus in config.get("corpora", {}).values():
        if corpus.get("@readers") == _READER:
            _clear_values(corpus, ["path"])
    needed = [config["nlp"], config["components"], {**initialize, "components": other_components}]
    for name in config.get("paths", {}).keys() - _PATH_VARIABLE.findall(str(needed)):
        config["paths"][name] = None
    return config


def _clear_values(section: dict[str, Any], keys: Iterable[str]) -> None:
    """Set these keys to None, except those that only refer to a variable."""
    for key in section.keys() & keys:
        if not re.fullmatch(r"\$\{[\w.:]+\}", str(section[key])):
            section[key] = None
