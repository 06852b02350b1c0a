"""The `wsd_em` component."""

import io
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Token
from spacy.training import Example

from ..atomic import replacing
from ..context.batch import batches
from ..context.tokens import word_keys
from ..context.views import costly_views
from ..corpus.files import as_path
from ..errors import WsdError
from ..model.sense_model import SenseModel
from ..model.storage import read_model, write_model
from ..settings import Settings, read_settings
from .declaring import add_requirement, add_score_weights
from .extensions import clear_extensions, get_offsets, set_offsets, write_extensions
from .model_directory import MODEL_FILE, get_workbench_paths, list_components, list_taggers
from .predictor import Predictions, Predictor
from .provenance import check_provenance, warn_if_stale

if TYPE_CHECKING:
    from ..training.changes import Changes
    from ..workbench.store import Workbench

BATCH_DOCS, BATCH_TOKENS = 1000, 150_000  # enough to repay a batch's fixed cost
# The endings of the extensions' names, and their values on a token with no sense
_DEFAULTS = {
    "": None,
    "_prob": None,
    "_evidence": None,
    "_id": "",
    "_gloss": "",
    "_ili": "",
    "_phrase": None,
}


class SenseTagger(Pipe):
    """Writes `token._.sense`, and beside it `sense_prob`, `sense_id` and the rest."""

    def __init__(
        self, nlp: Language | None, name: str, settings: Settings, scorer: Callable[..., Any] | None
    ) -> None:
        self.name, self.settings, self.scorer = name, settings, scorer
        self.outcome: Changes | None = None  # of the last training in this process
        self._senses: SenseModel | None = None
        self._predictor: Predictor | None = None
        # Where a retraining finds the model's contexts: in the workbench of the last training, in
        # the file that it named, or beside the component's folder
        self.workbench: Workbench | None = None
        self.workbench_file: Path | None = None
        self.saves_workbench = False  # retrained in memory, so `to_disk` saves that too
        self.loaded_from: Path | None = None
        self.earlier_ids: set[str] = set()  # of the models that it loaded or saved
        self._nlp: Callable[[], Language | None] = weakref.ref(nlp) if nlp else lambda: None

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        if any((Token.get_extension(settings.attr) or [None])[1:3]):  # a method or a getter
            raise WsdError(
                f"token._.{settings.attr} is computed by other code, which would hide the senses. "
                "Set another attr."
            )
        self._settings = settings
        self.attributes = [settings.attr + ending for ending in _DEFAULTS]
        if not Token.has_extension(name := f"{settings.attr}_phrase"):
            getter, setter = partial(get_offsets, name), partial(set_offsets, name)
            Token.set_extension(name, getter=getter, setter=setter)
        for attribute, default in zip(self.attributes, _DEFAULTS.values(), strict=True):
            if not Token.has_extension(attribute):
                Token.set_extension(attribute, default=default)

    @property
    def senses(self) -> SenseModel:
        """The trained model. It is not named `model`, which spaCy takes for a neural network."""
        if self._senses is None:
            raise WsdError(
                f"The component {self.name!r} is not trained. Call "
                "spacy_wsd_em.train(docs, nlp=nlp), or load a pipeline that `wsd-em train` wrote."
            )
        return self._senses

    @senses.setter
    def senses(self, model: SenseModel | None) -> None:
        self._senses, self._predictor = model, None

    @property
    def is_trained(self) -> bool:
        return self._senses is not None

    @property
    def default_workbench_path(self) -> Path | None:
        """Where the workbench would be beside the directory that the component was loaded from."""
        if self.loaded_from is None:
            return None
        return get_workbench_paths(self.loaded_from.parent).get(self.loaded_from.name)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._senses.layout.names)) if self._senses else ()

    @property
    def hide_labels(self) -> bool:
        return len(self.labels) > 1000  # so that meta.json stays small

    @property
    def extras(self) -> list[str]:
        """Those of this package that tagging needs."""
        return ["encoder"] if self._senses and costly_views(self._senses.settings) else []

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = BATCH_DOCS) -> Iterator[Doc]:
        for docs in batches(stream, batch_size, BATCH_TOKENS):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def set_min_prob(self, min_prob: float | None) -> None:
        """Change the setting `min_prob`, unless the value is None."""
        if min_prob is not None:
            self.settings = read_settings(asdict(self.settings) | {"min_prob": min_prob})

    def predictor(self, doc: Doc) -> Predictor:
        if self._predictor is None or self._predictor.vocab is not doc.vocab:
            check_provenance(self.senses.lexicon, doc, self._nlp())
            warn_if_stale(self.senses, self.default_workbench_path)
            self._predictor = Predictor(self.senses, doc.vocab)
        return self._predictor

    def predict(self, docs: Sequence[Doc], *, whole: bool = False) -> Predictions:
        """Return every occurrence's probabilities. The documents must share a vocabulary.

        With `whole`, the result's batch also has the text that is far from any target.
        """
        predictor, pooled = self.predictor(docs[0]), self.settings.one_sense_per_document
        return predictor(predictor.batch(docs, whole=whole), one_sense_per_document=pooled)

    def decide(self, predictions: Predictions) -> tuple[np.ndarray, np.ndarray]:
        """Return each occurrence's index in `senses.senses`, or -1, and its probability."""
        senses, probabilities = predictions.posterior.best()
        return np.where(probabilities >= self.settings.min_prob, senses, -1), probabilities

    def set_annotations(self, docs: Sequence[Doc], predictions: Predictions) -> None:
        clear_extensions(docs, self.attributes)
        if not len(predictions):
            return
        rows, numbers, indices = predictions.tokens
        senses, probabilities = (column[rows] for column in self.decide(predictions))
        attr, layout, unsure = self.settings.attr, self.senses.layout, senses < 0
        columns = {
            f"{attr}_prob": probabilities,
            f"{attr}_evidence": predictions.posterior.evidence[rows],
        }
        for ending, texts in layout.texts.items():
            columns[attr + ending] = chosen = texts[senses]
            chosen[unsure] = _DEFAULTS[ending]
        write_extensions(docs, numbers, indices, columns)
        if len(rows) > len(predictions):
            self._mark_phrases(docs, predictions)

    def _mark_phrases(self, docs: Sequence[Doc], predictions: Predictions) -> None:
        """Give each word of a phrase the character offsets of the whole."""
        starts, ends = predictions.places[1], predictions.ends
        is_phrase = (ends > starts + 1)[predictions.tokens[0]]
        for row, number, i in np.transpose(predictions.tokens)[is_phrase].tolist():
            span = docs[number][starts[row] : ends[row]]
            span.doc[i]._.set(f"{self.settings.attr}_phrase", (span.start_char, span.end_char))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return self.scorer(examples, tagger=self) if self.scorer else {}

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        corpus: str | list[str] | None = None,
        labels: str | list[str] | None = None,
        background: str | list[str] | None = None,
        dictionary: str | None = None,
        wordnet: str | list[str] | None = None,
        encoding: str = "utf-8",
        dictionary_encoding: str = "utf-8",
        columns: str | None = None,
        processes: int | None = None,
        scheduler: str | None = None,
        work_dir: str | None = None,
        workbench: str | None = None,
    ) -> None:
        """Train on the files named here or, if there are none, on spaCy's examples."""
        from ..training.encoding import resumable
        from ..training.sources import Resources, Sources
        from .examples import docs_to_train_on
        from .learning import learn
        from .workbenches import training_workbench

        nlp = nlp or self._nlp()
        assert nlp is not None
        files = _paths(corpus), _paths(labels), _paths(background)
        sources = Sources(*files, dictionary, encoding, dictionary_encoding, columns)
        sources.wordnet = wordnet
        if corpus is None and labels is None:
            sources.mixed = docs_to_train_on(get_examples, nlp)
        file = as_path(workbench) if workbench else None
        with resumable(file) as kept, training_workbench(nlp, self, file, retrain=False) as bench:
            resources = Resources(processes, scheduler, work_dir, checkpoints=kept)
            self.outcome = learn(nlp, self, bench, sources, {}, resources, frozen_too=True)
        self.outcome.log_remarks()

    def take_model(self, nlp: Language, model: SenseModel) -> None:
        """Use a model that was just trained, and record its settings in the pipeline."""
        from .publishing import ensure_serializer

        ensure_serializer(nlp)  # a sourced component was made in another pipeline
        earlier = {"sense", self.settings.attr}
        self.senses, self.settings, self._nlp = model, model.settings, weakref.ref(nlp)
        nlp.get_pipe_config(self.name).update(asdict(self.settings))
        in_use = {tagger.settings.attr for tagger in taggers_of(nlp).values()}
        add_score_weights(nlp, self.settings.attr, replaced=sorted(earlier - in_use))

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        write_model(self._senses, stream := io.BytesIO())
        return stream.getvalue()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> SenseTagger:
        self._load(read_model(io.BytesIO(data), "The sense model", word_keys), None)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        """Save the component. spaCy calls this in a pipeline that has no `Serializer`."""
        from .saving import saving_components

        path = as_path(path)
        directory, components = path.parent, list_components(path.parent)
        if path.name not in components:
            return self.write_file(path / MODEL_FILE)
        names = [name for name in components if name in (path.name, *list_taggers(directory))]
        paths = get_workbench_paths(directory, names)
        with saving_components(directory, {path.name: self}, paths) as draft:
            self.write_file(draft / path.name / MODEL_FILE)
        add_requirement(path, self.extras)

    def write_file(self, file: Path) -> None:
        with replacing(file) as draft, draft.open("wb") as stream:
            write_model(self._senses, stream)
        if self._senses:
            self.earlier_ids.add(self._senses.id)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> SenseTagger:
        self._load(read_model_file(as_path(path) / MODEL_FILE), as_path(path).resolve())
        return self

    def _load(self, model: SenseModel | None, folder: Path | None) -> None:
        self.senses, self.loaded_from = model, folder
        self.workbench = self.workbench_file = None
        self.saves_workbench = False
        self.earlier_ids = {model.id} if model and folder else set()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (self.name, self.settings, self.scorer, self.to_bytes())


