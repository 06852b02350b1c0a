"""What the benchmarks share: running the product, and printing tables."""

import argparse
import csv
import logging
import tempfile
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from spacy.tokens import Doc, Span

import spacy_wsd_em
from datasets import Document, Instance, write_labels
from spacy_wsd_em.corpus.reading import Annotator, read_items
from spacy_wsd_em.corpus.records import ReadOptions
from spacy_wsd_em.pipeline.assembly import from_config
from spacy_wsd_em.report.batching import Pipeline
from spacy_wsd_em.report.frequency import sense_frequencies
from spacy_wsd_em.training.workers import Workers
from vector_cache import remember_encodings

# The data sets bring their own lemmas.
warnings.filterwarnings("ignore", "This sense model was trained with")
logging.getLogger("spacy_wsd_em").setLevel(logging.ERROR)
SCRATCH = tempfile.TemporaryDirectory(prefix="wsd-em-benchmark-")


def arguments(about: str, parts: Iterable[str] = (), *, cached: bool = True) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("data", type=Path, help="the folder of data sets (docs/benchmarks.md)")
    if parts := list(parts):
        parser.add_argument("parts", nargs="*", help=f"of {', '.join(parts)} (default: all)")
        parser.add_argument("--encoder", help="a Hugging Face model")
        parser.add_argument("--vectors", help="a file of word vectors, or a spaCy pipeline")
    args = parser.parse_args()
    if parts:
        args.parts = args.parts or parts
        if args.encoder and cached:
            remember_encodings()
    return args


@cache
def background(data: Path) -> list[Doc]:
    """hr-text, lemmatized once for the many models that learn their vectors from it."""
    nlp = from_config()
    annotate = Annotator.before(nlp, nlp.get_pipe("wsd_em"))
    return list(annotate(read_items([data / "hr-text"], ReadOptions())))


def modes(encoder: str | None) -> dict[str, dict]:
    """The settings of a light model, and with an encoder those of a teacher and of a view."""
    return {"light": {}} | {name: {name: encoder} for name in ("teacher", "encoder") if encoder}


def scratch(name: str) -> Path:
    return Path(SCRATCH.name, name)


def labels_file(instances: Iterable[Instance], name: str = "labels") -> Path:
    return write_labels(scratch(f"{name}.jsonl"), instances)


def dictionary_file(inventory: Iterable[tuple[str, str, str, list[str]]]) -> Path:
    with scratch("dictionary.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (
            (word, sense, gloss, " | ".join(usages)) for word, sense, gloss, usages in inventory
        )
        csv.writer(file).writerows([("word", "sense", "gloss", "examples"), *rows])
    return scratch("dictionary.csv")


def train(*corpus, **options):
    return spacy_wsd_em.train(*corpus, progress=False, processes=1, **options)


def evaluate(nlp, instances: Iterable[Instance]) -> dict:
    return spacy_wsd_em.evaluate(nlp, labels_file(instances, "gold"), progress=False)


def tag(nlp, instances: Sequence[Instance]) -> list[tuple[str | None, float]]:
    """The sense and probability of each instance, which the pipeline must find by itself."""
    docs = nlp.pipe(instance.text for instance in instances)
    tokens = (
        d.char_span(i.start, i.end, alignment_mode="expand")[0]
        for d, i in zip(docs, instances, strict=True)
    )
    return [(token._.sense, token._.sense_prob or 0.0) for token in tokens]


def frequencies(nlp, docs: Iterable[Doc], by: str, words: Sequence[str] = ()) -> list[dict]:
    """The rows of `wsd-em freq`."""
    with Workers(1, None, progress=False) as workers:
        return sense_frequencies(Pipeline.of(nlp, nlp.get_pipe("wsd_em")), docs, by, words, workers)


def mean_by_word(scores: dict, measure: str) -> float:
    return float(np.mean([word[measure] for word in scores["words"].values()]))


def to_doc(vocab, document: Document, lemmatize, wanted=None) -> Doc:
    """A SemCor or Raganato text. `wanted` limits the labels to some (lemma, part of speech)."""
    sentences = [sentence for paragraph in document for sentence in paragraph]
    words = [word for sentence in sentences for word in sentence]
    doc = Doc(
        vocab,
        words=[word.form for word in words],
        lemmas=[word.lemma or lemmatize(word.form) for word in words],
        pos=[word.pos for word in words],
        sent_starts=[not index for sentence in sentences for index in range(len(sentence))],
    )
    ends = np.cumsum([0] + [sum(map(len, paragraph)) for paragraph in document])
    doc.spans["paragraphs"] = [doc[a:b] for a, b in pairwise(ends) if a < b]
    doc.spans["senses"] = [
        Span(doc, index, index + 1, label=word.senses[0])
        for index, word in enumerate(words)
        if word.senses and (wanted is None or (word.lemma, word.pos) in wanted)
    ]
    return doc


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed row by row as the results come."""
    print(f"\n{title}:\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        print(f"| {' | '.join(cells)} |", flush=True)


def titled(title: str, encoder: str | None) -> str:
    return f"{title}, with `{encoder}`" if encoder else title


def percent(share: float) -> str:
    return f"{100 * share:.1f}"
