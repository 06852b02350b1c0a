"""Check that a model and a workbench belong together, and bring the two level.

A model names the revision of the workbench that it was exported from. The workbench may:

    have that revision as its last      the model's own edits are then logged
    have later ones too                 the model is behind, and is exported again
    end where the model branched off    it takes over the model's senses and weights
    be empty                            the same, and then it needs the corpus
    be in any other state               it is refused
"""

import io
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..errors import WsdError, cause_of
from ..model.inventory import REJECTED, Edit, Word
from ..model.sense_model import SenseModel
from ..model.storage import write_model
from .database import DamagedWorkbenchError
from .decisions import LineLabel
from .schema import FIRST_VERSION, TEXT
from .store import Workbench

_CURE = (
    "Name the model's own workbench with --workbench. Or run `wsd-em train --from FILE -o DIR` "
    "to use this one, which moves the model's decisions aside. Or move this one away, and run "
    "`wsd-em train CORPUS --from DIR -o DIR`, which keeps only what the model holds."
)


def is_behind(model: SenseModel, bench: Workbench, name: object) -> bool:
    """Return whether the workbench has revisions that the model lacks.

    Raises if the workbench, which errors call `name`, is another model's or has gone another way.
    """
    pairing = model.pairing
    if bench.get("lineage") != pairing.lineage:
        raise WsdError(f"{name} is the workbench of another model. {_CURE}")
    if bench.has_revision(pairing.revision):
        return bench.head != pairing.revision
    if bench.head != pairing.branched_from:
        raise WsdError(f"The model has changes that {name} lacks: the two have diverged. {_CURE}")
    return False


def contains_model(bench: Workbench, model: SenseModel) -> bool:
    """Return True if the workbench has the model's revision, and all of its edits."""
    return bench.has_revision(model.pairing.revision) and not unlogged_edits(model, bench)


def verify_workbench(bench: Workbench, model: SenseModel | None) -> None:
    """Raise `DamagedWorkbenchError` if the file is damaged. Call it inside a transaction.

    Version 4 has no checksums, so it is compared with `model`, if that was exported from it.
    """
    bench.verify()
    is_export = model and model.pairing.revision == bench.head and model.pairing.revision.position
    if bench.path and bench.version == FIRST_VERSION and model and is_export:
        actual, expected = io.BytesIO(), io.BytesIO()
        try:
            write_model(replace(caught_up(model, bench), pairing=model.pairing), actual)
        except Exception as error:  # damaged rows can fail in any of their parsers
            raise DamagedWorkbenchError(bench.path, cause_of(error)) from error
        write_model(model, expected)
        if actual.getvalue() != expected.getvalue():
            raise DamagedWorkbenchError(bench.path, "it differs from the model that it gave")


def bring_level(model: SenseModel, bench: Workbench) -> None:
    """Add to the workbench what only the model has. An empty one gets the whole model."""
    if not bench.has_revision(model.pairing.revision):
        return _adopt(model, bench)
    for edit in unlogged_edits(model, bench):
        try:
            bench.apply(edit)
        except WsdError as error:
            raise WsdError(f"The model and its workbench have diverged: {error} {_CURE}") from None


def synchronize_model(model: SenseModel, bench: Workbench) -> SenseModel:
    """Commit what only `model` has, and update it in place with any later revisions."""
    with bench.transaction(writing=False):
        if bench.head == model.pairing.revision and not model.pairing.edits:
            return model
        verify_workbench(bench, model)
    with bench.transaction():
        bring_level(model, bench)
        exported = bench.finish()
    model.__dict__ = exported.__dict__  # its holder may go on editing this object
    return model


def caught_up(model: SenseModel, bench: Workbench) -> SenseModel:
    """Return the workbench's later model, with the edits that only `model` has. Writes nothing."""
    later = bench.model()
    for edit in unlogged_edits(model, bench):
        with suppress(WsdError):  # `bring_level` refuses it, before anything is written
            later.apply(edit)
    return later


def unlogged_edits(model: SenseModel, bench: Workbench) -> list[Edit]:
    """Return the model's edits that are not in the log, and whose sense is not merged away."""
    edits = list(model.pairing.edits)
    for decision in bench.log.since(model.pairing.revision.position) if edits else ():
        if edits and edits[0] == decision:
            del edits[0]
    return [edit for edit in edits if edit.sense not in bench.word(edit.word).retired]


def forget_anchors(bench: Workbench, lemma: str) -> None:
    """Make the word's next fit anchor its contexts on the present model."""
    if len(rows := bench.occurrences(lemma)):
        rows["anchor"][rows["source"] == TEXT] = -1
        bench.put_occurrences(lemma, rows)


def _adopt(model: SenseModel, bench: Workbench) -> None:
    """Take over the model's weights, senses and decided lines, of which it has only hashes."""
    if bench.head is None:
        bench.lexicon = model.lexicon
        bench.put("lineage", model.pairing.lineage)
    bench.settings = model.settings
    bench.finding = model.finding
    bench.put("view_weights", model.view_weights)
    bench.add_revision(model.pairing.revision)
    known, stored = bench.words(), bench.classifiers(model.index)
    for index, (word, old) in enumerate(zip(model.words, stored, strict=True)):
        _log_differences(known.get(word.lemma, Word(word.lemma)), word, bench)
        bench.put_word(word)
        new = model.classifiers[index]
        if old is None or not np.array_equal(old.bias.astype(np.float32), new.bias):
            bench.put_classifier(word.lemma, new)
            forget_anchors(bench, word.lemma)
    reasons = {context: label.reason for context, label in bench.log.labels().items()}
    labels = []
    for context, form, index, column in model.decided.tolist():
        word = model.words[index]
        sense = word.columns[column].sense
        reason = reasons.get(context, "") if sense == REJECTED else ""
        labels.append(LineLabel(context, form, word.lemma, sense, reason))
    words, held = bench.words(), {label.context for label in labels}
    undone = [
        label._replace(sense="", reason="")
        for label in bench.log.labels().values()
        if label.context not in held or label.sense not in ("", *words[label.word].ids)
    ]
    bench.log.add_lines("clear", undone)
    bench.log.add_labels(labels, words)


def _log_differences(old: Word, new: Word, bench: Workbench) -> None:
    for retired in new.retired:
        if retired not in old.retired:
            bench.log.add("merge", new.lemma, retired, new.current_id(retired))
    names = {sense.id: sense.name for sense in old.senses}
    for sense in new.senses:
        if sense.name != names.get(sense.id, sense.id):
            bench.log.add("rename", new.lemma, sense.id, sense.name)
