"""Suggest a wordnet's nearest glosses for the induced senses that have none."""

from collections.abc import Iterable, Iterator

import numpy as np

from ..arrays import Array, unit_rows
from ..context.views import wordnet_view
from ..model.inventory import Sense, Word
from ..workbench.schema import TEXT
from ..workbench.store import Workbench

HINTS = 3  # for each sense
WORD_REMOVED = 0.75  # of the mean of all a word's uses; the rest keeps the hints near its meaning
FEWEST_LINES = 3


def undefined(word: Word) -> list[Sense]:
    return [sense for sense in word.senses if sense.induced and not sense.gloss]


def suggest(bench: Workbench, lemmas: Iterable[str]) -> None:
    """Store hints for these words, from the concepts that the workbench has."""
    if not bench.wordnet:
        return
    words = [word for word in map(bench.word, lemmas) if undefined(word)]
    view = wordnet_view(bench.settings).name
    found = [(word, *pair) for word in words for pair in _centres(bench, word, view)]
    if not found:
        return
    # A word's own synsets are senses beside these already.
    own = {w.lemma: {x.concept for x in bench.wordnet.senses(w.lemma)} for w in words}
    nearest = _nearest(bench, np.array([x[2] for x in found]), HINTS + max(map(len, own.values())))
    for (word, sense, _), keys in zip(found, nearest.tolist(), strict=True):
        others = [key for key in keys if key not in own[word.lemma]]
        sense.hints = list(map(bench.wordnet.hint, others[:HINTS]))
    for word in words:
        bench.put_word(word)


def _centres(bench: Workbench, word: Word, view: str) -> Iterator[tuple[Sense, Array]]:
    """Yield each undefined sense that has lines, with the direction that they lie in."""
    rows = bench.occurrences(word.lemma)
    rows = rows[(rows["source"] == TEXT) & (rows["anchor"] >= 0)]
    if (vectors := bench.sentences.whole_cache(view, rows)) is None:
        return
    owners = np.array([column.sense for column in word.columns])[rows["anchor"]]
    mean = vectors.mean(axis=0)
    for sense in undefined(word):
        if len(own := vectors[owners == sense.id]) >= FEWEST_LINES:
            yield sense, own.mean(axis=0) - WORD_REMOVED * mean


def _nearest(bench: Workbench, centres: Array, count: int) -> Array:
    """Return (centres, up to `count`): the keys of the nearest concepts, in order."""
    keys, scores = np.zeros((len(centres), 0), object), np.zeros((len(centres), 0), np.float32)
    for block, weights in bench.wordnet.blocks():
        keys = np.hstack([keys, np.tile(block, (len(centres), 1))])
        scores = np.hstack([scores, centres @ unit_rows(weights).T])
        best = (-scores).argsort(axis=1, kind="stable")[:, :count]
        keys, scores = (np.take_along_axis(x, best, axis=1) for x in (keys, scores))
    return keys
