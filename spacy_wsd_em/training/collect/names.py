"""Judge which forms of a target are names where they have a capital."""

from collections.abc import Iterable

import numpy as np

from ...arrays import Array
from ...morphology.lists import frequencies, listed_lemmas
from ...morphology.readings import Readings
from .survey import Casing, Survey

CAPITAL_NOUNS = ("de", "lb")  # the languages in which a capital says nothing
FEWEST_COMMON = 5  # uses in lower case, which show a common word among many names: luka, Luka
NO_NAME = 0.0, 0.0, 0.0
SURE = 100.0  # odds
OR_ADJECTIVE = 6.0  # odds; the next word decides between "u Hrvatskoj" and "Hrvatskoj banci"


def is_a_name(target: str, forms: Iterable[str], survey: Survey, lang: str) -> bool:
    """Return whether the target itself has a capital, so that one sets no use of it apart."""
    listed = listed_lemmas(lang)
    if lang in CAPITAL_NOUNS or (target.title() in listed and target not in listed):
        return True
    seen = [survey.casings[form] for form in forms if form in survey.casings]
    total = Casing(*map(sum, zip(*seen, strict=True)))
    return total.is_a_name and (target not in listed or total.lower < FEWEST_COMMON)


def name_odds(
    form: str, target: str, is_adjective: bool, survey: Survey, readings: Readings, lang: str
) -> tuple[float, float, float]:
    """Return the odds that the form is a name, in each of `context.homographs.capital_places`."""
    seen = survey.casings.get(form, Casing())
    listed = listed_lemmas(lang)
    if form.title() in listed or (
        listed.get(target.title()) == target.title() and not is_adjective
    ):
        # A name is as likely at the start of a sentence as inside one.
        first = (seen.inside + SURE * readings.is_unusual(form)) / (seen.lower + 1)
        if is_adjective:
            return min(first, OR_ADJECTIVE), OR_ADJECTIVE, OR_ADJECTIVE
        return first, SURE, SURE
    is_english = frequencies("en").get(form, 0) > frequencies(lang).get(form, 1)
    is_in_names = max(2, 0.6 * seen.inside) <= seen.in_a_run and seen.inside < seen.lower / 4
    return (0, 0, SURE) if (is_english or is_in_names) and not is_adjective else NO_NAME


def allow_namesakes(homographs: Array, targets: Array) -> None:
    """Let the targets with these hashes be occurrences with a capital too."""
    is_theirs = np.isin(homographs["target"], targets).any(axis=1)
    homographs["name"][is_theirs & homographs["is_namesake"]] = 0
