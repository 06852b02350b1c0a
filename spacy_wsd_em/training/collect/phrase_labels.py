"""Find the target that a label on several words stands for."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ...context.batch import spelled
from ...corpus.headwords import read_phrase
from ...corpus.labels import resembles
from ...corpus.reading import Annotator
from ...corpus.records import Record
from .spool import Labelled

Bag = tuple[str, ...]  # a phrase's lemmas, in no order that the text had


class PhraseLabels:
    def __init__(self, annotator: Annotator, lang: str) -> None:
        self.annotator, self.lang = annotator, lang

    def may_fit(self, label: Labelled) -> bool:
        """Return whether the span has half the words of its phrase. Others may be irregular."""
        seen, given = f"{label.form} {label.lemma}".split(), self._given(label).split()
        shared = sum(any(resembles(x, word) for x in seen) for word in given)
        # One word of two is too few: it is often a mere preposition.
        return shared == 2 if len(given) == 2 else 2 * shared >= len(given)

    def targets_of(self, labels: Sequence[Labelled], known: set[str]) -> Iterator[str]:
        """Yield each label's own lemma, or else a known phrase, or else its plainest form seen."""
        given, names = list(map(self._given, labels)), {}
        if unnamed := [label for label in labels if not label.given_lemma]:
            listed = sorted(phrase for phrase in {*known, *given} if " " in phrase)
            names = _plainest_forms(unnamed) | self._by_bag(listed)
        return (own or names[_bag(x.lemma)] for x, own in zip(labels, given, strict=True))

    def _given(self, label: Labelled) -> str:
        return label.given_lemma and self.annotator.spell(read_phrase(label.given_lemma, self.lang))

    def _by_bag(self, phrases: list[str]) -> dict[Bag, str]:
        docs = self.annotator.apart(Record("", {}, phrase) for phrase in phrases)
        bags = (_bag(" ".join(spelled(token)[1] for token in doc)) for doc in docs)
        return dict(zip(bags, phrases, strict=True))


def _bag(lemmas: str) -> Bag:
    return tuple(sorted(lemmas.split()))


def _plainest_forms(labels: Sequence[Labelled]) -> dict[Bag, str]:
    """Return the form of each phrase that has the fewest inflected words, and is the commonest."""
    uses = Counter((label.form, label.lemma) for label in labels)

    def rank(pair: tuple[str, str]) -> tuple[int, int]:
        words = zip(*map(str.split, pair), strict=False)
        return sum(form == lemma for form, lemma in words), uses[pair]

    return {_bag(lemma): _dictionary_form(form, lemma) for form, lemma in sorted(uses, key=rank)}


def _dictionary_form(form: str, lemma: str) -> str:
    """Return a phrase as it was seen, but with any verb first and in the infinitive."""
    pairs = list(zip(form.split(), lemma.split(), strict=False))
    verbs = [word for _, word in pairs if word.endswith(("ti", "ći"))]
    return " ".join(verbs + [seen for seen, word in pairs if word not in verbs])
