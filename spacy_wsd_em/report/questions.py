"""Questions as records in the shape of labels, which lack only the label."""

import json
from collections.abc import Iterable, Iterator
from os import PathLike
from typing import Any

from spacy.language import Language

from ..corpus.files import as_path
from ..errors import WsdError
from ..pipeline.component import find_tagger
from ..pipeline.folders import Opened
from ..text import normalise
from ..training.asking import next_questions
from ..training.fit.contexts import Loader
from ..training.workers import Workers
from ..workbench.store import Workbench


def ask(
    nlp: Language,
    words: str | Iterable[str] | None = None,
    n: int = 10,
    *,
    name: str | None = None,
    workbench: str | PathLike[str] | None = None,
) -> list[dict[str, Any]]:
    """Return `n` questions for each of the `words`, or of all words, the best first.

    They come from the component's workbench. Give a question's span a "label", and it is one.
    """
    tagger = find_tagger(nlp, name)
    path, bench = tagger.workbench_file or tagger.default_workbench_path, tagger.workbench
    if workbench is not None:
        bench = Workbench.open(as_path(workbench))
    elif bench is None and path is not None and path.exists():
        bench = Workbench.open(path)
    if bench is not None:
        with bench.transaction(writing=False):
            bench.verify()
    words = [words] if isinstance(words, str) else list(words or ())
    with Workers(1, None, progress=False) as workers:
        return list(question_records(Opened(nlp, tagger, bench), words, n, workers))


def question_records(
    opened: Opened, words: list[str], count: int, workers: Workers
) -> Iterator[dict[str, Any]]:
    """Yield `count` questions for each of the words or, if there are none, for every word."""
    if count < 1:
        raise WsdError(f"The number of questions is {count}. It must be at least 1.")
    model, bench = opened.tagger.senses, opened.with_contexts()
    lemmas = [model.word(normalise(word)).lemma for word in words] or list(model.index)
    load = Loader(bench.sentences, model.settings, model.lexicon, opened.nlp.vocab, bench.styles)
    for lemma, rows in next_questions(bench, list(dict.fromkeys(lemmas)), count, load, workers):
        options = [
            {"id": sense.name, "text": f"{sense.name}: {sense.hint}".removesuffix(": ")}
            for sense in bench.word(lemma).senses
        ]
        lines, documents = bench.sentences.lines(rows), bench.sentences.documents(rows)
        for line, document in zip(lines, documents, strict=True):
            yield {
                "text": line.text,
                "spans": [{"start": line.start, "end": line.end, "lemma": lemma}],
                "options": options,  # as Prodigy's choice task has them
                "id": document.name,
                "meta": json.loads(document.meta),
                "lineage": model.pairing.origin,
            }
