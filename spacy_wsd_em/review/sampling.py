"""Choose the lines of a page that is one file, from the workbench or from other text."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest
from typing import Any

import numpy as np

from ..corpus.reading import Annotator
from ..pipeline.folders import Opened
from ..report.entries import Editor, Entry, Lengths, bare_entry
from ..report.evidence import Quotes
from ..report.lines import lines_per_word
from ..training.collect import collect
from ..training.collect.inputs import Inputs
from ..training.fit import word_jobs
from ..training.fit.contexts import Loader
from ..training.fit.jobs import Built, Job
from ..training.sources import Resources, Sources
from ..training.workers import Workers
from ..workbench.pairing import bring_level
from ..workbench.store import Workbench
from .describing import (
    Tagged,
    describe_entry,
    describe_lines,
    describe_word,
    placed,
    reviewable,
    tag,
)

QUESTIONS = 25  # at most, and for no more than half of the lines; they do not follow the answers
BRIEF = Lengths(examples=2, collocations=4, phrases=5, phrase_examples=1)
FEW_LINES = 100  # of a word, which leave room only for a brief entry


def sample_of(opened: Opened, sources: Sources, lines: int, resources: Resources) -> Workbench:
    """Return a temporary workbench with the model's words, and their lines in other text."""
    model, bench = opened.tagger.senses, Workbench.temporary()
    size = max(lines, model.settings.max_contexts)
    settings = replace(model.settings, words=None, teacher=None, max_contexts=size)
    annotator = Annotator.before(opened.nlp, opened.tagger)
    with Inputs(opened.nlp, annotator, sources, resources) as inputs, bench.transaction():
        bring_level(model, bench)
        for word in model.words:
            bench.put_word(replace(word, occurrences=0))
        inputs.read_corpus_alone(settings)
        collect(bench, inputs, settings)
    inputs.notes.log()
    return bench


def describe_words(
    opened: Opened, log: Workbench, text: Workbench, lines: int, workers: Workers
) -> Iterator[dict[str, Any]]:
    """Yield each word with up to `lines` of the lines in `text`, and the decisions in `log`."""
    words, sizes = {word.lemma: word for word in reviewable(text)}, text.sample_sizes()
    lemmas = [lemma for lemma in words if lemma in sizes]
    load = Loader(text.sentences, text.settings, opened.tagger.senses.lexicon, opened.nlp.vocab)
    quotes = Quotes.shared(log, opened.nlp.lang)
    work = ((job, quotes.of(job, text.sentences)) for job in word_jobs(text, lemmas, load, workers))
    size = lines_per_word(lines, len(words))
    run = partial(_tag_job, size=size, lengths=BRIEF if size < FEW_LINES else Lengths())
    load.fill_cache(map(text.occurrences, lemmas if text.path is None else ()), workers)
    done = chain.from_iterable(workers.map(run, work))
    with workers.bar("Choosing lines", "words", len(words)) as bar:
        for lemma, word in words.items():
            found, entry = (
                next(done) if lemma in sizes else (Tagged.nothing(word), bare_entry(word))
            )
            shown = describe_word(log, word, found) | describe_lines(text, found)
            yield shown | describe_entry(entry, found)
            bar.update()


def _tag_job(work: tuple[Job, Quotes], size: int, lengths: Lengths) -> list[tuple[Tagged, Entry]]:
    built, editor, done = Built(work[0], np.zeros(0)), Editor(*work), []
    for number, word in enumerate(work[0].words):
        material = built.material(number)
        entry = editor(word, material, lengths)
        lists = [part.examples for part in entry.senses] + [x.examples for x in entry.phrases]
        examples = list(filter(None, chain(*zip_longest(*lists))))  # each one's best first
        tagged = tag(word, material, min(QUESTIONS, (size + 1) // 2), size, examples)
        done.append((placed(tagged, material), entry))
    return done
