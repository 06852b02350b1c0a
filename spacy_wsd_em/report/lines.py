"""Concordance lines with their senses, from a workbench."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from ..arrays import Array, in_runs
from ..corpus.steps import line_id
from ..model.inventory import REJECTED, SenseLine, Word
from ..model.sense_model import SenseModel
from ..pipeline.folders import Opened
from ..training.fit.contexts import Loader, Stored
from ..workbench.decisions import DecidedLines, LineLabel
from ..workbench.schema import TEXT
from ..workbench.store import Workbench

Lines = dict[str, list[SenseLine]]

# A page stays quick to open with this many lines, though no word gets under the second number.
PAGE_LINES, LEAST_PER_WORD = 150_000, 20
LINES_OF_EACH_SENSE = 4  # that are shown however rare the sense is
_BUILT_AT_ONCE = 20_000  # lines


def stored_lines(opened: Opened, words: Sequence[Word]) -> Lines:
    """Return some of each word's lines from the workbench: at most `examples`."""
    model, bench = opened.tagger.senses, opened.bench
    size = lines_per_word(model.settings.examples, len(words))
    if bench is None:
        old = model.format_1_lines
        return {word.lemma: old.of(word)[:size] if old else [] for word in words}
    load = Loader(bench.sentences, model.settings, model.lexicon, opened.nlp.vocab)
    lines: Lines = {word.lemma: [] for word in words}
    decided = DecidedLines(model.decided)
    chosen = (
        (w, _choose(bench.occurrences(w.lemma), model.index[w.lemma], decided, size)) for w in words
    )
    for run in in_runs((c for c in chosen if len(c[1])), lambda c: len(c[1]), _BUILT_AT_ONCE):
        stored = load(np.concatenate([rows for _, rows in run]))
        numbers = np.repeat([model.index[w.lemma] for w, _ in run], [len(x) for _, x in run])
        for number, line in _tag_stored(stored, numbers, model, decided, bench):
            lines[model.words[number].lemma].append(line)
    return lines


def decided_records(bench: Workbench) -> Iterator[dict[str, Any]]:
    """Yield each decided line whose text the workbench has, in the shape of JSONL labels.

    A rejection or a star is no label, so it is a step, as in the page's file.
    """
    words, lineage = bench.words(), bench.pairing.origin
    for kind, marks in (("label", bench.log.labels()), ("star", bench.log.stars())):
        for lemma in filter({mark.word for mark in marks.values()}.__contains__, words):
            rows = bench.occurrences(lemma)
            found = map(marks.get, rows["context"].tolist())
            rows = rows[[bool(mark and mark.word == lemma) for mark in found]]
            columns = bench.sentences.lines(rows), bench.sentences.documents(rows)
            for context, line, document in zip(rows["context"].tolist(), *columns, strict=True):
                mark, span = marks[context], {"start": line.start, "end": line.end, "lemma": lemma}
                record = {"id": document.name, "meta": json.loads(document.meta), "text": line.text}
                if mark.sense == REJECTED:
                    record["step"] = _as_step("star" if kind == "star" else "reject", mark)
                else:
                    span["label"] = words[lemma].with_id(mark.sense).name
                yield record | {"spans": [span], "lineage": lineage}


def lines_per_word(wanted: int, words: int) -> int:
    return min(wanted, max(LEAST_PER_WORD, PAGE_LINES // words))


def choose_rows(senses: Array, wanted: Array, size: int) -> Array:
    """Return `size` rows: a few of each sense, then the `wanted` ones, then the first."""
    places = np.zeros(len(senses))
    for sense in np.unique(senses):
        places[senses == sense] = np.arange((senses == sense).sum())
    return np.lexsort((~wanted, np.minimum(places, LINES_OF_EACH_SENSE)))[:size]


def _as_step(action: str, mark: LineLabel) -> dict[str, Any]:
    id = line_id(mark.context, mark.form)
    step = {"key": f"{action} {id} {mark.reason}", "word": mark.word, "action": action}
    return step | {"value": mark.reason, "lines": [{"id": id}]}


def _choose(rows: Array, word: int, decided: DecidedLines, size: int) -> Array:
    rows = rows[rows["source"] == TEXT]
    labels = decided.columns(rows["context"], word)
    columns = np.where(labels < 0, rows["anchor"], labels)
    return rows[np.sort(choose_rows(columns, labels >= 0, size))]


def _tag_stored(
    stored: Stored, words: Array, model: SenseModel, decided: DecidedLines, bench: Workbench
) -> Iterator[tuple[int, SenseLine]]:
    """Yield the word and the line of each stored occurrence of `words` that is not rejected."""
    occurrences = stored.occurrences(training=False)
    columns = decided.columns(stored.rows["context"], words)
    scores, evidence = model.classifiers.score(words, stored.contexts(occurrences))
    pos = stored.excerpt.tokens.pos_of(occurrences.spans)
    kept = ~model.rejected(words, scores, columns)
    senses, probabilities = model.posterior(words, pos, scores, evidence, columns).best()
    rows, known = stored.rows[kept], model.senses
    lines, documents = bench.sentences.lines(rows), bench.sentences.documents(rows)
    tags = (x[kept].tolist() for x in (words, senses, probabilities.round(4), columns >= 0))
    for line, document, word, sense, prob, is_label in zip(lines, documents, *tags, strict=True):
        text, start, end = line
        yield word, SenseLine(text, start, end, document.name, known[sense].id, prob, is_label)
