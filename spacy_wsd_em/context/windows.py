"""Which words are in an occurrence's window, and how much each counts."""

from typing import NamedTuple

import numpy as np

from ..arrays import Array, offsets, ranges
from ..settings import Settings
from .tokens import DOCUMENT, PARAGRAPH, SENTENCE, UPOS, Spans, Tokens

BOUNDARIES = {"sentence": SENTENCE, "paragraph": PARAGRAPH, "document": DOCUMENT}
_UNITS = {"sentences": SENTENCE, "paragraphs": PARAGRAPH}

# Toman and Ježek, 5.5: the parts of speech that say most about a target of each kind
_TELLING = np.zeros((len(UPOS), len(UPOS)), bool)
for _target, _others in {
    "VERB": "NOUN PROPN ADJ VERB",
    "NOUN": "VERB NOUN PROPN PRON",
    "ADJ": "NOUN PROPN",
}.items():
    _TELLING[UPOS.index(_target), list(map(UPOS.index, _others.split()))] = True


class Window(NamedTuple):
    """One entry for each word of each window, in row order."""

    rows: Array
    tokens: Array
    distances: Array  # 1 for the nearest counted token

    def select(self, index: Array | slice) -> Window:
        return Window(*(column[index] for column in self))


class Ruler:
    """Measures windows in the tokens that count, and passes over the rest."""

    def __init__(self, counted: Array) -> None:
        self.tokens = np.flatnonzero(counted)
        self.before = offsets(counted)

    def window(self, spans: Spans, limits: Spans, size: int) -> Window:
        """Return up to `size` counted tokens on each side of each span, inside its limits."""
        left, right = self.before[spans.starts], self.before[spans.ends]
        first = np.maximum(self.before[limits.starts], left - size)
        sizes = left - first + np.minimum(self.before[limits.ends] - right, size)
        rows = np.arange(len(left)).repeat(sizes)
        steps = ranges(first - left, sizes)  # -1 is the nearest on the left, 0 on the right
        after = steps >= 0
        tokens = self.tokens[steps + np.where(after, right[rows], left[rows])]
        return Window(rows, tokens, np.abs(steps + after))


def cut_windows(
    tokens: Tokens, ruler: Ruler, spans: Spans, settings: Settings, *, training: bool
) -> Window:
    """Return the window that the settings give each span."""
    size, unit = settings.windows[0 if training else 1]
    starts, ends = tokens.unit_spans(spans.starts, BOUNDARIES[settings.boundary])
    if unit != "words":
        unit_starts, unit_ends = tokens.unit_spans(spans.starts, _UNITS[unit], reach=size)
        starts, ends = np.maximum(starts, unit_starts), np.minimum(ends, unit_ends)
        size = len(tokens)
    return ruler.window(spans, Spans(starts, ends).one_side(spans, settings.side), size)


def weigh(
    tokens: Tokens, positions: Array, window: Window, settings: Settings, *, training: bool
) -> Array:
    """Return the weight of each word in the windows of the targets at `positions`."""
    distances = window.distances
    if settings.decay_unit == "sentences":
        own = tokens.unit_of(positions, SENTENCE)[window.rows]
        distances = np.abs(tokens.unit_of(window.tokens, SENTENCE) - own)
    steps = np.arange(distances.max(initial=0) + 1, dtype=np.float32)
    if settings.decay == "none" or not (training or settings.decay_in_tagging):
        weights: Array = np.ones(len(distances), np.float32)
    elif settings.decay == "power":
        nearest = settings.decay_unit == "words"  # the nearest word is 1 away, its sentence 0
        weights = (np.maximum(steps + 1 - nearest, 1) ** -settings.decay_rate).take(distances)
    else:
        weights = (settings.decay_rate**steps).take(distances)
    # Toman and Ježek weight P(v|s), which cancels out. Their figures come from weighted counts.
    if training and settings.pos_weight != 1:
        targets = positions[window.rows]
        telling = _TELLING[tokens.pos[targets], tokens.pos[window.tokens]]
        if settings.pos_scope == "sentence":
            telling &= tokens.unit_of(targets, SENTENCE) == tokens.unit_of(window.tokens, SENTENCE)
        weights[telling] *= settings.pos_weight
    return weights
