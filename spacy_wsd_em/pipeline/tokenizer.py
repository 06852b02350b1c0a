"""spaCy's tokenizer, with rules for Croatian ordinals, abbreviations and case endings."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Self
from unicodedata import normalize

from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

from ..corpus.reading import TOKENIZER_CACHE
from ..text import INVISIBLE, plainest, to_cyrillic

ORDINAL_LANGUAGES = ("hr", "sr", "bs", "sl")
# These stand before a name or a number, so they end no sentence.
LEADING_ABBREVIATIONS = """
akad br čl cca dipl doc dr fra gđa gđica gosp gl ing izv mag mons mr msgr npr odn op pl por
preč prim prof sc st str sv tel tj toč tzv ul umj usp vlč vs zv
""".split()
CLOSING_ABBREVIATIONS = "eng engl god grč hrv itd lat mil mlrd njem pr sl stolj tal tis".split()

_LETTER = rf"\w\u0300-\u036f{INVISIBLE}"
# Affix splitting takes quadratic time, so a run of at least this length is one token.
_OVERLONG_LENGTH = 200
_OVERLONG = rf"\S{{{_OVERLONG_LENGTH}}}|\s{{{_OVERLONG_LENGTH}}}"
_ABBREVIATIONS = "|".join(
    spelling
    for word in LEADING_ABBREVIATIONS + CLOSING_ABBREVIATIONS
    for spelling in dict.fromkeys([word, normalize("NFD", word), plainest(word), to_cyrillic(word)])
)
_CAPITALS = "A-ZČĆĐŠŽЂ-Я"
_WHOLE = "|".join(
    [
        r"\d{1,4}\.",  # an ordinal
        r"(?:\d{1,2}\.){2}(?:\d{4}\.)?",  # a date
        r"[IVX]{1,5}\.",
        rf"(?:[{_CAPITALS}]\u030c?|g|г)\.",  # an initial
        r"(?:[^\W\d_]{1,2}\.){2,}",  # d.o.o.
        rf"(?i:{_ABBREVIATIONS})\.",
    ]
)


class LinearTimeTokenizer(Tokenizer):
    """Keeps the limit on run length when deserialization replaces the patterns."""

    token_match: Any

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(bytes_data, exclude=exclude)
        token_match = _add_length_limit(self.token_match)
        if token_match is not self.token_match:  # the setter reloads all special cases
            self.token_match = token_match
        return self


def make_tokenizer(nlp: Language) -> Tokenizer:
    if nlp.lang in ORDINAL_LANGUAGES:
        return LinearTimeTokenizer(  # type: ignore[call-arg]
            nlp.vocab,
            prefix_search=re.compile(rf"^(?:\.\.+|--+|[^{_LETTER}]|_)").search,
            suffix_search=re.compile(rf"(?:\.\.+|--+|[^{_LETTER}]|_)$").search,
            infix_finditer=re.compile(
                rf"\.\.+|--+|(?<=[a-zčćđšžа-џ]{{2}})\.(?=[{_CAPITALS}]|[^\w.-])"
                r"|(?<!\d)[,:]|[,:](?!\d)"
                rf"|[^{_LETTER}.,:'’&@‐‑-]"
            ).finditer,
            token_match=re.compile(rf"{_OVERLONG}|(?:{_WHOLE})$").match,
            url_match=nlp.Defaults.url_match,
            max_cache_size=TOKENIZER_CACHE,
        )
    defaults = nlp.Defaults
    prefixes, suffixes, infixes = defaults.prefixes, defaults.suffixes, defaults.infixes
    return LinearTimeTokenizer(  # type: ignore[call-arg]
        nlp.vocab,
        rules=defaults.tokenizer_exceptions,
        prefix_search=compile_prefix_regex(prefixes).search if prefixes else None,
        suffix_search=compile_suffix_regex(suffixes).search if suffixes else None,
        infix_finditer=compile_infix_regex(infixes).finditer if infixes else None,
        token_match=_add_length_limit(defaults.token_match),
        url_match=defaults.url_match,
        max_cache_size=TOKENIZER_CACHE,
    )


def _add_length_limit(token_match: Any) -> Callable[[str], object]:
    """Extend `token_match`, a pattern's `match` method or None, to match overlong runs."""
    if token_match is None:
        return re.compile(_OVERLONG).match
    if _OVERLONG in token_match.__self__.pattern:
        return token_match
    return _LengthLimitedPattern(token_match.__self__).match


class _LengthLimitedPattern:
    """Wraps `regex` instead of recompiling it, which takes seconds for French."""

    def __init__(self, regex: re.Pattern[str]) -> None:
        self.regex = regex
        self.pattern = regex.pattern  # spaCy serializes this attribute

    def match(self, text: str) -> object:
        return len(text) >= _OVERLONG_LENGTH or self.regex.match(text)
