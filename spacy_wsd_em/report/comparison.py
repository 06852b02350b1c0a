"""Rank words by how much their use differs between groups of documents."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike

import numpy as np
from spacy.language import Language

from ..arrays import Array, groups
from ..corpus.reading import Item, read_items
from ..corpus.records import ReadOptions
from ..errors import WsdError
from ..notes import Notes
from ..pipeline.component import find_tagger
from ..text import normalise
from ..training.sources import Source, items_of
from ..training.workers import Workers
from .batching import Pipeline
from .context_vectors import measure
from .contrasting import contrast_words
from .export import Row
from .groups import Grouping, places_in_order
from .sampled import Sample, draw_sample


@dataclass(frozen=True)
class Choices:
    """How to compare. docs/comparing.md explains each."""

    words: Sequence[str] = ()
    ordered: bool | None = None
    sample: int = 200
    min_count: int = 5
    light: bool = False


def compare(
    nlp: Language,
    corpus: Source,
    by: str,
    *,
    groups: Mapping[str, str | Sequence[str]] | None = None,
    document: str | None = None,
    words: str | Iterable[str] | None = None,
    ordered: bool | None = None,
    sample: int = Choices.sample,
    min_count: int = Choices.min_count,
    light: bool = False,
    name: str | None = None,
    encoding: str = "utf-8",
    columns: str | None = None,
    processes: int | None = None,
    scheduler: str | None = None,
    work_dir: str | PathLike[str] | None = None,
    progress: bool = True,
) -> list[Row]:
    """Return a row for each word, the most changed first. docs/comparing.md lists the keys.

    `corpus` is a path, or an iterable of `Path`s and of `Doc`s that have `user_data["meta"]`.
    """
    pipeline = Pipeline.of(nlp, find_tagger(nlp, name))
    items = read_items(items_of(corpus), options := ReadOptions(encoding, columns, group_by=by))
    named = {group: _listed(values) for group, values in (groups or {}).items()}
    choices = Choices(_listed(words), ordered, sample, min_count, light)
    with Workers(processes, scheduler, work_dir, progress=progress) as workers:
        rows = ranked_words(pipeline, items, Grouping(by, named, document), choices, workers)
    options.notes.log()
    return rows


def ranked_words(
    pipeline: Pipeline,
    items: Iterable[Item],
    grouping: Grouping,
    choices: Choices,
    workers: Workers,
) -> list[Row]:
    """Return the rows of `compare`."""
    if not 1 <= choices.min_count <= choices.sample:
        raise WsdError(
            f"The least count is {choices.min_count}. "
            f"It must be from 1 to the size of the sample, {choices.sample}."
        )
    model = pipeline.tagger.senses
    wanted = np.full(len(model.words), not choices.words)
    wanted[[model.index[model.word(normalise(word)).lemma] for word in choices.words]] = True
    sample = draw_sample(pipeline, items, grouping, wanted, choices.sample, workers)
    names = grouping.finish()
    if len(names) < 2:
        found = f"the only {grouping.field} is {names[0]}" if names else "there are none"
        raise WsdError(f"A comparison needs two groups of documents, and {found}.")
    places = places_in_order(names, choices.ordered, listed=bool(grouping.named))
    grouping.warn_of_single_documents("so a difference from it can hardly be significant")
    sample.renumber([grouping.numbers[name] for name in names])
    # Words that cannot be compared are not worth encoding.
    sample.rows = sample.rows[_is_comparable(sample.rows, choices.min_count)]
    evidence = measure(model, pipeline.vocab, sample, workers, light=choices.light)
    kept = np.flatnonzero(~evidence.is_rejected)
    kept = kept[_is_comparable(sample.rows[kept], choices.min_count)]
    words = {word: kept[rows] for word, rows in groups(sample.rows["word"][kept])}
    seen = wanted.nonzero()[0] if choices.words else [word for word, _ in sample.occurrences]
    _explain_left_out([model.words[n].lemma for n in set(seen) - set(words)], words, choices)
    rows, shown = contrast_words(model, sample, evidence, words, names, places, workers)
    _cite(rows, shown, sample)
    return sorted(rows, key=lambda row: (-row["change"], row["q"], row["word"]))


def _cite(rows: list[Row], shown: list[Array], sample: Sample) -> None:
    """Give the examples their text, for all words at once, since it is on disk."""
    cited = iter(sample.cited(np.concatenate(shown)))
    for row in rows:
        distinct: dict[object, Row] = {}
        for example, (line, source) in zip(row["examples"], cited, strict=False):
            example |= line._asdict() | {"document": source}
            distinct.setdefault((example["group"], line.text), example)
        row["examples"] = list(distinct.values())


def _is_comparable(rows: Array, min_count: int) -> Array:
    """Return whether each row's word has enough occurrences outside its largest group."""
    result = np.zeros(len(rows), bool)
    for _, own in groups(rows["word"]):
        result[own] = len(own) - np.bincount(rows["group"][own]).max() >= min_count
    return result


def _explain_left_out(lemmas: list[str], compared: dict[int, Array], choices: Choices) -> None:
    need = f"{choices.min_count} occurrences outside the group where it has the most"
    if not compared:
        raise WsdError(f"No word can be compared: a word needs {need}. See --min-count.")
    (notes := Notes()).add(f"words left out: each needs {need}", *sorted(lemmas), count=len(lemmas))
    notes.log()


def _listed(values: str | Iterable[str] | None) -> list[str]:
    return [values] if isinstance(values, str) else list(map(str, values or ()))
