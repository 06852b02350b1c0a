"""Training and evaluation in one call each."""

from os import PathLike
from pathlib import Path
from typing import Any

from spacy.language import Language

from .corpus.all_words import read_gold
from .corpus.files import as_path
from .corpus.reading import Annotator
from .corpus.records import ReadOptions
from .errors import WsdError
from .pipeline.assembly import ensure_tagger, from_config, has_tagger
from .pipeline.component import find_tagger
from .pipeline.format_1 import build_workbench
from .pipeline.learning import learn, with_method
from .pipeline.scorer import evaluate_docs
from .pipeline.workbenches import training_workbench
from .progress import counting_tokens
from .training.encoding import resumable
from .training.sources import Names, Resources, Source, Sources, items_of


def train(
    corpus: Source = None,
    *,
    labels: Source = None,
    dictionary: str | PathLike[str] | None = None,
    wordnet: Names = None,
    background: Source = None,
    nlp: Language | None = None,
    name: str | None = None,
    lang: str | None = None,
    config: str | Path | None = None,
    retrain: bool = False,
    workbench: str | PathLike[str] | None = None,
    encoding: str = "utf-8",
    dictionary_encoding: str = "utf-8",
    columns: str | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    work_dir: str | PathLike[str] | None = None,
    progress: bool = True,
    **settings: Any,
) -> Language:
    """Train a `wsd_em` component, and return its pipeline.

    A source is a path, or an iterable of `Doc`s, texts and `Path`s, which is read once. The
    component is trained inside `nlp`, and added to it if need be; without `nlp`, a new light
    pipeline is made. `retrain` goes on from the component's workbench, which is in memory unless
    `workbench` names a file. Any other argument is a setting.
    """
    if nlp is not None and (lang or config):
        raise WsdError("A pipeline has its own language and config. Give it or them, not both.")
    reading = encoding, dictionary_encoding, columns
    sources = Sources(corpus, labels, background, dictionary, *reading, wordnet=wordnet)
    if retrain or (config is None and not (nlp is not None and has_tagger(nlp, name))):
        settings = with_method(settings, sources, retrain=retrain)
    nlp = nlp or from_config(config or "light", lang or (None if config else sources.lang))
    tagger = find_tagger(nlp, name) if retrain else ensure_tagger(nlp, name)
    file = None if workbench is None else as_path(workbench)
    with resumable(file) as kept, training_workbench(nlp, tagger, file, retrain=retrain) as bench:
        resources = Resources(processes, scheduler, work_dir, progress, kept)
        tagger.outcome = learn(nlp, tagger, bench, sources, settings, resources)
    tagger.outcome.log_remarks()
    return nlp


def evaluate(
    nlp: Language,
    gold: Source,
    *,
    name: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Score the pipeline against labelled text. docs/commands.md lists the keys."""
    tagger, options = find_tagger(nlp, name), ReadOptions(encoding, columns, labels=True)
    docs = Annotator.before(nlp, tagger)(read_gold(items_of(gold), options))
    migrated = build_workbench(nlp, tagger)  # a format 1 model has its labels only as text
    labelled = migrated.log.labels() if migrated else ()
    evaluation = evaluate_docs(tagger, counting_tokens(docs, "Scoring", shown=progress), labelled)
    evaluation.notes.update(options.notes)
    evaluation.notes.log()
    if not evaluation.judged:
        raise WsdError("The gold text has no labels. Give spans in JSONL, or Sense= in CoNLL-U.")
    return evaluation.scores()