def _paths(value: str | list[str] | None) -> list[Path] | str | None:
    return [Path(path) for path in value] if isinstance(value, list) else value


def _restore(name: str, settings: Settings, scorer: Any, data: bytes) -> SenseTagger:
    return SenseTagger(None, name, settings, scorer).from_bytes(data)


def read_model_file(file: Path) -> SenseModel | None:
    if not file.is_file():
        raise WsdError(f"{file} is missing. Copy the whole model folder again, or retrain.")
    with file.open("rb") as stream:
        return read_model(stream, str(file), word_keys)


def taggers_of(nlp: Language) -> dict[str, SenseTagger]:
    return {name: pipe for name, pipe in nlp.components if isinstance(pipe, SenseTagger)}


def find_tagger(nlp: Language, name: str | None = None) -> SenseTagger:
    """Return the `wsd_em` component with this name, or the only one."""
    taggers = taggers_of(nlp)
    if name is None and len(taggers) == 1:
        return next(iter(taggers.values()))
    if (name or "wsd_em") in taggers:
        return taggers[name or "wsd_em"]
    if not taggers:
        raise WsdError("The pipeline has no wsd_em component. Make one with `wsd-em train`.")
    raise WsdError(f"Name the wsd_em component to use: {', '.join(taggers)}.")
