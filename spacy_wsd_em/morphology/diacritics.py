"""Put back the diacritics of Shtokavian words that were typed without them."""

import re
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from ..text import without_diacritics
from .lists import frequencies, listed_lemmas

UNLISTED = 5e-7  # the frequency of a form that is too rare for the list
# How much more frequent a word's spelling with diacritics is, if the plain one is a word too:
RIVAL = 10  # under this, the plain one may well be meant
SUSPECT = 50  # over this, it hardly ever is
MOST_SPELLINGS = 200  # that are tried for a rare word
_SPELLINGS = {"c": "cčć", "s": "sš", "z": "zž", "d": "dđ", "dj": ("dj", "đ")}
_LETTERS = re.compile("dj|.")


class Restored(NamedTuple):
    word: str
    odds: float  # against the plain spelling


def likeliest_spelling(word: str) -> Restored:
    """Return what a lower-case word most likely is, in text that has no diacritics."""
    shares, listed = frequencies("hr"), listed_lemmas("hr")
    if (common := common_spelling(word)).word != word or word in shares or word in listed:
        return common
    spellings = product(*(_SPELLINGS.get(letter, [letter]) for letter in _LETTERS.findall(word)))
    known = filter(listed.__contains__, map("".join, islice(spellings, MOST_SPELLINGS)))
    return Restored(next(known, word), SUSPECT)


def common_spelling(word: str) -> Restored:
    """Like `likeliest_spelling`, but only among frequent words, which is much faster."""
    shares = frequencies("hr")
    if marked := _marked_words().get(word):
        odds = shares[marked] / shares.get(word, UNLISTED)
        # The frequencies come from text that sometimes lacks diacritics too.
        if odds > 1:
            return Restored(marked, odds)
    return Restored(word, 1)


def lacks_diacritics(word: str) -> bool:
    """Return whether a lower-case word is a frequent one with diacritics, and none without."""
    return common_spelling(word).odds >= RIVAL and word not in listed_lemmas("hr")


def ways_to_type(text: str) -> list[str]:
    """Return the spellings of lower-case text without its diacritics, if it has any."""
    if (plain := without_diacritics(text)) == text:
        return []
    return [plain, without_diacritics(text.replace("đ", "dj"))] if "đ" in text else [plain]


@cache
def _marked_words() -> dict[str, str]:
    """Return the most frequent word with diacritics for each way to type one without."""
    words = [word for word in reversed(list(frequencies("hr"))) if not word.isascii()]
    ways = list(zip(map(ways_to_type, words), words, strict=True))
    return {plain[way]: word for way in (0, -1) for plain, word in ways if plain}
