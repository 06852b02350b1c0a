"""A generous second opinion on which forms belong to a word, for those that lemmagen misreads."""

import re
from collections.abc import Callable, Iterator

from ..text import normalise
from .lists import SHTOKAVIAN, listed_forms, listed_lemmas
from .paradigms import any_forms

_DECLINED = re.compile("(?:ih|[oe]ga?|oj)$")
_INFINITIVE = re.compile("..+(?:(?:[aiu]|[čjpz]e)ti|[aeu]sti|[aiou]ći|[jst]eći)(?<![^vt]ući)")


def possible_forms(lemma: str, lang: str, lemmatize: Callable[[str], str]) -> Iterator[str]:
    """Yield a lemma's forms by simplemma's word lists, and by regular endings."""
    lemmas, forms = listed_lemmas(lang), listed_forms(lang)
    listed = [*forms.get(lemma, ()), *forms.get(lemma.title(), ())]
    yield from map(normalise, listed)
    # A headword is a form of itself, unless it is known only as a form of another word.
    if listed or lemmas.get(lemma, lemma).lower() == lemma:
        yield lemma
    for form in sorted(regular := any_forms(lemma) if lang in SHTOKAVIAN else ()):
        # If both lemmatizers take the form for one other word, it most likely is.
        if lemmas.get(form) != lemmatize(form) or lemmatize(form) in regular:
            yield form


def is_infinitive(word: str, lang: str) -> bool:
    """Return whether a Shtokavian word is a verb's lemma, and not like "vlastiti" or "idući"."""
    if lang not in SHTOKAVIAN or not word.endswith(("ti", "ći")):
        return False
    forms = listed_forms(lang).get(word, ())
    if any(form.endswith(("la", "mo")) for form in forms):
        return True
    # The lists give many an infinitive the lemma of its other aspect.
    lemma = listed_lemmas(lang).get(word, word)
    is_a_form = not lemma.endswith(("ti", "ći")) or (lemma != word and lemma.startswith(word))
    is_declined = any(map(_DECLINED.search, forms))
    return not (is_a_form or is_declined) and bool(_INFINITIVE.fullmatch(word))
