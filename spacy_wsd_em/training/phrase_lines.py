"""Move stored lines between a phrase and its words.

A phrase wins over its words, so its uses must leave their samples. Those same lines are all that
a new phrase needs, which is why it can do without the corpus.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..arrays import Array, groups, pick
from ..context.lines import context_hashes
from ..context.moving import moved
from ..context.targets import Found, TargetFinder
from ..context.tokens import WORD, Spans, ending_of, word_keys
from ..model.inventory import ANY_POS
from ..model.schema import DECIDED, Finding
from ..workbench.schema import TEXT
from ..workbench.sentences import Excerpt
from ..workbench.store import Workbench
from .changes import Changes


def take_lines(
    bench: Workbench, phrases: Collection[str], changes: Changes, first: Collection[str] = ()
) -> None:
    """Give phrases their uses in the samples of the `first` words, and then of their other words.

    A line that has been labelled or rejected stays with its word, and tags as it was decided.
    """
    if not phrases:
        return
    finder = _finder(bench, sorted(phrases), bench.finding)
    for lemma in first:
        _take_from(bench, lemma, finder, changes)
    for lemma in sorted(_words_within(bench, phrases).keys() - set(first)):
        _take_from(bench, lemma, finder, changes)


def return_lines(bench: Workbench, phrase: str, changes: Changes) -> None:
    """Give a phrase's lines back to the targets that its words are."""
    total, size = bench.word(phrase).occurrences, len(bench.occurrences(phrase))
    for lemma, rows in _words_within(bench, [phrase]).items():
        _add_rows(bench, lemma, rows, changes)
        word = bench.word(lemma)
        bench.put_word(replace(word, occurrences=word.occurrences + total * len(rows) // size))


def without_phrases(finding: Finding, phrases: Iterable[str]) -> Finding:
    parts = finding.parts
    return finding._replace(parts=parts[~np.isin(parts["target"], word_keys(phrases))])


class _Finder(NamedTuple):
    lemmas: list[str]
    find: TargetFinder


def _take_from(bench: Workbench, lemma: str, phrases: _Finder, changes: Changes) -> None:
    rows, word = bench.occurrences(lemma), bench.word(lemma)
    found = phrases.find((excerpt := _excerpt(bench, rows)).tokens)
    owners = np.full(len(excerpt.tokens) + 1, -1)  # the last is for the members' padding
    owners[found.members] = np.arange(len(found.words))[:, None]
    # A word that is a phrase itself gives way only to a longer one, which has both of its ends.
    first, last = owners[excerpt.spans.starts], owners[excerpt.spans.ends - 1]
    is_taken = (first >= 0) & (first == last) & (rows["source"] == TEXT)
    is_taken &= ~_among(rows, bench.log.labels(lemma))
    if not len(index := np.flatnonzero(is_taken)):
        return
    taken = _respanned(bench, rows, excerpt, index, found := found.take(first[index]))
    scale = word.occurrences / (rows["source"] == TEXT).sum()
    for number, own in groups(found.words):
        phrase = bench.word(phrases.lemmas[number])
        _add_rows(bench, phrase.lemma, taken[own], changes)
        bench.put_word(replace(phrase, occurrences=phrase.occurrences or round(scale * len(own))))
    bench.put_occurrences(lemma, rows[~is_taken | _among(rows, bench.log.stars(lemma))])
    bench.put_word(replace(word, occurrences=word.occurrences - round(scale * len(index))))
    changes.new_text.add(lemma)


def _words_within(bench: Workbench, phrases: Collection[str]) -> dict[str, Array]:
    """Return the rows that other targets would have in phrases' lines, if those were no targets."""
    rows = np.concatenate(list(map(bench.occurrences, phrases)))
    if not len(rows := rows[rows["source"] == TEXT]):
        return {}
    excerpt = _excerpt(bench, rows)
    # A word may have given all of its lines away.
    lemmas = [x for x, word in bench.words().items() if word.contexts and x not in phrases]
    found = _finder(bench, lemmas, without_phrases(bench.finding, phrases)).find(excerpt.tokens)
    order = excerpt.spans.starts.argsort()
    index = pick(order, excerpt.spans.starts[order].searchsorted(found.spans.starts, "right") - 1)
    is_within = (index >= 0) & (found.spans.ends <= excerpt.spans.ends[index])
    found = found.take(is_within)
    rows = _respanned(bench, rows, excerpt, index[is_within], found)
    return {lemmas[word]: rows[own] for word, own in groups(found.words)}


def _finder(bench: Workbench, lemmas: list[str], finding: Finding) -> _Finder:
    pos_bits = [bench.word(lemma).pos_bits or ANY_POS for lemma in lemmas]
    undecided = np.zeros(0, DECIDED)
    return _Finder(
        lemmas, TargetFinder(lemmas, pos_bits, finding, bench.get("stop_keys"), undecided)
    )


def _excerpt(bench: Workbench, rows: Array) -> Excerpt:
    """Return the rows' tokens, with the fields that only finding needs."""
    types = (excerpt := bench.sentences.excerpt(rows)).tokens.types
    types["masked"], types["lemma_ending"] = types["form"], list(map(ending_of, excerpt.lemmas))
    is_unspelled = np.array([not form for form in excerpt.forms], bool)
    types["has_digit"] = (types["form"] == word_keys("0")) | (
        is_unspelled & (types["kind"] >= WORD)
    )
    return excerpt


def _respanned(
    bench: Workbench, rows: Array, excerpt: Excerpt, index: Array, found: Found
) -> Array:
    """Return the rows at `index`, each as the found occurrence that is in its sentence."""
    rows, spans = rows[index], found.spans
    starts, ends = np.subtract(spans, excerpt.spans.take(index))
    lines = map(moved, bench.sentences.lines(rows), starts.tolist(), ends.tolist(), strict=True)
    rows["line"][:, 1:3] = np.reshape([x[1:] for x in lines], (-1, 2)) + rows["line"][:, :1]
    rows["start"] += starts
    rows["end"] += ends
    rows["context"] = context_hashes(excerpt.tokens, Spans(*spans))
    rows["anchor"], rows["split_off"] = -1, False
    return rows


def _add_rows(bench: Workbench, lemma: str, rows: Array, changes: Changes) -> None:
    """Add the rows that a sample lacks, and cut it to `max_contexts` as collecting does."""
    joint = np.concatenate([bench.occurrences(lemma), rows])
    joint = joint[np.unique(joint[["rank", "context"]], return_index=True)[1]]
    is_drawn = joint["source"] == TEXT
    is_drawn &= ~_among(joint, [*bench.log.labels(lemma), *bench.log.stars(lemma)])
    bench.put_occurrences(
        lemma, joint[~is_drawn | (is_drawn.cumsum() <= bench.settings.max_contexts)]
    )
    changes.new_text.add(lemma)


def _among(rows: Array, contexts: Iterable[int]) -> Array:
    return np.isin(rows["context"], np.fromiter(contexts, np.uint64))
