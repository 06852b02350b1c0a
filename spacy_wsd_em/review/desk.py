"""A live review's side of the workbench: show a word, and take a step on it."""

import hashlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from threading import Event, Lock
from typing import Any, NamedTuple

import numpy as np

from ..atomic import locked
from ..context.views import views_of
from ..corpus.reading import Annotator
from ..corpus.steps import Step
from ..errors import WsdError
from ..model.mixture import view_weights
from ..pipeline.folders import catch_up, editing
from ..report.entries import Editor, Entry, Lengths, bare_entry
from ..report.evidence import Quotes
from ..training.changes import Changes
from ..training.deciding import take_step
from ..training.fit import no_contexts, store_fit, unfitted
from ..training.fit.contexts import Loader
from ..training.fit.jobs import Built, Job
from ..training.fit.stored_word import Material
from ..training.fit.word import WordFit
from ..training.hints import suggest
from ..workbench.frequencies import Frequencies
from ..workbench.store import Workbench
from .describing import (
    Tagged,
    describe_entry,
    describe_lines,
    describe_model,
    describe_word,
    placed,
    reviewable,
    tag,
)
from .targets import PhraseTargets

QUESTIONS = 10  # that the page is sent, so that some can be skipped
KEPT_WORDS = 4  # whose contexts stay built


class OtherModelError(WsdError):
    """The workbench has been replaced since the review began."""


class _Open(NamedTuple):
    built: Built
    material: Material


class Desk:
    """It holds no lock between requests, so commands can change the model meanwhile."""

    def __init__(self, folder: Path, component: str | None, workbench: Path | None) -> None:
        self.place = folder, component, workbench
        with editing(*self.place) as opened:  # this brings the two level
            opened.with_contexts()
        self.vocab, model = opened.nlp.vocab, opened.tagger.senses
        self.lexicon, self.lineage = model.lexicon, model.pairing.lineage
        self.path = workbench or opened.tagger.default_workbench_path or folder
        self._phrases = PhraseTargets(opened.nlp, Annotator.before(opened.nlp, opened.tagger))
        self._lock, self._changed = Lock(), Event()
        self._open: dict[str, _Open] = {}  # by `_sample_key`, the latest last

    def overview(self) -> tuple[str, dict[str, Any]]:
        """Return the model's name, and what the page needs before it opens a word."""
        with self._workbench() as bench:
            return self.place[0].resolve().name, describe_model(bench, reviewable(bench))

    def show(
        self, lemma: str, known_sample: str | None, known_revision: str | None, entry: bool = False
    ) -> Any:
        """Return a word for the page, without the parts that the page says it has.

        Its entry comes only if it is wanted, so that no answer waits for it.
        """
        with self._workbench() as bench:
            if (revision := bench.pairing.origin) == known_revision:
                return {}
            [word] = unfitted(bench, [lemma])
            sample = _sample_key(bench, word)
            found = self._built(bench, word, sample) if len(word.rows) else None
            material = found.material if found else None
            tagged = tag(word, material, QUESTIONS) if material else Tagged.nothing(word.word)
            shown = describe_word(bench, word.word, tagged)
            if sample != known_sample:
                shown |= describe_lines(bench, placed(tagged, material) if material else tagged)
            if entry:
                made = self._entry(bench, word, found) if found else bare_entry(word.word)
                shown |= describe_entry(made, tagged)
            return shown | {"sample": sample, "revision": revision}

    def take(self, step: Step, origin: str) -> None:
        """Commit a step, and the refit of its word. `origin` is that of the page's model."""
        with self._workbench(writing=True) as bench:
            if not bench.descends_from(origin):
                raise self._replaced()
            changes = Changes()
            if not self._phrases.take(bench, step):
                take_step(bench, step, changes)
            digest = hashlib.sha256(step.model_dump_json().encode())
            for word in unfitted(bench, sorted(changes.required), changes):
                self._refit(bench, word)
            bench.log.close_steps(step.key, step.turn)
            bench.revise(digest.hexdigest())
        self._changed.set()

    def update_model(self) -> None:
        """Rewrite the model, if a step has been taken since the last time."""
        if self._changed.is_set():
            self._changed.clear()
            try:
                catch_up(*self.place)
            except BaseException:
                self._changed.set()
                raise

    def _entry(self, bench: Workbench, word: WordFit, found: _Open) -> Entry:
        job = found.built.job
        quotes = Quotes.shared(bench, self._phrases.lang).of(job, bench.sentences)
        return Editor(job, quotes)(word, found.material, Lengths())

    def _refit(self, bench: Workbench, word: WordFit) -> None:
        if not len(word.rows):
            raise no_contexts(word.word.lemma)
        built, material = self._built(bench, word, _sample_key(bench, word))
        settings = built.stored.settings
        weights = view_weights(views_of(settings, self.lexicon), settings)
        bench.put("view_weights", weights := weights | bench.get("view_weights"))
        built.fit(word, material, weights)
        store_fit(word, bench)
        if word.splits:
            suggest(bench, [word.word.lemma])

    def _built(self, bench: Workbench, word: WordFit, key: str) -> _Open:
        if (found := self._open.pop(key, None)) is None:
            stored = Loader(
                bench.sentences, bench.settings, self.lexicon, self.vocab, bench.styles
            )(word.rows)
            job = Job([word], stored, Frequencies.read(bench.db))
            built = Built(job, bench.get("commonest", np.zeros(0)))
            found = _Open(built, built.material(0))
        self._open = dict([*self._open.items(), (key, found)][-KEPT_WORDS:])
        return found

    @contextmanager
    def _workbench(self, *, writing: bool = False) -> Iterator[Workbench]:
        with self._lock, ExitStack() as stack:
            if writing:
                stack.enter_context(locked(self.path))
            if not self.path.exists():
                raise self._replaced()
            bench = Workbench.open(self.path)
            stack.enter_context(bench.transaction(writing=writing))
            if bench.get("lineage") != self.lineage:
                raise self._replaced()
            yield bench

    def _replaced(self) -> OtherModelError:
        return OtherModelError(
            f"{self.path.name} has been moved or replaced since this review began."
        )


def _sample_key(bench: Workbench, word: WordFit) -> str:
    """Return a hash of all that the word's contexts depend on."""
    digest = hashlib.sha256(f"{word.word.lemma} {bench.get('settings')}".encode())
    for name in ("context", "sentence", "start", "before", "after"):
        digest.update(word.rows[name].tobytes())
    return digest.hexdigest()[:16]
