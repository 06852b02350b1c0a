"""Move a line's highlight by whole words. A stored sentence does not say where its tokens are."""

import re

from ..text import Line

# From a run of non-spaces, all but the punctuation at its ends
_WORD = re.compile(r"\w(?:\S*\w)?")


def moved(line: Line, start_by: int, end_by: int) -> Line:
    """Return the line with its start and its end each moved by some words to the right."""
    if not (start_by or end_by):
        return line
    text, start, end = line
    cuts = (0, start), (start, end), (end, len(text))
    before, own, after = ([x.span() for x in _WORD.finditer(text, *cut)] for cut in cuts)
    words = before + own + after
    first = min(max(len(before) + start_by, 0), len(words) - 1)
    last = min(max(len(before) + len(own) - 1 + end_by, first), len(words) - 1)
    return Line(text, words[first][0], words[last][1])
