"""Why a token got its sense."""

from dataclasses import dataclass

import numpy as np
from spacy.language import Language
from spacy.tokens import Token

from ..arrays import Array
from ..context.views import build_contexts, costly_views
from ..errors import WsdError
from ..model.contexts import Contexts
from ..model.inventory import REJECTED
from ..text import one_line
from .component import find_tagger
from .predictor import Predictions, Predictor

_SHOWN = 8


@dataclass
class SenseEvidence:
    sense: str
    id: str
    probability: float
    # Context words with their log odds for this sense against its best rival, strongest first
    speak_for: list[tuple[str, float]]
    speak_against: list[tuple[str, float]]
    gloss: str = ""


@dataclass
class Explanation:
    word: str
    lemma: str
    evidence: int
    senses: list[SenseEvidence]  # likeliest first
    decided: bool = False  # whether a person has labelled this very line

    def __str__(self) -> str:
        lines = [f"{self.word} ({self.lemma})"]
        if self.decided:
            lines[0] += ": this line was labelled, so its sense is certain whatever the clues say"
        elif len(self.senses) == 1:
            lines[0] += ": it has only one sense"
        elif not self.evidence and self.senses[0].probability == 1:
            lines[0] += ": it has only one sense with this tag"
        elif not self.evidence:
            lines[0] += ": no usable context, so these are the senses' shares"
        for sense in self.senses:
            lines.append(
                one_line(f"  {sense.probability:4.0%}  {sense.sense}  {sense.gloss}").rstrip()
            )
            for title, clues in (("for", sense.speak_for), ("against", sense.speak_against)):
                if clues:
                    listed = ", ".join(f"{word} {odds:+.1f}" for word, odds in clues)
                    lines.append(f"        {title}: {listed}")
        return "\n".join(lines)


def explain(nlp: Language, token: Token, name: str | None = None) -> Explanation:
    """Return every sense of a token that `nlp` has processed, with the words for and against."""
    tagger = find_tagger(nlp, name)
    model, predictions = tagger.senses, tagger.predict([token.doc])
    rows, _, indices = predictions.tokens
    if not len(rows := rows[indices == token.i]):
        raise WsdError(
            f"{token.text!r} is not a form of any word that the model knows, or its line is like "
            "those that were rejected."
        )
    row, posterior = int(rows[0]), predictions.posterior
    word = model.words[predictions.words[row]]
    probabilities = posterior.probabilities[posterior.starts[row] : posterior.starts[row + 1]]
    sources, parts, scores = _contributions(tagger.predictor(token.doc), predictions, row)
    texts = [token.doc[i].text for i in predictions.batch.locate(sources[sources >= 0])[1].tolist()]
    if len(texts) < len(sources):  # the first stands for the views that no one token makes
        texts.insert(0, f"(the {', '.join(view.name for view in costly_views(model.settings))})")
    senses = []
    for sense, probability in zip(word.senses, probabilities.tolist(), strict=True):
        own = np.array([column.sense == sense.id for column in word.columns])
        rivals = np.array([column.sense not in (sense.id, REJECTED) for column in word.columns])
        best, rival = (np.where(side, scores, -np.inf).argmax() for side in (own, rivals))
        odds = (parts[best] - parts[rival]) * (rivals.any() and posterior.evidence[row] > 0)
        clues = sorted(zip(texts, odds.round(2).tolist(), strict=True), key=lambda c: -abs(c[1]))
        pros, cons = ([c for c in clues if sign * c[1] >= 0.05][:_SHOWN] for sign in (1, -1))
        senses.append(SenseEvidence(sense.name, sense.id, probability, pros, cons, sense.gloss))
    senses.sort(key=lambda sense: -sense.probability)
    evidence, decided = int(posterior.evidence[row]), bool(predictions.decided[row] >= 0)
    text = token.doc[predictions.places[1][row] : predictions.ends[row]].text
    return Explanation(text, word.lemma, evidence, senses, decided)


def _contributions(
    predictor: Predictor, predictions: Predictions, row: int
) -> tuple[Array, Array, Array]:
    """Return the tokens that count, what each adds to each column's score, and the scores."""
    classifier = predictor.model.classifiers[predictions.words[row]]
    occurrence = predictor.occurrences(
        predictions.batch, predictions.spans.take(slice(row, row + 1))
    )
    contexts = build_contexts(occurrence, {})
    terms = {view: view.parts(occurrence) for view in contexts.dense}
    tokens = [*(f.tokens for f in contexts.counted.values()), *(t for t, _ in terms.values())]
    sources = np.unique(np.concatenate(tokens))
    # The score is linear, so each token's part is the score of a context that holds it alone.
    alone = Contexts(np.zeros(len(sources)), {}, {})
    for view, features in contexts.counted.items():
        alone.counted[view] = features._replace(rows=sources.searchsorted(features.tokens))
    for dense, (owners, vectors) in terms.items():
        alone.dense[dense] = np.zeros((len(sources), vectors.shape[1]))
        alone.dense[dense][sources.searchsorted(owners)] = vectors
    parts = classifier.score(alone) - classifier.bias[:, None]
    return sources, parts, classifier.score(contexts)[:, 0]
