"""What the page is told of a model and of a word. `assets/types.d.ts` has the same shapes."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from ..arrays import Array, unit_rows
from ..corpus.steps import StepLine, line_id
from ..model.inventory import REJECTED, Word, clearest_first
from ..model.standing import standing
from ..report.entries import Entry, Example
from ..report.lines import choose_rows
from ..training.fit.stored_word import Material, StoredWord
from ..workbench.history import history
from ..workbench.schema import OCCURRENCE
from ..workbench.sentences import sentence_numbers
from ..workbench.store import Workbench

SENSE_PULL = 0.4  # of a line's probabilities on its place, beside its vectors of length 1
EXAMPLES_PART = 3  # one in so many of a page's lines may be there for the entry
JITTER = 0.02  # keeps equal lines apart


class Tagged(NamedTuple):
    """The lines of one word that a page shows."""

    numbers: Array  # among the word's rows
    rows: Array
    forms: Array
    probabilities: Array  # (senses + 1, lines); the last row is for rejection
    questions: list[int]  # lines, the best first
    counts: Array  # of each sense, among all the word's stored lines
    confidence: Array  # of all that have no label
    places: Array = np.zeros((0, 2))  # on the map

    @staticmethod
    def nothing(word: Word) -> Tagged:
        none, size = np.zeros(0, np.int64), len(word.senses) + 1
        rows = np.zeros(0, OCCURRENCE)
        return Tagged(none, rows, none, np.zeros((size, 0)), [], np.zeros(size, np.int64), none)


def tag(
    word: StoredWord,
    material: Material,
    questions: int,
    size: int | None = None,
    examples: Sequence[Example] = (),
) -> Tagged:
    """Return all of the word's lines; or `size` of them, with its questions and examples."""
    probabilities, asked = word.probabilities(material), word.questions(material, questions)
    senses, text = probabilities.argmax(axis=0), np.flatnonzero(word.is_text)
    index = text
    if size is not None:
        wanted = (word.labels >= 0) | np.isin(np.arange(len(senses)), asked)
        contexts = dict(zip(word.rows["context"].tolist(), range(len(senses)), strict=True))
        shown = [contexts[StepLine(id=x.line).context] for x in examples[: size // EXAMPLES_PART]]
        others = text[choose_rows(senses[text], wanted[text], len(text))]
        index = np.sort([*dict.fromkeys([*asked, *shown, *others.tolist()])][:size]).astype(
            np.int64
        )
    return Tagged(
        index,
        word.rows[index],
        material.forms[index],
        probabilities[:, index],
        index.searchsorted(asked).tolist(),
        np.bincount(senses[text], minlength=len(probabilities)),
        probabilities.max(axis=0)[word.is_text & (word.labels < 0)],
    )


def placed(tagged: Tagged, material: Material) -> Tagged:
    """Return the lines with places from 0 to 1. They lie close if their words and senses agree."""
    if (size := len(tagged.numbers)) < 2:
        return tagged._replace(places=np.full((size, 2), 0.5))
    vectors = (
        matrix[tagged.numbers] for matrix in material.graph.contexts.for_clusters.dense.values()
    )
    parts = [unit_rows(matrix - matrix.mean(axis=0)) for matrix in vectors]
    points = np.hstack([*parts, SENSE_PULL * tagged.probabilities.T])
    points -= points.mean(axis=0)
    places = points @ randomized_svd(points, 2, n_iter=2, random_state=0)[2].T
    places += np.random.default_rng(0).normal(0, JITTER, (size, 2))
    return tagged._replace(places=(places - places.min(axis=0)) / (np.ptp(places, axis=0) + 1e-9))


def reviewable(bench: Workbench) -> list[Word]:
    """Return the words, without those that have only a wordnet's entry, unless all have."""
    words, sizes = list(bench.words().values()), bench.sample_sizes()
    return [word for word in words if word.contexts or word.lemma in sizes] or words


def describe_model(bench: Workbench, words: Iterable[Word]) -> dict[str, Any]:
    """Return the list of words, and the revisions whose ids mean what they mean now."""
    decided = Counter(label.word for label in bench.log.labels().values())
    return {
        "origin": bench.pairing.origin,
        "lang": bench.get("lang"),
        "revisions": dict(bench.revisions()),
        "words": [
            {"lemma": word.lemma, "senses": len(word.senses), "decided": decided[word.lemma]}
            for word in clearest_first(sorted(words, key=lambda word: -word.occurrences))
        ],
    }


def describe_lines(bench: Workbench, tagged: Tagged) -> dict[str, Any]:
    """Return the part of a word that no decision changes."""
    documents = bench.sentences.documents(tagged.rows)
    numbers = {document: number for number, document in enumerate(dict.fromkeys(documents))}
    ids = map(line_id, tagged.rows["context"].tolist(), tagged.forms.tolist(), strict=True)
    places = zip(
        *tagged.places.round(3).T.tolist(), sentence_numbers(tagged.rows).tolist(), strict=True
    )
    columns = ids, bench.sentences.lines(tagged.rows), documents, places
    return {
        "documents": [{"name": x.name, "meta": json.loads(x.meta)} for x in numbers],
        "lines": [
            (id, text[:start], text[start:end], text[end:], numbers[document], *place)
            for id, (text, start, end), document, place in zip(*columns, strict=True)
        ],
    }


def describe_word(bench: Workbench, word: Word, tagged: Tagged) -> dict[str, Any]:
    """Return the word's senses, its lines' tags, and what the workbench has decided of both."""
    labels, stars = bench.log.labels(word.lemma), bench.log.stars(word.lemma)
    contexts = list(enumerate(tagged.rows["context"].tolist()))
    answers = bench.log.guesses(labels.values())
    guesses = [
        (guess.prob, word.current_id(guess.sense) == word.current_id(label.sense))
        for guess, label in answers
        if guess.sense is not None and (guess.sense == REJECTED or word.find(guess.sense))
    ]
    return {
        "lemma": word.lemma,
        "occurrences": max(word.occurrences, int(tagged.counts.sum())),
        "senses": [
            {
                "id": sense.id,
                "name": sense.name,
                "gloss": sense.gloss,
                "hints": [hint._asdict() for hint in sense.hints],
                "missing": sense in word.missing,
                "words": sense.telling_words,
                "collocations": sense.collocations,
                "share": round(sense.share, 4),
                "count": count,
                "look": word.column_of(sense.id),
            }
            for sense, count in zip(word.senses, tagged.counts.tolist(), strict=False)
        ],
        "columns": len(word.columns),
        "rejected": int(tagged.counts[-1]),
        "merged": [(id, word.current_id(id)) for id in word.retired],
        "tags": tagged.probabilities.argmax(axis=0).tolist(),
        "probs": tagged.probabilities.max(axis=0).astype(float).round(2).tolist(),
        "decided": [(line, labels[key].reason) for line, key in contexts if key in labels],
        "labels": len(labels),
        "stars": [line for line, key in contexts if key in stars],
        "questions": tagged.questions,
        "standing": standing(len(answers), guesses, tagged.confidence)._asdict(),
        "history": history(bench, word.lemma),
    }


def describe_entry(entry: Entry, tagged: Tagged) -> dict[str, Any]:
    """Return what `senses DIR WORD` shows. It points to the page's lines, and quotes no others."""
    ids = set(map(line_id, tagged.rows["context"].tolist(), tagged.forms.tolist(), strict=True))

    def quotes(examples: list[Example]) -> list[tuple[str, int, int]]:
        return [(x.line, x.start, x.end) for x in examples if x.line in ids]

    senses = {
        own.sense.id: {
            "examples": quotes(own.examples),
            "collocations": [
                (x.pattern, x.text, x.frequency, x.log_dice) for x in own.collocations
            ],
        }
        for own in entry.senses
    }
    phrases = [
        {"text": phrase.text, "count": phrase.frequency, "examples": shown}
        for phrase in entry.phrases
        if (shown := quotes(phrase.examples))
    ]
    return {"entry": {"senses": senses, "phrases": phrases}}
