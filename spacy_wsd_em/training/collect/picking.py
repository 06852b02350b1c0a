"""Pick the targets where nobody named any: the frequent nouns, verbs and adjectives."""

from collections import Counter, defaultdict
from collections.abc import Container
from itertools import islice

from ...context.stop_words import QUANTIFIERS
from ...corpus.reading import Light
from ...errors import WsdError
from ...morphology.lists import SHTOKAVIAN, listed_lemmas
from ...settings import Settings
from .inputs import Inputs
from .lexicon import by_frequency
from .names import CAPITAL_NOUNS
from .survey import Survey, take_survey

SURE = 0.75  # the chance of a form that counts as its word's own
# A word that inflects, and is seen many times, has many forms and some of its own. One that has
# not is a misread word, so its count is at most these multiples of those uses.
MANY, BY_SURE, BY_OTHER_FORMS = 30, 2, 6


def frequent_words(inputs: Inputs, settings: Settings, stop_words: Container[str]) -> list[str]:
    """Return the corpus's most frequent content words."""
    corpus, counts = inputs.corpus, inputs.corpus.content_lemmas
    if not corpus.tagged:
        is_all = not (inputs.background.size or inputs.labels.size)
        survey = inputs.survey if is_all else take_survey([corpus], inputs.workers)
        counts = _content_counts(survey, inputs.annotator.light, inputs.lang, stop_words)
    frequent = (
        word for word, count in by_frequency([counts]).items() if count >= settings.min_count
    )
    closed = set(QUANTIFIERS if inputs.lang in SHTOKAVIAN else ())
    content = (
        w
        for w in frequent
        if len(w) > 2 and w.isalpha() and w not in stop_words and w not in closed
    )
    if not (words := list(islice(content, settings.max_words))):
        raise WsdError(
            f"No content word occurs {settings.min_count} times in the corpus (tokens: "
            f"{corpus.size:,}). Give more text, or name the targets, as in --words vatra,trag."
        )
    return words


def _content_counts(
    survey: Survey, light: Light | None, lang: str, stop_words: Container[str]
) -> Counter[str]:
    """Return about how often each lemma occurs in the corpus, other than as a name."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    sure: Counter[str] = Counter()  # the uses in forms that are seldom another word
    listed = listed_lemmas(lang) if light else {}
    for form, lemma, (total, lower, *_) in zip(
        survey.forms, survey.lemmas, survey.counts.tolist(), strict=True
    ):
        if survey.casings[form].is_a_name and lang not in CAPITAL_NOUNS:
            total = lower
        if total and form not in stop_words and listed.get(form, form) not in stop_words:
            chance = 1.0
            if light and lemma == light.lemmatize(form):
                lemma, chance = light.readings.likeliest_content_word(form, lemma, survey.casings)
            uses[lemma][form] += total
            sure[lemma] += total * (chance >= SURE)
    counts: Counter[str] = Counter()
    for lemma, forms in uses.items():
        # A lemmatizer that guesses makes up lemmas, which neither a list nor the text has.
        if listed and lemma not in listed and lemma not in survey.casings:
            continue
        count = forms.total()
        if light and light.readings.of and count >= MANY:
            count = min(
                count, BY_SURE * sure[lemma], BY_OTHER_FORMS * (count - max(forms.values()))
            )
        counts[lemma] = round(count / survey.share)
    return counts
