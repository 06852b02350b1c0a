"""Take the steps of a review that was saved as a file."""

from collections.abc import Iterable, Iterator

from spacy.vocab import Vocab

from ...corpus.records import Label, Record, SavedStep
from ...errors import WsdError
from ...workbench.history import turn_of
from ...workbench.store import Workbench
from ..changes import Changes
from ..deciding import take_step
from ..fit import fit
from ..workers import Workers

_TAKEN = "steps of the review taken"
_KNOWN = "steps of the review passed over: the workbench has them already"


def take_steps(
    bench: Workbench, saved: Iterable[SavedStep], vocab: Vocab, workers: Workers
) -> Changes:
    """Take the steps in order. Returns what is left to refit."""
    changes = Changes()
    for step, place, _ in saved:
        try:
            is_new = take_step(bench, step, changes)
            changes.notes.add(_TAKEN if is_new else _KNOWN, step.word)
            if changes.splits:  # later steps may rest on it
                fit(bench, changes, vocab, workers)
                changes = Changes(notes=changes.notes)
        except WsdError as error:
            raise WsdError(f"{place}: {error}") from None
        bench.log.close_steps(step.key, step.turn)
    return changes


def unstored_lines(bench: Workbench, saved: Iterable[SavedStep]) -> Iterator[Record]:
    """Yield the steps' lines that the workbench lacks, each labelled with its context's hash."""
    stored: dict[str, set[int]] = {}
    for step, _, records in saved:
        turn, is_logged = turn_of(bench, step.key)
        if is_logged or step.turn <= turn:
            continue
        if step.word not in stored:
            stored[step.word] = set(bench.occurrences(step.word)["context"].tolist())
        for line, record in zip(step.lines, records, strict=False):
            if line.context not in stored[step.word] and record.labels:
                stored[step.word].add(line.context)
                record.labels = [Label(*record.labels[0][:2], str(line.context), step.word)]
                yield record
