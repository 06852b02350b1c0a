"""Take a step from the review page: log its decisions, and say what must be refitted."""

from ..corpus.steps import LINE_ACTIONS, Step
from ..errors import WsdError
from ..model.inventory import REJECTED, Edit, Word
from ..settings import MAX_SENSES
from ..text import sense_name
from ..workbench.decisions import LineLabel
from ..workbench.history import turn_of, turn_step
from ..workbench.store import Workbench
from .changes import Changes


def take_step(bench: Workbench, step: Step, changes: Changes) -> bool:
    """Make the step, undo it or redo it. Returns False if the workbench has that turn already.

    The step stays open, so that it also covers the refit that a split needs.
    """
    turn, is_logged = turn_of(bench, step.key)
    if step.turn <= turn:
        return False
    if is_logged:
        changes.required |= turn_step(bench, step.key, step.turn)
    elif step.turn % 2:
        bench.log.add_undone(bench.word(step.word).lemma, step.key, step.turn)
    else:
        _make(bench, bench.word(step.word), step, changes)
    return True


def _make(bench: Workbench, word: Word, step: Step, changes: Changes) -> None:
    if step.action in ("rename", "merge"):
        bench.apply(Edit(step.action, word.lemma, step.sense, step.value))
    elif step.action == "split":
        changes.splits[word.lemma] = word.with_id(step.sense).id
        changes.required.add(word.lemma)
    elif step.action == "define":
        _define(bench, word, step)
    elif step.action == "add":
        _add(bench, word, step, changes)
    elif step.action in LINE_ACTIONS:
        _decide_lines(bench, word, step, changes)


def _define(bench: Workbench, word: Word, step: Step) -> None:
    sense = word.with_id(step.sense)
    sense.gloss = step.value.strip()
    if sense.induced:  # a suggested gloss brings its ILI
        # A refit may have changed its hints since the page showed them.
        ilis = [x.ili for x in sense.hints if x.gloss == sense.gloss]
        ilis = ilis or [bench.wordnet.ili_of(sense.gloss)]
        sense.ili = (ilis[0] or sense.ili) if sense.gloss else ""
    bench.log.add("define", word.lemma, sense.id, sense.gloss)
    bench.put_word(word)


def _add(bench: Workbench, word: Word, step: Step, changes: Changes) -> None:
    """Add a sense, unless another tab or colleague has just done so, and give it the lines."""
    if not (name := sense_name(step.value)) or not step.sense:
        raise WsdError("A new sense needs a name.")
    if step.sense not in word.ids:
        if len(word.senses) >= MAX_SENSES:
            raise WsdError(f"{word.lemma} has {MAX_SENSES} senses, which is the limit.")
        bench.log.add("add", word.lemma, step.sense, name)
        word.add_named_sense(step.sense, name)
        changes.required.add(word.lemma)
    lines = [line.model_copy(update={"sense": step.sense}) for line in step.lines]
    _decide_lines(bench, word, step.model_copy(update={"action": "label", "lines": lines}), changes)


def _decide_lines(bench: Workbench, word: Word, step: Step, changes: Changes) -> None:
    lines = [LineLabel(line.context, line.form, word.lemma, REJECTED) for line in step.lines]
    if step.action == "label":
        senses = (word.with_id(line.sense).id for line in step.lines)
        lines = [line._replace(sense=sense) for line, sense in zip(lines, senses, strict=True)]
    elif step.action == "reject":
        lines = [line._replace(reason=step.value) for line in lines]
        word.allow_rejecting()
    bench.log.add_lines(str(step.action), lines)
    bench.put_word(word)
    if step.action not in ("star", "unstar"):
        changes.required.add(word.lemma)
    if step.asked and step.action in ("label", "reject"):
        changes.asked.update(line.context for line in lines)
