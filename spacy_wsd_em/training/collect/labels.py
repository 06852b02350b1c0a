"""Turn labels into decisions in the log, and rows for the sample."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Array, groups, mix
from ...context.tokens import UPOS, Spans
from ...corpus.labels import check_spellings
from ...errors import WsdError
from ...model.inventory import Word
from ...notes import Notes
from ...settings import Settings
from ...workbench.decisions import LineLabel
from ...workbench.schema import TEXT
from ...workbench.store import Workbench
from .forms import Forms
from .inputs import Inputs, no_labels
from .sampling import SPOOLED, spooled_rows
from .spool import Labelled, Spool, line_key
from .targets import list_sense

_IMPOSSIBLE = "labels left out: the word at the offsets is not a form of the lemma"
_REPEATED = "labels left out: a later one is on the same word of the same sentence"


def check_lineage(bench: Workbench, inputs: Inputs) -> None:
    """Refuse a review that was made for another model or fork, where ids mean other senses."""
    labels = inputs.labels.all_labels
    names_ids = any(label.sense.startswith(f"{label.given_lemma}#") for label in labels)
    if not bench.head or not (
        names_ids or inputs.label_options.edits or inputs.label_options.steps
    ):
        return
    for origin, file in inputs.label_options.lineages.items():
        if not bench.descends_from(origin):
            raise WsdError(
                f"{file} is a review of another model or fork, whose sense ids may mean other "
                "things. Name that model with --from, or review this one."
            )


def possible_labels(spool: Spool, forms: Forms, aliases: Array, notes: Notes) -> Spool:
    """Return the spool without the labels whose word cannot be their lemma, which are noted."""
    is_wrong = iter(forms.impossible(spool.all_labels, aliases))
    kept: list[list[Labelled]] = [[] for _ in spool.labels]
    for labels, possible in zip(spool.labels, kept, strict=True):
        for label in labels:
            if next(is_wrong):
                notes.add(_IMPOSSIBLE, f"{label.place} as {label.given_lemma}")
            else:
                possible.append(label)
    if any(spool.labels) and not any(kept):
        raise no_labels(notes)
    return replace(spool, labels=kept)


def label_rows(spool: Spool, first_chunk: int, settings: Settings) -> Array:
    """Return a SPOOLED row for each label. `first_chunk` is the number of the spool's first."""
    parts = [np.zeros(0, SPOOLED)]
    for number, (chunk, labels) in enumerate(zip(spool.chunks, spool.labels, strict=True)):
        spans = Spans(*np.array([label[:2] for label in labels], np.int64).reshape(-1, 2).T)
        parts.append(spooled_rows(chunk, first_chunk + number, spans, settings))
    return np.concatenate(parts)


def log_labels(
    bench: Workbench,
    labels: Sequence[Labelled],
    rows: Array,
    words: dict[str, Word],
    notes: Notes,
) -> tuple[Array, set[str]]:
    """Log the labels, whose `rows` index `words`, and list any senses that they add.

    Returns the rows that the workbench lacks, and the words whose decided lines have changed.
    """
    if not bench.settings.deduplicate:
        _keep_disagreements_apart(labels, rows)
    ordered, contexts = list(words.values()), rows["context"].tolist()
    last = sorted(dict(zip(contexts, range(len(rows)), strict=True)).values())
    if bench.settings.deduplicate:
        for row in sorted(set(range(len(rows))).difference(last)):
            notes.add(_REPEATED, labels[row].place)
    _check_spellings(labels, rows, ordered)
    stored_as, relabelled = _match_stored_lines(bench, labels, rows, ordered)
    decisions = []
    for row in last:  # in the file's order, which is the order in which senses are listed
        label, word = labels[row], ordered[rows["word"][row]]
        if not word.find(label.sense):
            bench.log.add("add", word.lemma, label.sense)
        sense = list_sense(word, label.sense, UPOS[label.pos] if label.pos_was_given else "")
        for context in {contexts[row], stored_as.get(row, contexts[row])}:
            decisions.append(LineLabel(context, label.form_key, word.lemma, sense.id))
    is_new = ~np.isin(np.arange(len(rows)), list(stored_as))
    is_new &= np.isin(np.arange(len(rows)), last) | (not bench.settings.deduplicate)
    return rows[is_new], bench.log.add_labels(decisions, words) | relabelled


def _check_spellings(labels: Sequence[Labelled], rows: Array, words: list[Word]) -> None:
    names = defaultdict(list)
    for label, number in zip(labels, rows["word"].tolist(), strict=True):
        names[number].append(label.sense)
    for number, given in names.items():
        check_spellings(words[number].lemma, dict.fromkeys(given), words[number].names)


def _keep_disagreements_apart(labels: Sequence[Labelled], rows: Array) -> None:
    """Give a repeated line a hash of its own where a later repeat has another label."""
    last = dict(zip(rows["context"].tolist(), labels, strict=True))
    pairs = zip(rows["context"].tolist(), labels, strict=True)
    differs = np.array([last[context].sense != label.sense for context, label in pairs], bool)
    rows["context"][differs] = mix(rows["context"][differs], rows["rank"][differs])


def _match_stored_lines(
    bench: Workbench, labels: Sequence[Labelled], rows: Array, words: list[Word]
) -> tuple[dict[int, int], set[str]]:
    """Return the stored context of each label that is on a stored line.

    A line that is read alone may get other tokens or sentences than it had in its document, and
    so another hash. It is then known by its text. A line that was split off and is now labelled
    again loses that mark in the workbench, and the words of such lines are returned too.
    """
    stored_as: dict[int, int] = {}
    relabelled = set()
    for number, index in groups(rows["word"]):
        lemma = words[number].lemma
        stored = bench.occurrences(lemma)
        if not len(text := stored[stored["source"] == TEXT]):
            continue
        contexts = text["context"].tolist()
        by_text = dict(zip(map(line_key, bench.sentences.lines(text)), contexts, strict=True))
        known, matched = set(contexts), {}
        for row, context in zip(index.tolist(), rows["context"][index].tolist(), strict=True):
            if found := context if context in known else by_text.get(labels[row].line_key):
                matched[row] = found
        stored_as |= matched
        again = np.isin(stored["context"], np.array(list(matched.values()), np.uint64))
        if stored["split_off"][again].any():
            stored["split_off"][again] = False
            bench.put_occurrences(lemma, stored)
            relabelled.add(lemma)
    return stored_as, relabelled
