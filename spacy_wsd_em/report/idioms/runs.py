"""Phrases that are a run of words: "od glave do pete", "dnevni red", "ovisiti o"."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Array, mix
from ...context.phrases import REACH
from .windows import ADJ, WHOLE, Candidates, Windows, share, surprise

LONGEST, MOST_CONTENT = 5, 3  # words without clitics, and content words: more make a quotation
FEWEST_RUNS = 3  # uses; there are many runs for chance to repeat
EXTENSION = 0.4  # the weight of a phrase that only adds a word to one that stands without it
FIXED = 2  # that of a long one whose words hardly ever part: "po svoj prilici"
PART = 0.5  # of a run's uses, which follow a preposition
GOVERNING = 4  # times more often than by chance, at which a verb takes a preposition
PLAIN_SHARE = 0.1  # of the uses, in the headword's dictionary form, that show a run to inflect


def runs(around: Windows) -> Iterator[Candidates]:
    """Yield the runs of each length on each side of the headword."""
    stream, window = around.stream, around.places
    is_usable, shares = around.reached(stream.is_usable), around.uses.shares(window)
    is_usable[:, REACH] = True
    is_plain = stream.forms[around.heads] == around.lemmas[:, REACH]
    counts = {}  # by a run's first and last column: its uses, for each line
    for first, last, keys in _keys(around):
        lines = np.flatnonzero(is_usable[:, first] & is_usable[:, last])
        counts[first, last] = np.zeros(len(window))
        counts[first, last][lines] = uses = around.count(keys[lines], lines)
        if first == last or not len(lines := lines[uses >= FEWEST_RUNS]):
            continue
        # It is as strong as the weaker of its two ends, given the rest.
        rests = {first: (first + 1, last), last: (first, last - 1)}
        rest = {end: counts[run][lines] for end, run in rests.items() if end != REACH}
        uses = counts[first, last][lines]
        scores = np.min([surprise(uses, x * shares[lines, end]) for end, x in rest.items()], 0)
        is_whole = uses >= WHOLE * np.min([*rest.values()], axis=0)
        has_a_case = around.is_preposition[lines, first] & (last == REACH)
        scores *= np.where(is_whole | has_a_case | (last - first == 1), 1, EXTENSION)
        is_fixed = uses >= WHOLE * np.max([*rest.values()], axis=0)
        scores *= FIXED ** (is_fixed & around.is_preposition[lines, first] & (last - first > 1))
        fits = _are_shapely(around, lines, first, last, is_whole)
        if (first, last) == (REACH, REACH + 1):  # any verb has "u" after it now and then
            is_governing = around.is_verb[lines, REACH] & around.is_preposition[lines, last]
            fits &= ~is_governing | (uses >= GOVERNING * len(window) * shares[lines, last])
        # "Druge strane" is a part of "s druge strane", if it is hardly ever "druga strana".
        is_part = around.is_preposition[lines, first - 1] & around.is_inside[lines, first - 1]
        fits &= (share(keys[lines], is_part) < PART) | (
            share(keys[lines], is_plain[lines]) >= PLAIN_SHARE
        )
        members = window[lines, first : last + 1]
        yield Candidates(
            keys[lines], scores, lines, members, is_plain[lines], around.is_verb[lines, first]
        ).take(fits)


def _keys(around: Windows) -> Iterator[tuple[int, int, Array]]:
    """Yield each run's first and last column, and its hash in each line; its parts first."""
    window, lemmas = around.places, around.lemmas
    # A preposition fixes the form of its noun: "u redu" is not "u red".
    fixed = np.where(around.evidence.pos[window] == ADJ, lemmas, around.stream.forms[window])
    for first in range(REACH, REACH - LONGEST, -1):
        keys, is_governed = np.zeros(len(window), np.uint64), np.zeros(len(window), bool)
        for last in range(first, first + LONGEST):
            keys = mix(keys, 0) ^ np.where(is_governed, fixed[:, last], lemmas[:, last])
            is_governed |= around.is_preposition[:, last]
            if last >= REACH:
                yield first, last, keys


def _are_shapely(around: Windows, lines: Array, first: int, last: int, is_whole: Array) -> Array:
    """Return whether the lines' runs begin and end as a dictionary's phrase would."""
    places, stream = around.places[lines, first : last + 1], around.stream
    is_verb = around.is_verb[lines, first : last + 1]
    is_preposition = around.is_preposition[lines, first : last + 1]
    is_content = around.evidence.is_content[places] | is_verb
    is_content[:, REACH - first] = True
    is_frame = is_preposition[:, 0] & is_whole & (last - first == 2)  # "u skladu s"
    # "Ovisiti o" is the headword's own pattern, and is no phrase of the noun that follows.
    is_governing = is_verb[:, 0] & is_preposition[:, -1] & ((first, last) == (REACH, REACH + 1))
    fits = is_content[:, 0] | is_preposition[:, 0]
    fits &= is_content[:, -1] | (
        is_preposition[:, -1] & (is_frame | is_governing | (not stream.verbs_move))
    )
    fits &= is_content.sum(axis=1) <= MOST_CONTENT
    if stream.verbs_move:  # a verb comes first, and one with a mere noun is the other shape
        fits &= ~is_verb[:, 1:].any(axis=1) & ~(is_verb[:, 0] & (last - first == 1) & ~is_governing)
        ends_open = around.evidence.pos[places[:, -1]] == ADJ  # "na domaćem" lacks its noun
        fits &= ~ends_open | (~(is_preposition | is_verb)[:, 0] & (last == REACH))
        fits &= ~stream.is_number[places[:, -1]] | (last == REACH)
        fits &= ~(is_preposition[:, 1:] & is_preposition[:, :-1]).any(axis=1)
    return fits
