"""Encode the concepts that are needed, with what labels in any language teach of them."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np
from scipy import sparse
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...arrays import Array, offsets
from ...context.views import wordnet_view
from ...context.views.encoder import Reader
from ...corpus.concepts import Concept, Concepts
from ...model.inventory import Hint
from ...model.synsets import Texts, concept_weights
from ...text import Line, whole_line
from ...workbench.store import Workbench
from ...workbench.wordnet import Taught
from ..encoding import vector_sums
from ..workers import Workers
from .spool import line_key

# Of each kind of line in a concept's vector: a definition; its words and its relatives'; the word
# in an example, and that whole sentence; and the words before the definition, if it has no example
GLOSS_WORTH, KIN_WORTH, EXAMPLE_WORTH, SENTENCE_WORTH, HEADING_WORTH = 1.7, 0.5, 0.6, 0.45, 0.45
MOST_USES = 40  # of a concept in one training; more hardly move their mean
AT_ONCE = 10_000  # concepts, whose vectors are in memory together


def encode_concepts(
    bench: Workbench,
    concepts: Concepts,
    keys: Collection[str],
    uses: Mapping[str, Sequence[Line]],
    workers: Workers,
) -> None:
    """Store the weights of the concepts with these keys. `uses` has the labelled lines of any."""
    if not (chosen := [concepts[key] for key in sorted(keys)]):
        return
    read = wordnet_view(bench.settings).reader(bench.settings, bench.lexicon)
    _teach(bench, {key: uses[key] for key in _with_relatives(chosen) if key in uses}, read, workers)
    examples = [concept.examples() for concept in chosen]
    texts = [_weighted(concepts, *pair) for pair in zip(chosen, examples, strict=True)]
    sums = vector_sums(texts, read, "glosses and examples", workers)
    bench.put("encoder_width", sums.shape[1])
    counts = np.array(list(map(len, examples)))
    for part in (slice(start, start + AT_ONCE) for start in range(0, len(chosen), AT_ONCE)):
        taught = _taught(bench, own := chosen[part], sums.shape[1])
        weights = concept_weights(Texts(sums[part], counts[part]), *taught)
        hints = (Hint(concept.name, concept.definition, concept.ili) for concept in own)
        bench.wordnet.put_concepts([concept.key for concept in own], hints, *weights)


def word_likeness(bench: Workbench, lemmas: Sequence[str], workers: Workers) -> Iterator[Array]:
    """Yield the scores that each word's synsets give to the word alone, with no context."""
    read = wordnet_view(bench.settings).reader(bench.settings, bench.lexicon)
    vectors = vector_sums([[(whole_line(lemma), 1)] for lemma in lemmas], read, "words", workers)
    for lemma, vector in zip(lemmas, vectors, strict=True):
        listing = bench.wordnet.listing(lemma)
        assert listing is not None
        yield listing.weights @ vector


def _weighted(
    concepts: Concepts, concept: Concept, examples: list[Line]
) -> list[tuple[Line, float]]:
    """Return the lines that describe a concept, each with its worth."""
    kinds = (
        (concept.glosses(), GLOSS_WORTH),
        (concepts.kin(concept), KIN_WORTH),
        (examples or concept.headings(), EXAMPLE_WORTH if examples else HEADING_WORTH),
        ([whole_line(line.text) for line in examples], SENTENCE_WORTH),
    )
    return [(line, worth) for lines, worth in kinds for line in lines]


def _with_relatives(concepts: Sequence[Concept]) -> list[str]:
    relatives = (key for concept in concepts for key in concept.related)
    return list(dict.fromkeys([*(concept.key for concept in concepts), *relatives]))


def _teach(
    bench: Workbench, uses: Mapping[str, Sequence[Line]], read: Reader, workers: Workers
) -> None:
    """Add the uses that are new to what the workbench has of their concepts."""
    nothing = Taught(np.zeros(1), np.zeros(0, np.uint64))
    taught = dict.fromkeys(uses, nothing) | bench.wordnet.taught(uses)
    new = {key: own for key, lines in uses.items() if (own := _unseen(lines, taught[key].hashes))}
    sums = vector_sums(
        [[(x, 1) for x in own.values()] for own in new.values()], read, "labels", workers
    )
    for (key, own), total in zip(new.items(), sums, strict=True):
        hashes = np.append(taught[key].hashes, np.array(list(own), np.uint64))
        bench.wordnet.put_taught(key, Taught(total + taught[key].total, hashes))


def _unseen(lines: Iterable[Line], hashes: Array) -> dict[int, Line]:
    """Return a sample of the lines by their hashes, less those. Concepts tend to share theirs."""
    sample = sorted(set(lines), key=lambda line: (hash_string(line.text), line))[:MOST_USES]
    seen = set(hashes.tolist())
    return {key: line for line in sample if (key := line_key(line)) not in seen}


def _taught(
    bench: Workbench, concepts: list[Concept], width: int
) -> tuple[Texts, sparse.csr_array]:
    """Return the uses of the concepts and of their relatives, and the links from those to these."""
    taught = bench.wordnet.taught(_with_relatives(concepts))
    keys = dict.fromkeys([*(concept.key for concept in concepts), *taught])
    places = {key: place for place, key in enumerate(keys)}
    uses = Texts(np.zeros((len(keys), width), np.float32), np.zeros(len(keys)))
    for key, (total, hashes) in taught.items():
        uses.sums[places[key]], uses.counts[places[key]] = total, len(hashes)
    links = [[places[key] for key in concept.related if key in taught] for concept in concepts]
    columns = np.array([place for own in links for place in own], np.int64)
    parts = np.ones(len(columns), np.float32), columns, offsets(list(map(len, links)))
    return uses, sparse.csr_array(parts, (len(concepts), len(keys)))
