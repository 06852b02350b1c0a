"""A wordnet's phrases that are mostly chance meetings: "go to", "the City", "biti svjež".

A phrase wins over its words, so finding these would cost more right senses than it gives.
"""

from collections.abc import Collection, Iterator, Sequence

from ...corpus.wordnet import WordnetSense
from ...morphology.english import GOVERNED, PARTICLES, is_phrasal_verb
from ...morphology.function_words import function_words
from .wordnet import AUXILIARIES, Headwords

WELL_COUNTED = 10_000  # uses in a wordnet, at which a phrase's having few says something
# The uses that a phrase needs there if it is only stop words, as "at least" is; or one word and a
# small one, as "live in" is. With fewer, two in three of its matches in SemCor are by chance.
SMALL_WORDS_COUNT, THIN_COUNT = 10, 4


def chance_phrases(headwords: Headwords, stop_words: set[str], lang: str) -> Iterator[str]:
    prepositions = set(function_words(lang).prepositions.split()) - PARTICLES
    is_counted = headwords.total_count >= WELL_COUNTED
    for phrase, senses in headwords.items():
        if len(words := phrase.split()) > 1 and (
            _is_empty(words, senses, stop_words)
            or (is_counted and _is_unattested(words, senses, stop_words, prepositions))
        ):
            yield phrase


def _is_empty(words: list[str], senses: Sequence[WordnetSense], stop_words: set[str]) -> bool:
    """Return whether a phrase has an auxiliary, only stop words, or one of those and a name."""
    if words[0] in AUXILIARIES:
        return True
    if _is_name(senses) and words[0] in stop_words and len(words) == 2:
        return True
    is_attested = sum(x.uses for x in senses) >= SMALL_WORDS_COUNT and words[-1] not in GOVERNED
    is_phrasal = is_phrasal_verb(words) and any(sense.tag == "VERB" for sense in senses)
    return stop_words.issuperset(words) and not (is_attested or is_phrasal)


def _is_unattested(
    words: list[str],
    senses: Sequence[WordnetSense],
    stop_words: set[str],
    prepositions: Collection[str],
) -> bool:
    """Return whether a phrase's words often meet, and its wordnet has seldom seen it."""
    first, *inner, last = words
    uses, tags = sum(sense.uses for sense in senses), {sense.tag for sense in senses}
    if inner:  # "on the table"
        return first in prepositions and inner == ["the"] and not uses and "NOUN" not in tags
    if last in prepositions:  # as an adverb, "kind of" is mostly a noun's
        return uses < THIN_COUNT or tags == {"ADV"}
    has_small_word = last in stop_words or first in ("a", "the")
    return has_small_word and last not in PARTICLES and uses < THIN_COUNT and not _is_name(senses)


def _is_name(senses: Sequence[WordnetSense]) -> bool:
    return all(any(map(str.isupper, sense.word)) for sense in senses)
