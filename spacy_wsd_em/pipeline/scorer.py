"""Compare a tagger's senses with gold spans."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..context.batch import batches
from ..context.lines import context_hashes
from ..context.tokens import Spans
from ..corpus.all_words import EITHER
from ..corpus.concepts import names_a_synset
from ..corpus.labels import NOT_A_TARGET, check_spellings, form_and_lemma, labelled_words, place_of
from ..model.inventory import Word
from ..model.metrics import Judged, score_words
from ..notes import Notes
from ..text import normalise, plainest
from .component import BATCH_DOCS, BATCH_TOKENS, SenseTagger
from .examples import aligned


class Evaluation:
    """Gathers a tagger's answers beside the gold labels."""

    def __init__(self, tagger: SenseTagger, labelled: Iterable[int] = ()) -> None:
        """`labelled` has the hashes of trained-on lines that the model itself does not hold."""
        self.tagger = tagger
        self.judged: dict[str, list[Judged]] = defaultdict(list)
        self.notes = Notes()
        self.decided = {*labelled, *tagger.senses.decided["context"].tolist()}
        self.phrases = {plainest(lemma) for lemma in tagger.senses.index if " " in lemma}
        self.confidence = self.occurrences = 0.0

    def add(self, docs: Sequence[Doc], gold: Iterable[Iterable[Span]]) -> None:
        """Tag lemmatized documents, and judge them by each one's `gold` spans."""
        model, predictions = self.tagger.senses, self.tagger.predict(docs, whole=True)
        senses, probabilities = self.tagger.decide(predictions)
        self.confidence += probabilities.sum()
        self.occurrences += len(probabilities)
        places = zip(*(x.tolist() for x in (*predictions.places, predictions.ends)), strict=True)
        rows = {place: row for row, place in enumerate(places)}
        # A label on a verb alone is also one of the phrase that it makes with its "se".
        for row, number, i in zip(*(x.tolist() for x in predictions.tokens), strict=True):
            if model.words[predictions.words[row]].lemma.endswith(" se"):
                rows[number, i, i + 1] = row
        labelled = []
        for number, spans in enumerate(gold):
            for span in spans:
                if (words := labelled_words(span, self.phrases)) is None:
                    self.notes.add(NOT_A_TARGET, place_of(span))
                else:
                    labelled.append((number, words, span))
        batch = predictions.batch
        bounds = [[batch.position(n, i) for i in (x.start, x.end)] for n, x, _ in labelled]
        hashes = context_hashes(batch.tokens, Spans(*np.array(bounds, np.int64).reshape(-1, 2).T))
        for (number, words, span), context in zip(labelled, hashes.tolist(), strict=True):
            row = rows.get((number, words.start, words.end))
            found = None if row is None else model.words[predictions.words[row]].lemma
            lemma = self._lemma(span.id_) or found or form_and_lemma(words)[1]
            word = model.words[model.index[lemma]] if lemma in model.index else None
            sense, prob = None, 0.0
            if row is not None and found == lemma and senses[row] >= 0:
                sense, prob = model.senses[senses[row]].name, float(probabilities[row])
            gold_name = _gold_name(span.label_, word, sense)
            self.judged[lemma].append(Judged(gold_name, sense, prob, context in self.decided))

    def _lemma(self, given: str) -> str:
        """Return the target that a gold label names, in the model's spelling if it has it."""
        lemma, find = normalise(given), self.tagger.senses.target_named
        return find(lemma) or find(verb := lemma.removesuffix(" se")) or verb

    def scores(self) -> dict[str, Any]:
        """Return the scores, and under "unseen" those without the lines that were trained on."""
        model, usual = self.tagger.senses, {}
        for lemma, items in self.judged.items():
            senses = model.word(lemma).senses if lemma in model.index else []
            names = {sense.name for sense in senses}
            check_spellings(lemma, dict.fromkeys(item.gold for item in items), names)
            if (
                not all(s.induced for s in senses)
                or any(item.gold in names for item in items)
                or not senses
            ):
                usual[lemma] = max(senses, key=lambda sense: sense.share).name if senses else None
        scores = score_words(self.judged, usual)
        unseen = {
            lemma: fresh
            for lemma, items in self.judged.items()
            if (fresh := [item for item in items if not item.trained_on])
        }
        without = (
            None if not unseen else score_words(unseen, usual) if scores["trained_on"] else scores
        )
        return scores | {"unseen": without, "left_out": dict(self.notes.counts)}


def _gold_name(label: str, word: Word | None, answer: str | None) -> str:
    """Return the sense that a label names. Of several sense keys, any may be the answer."""
    labels = label.split(EITHER) if names_a_synset(label) else [label]
    names = [sense.name if word and (sense := word.find(x)) else x for x in labels]
    return answer if answer is not None and answer in names else names[0]


def evaluate_docs(
    tagger: SenseTagger, docs: Iterable[Doc], labelled: Iterable[int] = ()
) -> Evaluation:
    """Judge the tagger on lemmatized documents that hold their gold spans."""
    evaluation = Evaluation(tagger, labelled)
    for batch in batches(docs, BATCH_DOCS, BATCH_TOKENS):
        evaluation.add(batch, (doc.spans.get("senses", ()) for doc in batch))
    return evaluation


def score_senses(examples: Iterable[Example], *, tagger: SenseTagger, **_: Any) -> dict[str, Any]:
    """The registered scorer. Without gold senses it can give only the mean probability."""
    evaluation, examples = Evaluation(tagger), list(examples)
    references = (example.reference for example in examples)
    for docs in batches((example.predicted for example in examples), BATCH_DOCS, BATCH_TOKENS):
        evaluation.add(docs, [aligned(next(references), doc, "senses") for doc in docs])
    scores = evaluation.scores() if evaluation.judged else {}
    names = ("accuracy", "macro_f1", "ari", "bcubed_f", "one_to_one", "coverage")
    per_word = {
        lemma: {name: word[name] for name in names}
        for lemma, word in scores.get("words", {}).items()
        if lemma in tagger.senses.index  # `spacy train` saves these, so no other word may show
    }
    confidence = evaluation.confidence / evaluation.occurrences if evaluation.occurrences else None
    result = {name: scores.get(name) for name in names}
    result |= {"confidence": confidence, "per_word": per_word or None}
    return {f"{tagger.settings.attr}_{name}": value for name, value in result.items()}
