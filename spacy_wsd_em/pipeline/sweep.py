"""Try many settings on text that is read and lemmatized only once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..arrays import Array
from ..corpus.all_words import read_gold
from ..corpus.labels import labelled_words
from ..corpus.reading import Annotator, read_items
from ..corpus.records import ReadOptions
from ..errors import WsdError
from ..model.metrics import MEASURES
from ..notes import Notes
from ..settings import Settings
from ..training.collect import collect
from ..training.collect.holding_out import label_sentences
from ..training.collect.inputs import Inputs
from ..training.fit import fit
from ..training.sources import Resources, Source, Sources, items_of, nothing_to_learn
from ..workbench.store import Workbench
from .component import SenseTagger
from .learning import changed_settings
from .scorer import evaluate_docs


def sweep(
    nlp: Language,
    tagger: SenseTagger,
    values: Mapping[str, Any],
    grid: Mapping[str, Sequence[Any]],
    sources: Sources,
    resources: Resources,
    gold: Source = None,
    folds: int = 5,
) -> list[dict[str, Any]]:
    """Return scores for each combination in `grid`, against `gold` or by cross-validation.

    `values` are the settings that all combinations share.
    """
    if sources.is_empty:
        raise nothing_to_learn()
    if gold is None and (sources.labels is None or folds < 2):
        raise WsdError("A sweep needs --gold, or --labels and at least 2 folds.")
    changes = [dict(zip(grid, chosen, strict=True)) for chosen in product(*grid.values())]
    variants = [
        changed_settings(tagger.settings, {**values, **c}, sources.encoding) for c in changes
    ]
    sources.check()
    options = ReadOptions(sources.encoding, sources.columns, labels=True)
    annotator = Annotator.before(nlp, tagger)
    read = read_gold if gold else read_items
    docs = list(annotator(read(items_of(gold or sources.labels), options)))
    if not any(doc.spans.get("senses") for doc in docs):
        raise WsdError("There are no labels to score against.")
    results: list[list[dict[str, Any]]] = [[] for _ in variants]
    sources, folds = (sources, 1) if gold else (replace(sources, labels=docs), folds)
    with Inputs(nlp, annotator, sources, resources) as inputs:
        inputs.read(variants)
        with inputs.workers.bar("Sweeping", "models", folds * len(variants)) as bar:
            for _ in [None] if gold else _each_fold(docs, inputs, folds):
                for settings, scores in zip(variants, results, strict=True):
                    trial, notes = _trained(nlp, tagger.name, settings, inputs)
                    scores.append(_unseen(evaluate_docs(trial, docs).scores(), notes))
                    bar.update()
    options.notes.update(notes)
    options.notes.log()
    return [
        change
        | {
            name: float(np.mean([fold[name] for fold in scores]))
            for name in ("coverage", *MEASURES)
        }
        | {"baseline": float(np.mean([fold["baseline"]["accuracy"] for fold in scores]))}
        for change, scores in zip(changes, results, strict=True)
    ]


def _folds(inputs: Inputs, count: int) -> tuple[Array, Array]:
    """Return each label's sentence hash and fold.

    A document is in one fold, unless there are too few documents. So are a sentence's repeats.
    """
    hashes, documents = label_sentences(inputs.labels)
    _, firsts, sentences = np.unique(hashes, return_index=True, return_inverse=True)
    for units in (documents[firsts][sentences], sentences):
        distinct, unit_of = np.unique(units, return_inverse=True)
        if len(distinct) >= count:
            return hashes, (np.random.default_rng(0).permutation(len(distinct)) % count)[unit_of]
    raise WsdError(f"There are {len(firsts)} labelled sentences, too few for {count} folds.")


def _each_fold(docs: list[Doc], inputs: Inputs, count: int) -> Iterator[None]:
    """Yield for each fold, while `docs` have only its labels, and `inputs` none of its text."""
    hashes, fold_of = _folds(inputs, count)
    usable = [
        [x for x in doc.spans.get("senses", ()) if labelled_words(x, inputs.spooler.phrases)]
        for doc in docs
    ]
    for fold in range(count):
        is_chosen = iter(fold_of == fold)
        for doc, spans in zip(docs, usable, strict=True):
            doc.spans["senses"] = [span for span in spans if next(is_chosen)]
        with inputs.holding_out(hashes[fold_of == fold]):
            yield


def _trained(
    nlp: Language, name: str, settings: Settings, inputs: Inputs
) -> tuple[SenseTagger, Notes]:
    tagger = SenseTagger(nlp, name, settings, None)
    with (bench := Workbench.temporary()).transaction():
        fit(bench, changes := collect(bench, inputs, settings), nlp.vocab, inputs.workers)
        tagger.senses = bench.model()
    return tagger, changes.notes


def _unseen(scores: dict[str, Any], notes: Notes) -> dict[str, Any]:
    """Return the scores without the gold lines that were trained on, if that leaves any."""
    effect = "are not scored" if scores["unseen"] else "say nothing about new text"
    notes.add(f"gold lines are among the labels, so they {effect}", count=scores["trained_on"])
    return scores["unseen"] or scores
