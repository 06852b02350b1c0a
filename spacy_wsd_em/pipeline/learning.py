"""Train a component: read the sources, collect them into a workbench, and fit what changed."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from typing import Any

import numpy as np
from spacy.language import Language

from ..context.views import VIEWS
from ..corpus.reading import Annotator
from ..corpus.word_lists import names_a_file, read_word_list
from ..errors import WsdError
from ..settings import TAGGING_SETTINGS, Settings, read_settings
from ..training.changes import Changes
from ..training.collect import collect
from ..training.collect.inputs import Inputs
from ..training.collect.lexicon import stop_list
from ..training.collect.storing import is_wider
from ..training.fit import fit
from ..training.phrase_lines import take_lines
from ..training.sources import Resources, Sources, nothing_to_learn
from ..workbench.phrase_steps import phrase_targets
from ..workbench.store import Workbench
from .component import SenseTagger

# The stored tokens and vectors, or the other words' weights, would not fit other values of these.
_FIXED = ("terms", "vectors", "dimensions", "encoder", "encoder_layers", "unseen")
# These choose what is collected or grouped, or act at tagging, so they call for no refit.
_NOT_OF_THE_FIT = (
    *TAGGING_SETTINGS,
    *"method seed words max_words min_count names granularity max_senses source new_senses".split(),
    *"hold_decisions stop_words max_contexts vector_tokens deduplicate examples".split(),
)


def learn(
    nlp: Language,
    tagger: SenseTagger,
    bench: Workbench,
    sources: Sources,
    values: Mapping[str, Any],
    resources: Resources,
    *,
    frozen_too: bool = False,
) -> Changes:
    """Train in the workbench, afresh if it is empty. `values` are the settings to change.

    `spacy train` disables frozen components, and `frozen_too` runs them all the same.
    """
    old, words = bench.settings if bench.head else None, set(bench.words())
    start = tagger.settings
    if old is not None:
        tagging = {name: getattr(start, name) for name in TAGGING_SETTINGS}
        start = replace(old, words=None, new_senses=False, **tagging)
    elif sources.is_empty:
        raise nothing_to_learn()
    settings = changed_settings(start, values, sources.encoding)
    if old is not None:
        _check_retraining(nlp, bench, old, settings, sources)

    annotator = Annotator.before(nlp, tagger, disabled_too=frozen_too)
    with Inputs(nlp, annotator, sources, resources) as inputs:
        inputs.read([settings], words)
        changes = collect(bench, inputs, settings)
        if old is not None:
            take_lines(bench, phrase_targets(bench) - words - bench.wordnet.lemmas(), changes)
        if old is not None and _changes_the_fit(old, settings):
            changes.required |= words
        elif settings.new_senses:
            changes.new_text |= words
        fit(bench, changes, nlp.vocab, inputs.workers)
    if old is not None and sources.background is not None:
        changes.notes.add("background not used: a retraining keeps its word vectors")
    return changes


def changed_settings(start: Settings, values: Mapping[str, Any], encoding: str) -> Settings:
    """Return the settings with `values` changed, and with word lists in place of their paths."""
    values = {k: str(v) if isinstance(v, PathLike) else v for k, v in values.items()}
    settings = read_settings(asdict(start) | values)
    if isinstance(settings.words, str) and names_a_file(settings.words):
        settings = replace(settings, words=read_word_list(settings.words, encoding))
    if isinstance(settings.stop_words, str):
        listed = read_word_list(settings.stop_words, encoding)
        # A config would take $ for a variable, and a symbol is never in a window anyway.
        settings = replace(settings, stop_words=[word for word in listed if "$" not in word])
    return settings


def with_method(values: Mapping[str, Any], sources: Sources, *, retrain: bool) -> dict[str, Any]:
    """Return `values` with the method that the sources call for, unless they name one."""
    if sources.corpus is None and retrain:
        return dict(values)
    return {"method": "bayes" if sources.corpus is None else "em", **values}


def _check_retraining(
    nlp: Language, bench: Workbench, old: Settings, new: Settings, sources: Sources
) -> None:
    fixed = [name for name in _FIXED if getattr(old, name) != getattr(new, name)]
    if new.stop_words != old.stop_words and not (
        isinstance(new.stop_words, list)
        and np.array_equal(stop_list(nlp, new, {}).keys, bench.get("stop_keys"))
    ):
        fixed.append("stop_words")
    if fixed:
        raise WsdError(f"{fixed[0]} cannot change in retraining. Train a new model.")
    if any(bool(view.weight(old)) != bool(view.weight(new)) for view in VIEWS if view.at_tagging):
        raise WsdError("Views cannot be turned on or off in retraining. Train a new model.")
    if sources.corpus is not None:
        return
    if not bench.sentences and any(word.contexts for word in bench.words().values()):
        raise WsdError(
            "The model has no contexts to retrain from: it came without its workbench, or was "
            "trained with examples = 0. Name the corpus too, or the workbench with --workbench."
        )
    if is_wider(new, old):
        raise WsdError(
            "The workbench stored too few sentences for this window. Name the corpus too."
        )


def _changes_the_fit(old: Settings, new: Settings) -> bool:
    return replace(new, **{name: getattr(old, name) for name in _NOT_OF_THE_FIT}) != old
