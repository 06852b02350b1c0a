"""Read Cyrillic, and text that was typed without diacritics, as standard Latin."""

from typing import Any

import numpy as np
from spacy.attrs import NORM
from spacy.tokens import Doc

from ..arrays import Array
from ..context.batch import RESPELLED
from ..morphology.diacritics import (
    RIVAL,
    SUSPECT,
    common_spelling,
    lacks_diacritics,
    likeliest_spelling,
)
from ..morphology.lists import frequencies, listed_lemmas
from ..text import normalise, to_latin, without_diacritics
from .by_type import ByType

# What a token shows, as bits
CYRILLIC, DIACRITIC, CAPITAL = 1, 2, 4
# How far its lack of diacritics reaches: to itself alone, to a document that has none, or also to
# its sentence in any document
ALONE, SUGGESTS, PROVES = 1, 2, 3


def respell(docs: list[Doc], bounds: Array, orths: Array, opens: Array, look_up: ByType) -> Array:
    """Return each token's word as it is lemmatized. Where that is new, it also sets `norm`.

    `opens` says which tokens start a sentence.
    """
    shows = look_up(_shows, orths)
    is_cyrillic = shows & CYRILLIC > 0
    is_bare, is_alone = _bare_tokens(bounds, orths, opens, shows, look_up)
    if not (is_cyrillic | is_bare | is_alone).any():
        return orths
    words = orths.copy()
    words[is_cyrillic] = look_up(_latin, orths[is_cyrillic])
    norms = words.copy()
    words[is_bare], norms[is_bare] = (look_up(f, orths[is_bare]) for f in (_restored, _norm))
    for number in np.unique(bounds.searchsorted(np.flatnonzero(words != orths), "right") - 1):
        doc, own = docs[number], slice(*bounds[number : number + 2])
        values: Any = np.where(norms[own] != orths[own], norms[own], doc.to_array(NORM))
        doc.from_array([NORM], values)
        doc.user_data[RESPELLED] = True
    # Its sentence is not respelled, so only its lemma shows the diacritics.
    words[is_alone] = look_up(_restored, orths[is_alone])
    return words


def set_latin_norms(doc: Doc) -> None:
    """Set `norm` of each Serbian Cyrillic token to its Latin spelling, as `respell` does."""
    for token in doc:
        if not token.text.isascii() and _shows(token.text) & CYRILLIC:
            token.norm_ = _latin(token.text)
            doc.user_data[RESPELLED] = True


def standard_spelling(word: str) -> str:
    """Return a word that stands alone, such as a target, as `respell` would surely have it."""
    word = to_latin(word)
    return common_spelling(word).word if word.isascii() and lacks_diacritics(word) else word


def _bare_tokens(
    bounds: Array, orths: Array, opens: Array, shows: Array, look_up: ByType
) -> tuple[Array, Array]:
    """Return whether each token is in text that lacks its diacritics; and if it alone does."""
    opens[bounds[:-1]] = True
    sentences = np.flatnonzero(opens)

    def anywhere(starts: Array, test: Array) -> Array:
        return np.logical_or.reduceat(test, starts).repeat(np.diff(starts, append=len(test)))

    has_marks = shows & (CYRILLIC | DIACRITIC) > 0
    # A name may be foreign, so it shows nothing.
    asked = ~anywhere(sentences, has_marks) & ((shows & CAPITAL == 0) | opens)
    signs = np.zeros(len(orths), np.uint64)
    signs[asked] = look_up(_sign, orths[asked])
    if not signs.any():
        return signs > 0, signs > 0
    whole = anywhere(bounds[:-1], signs >= SUGGESTS) & ~anywhere(bounds[:-1], has_marks)
    is_bare = whole | anywhere(sentences, signs == PROVES)
    return is_bare, (signs == ALONE) & ~is_bare


def _shows(text: str) -> int:
    word = normalise(text)
    shows = (to_latin(word) != word) * CYRILLIC | (without_diacritics(word) != word) * DIACRITIC
    return shows | (text != text.lower()) * CAPITAL


def _sign(text: str) -> int:
    if not {*"cdsz"} & {*(word := normalise(text))}:
        return 0
    if lacks_diacritics(word):
        return PROVES
    if (odds := common_spelling(word).odds) >= SUSPECT:
        return SUGGESTS
    if odds == 1 and word in frequencies("hr"):  # which spares loading the larger list
        return 0
    return ALONE * (word not in listed_lemmas("hr") and likeliest_spelling(word).word != word)


def _latin(text: str) -> str:
    return to_latin(normalise(text))


def _restored(text: str) -> str:
    word = likeliest_spelling(plain := normalise(text)).word
    return text if word == plain else word


def _norm(text: str) -> str:
    """A word that may be meant as it is keeps its form, so that its own target can claim it."""
    word = normalise(text)
    is_rival = likeliest_spelling(word).odds < RIVAL and word in listed_lemmas("hr")
    return text if is_rival else _restored(text)
