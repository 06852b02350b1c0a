"""The step that makes a suggested phrase a target, with the lines that its words have stored."""

from typing import Any

import numpy as np
from spacy.language import Language

from ..arrays import Array, find, pick
from ..corpus.headwords import read_phrase
from ..corpus.reading import Annotator
from ..corpus.steps import Step, read_step
from ..errors import WsdError
from ..model.inventory import ANY_POS, Word
from ..model.task import Request
from ..training.changes import Changes
from ..training.collect.lexicon import StopList
from ..training.collect.phrases import clitic_keys, phrase_parts
from ..training.fit import fit
from ..training.phrase_lines import return_lines, take_lines, without_phrases
from ..training.workers import Workers
from ..workbench.history import turn_of, turn_step
from ..workbench.phrase_steps import (
    ACTION,
    drop_word,
    has_decisions,
    log_phrase,
    logged_phrase,
    phrase_targets,
)
from ..workbench.store import Workbench


class PhraseStep(Step):
    """Its value is the phrase. Only the server takes it: a review file has labels in its place."""


def read_page_step(values: Any) -> Step:
    if isinstance(values, dict) and values.get("action") == ACTION:
        return PhraseStep(**dict(read_step(values | {"action": None})))
    return read_step(values)


class PhraseTargets:
    def __init__(self, nlp: Language, annotator: Annotator) -> None:
        self.vocab, self.lang, self.annotator = nlp.vocab, nlp.lang or "xx", annotator

    def take(self, bench: Workbench, step: Step) -> bool:
        """Make, undo or redo a phrase's step, and refit. Returns False for any other step."""
        logged, (turn, _) = logged_phrase(bench, step.key), turn_of(bench, step.key)
        if not logged and (not isinstance(step, PhraseStep) or step.turn % 2):
            return False
        changes = Changes()
        if step.turn <= turn:
            return True
        if not logged:
            lemma = bench.word(step.word).lemma
            phrase = self.annotator.spell(read_phrase(step.value, self.lang))
            log_phrase(bench, lemma, phrase)
            self._make(bench, lemma, phrase, changes)
        else:
            turn_step(bench, step.key, step.turn)
            if step.turn % 2 > turn % 2:
                _undo(bench, *logged, changes)
            elif step.turn % 2 < turn % 2:
                self._make(bench, *logged[:2], changes)
        with Workers(1, None, progress=False) as workers:
            fit(bench, changes, self.vocab, workers)
        return True

    def _make(self, bench: Workbench, lemma: str, phrase: str, changes: Changes) -> None:
        if " " not in phrase:
            raise WsdError(f"{phrase} is one word, and a new word needs the corpus.")
        if phrase in phrase_targets(bench):
            raise WsdError(f"{phrase} is a target already.")
        parts = phrase_parts([phrase], self.annotator, self.lang, StopList(bench.get("stop_keys")))
        old = bench.finding
        bench.finding = old._replace(
            parts=np.append(old.parts, parts), clitics=clitic_keys(self.lang)
        )
        bench.put_word(Word(phrase))
        take_lines(bench, [phrase], changes, [lemma])
        if not len(bench.occurrences(phrase)):
            raise WsdError(
                f"No undecided line of {lemma} has {phrase}. Clear the decisions on some, or "
                "name it with `wsd-em train CORPUS --from DIR --words`."
            )
        changes.requests[phrase] = [Request(ANY_POS, 1, True)]
        changes.required.add(phrase)


def _undo(bench: Workbench, lemma: str, phrase: str, earlier: Array, changes: Changes) -> None:
    """`earlier` is the word's sample from before the phrase was made."""
    if has_decisions(bench, phrase):
        raise WsdError(f"{phrase} has decisions of its own. Undo those first.")
    return_lines(bench, phrase, changes)
    bench.finding = without_phrases(bench.finding, [phrase])
    drop_word(bench, phrase)
    # The present model may have forgotten the sense that these lines had.
    rows, earlier = bench.occurrences(lemma), earlier[earlier["context"].argsort()]
    places = find(earlier["context"].copy(), rows["context"])
    anchors = pick(earlier["anchor"], places)
    is_back = (rows["anchor"] < 0) & (anchors < len(bench.word(lemma).columns))
    rows["anchor"][is_back] = anchors[is_back]
    bench.put_occurrences(lemma, rows)
