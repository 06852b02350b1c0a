"""English forms that belong to several of a wordnet's words: "left", "training", "leaves".

A lemmatizer that sees no context picks one word. Such a form is a target of its own instead, in
which the senses of all its words compete.
"""

from collections import defaultdict

from ...corpus.reading import Light
from ...corpus.wordnet import WordnetSense
from ...morphology.english import tags_of_inflected
from ...morphology.lists import listed_lemmas
from .wordnet import Headwords

FAR_COMMONER = 30  # times; a lemma has its count from all of its forms


def mere_forms(headwords: Headwords, light: Light | None) -> dict[str, str]:
    """Return the headwords that are nearly always a form of another, with that: "sat" of "sit"."""
    if light is None or not headwords.total_count:
        return {}
    lemmas, found = listed_lemmas(light.lang), {}
    for form, senses in headwords.items():
        if (lemma := lemmas.get(form, form)) != form and light.lemmatize(form) == form:
            own, other = (sum(x.uses for x in xs) for xs in (senses, headwords.get(lemma, ())))
            if other > FAR_COMMONER * (own + 1):
                found[form] = lemma
    return found


def shared_forms(headwords: Headwords, light: Light | None) -> dict[str, list[WordnetSense]]:
    """Return each such form, with the senses of the words that it is an inflection of."""
    if light is None or light.lang != "en":
        return {}
    readings, found = defaultdict(list), {}
    for form, word, tag in headwords.concepts.inflections:
        readings[form.lower()].append((word.lower(), tag))
    # A plural that is also a headword, such as "years", is seldom meant as that.
    forms = {*readings, *(x for x in headwords if x.isalpha() and not x.endswith("s"))}
    for form in sorted(forms - headwords.mere.keys()):
        lemmas = sorted({light.lemmatize(form), listed_lemmas("en").get(form, form)} - {form})
        pairs = readings[form] + [(x, tag) for x in lemmas for tag in tags_of_inflected(form)]
        senses = [
            sense
            for word, tag in dict.fromkeys(pairs)
            for sense in headwords.get(word, ())
            if sense.tag == tag and word != form and sense.word.islower()
        ]
        if len({sense.word for sense in senses}) + (form in headwords) > 1:
            found[form] = senses
    return found
