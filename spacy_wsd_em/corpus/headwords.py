"""Targets as people write them: `kosa`, `kosa/NOUN`, `vatra:3`, `tȕći se`, `u redu`, `lȗk²`."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import WsdError
from ..settings import MAX_SENSES
from ..text import normalise
from .word_lists import names_a_file, read_word_list

LONGEST_PHRASE = 8  # words
_ACCENTED_LANGUAGES = ("hr", "sr", "bs", "sl")
# Accent marks sit on vowels and on r. The marks of č, ć, š and ž belong to the letters.
_ACCENTS = re.compile("(?<=[aeiour])[\u0300\u0301\u0302\u0304\u030f\u0311]+")
_HOMONYM = re.compile(r"(?<=[^\W\d]{3})\d$|(?<=[^\W\d])(?:\s*\(\d\)|\s+\d|[¹²³⁴-⁹])$|^[¹²³⁴-⁹]")
_REFLEXIVE = re.compile(r"\s+(se|\(se\))$")
_POS = {
    "NOUN": "noun n im imenica m ž f sr",
    "VERB": "verb v vt vi gl glag glagol",
    "ADJ": "adj a s j adjective prid pridj pridjev",
    "ADV": "adv r adverb pril prilog",
    "ADP": "adp prep preposition prijedl prijedlog",
    "PRON": "pron pronoun zam zamj zamjenica",
    "NUM": "num numeral br broj",
    "PART": "part particle čest čestica",
    "INTJ": "intj int interj interjection uzv uzvik usklik",
} | {tag: tag.lower() for tag in "AUX CCONJ DET PROPN SCONJ SYM X".split()}
_POS_NAMES = {name: tag for tag, names in _POS.items() for name in names.split()}
# These say that the headword is a phrase, or else give no one tag.
_POS_NAMES |= dict.fromkeys("mwe phrase idiom fraza frazem izraz conj vezn veznik".split(), "")


class Target(NamedTuple):
    lemma: str
    pos: str = ""
    senses: int | None = None


def read_headword(text: str, lang: str) -> tuple[str, bool]:
    """Return a headword's lemma, and whether it is reflexive. "tući se" is a use of tući."""
    phrase = read_phrase(text, lang)
    if phrase.endswith(" se") and phrase.count(" ") == 1:
        return phrase.removesuffix(" se"), True
    return phrase, False


def read_phrase(text: str, lang: str) -> str:
    """Return a word or a phrase without its accents, and without the number of a homonym."""
    word = " ".join(normalise(text).split()).strip('.,;:"*')
    if lang in _ACCENTED_LANGUAGES:
        word = normalise(_ACCENTS.sub("", unicodedata.normalize("NFD", word)))
    lemma, reflexive = _REFLEXIVE.subn("", _HOMONYM.sub("", word))
    lemma = _HOMONYM.sub("", lemma) + " se" * reflexive
    if not lemma.isprintable() or not any(map(str.isalpha, lemma)):
        raise WsdError(f"{text!r} is not a word or a phrase.")
    if len(lemma.split()) > LONGEST_PHRASE:
        raise WsdError(
            f"{text[:60]!r} has over {LONGEST_PHRASE} words. Separate targets with commas."
        )
    return lemma


def without_number(headword: str) -> str:
    """Return a headword as it is written, but for the number of a homonym."""
    return _HOMONYM.sub("", headword)


def read_pos(text: str) -> str:
    """Return the UPOS that a tag or an abbreviation stands for, or "" for any."""
    name = "".join(filter(str.isalpha, normalise(text)))
    if name and name not in _POS_NAMES:
        raise WsdError(f"{text!r} is not a part of speech. Use one of {', '.join(_POS)}.")
    return _POS_NAMES.get(name, "")


def read_targets(words: str | Sequence[str], lang: str, encoding: str) -> list[Target]:
    """Return the targets of a list, a comma-separated string, or a file that the string names."""
    if isinstance(words, str):
        is_file = names_a_file(words)
        words = read_word_list(words, encoding) if is_file else re.split("[,;]", words)
    targets: dict[tuple[str, str], Target] = {}
    for target in (_read_target(word, lang) for word in words if word.strip()):
        earlier = targets.get(target[:2], target)
        if None not in (earlier.senses, target.senses) and earlier != target:
            raise WsdError(f"{target.lemma} is listed with two numbers of senses. Keep one.")
        targets[target[:2]] = target if target.senses else earlier
    if not targets:
        raise WsdError("The list of words is empty. Name some, as in --words vatra:3,trag.")
    return list(targets.values())


def _read_target(text: str, lang: str) -> Target:
    word, _, count = text.strip().removesuffix(".0").partition(":")
    word, _, pos = word.partition("/")
    if count and not (count.strip().isdecimal() and 1 <= int(count) <= MAX_SENSES):
        raise WsdError(
            f"{text!r}: after the colon, give a number of senses from 1 to {MAX_SENSES}."
        )
    return Target(read_phrase(word, lang), read_pos(pos), int(count) if count else None)
