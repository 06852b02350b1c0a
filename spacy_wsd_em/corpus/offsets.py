"""Label offsets that slip, or that were counted in other units than the text's own characters."""

import re
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..arrays import offsets
from ..text import normalise
from .labels import resembles
from .records import Label

_WORD = re.compile(r"[\w\u0300-\u036f\u00ad]+")
_LONGEST_WORD = 50
# The code points that other programs count as more or fewer characters, and the difference:
# accents in composed text, emoji in JavaScript, and carriage returns with Unix line ends
_MISCOUNTED = [(0x300, 0x36F, -1), (0x10000, 0x10FFFF, 1), (0xD, 0xD, -1)]


def settle(text: str, labels: list[Label]) -> list[Label]:
    """Return a text's labels with their offsets in whichever unit fits the most of them."""

    def misfits(moved: list[Label]) -> tuple[int, int]:
        cut = sum(not _frames_words(text, label) for label in moved)
        return cut + sum(not _is_expected(text, label) for label in moved), cut

    if not any(given := misfits(labels)):
        return labels
    best = min(_in_other_units(text, labels), key=misfits, default=labels)
    return best if misfits(best) < given else labels


def is_between_words(text: str, label: Label) -> bool:
    """Return whether the offsets touch several words, and cover most of none."""
    start, end = label[:2]
    nearby = _WORD.finditer(text, max(start - _LONGEST_WORD, 0), end + _LONGEST_WORD)
    shares = [(min(end, w.end()) - max(start, w.start())) / len(w[0]) for w in nearby]
    return sum(share > 0 for share in shares) > 1 and max(shares) <= 0.5


def _in_other_units(text: str, labels: list[Label]) -> Iterator[list[Label]]:
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    changes = [((low <= codes) & (codes <= high)) * change for low, high, change in _MISCOUNTED]
    given = np.array([label[:2] for label in labels], np.int64)
    for chosen in product(*((0, 1) if change.any() else (0,) for change in changes)):
        counts = offsets(1 + np.dot(chosen, changes))
        # An offset past the end stays there, to be refused.
        places = counts.searchsorted(given, side="right") - 1 + np.maximum(given - counts[-1], 0)
        yield [
            # A word's end comes before the carriage return that did not count.
            label._replace(start=start, end=end - (text[end - 1 : end] == "\r"))
            for label, (start, end) in zip(labels, places.tolist(), strict=True)
        ]


def _is_expected(text: str, label: Label) -> bool:
    """Return whether the offsets cover the word that the label quotes, or its lemma's."""
    covered = normalise(text[label.start : label.end])
    if label.quoted:
        return covered.strip() == normalise(label.quoted)
    return not label.lemma or resembles(covered, label.lemma)


def _frames_words(text: str, label: Label) -> bool:
    def in_word(index: int) -> bool:
        return index >= 0 and bool(_WORD.match(text[index : index + 1]))

    start, end = label[:2]
    edges = [in_word(index) for index in (start - 1, start, end - 1, end)]
    return start < end and edges == [False, True, True, False]
