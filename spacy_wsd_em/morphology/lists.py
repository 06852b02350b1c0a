"""The word lists that come with our dependencies."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

# These share their grammar, their word lists and their two scripts.
SHTOKAVIAN = ("hr", "sr", "bs")


@cache
def listed_lemmas(lang: str) -> Mapping[str, str]:
    """Return simplemma's one lemma for each form. A name has its capital."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    try:
        return DefaultDictionaryFactory().get_dictionary("hbs" if lang in SHTOKAVIAN else lang)
    except ValueError:
        return {}


@cache
def listed_forms(lang: str) -> dict[str, list[str]]:
    """Return the forms that simplemma gives each lemma."""
    forms, lemmas = defaultdict(list), listed_lemmas(lang)
    for form in lemmas:
        if lang not in SHTOKAVIAN or form < "Ѐ":  # their Cyrillic half says the same again
            forms[lemmas[form]].append(form)
    return dict(forms)


@cache
def frequencies(lang: str) -> Mapping[str, float]:
    """Return wordfreq's share of running text for each form that has a millionth or more."""
    from wordfreq import available_languages, get_frequency_dict

    code = "sh" if lang in SHTOKAVIAN else lang
    return get_frequency_dict(code, "small") if code in available_languages("small") else {}
