"""Suggest a word's idioms and fixed phrases, in the shapes that a target may have.

There are two: a run of words ("od glave do pete"), and a verb that moves about its noun ("voditi
računa"). A phrase scores by how much more often its words meet than chance would have it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Array
from ...context.phrases import REACH
from ...context.tokens import SENTENCE, Spans
from ..evidence import Uses
from .runs import runs
from .verb_pairs import verb_pairs
from .windows import WHOLE, Candidates, Stream, Windows

LEAST_SCORE = 6.0  # a log likelihood ratio; among a word's thousands of neighbours, less is chance
SHORTLIST = 60  # phrases, of which many are parts of others


class Idiom(NamedTuple):
    text: str
    lines: Array  # among the word's, each once and in order
    spans: Spans  # the phrase in each of them


def idioms(lemma: str, uses: Uses, stream: Stream) -> list[Idiom]:
    """Return the phrases that are no targets yet, the likeliest first."""
    around = Windows(lemma, uses, stream)
    shapes = [*runs(around), *([verb_pairs(around)] if stream.verbs_move else [])]
    scored = [
        (score, number, key)
        for number, shape in enumerate(shapes)
        for key, score in _distinct(shape)
    ]
    found: dict[frozenset[int], Idiom] = {}
    for _, number, key in sorted(scored, reverse=True)[:SHORTLIST]:
        words, idiom = _idiom(around, shapes[number], key)
        if words not in found or len(idiom.lines) > len(found[words].lines):
            found[words] = idiom
    return [
        idiom
        for words, idiom in found.items()
        if len(idiom.lines) > 1
        and idiom.text not in around.evidence.quotes.phrases
        and not any(
            words < others and len(longer.lines) >= WHOLE * len(idiom.lines)
            for others, longer in found.items()
        )
    ]


def _idiom(around: Windows, shape: Candidates, key: int) -> tuple[frozenset[int], Idiom]:
    """Return a phrase's lemmas, and the phrase in its usual form."""
    evidence, stream = around.evidence, around.stream
    rows = np.flatnonzero(shape.keys == key)
    rows = rows[np.unique(shape.lines[rows], return_index=True)[1]]
    members = shape.members[rows][:, shape.members[rows[0]] >= 0]
    has_verb = bool(shape.has_verb[rows[0]])
    is_plain = shape.is_plain[rows]
    named = members[is_plain] if is_plain.any() else members
    forms = stream.forms[named[:, int(has_verb) :]].sum(axis=1)
    _, firsts, counts = np.unique(forms, return_index=True, return_counts=True)
    usual = named[firsts[counts.argmax()]]
    types = evidence.tokens.type_ids[usual].tolist()
    is_head = np.isin(members[0], around.heads[shape.lines[rows[0]]])
    lemmas = np.where(is_head, around.lemmas[0, REACH], evidence.lemma_keys[usual])
    words = [evidence.forms[type] for type in types]
    spans = Spans(members.min(axis=1), members.max(axis=1) + 1)
    lines = shape.lines[rows]
    if has_verb:
        words[0] = around.lemma if is_head[0] else evidence.lemmas[types[0]]
        reflexives = _reflexives(around, members[:, 0])
        if (has := reflexives >= 0).mean() >= WHOLE and stream.verbs_move:
            words.insert(1, "se")
            starts = np.minimum(spans.starts, reflexives)
            spans, lines = Spans(starts, np.maximum(spans.ends, reflexives + 1)), lines[has]
            spans = spans.take(has)
    return frozenset(lemmas.tolist()), Idiom(" ".join(words), lines, spans)


def _reflexives(around: Windows, verbs: Array) -> Array:
    """Return the place of a "se" in each verb's clause, or -1."""
    tokens, stream = around.evidence.tokens, around.stream
    starts, ends = tokens.unit_spans(verbs, SENTENCE)
    found = np.full(len(verbs), -1)
    for steps in (np.arange(1, REACH), -np.arange(1, REACH)):
        places = (verbs[:, None] + steps).clip(starts[:, None], ends[:, None] - 1)
        is_found = np.logical_and.accumulate(stream.in_clause[places], axis=1)
        is_found &= stream.is_reflexive[places]
        found = np.maximum(found, np.where(is_found, places, -1).max(axis=1))
    return found


def _distinct(shape: Candidates) -> Iterator[tuple[int, float]]:
    """Yield the keys and the scores of a shape's best phrases."""
    keys, firsts = np.unique(shape.keys, return_index=True)
    best = np.argsort(-shape.scores[firsts], kind="stable")[:SHORTLIST]
    best = best[shape.scores[firsts[best]] >= LEAST_SCORE]
    return zip(keys[best].tolist(), shape.scores[firsts[best]].tolist(), strict=True)
