"""Which forms belong to which targets, where the lemmatizer gets it wrong."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...arrays import Array
from ...corpus.headwords import read_headword
from ...corpus.labels import resembles
from ...corpus.reading import Annotator
from ...errors import WsdError
from ...model.schema import ALIAS
from .phrase_labels import PhraseLabels
from .spool import Labelled

MEANT = 3  # labels that agree on an odd form with its lemma's initial; fewer may have slipped


class Forms:
    """Gathers misread forms from the light lemmatizer's second opinion, and from labels."""

    def __init__(self, annotator: Annotator, lang: str) -> None:
        self.lang, self.light, self.spell = lang, annotator.light, annotator.spell
        self.phrases = PhraseLabels(annotator, lang)
        self.votes: dict[tuple[str, str, bool], Counter[str]] = defaultdict(Counter)

    def guesses(self, targets: set[str]) -> dict[tuple[str, str], list[str]]:
        """Return the targets that each (form, lemma) may belong to."""
        guesses, targets = defaultdict(list), {target for target in targets if " " not in target}
        for form, lemma, target in (
            self.light.missed_forms(targets) if self.light and targets else ()
        ):
            guesses[form, lemma].append(target)
        return guesses

    def check_not_inflected(self, targets: set[str]) -> None:
        """Refuse targets that are only inflected forms of other words."""
        doubtful = {
            t: lemma
            for t in targets
            if self.light and " " not in t and (lemma := self.light.lemmatize(t)) != t
        }
        guesses = self.guesses(set(doubtful))
        if wrong := [
            (t, lemma) for t, lemma in sorted(doubtful.items()) if t not in guesses[t, lemma]
        ]:
            fixes = ", ".join(f"{lemma} for {target}" for target, lemma in wrong[:10])
            raise WsdError(f"A target must be a lemma, not an inflected form. Type {fixes}.")

    def impossible(self, labels: Sequence[Labelled], aliases: Array) -> list[bool]:
        """Return whether each label names a lemma that its word cannot be a form of."""
        uses = Counter((label.form, label.given_lemma) for label in labels)
        doubtful = {
            (label.form, label.given_lemma): target
            for label in labels
            if label.given_lemma not in ("", label.form, label.lemma)
            and not label.is_phrase
            and (
                uses[label.form, label.given_lemma] < MEANT or label.form[0] != label.given_lemma[0]
            )
            and (target := self._headword(label.given_lemma)) != label.lemma
            and not resembles(label.form, target)
        }
        guesses = self.guesses(set(doubtful.values()))
        known = set(aliases[["form", "target"]].tolist())
        known |= {(hash_string(f), hash_string(t)) for (f, _), ts in guesses.items() for t in ts}
        wrong = {
            (form, given)
            for (form, given), target in doubtful.items()
            if (hash_string(form), hash_string(target)) not in known
            and not (self.light and self.light.lemmatize(form) == target)
        }
        return [
            not self.phrases.may_fit(x) if x.is_phrase else (x.form, x.given_lemma) in wrong
            for x in labels
        ]

    def lemmas_of(self, labels: Sequence[Labelled], known: set[str]) -> list[str]:
        """Return each label's target. A form that the lemmatizer misread joins its sense's word."""
        phrases = self.phrases.targets_of([x for x in labels if x.is_phrase], known)
        unnamed = [x for x in labels if not (x.given_lemma or x.pos or x.is_phrase)]
        counts = Counter(label.lemma for label in unnamed)
        uses = {(label.lemma, label.sense) for label in unnamed}
        guesses = self.guesses(known | set(counts)) if unnamed else {}
        leads = {(x.lemma, t) for x in unnamed for t in guesses.get((x.form, x.lemma), ())}

        def joins(label: Labelled, target: str) -> bool:
            # If each word's forms could be the other's, the more frequent one takes them.
            wins = (target, label.lemma) not in leads or counts[target] > counts[label.lemma]
            return target in known or ((target, label.sense) in uses and wins)

        lemmas = []
        for label in labels:
            lemma = label.lemma
            if label.is_phrase:
                lemmas.append(next(phrases))
                continue
            if label.given_lemma:
                lemma = self._headword(label.given_lemma)
            elif not label.pos and lemma not in known:
                better = [t for t in guesses.get((label.form, lemma), ()) if joins(label, t)]
                lemma = max(better, key=counts.__getitem__, default=lemma)
            self.votes[label.form, label.lemma, bool(label.pos)][lemma] += 1
            if self.light and label.pos:
                self.votes[label.form, self.light.lemmatize(label.form), False][lemma] += 1
            lemmas.append(lemma)
        return lemmas

    def aliases(
        self,
        new: set[str],
        guesses: dict[tuple[str, str], list[str]],
        targets: Container[str],
        stop_words: Container[str],
        old: Array,
    ) -> Array:
        """Return the ALIAS table: `guesses` for the `new` targets, then `old`, then labels'."""
        table = {}
        for (form, lemma), options in guesses.items():
            if lemma not in targets and (form not in stop_words or form in options):
                table[hash_string(form), hash_string(lemma), False] = hash_string(min(options))
        for target in sorted(new):
            for form, lemma in self.light.restored_forms(target) if self.light else ():
                if lemma not in targets:
                    table[hash_string(form), hash_string(lemma), False] = hash_string(target)
        table |= {alias[:3]: alias[3] for alias in old.tolist()}
        for (form, lemma, tagged), votes in self.votes.items():
            [(target, _)] = votes.most_common(1)
            if any(map(str.isdigit, form + lemma)) and form != target:
                continue  # a model holds no number, even as a hash
            # One label that slipped onto "je" must not make every "je" a target.
            if form not in stop_words or form[0] == target[0] or target in stop_words:
                table[hash_string(form), hash_string(lemma), tagged] = hash_string(target)
        aliases = np.array([(*key, target) for key, target in sorted(table.items())], ALIAS)
        return aliases[aliases["lemma"] != aliases["target"]]

    def _headword(self, text: str) -> str:
        try:
            return self.spell(read_headword(text, self.lang)[0])
        except WsdError:
            return text  # such as a number
