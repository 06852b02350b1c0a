"""What each form may be, and how often it is each of those."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Hashable, Iterable, Mapping

import numpy as np

from ..arrays import Array
from .lists import SHTOKAVIAN, frequencies, listed_forms, listed_lemmas
from .paradigms import Reading, paradigm, telltale_forms

STEPS = 30  # of EM
RARE = 2e-7  # the frequency of a form that is too rare for the list
FAIR_CHANCE = 0.25  # at which the lemmatizer's choice stands
_NO_OTHER_WORD = Reading("", "ADV", "")
_VARIANTS = re.compile("i?j(?=e)|a(?=[^aeiou]$)|i$|(?<=o)l$")


class Readings:
    """The readings of a language's forms, but for names. Only Shtokavian ones have any."""

    def __init__(self, lang: str, lemmatize: Callable[[str], str], stop_words: Collection[str]):
        self.forms: dict[str, list[str]] = {}  # of each lemma
        self.of: dict[str, dict[Reading, float]] = {}  # each form
        if lang not in SHTOKAVIAN:
            return
        for lemma, known in _known_forms(lang, lemmatize).items():
            own = paradigm(lemma, known)
            self.forms[lemma] = [form for form, reading in own if reading.lemma == lemma]
            for form, reading in own:
                self.of.setdefault(form, {})[reading] = 0.0
        listed = listed_lemmas(lang)
        for form, readings in self.of.items():
            # A function word may look like a noun or a verb: oko, tijekom, radi.
            if form in stop_words:
                if not any(r.pos != "NOUN" and r.lemma in stop_words for r in readings):
                    readings[_NO_OTHER_WORD] = 0.0
            # A form that only one lemmatizer leaves as it is, is no word of its own.
            elif len(readings) > 1 and not listed.get(form) == form == lemmatize(form):
                readings.pop(Reading(form, "ADV", "alone"), None)
        shares = iter(_shares(self.of, frequencies(lang)).tolist())
        for readings in self.of.values():
            for reading in readings:
                readings[reading] = next(shares)

    def parts_of_speech(self, lemma: str) -> set[str]:
        forms = {lemma, *self.forms.get(lemma, ())}
        return {r.pos for form in forms for r in self.of.get(form, ()) if r.lemma == lemma}

    def is_variant(self, other: Reading, of: Reading) -> bool:
        """Return whether a reading is another's under a second lemma, as osuđen is of osuditi."""
        if other.pos == "ADJ" and of.pos != "NOUN" and other.lemma in self.forms.get(of.lemma, ()):
            return of.pos == "VERB" or of.slot.startswith("higher")
        is_possessive = other.lemma[:-2] == of.lemma and other.lemma.endswith(("ov", "ev"))
        return is_possessive or (other.pos == of.pos and is_same_word(other.lemma, of.lemma))

    def is_unusual(self, form: str) -> bool:
        """Return whether the form is at most the vocative of a common noun."""
        return {reading.slot for reading in self.of.get(form, ())} == {"a o"}

    def likeliest_content_word(
        self, form: str, lemma: str, seen: Container[str]
    ) -> tuple[str, float]:
        """Return the form's noun, verb or adjective, or ""; and its probability.

        `lemma` is the lemmatizer's choice. Of two variants, one that the text has `seen` wins.
        """
        if not (readings := self.of.get(form)):
            return lemma, 1.0
        inflected = {reading: share for reading, share in readings.items() if reading.pos != "ADV"}

        def chance(word: str) -> float:
            return sum(share for r, share in inflected.items() if is_same_word(r.lemma, word))

        if chance(lemma) < FAIR_CHANCE:
            if (best := max(readings, key=readings.__getitem__)) not in inflected:
                return "", 1.0
            lemma = best.lemma
        # A list may have pao as an adjective, but it is a form of pasti.
        if any(r[:2] == (lemma, "ADJ") for r in inflected) and lemma.endswith("o"):
            verbs = (r.lemma for r in inflected if r.pos == "VERB")
            lemma = next((verb for verb in verbs if lemma in self.forms[verb]), lemma)
        variants = [r.lemma for r in inflected if is_same_word(r.lemma, lemma) and r.lemma in seen]
        return lemma if lemma in seen else min(variants, default=lemma), chance(lemma)


def is_same_word(first: str, second: str) -> bool:
    """Return whether two lemmas differ only as vrijeme and vreme, or glavan and glavni, do."""
    return _VARIANTS.sub("", first) == _VARIANTS.sub("", second)


def _known_forms(lang: str, lemmatize: Callable[[str], str]) -> dict[str, set[str]]:
    """Return the forms that either lemmatizer gives each lemma of a frequent form."""
    listed, lemmas = listed_forms(lang), listed_lemmas(lang)
    known = defaultdict(set)
    for form in filter(str.isalpha, frequencies(lang)):
        known[lemmatize(form)].add(form)
        if (lemma := lemmas.get(form, "")).islower():
            known[lemma].add(form)
    for lemma, forms in known.items():
        if lemma in listed:
            forms.update(listed[lemma])
        elif forms - {lemma}:  # a few forms do not show whether it is an adjective or a verb
            tried = (form for form in telltale_forms(lemma) if form.endswith(("ih", "la")))
            forms.update(form for form in tried if lemmatize(form) == lemma)
    for lemma in known if lang != "hr" else ():
        # Serbian has sto, stola, and the lists give those forms only to the Croatian stol.
        if lemma.endswith("ol") and (short := lemma[:-1]) in known:
            is_adjective = lemma + "ih" in known[lemma]  # go is naked, and never a goal
            plural = lemma + "ov"
            known[short] |= {x for x in known[lemma] if not (is_adjective and x.startswith(plural))}
    return known


def _shares(readings: Mapping[str, Collection[Reading]], of_forms: Mapping[str, float]) -> Array:
    """Return each P(reading | form), if a reading is as frequent as its word times its slot.

    The forms that only one word has say how frequent that word is. EM divides the others.
    """
    forms = np.arange(len(readings)).repeat(list(map(len, readings.values())))
    frequencies = np.array([of_forms.get(form, 0) for form in readings])[forms]
    words = _numbered((r.lemma or form, r.pos) for form, own in readings.items() for r in own)
    slots = _numbered(r[1:] for own in readings.values() for r in own)
    expected, by_slot = np.ones((2, len(forms)))
    for _ in range(STEPS):
        counts = (frequencies + RARE) * expected / np.bincount(forms, expected)[forms]
        by_word = (np.bincount(words, counts) / np.bincount(words, by_slot))[words]
        # The root keeps the commonest words from deciding how all words use their slots.
        votes = np.sqrt(by_word)
        by_slot = (np.bincount(slots, counts / votes) / np.bincount(slots, votes))[slots]
        expected = by_word * by_slot + 1e-12
    return expected / np.bincount(forms, expected)[forms]


def _numbered(items: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(item, len(numbers)) for item in items])
