"""Between files, `Doc`s and spaCy's training `Example`s."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np
from spacy.attrs import ORTH
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..corpus.reading import Annotator, read_items
from ..corpus.records import ReadOptions
from ..errors import WsdError


def read_examples(
    nlp: Language, path: str | None, encoding: str, columns: str | None
) -> Iterator[Example]:
    """Yield examples for `[corpora]`. A file's own tokens, lemmas and tags are kept."""
    if path is None:
        raise WsdError("A corpus has no path. Pass --paths.train and --paths.dev.")
    items = read_items([Path(path)], options := ReadOptions(encoding, columns, labels=True))
    for reference in Annotator(nlp.vocab, nlp.tokenizer, []).tokenize(items):
        predicted = reference.copy()
        predicted.spans.pop("senses", None)
        yield Example(predicted, reference)
    options.notes.log()


def docs_to_train_on(get_examples: Callable[[], Iterable[Example]], nlp: Language) -> Iterator[Doc]:
    """Return the examples' documents as tagging would see them, with the gold senses added."""
    examples = iter(get_examples())
    head = list(islice(examples, 101))
    if not head or [example.reference.text.split() for example in head] == [["x", "y", "z"]]:
        raise WsdError(
            "wsd_em got no training text, only spaCy's placeholder. Call "
            "spacy_wsd_em.train(docs, nlp=nlp), or nlp.initialize(lambda: examples), or set "
            "corpus or labels under [initialize.components.wsd_em]."
        )
    if len(head) == 100 and nlp.config["training"].get("max_epochs") == -1:
        raise WsdError(
            "With max_epochs = -1, spaCy gives wsd_em only the first 100 examples. Set "
            "corpus or labels = ${paths.train} under [initialize.components.wsd_em]."
        )
    return map(_overlay, chain(head, examples))


def _overlay(example: Example) -> Doc:
    doc = example.predicted.copy()
    for key in example.reference.spans.keys() & {"senses", "paragraphs"}:
        doc.spans[key] = list(aligned(example.reference, doc, key))
    return doc


def aligned(reference: Doc, doc: Doc, key: str) -> Iterator[Span]:
    """Yield the reference's spans on another tokenization of its text, with gold lemmas."""
    spans = reference.spans.get(key, ())
    if not len(spans):
        return
    same_tokens = doc is reference or np.array_equal(doc.to_array(ORTH), reference.to_array(ORTH))
    to_doc = None if same_tokens else Example(doc, reference).alignment.y2x
    for span in spans:
        index = np.arange(span.start, span.end) if to_doc is None else to_doc[span.start : span.end]
        if len(index):
            lemma = span.id_ or (span[0].lemma_ if len(span) == 1 and doc is not reference else "")
            yield Span(doc, index.min(), index.max() + 1, label=span.label_, span_id=lemma)
