"""Say which forms each word of a phrase may have, and where it may stand."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from spacy.strings import hash_string  # type: ignore[attr-defined]

from ...arrays import Array
from ...context.batch import make_batch, spelled
from ...context.phrases import form_keys
from ...context.tokens import word_keys
from ...corpus.reading import Annotator, Light
from ...corpus.records import Record
from ...corpus.wordnet import Inflection
from ...model.schema import LONGEST_SPAN, PART
from ...morphology.english import OBJECTS, is_phrasal_verb
from ...morphology.guessing import is_infinitive, possible_forms
from ...morphology.lists import SHTOKAVIAN, frequencies, listed_forms
from ...morphology.paradigms import CLITICS, any_forms


class _Slot(NamedTuple):
    """One word of a phrase. The last three are fields of `schema.PART`."""

    lemmas: set[str]  # none, if it stays as it was typed
    is_verb: bool
    is_anchor: bool
    moves: bool
    tight: bool


def clitic_keys(lang: str) -> Array:
    return np.sort(word_keys(CLITICS if lang in SHTOKAVIAN else OBJECTS * (lang == "en")))


def phrase_parts(
    phrases: Collection[str],
    annotator: Annotator,
    lang: str,
    stop_words: Container[str],
    inflections: Iterable[Inflection] = (),
) -> Array:
    """Return the PART rows of these targets. `inflections` are those that a wordnet lists."""
    rows: list[tuple[Any, ...]] = []
    irregular = defaultdict(list)
    for form, word, _ in inflections:
        irregular[word].append(form)
    docs = annotator.apart(Record("", {}, phrase) for phrase in phrases) if phrases else ()
    for target, doc in zip(word_keys(phrases).tolist(), docs, strict=True):
        if len(doc) > LONGEST_SPAN:
            continue  # it could never be found
        tokens = make_batch([doc], paragraphs=False).tokens
        typed = form_keys(tokens.types)[tokens.type_ids].tolist()
        for number, slot in enumerate(_slots(list(map(spelled, doc)), lang, stop_words)):
            keys = {(typed[number], False): False}
            keys |= {(hash_string(lemma), True): False for lemma in slot.lemmas}
            keys |= {(hash_string(x), False): False for y in slot.lemmas for x in irregular[y]}
            if light := annotator.light:
                for form in _forms(slot, light, lang):
                    keys[hash_string(form), False] = slot.is_verb and _is_seldom_a_verb(form, light)
            rows += [(target, number, *key, keys[key], *slot[2:]) for key in sorted(keys)]
    return np.array(rows, PART)


def _slots(words: list[tuple[str, str]], lang: str, stop_words: Container[str]) -> Iterator[_Slot]:
    """Yield the slot of each pair of a form and its lemma."""
    forms, is_free = [form for form, _ in words], lang in SHTOKAVIAN
    verbs = {form for form in forms if is_infinitive(form, lang)}
    moving = verbs | set(CLITICS if is_free else ())
    anchor = forms.index(min(forms, key=lambda x: (x in moving, frequencies(lang).get(x, 0))))
    # In a language whose verbs are not known, a first word may be one: "take place".
    function_words = {x for x in forms[not is_free :] if x in stop_words} - verbs
    is_governed = False
    for number, (form, lemma) in enumerate(words):
        # A preposition fixes the case of its noun: "u redu" is not "u red".
        ends_group = set(forms[number + 1 : number + 2]) <= function_words | moving
        is_fixed = (is_governed and ends_group) or form in function_words or not form.isalpha()
        governs = form in stop_words and form not in moving
        is_governed = governs or (is_governed and not ends_group)
        # An English word that is typed inflected stays so: "giving up" is not "give up".
        is_lemma = form in verbs or (lang == "en" and not is_fixed)
        lemmas = {form} if is_lemma else set() if is_fixed else {form, lemma}
        is_tight = governs if is_free else number > 0 or not is_phrasal_verb(forms)
        yield _Slot(
            lemmas, form in verbs, number == anchor, form in moving and number != anchor, is_tight
        )


def _forms(slot: _Slot, light: Light, lang: str) -> Iterator[str]:
    """Yield the lemmas' forms, generously: the phrase's other words rule out the wrong ones."""
    for lemma in slot.lemmas:
        if lang in SHTOKAVIAN and lemma.endswith(("ti", "ći")) and not slot.is_verb:
            yield from listed_forms(lang).get(lemma, ())  # by its ending, "sati" would have "samo"
            continue
        yield from possible_forms(lemma, lang, light.lemmatize)
        yield from any_forms(lemma) if lang in SHTOKAVIAN else ()


def _is_seldom_a_verb(form: str, light: Light) -> bool:
    readings = light.readings.of.get(form, {})
    return sum(share for reading, share in readings.items() if reading.pos != "VERB") > 0.5
