"""Fit: turn each changed word's part of a workbench into its weights."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from spacy.vocab import Vocab

from ...arrays import Array
from ...context.views import views_of
from ...errors import WsdError
from ...model.calibration import HeldOut, calibrate, hold_out
from ...model.inventory import Word
from ...model.mixture import Weights, view_weights
from ...workbench.decisions import LineLabel
from ...workbench.store import Workbench
from ..changes import Changes
from ..hints import suggest, undefined
from ..workers import Workers
from .contexts import Loader
from .jobs import WORD_COST, Built, Job, jobs
from .word import WordFit

CALIBRATION_LABELS = 100_000  # more would not change five weights
RECALIBRATE_AT = 1.2  # times the labels that the weights were last calibrated on
KEPT_WEIGHTS = "words kept their weights: the workbench has too few of their contexts"
FEW_LINES = "words were refitted from few of their contexts: name the corpus for a better fit"


def fit(bench: Workbench, changes: Changes, vocab: Vocab, workers: Workers) -> set[str]:
    """Fit the changed words, and store their weights and senses. Returns their lemmas."""
    sizes = bench.sample_sizes()
    for lemma in sorted(changes.required - sizes.keys()):
        # Without contexts, only a wordnet has weights for a word, and only for its synsets.
        listed = len(bench.wordnet.senses(lemma))
        if bench.classifier(lemma) or not 0 < listed == len(bench.word(lemma).columns):
            raise no_contexts(lemma)
    changed = (changes.required | changes.new_text) & sizes.keys()
    fitted = _fit_words(bench, changed, changes, vocab, workers) if changed else set()
    if find_hints := changes.find_hints:
        changes.find_hints = None  # it holds whole wordnets
        if words := [word for word in map(bench.word, sizes) if undefined(word)]:
            load = Loader(bench.sentences, bench.settings, bench.lexicon, vocab)
            load.fill_cache((bench.occurrences(word.lemma) for word in words), workers)
            find_hints(words)
    suggest(bench, sizes if find_hints else fitted)
    return fitted


def _fit_words(
    bench: Workbench, changed: set[str], changes: Changes, vocab: Vocab, workers: Workers
) -> set[str]:
    words = bench.words()
    lemmas = [lemma for lemma in words if lemma in changed]
    load = Loader(bench.sentences, bench.settings, bench.lexicon, vocab, bench.styles)
    load.fill_cache(map(bench.occurrences, lemmas), workers)
    weights = view_weights(views_of(load.settings, load.lexicon), load.settings)
    if load.settings.calibrate:
        weights = _calibrated(bench, words, weights, load, workers)
    bench.put("view_weights", weights)

    work = word_jobs(bench, lemmas, load, workers, changes)
    run = partial(_fit_job, weights=weights, commonest=bench.get("commonest", np.zeros(0)))
    fitted = set()
    with workers.bar("Fitting", "words", len(lemmas)) as bar:
        for part in workers.map(run, work):
            for done in filter(None, part):
                store_fit(done, bench)
                fitted.add(done.word.lemma)
                changes.notes.add(FEW_LINES, done.word.lemma, count=done.has_few_lines)
            bar.update(len(part))
    kept = [lemma for lemma in lemmas if lemma not in fitted]
    changes.notes.add(KEPT_WEIGHTS, *kept, count=len(kept))
    return fitted


def no_contexts(lemma: str) -> WsdError:
    return WsdError(
        f"The workbench has no contexts for {lemma}. Add a corpus that has it, with "
        "`wsd-em train CORPUS --from DIR`, and with `examples` above 0."
    )


def word_jobs(
    bench: Workbench,
    lemmas: Sequence[str],
    load: Loader,
    workers: Workers,
    changes: Changes | None = None,
) -> Iterator[Job]:
    """Return jobs for these words, in their order. Each must have stored lines."""
    sizes = bench.sample_sizes()
    cost = sum(sizes[lemma] + WORD_COST for lemma in lemmas)
    return jobs(unfitted(bench, lemmas, changes), cost, load, workers.count)


def unfitted(
    bench: Workbench, lemmas: Sequence[str], changes: Changes | None = None
) -> Iterator[WordFit]:
    """Yield these words as the workbench has them, with what `changes` asks of their next fit."""
    changes = changes or Changes()
    decided: dict[str, dict[int, LineLabel]] = defaultdict(dict)
    for context, label in bench.log.labels(lemmas[0] if len(lemmas) == 1 else None).items():
        decided[label.word][context] = label
    for lemma in lemmas:
        yield WordFit(
            bench.word(lemma),
            bench.occurrences(lemma),
            decided[lemma],
            bench.classifier(lemma),
            changes.requests.get(lemma, []),
            bench.wordnet.listing(lemma),
            changes.splits.get(lemma),
            lemma in changes.required,
            changes.asked & decided[lemma].keys(),
            changes.first_unmarked,
        )


def store_fit(done: WordFit, bench: Workbench) -> None:
    assert done.classifier is not None
    lemma = done.word.lemma
    for sense, half in done.splits:
        bench.log.add("split", lemma, sense, half)
    bench.log.add_answers(done.guesses)
    bench.put_word(done.word)
    bench.put_classifier(lemma, done.classifier)
    bench.put_occurrences(lemma, done.rows)


def _calibrated(
    bench: Workbench, words: dict[str, Word], start: Weights, load: Loader, workers: Workers
) -> Weights:
    """Return the views' weights as calibrated on the labels. A few new labels keep the last."""
    counts = Counter(label.word for label in bench.log.labels().values())
    last_start, last_labels = bench.get("calibrated_on", (None, 0))
    if start == last_start and counts.total() < RECALIBRATE_AT * last_labels:
        return bench.get("view_weights")
    testable = [x for x, word in words.items() if counts[x] > 2 and len(word.columns) > 1]
    tested = unfitted(bench, testable[:: 1 + counts.total() // CALIBRATION_LABELS])
    work = jobs(_known_rows(tested), counts.total(), load, workers.count)
    held_out = [word for part in workers.map(_hold_out_job, work) for word in part]
    bench.put("calibrated_on", (start, counts.total()))
    return calibrate(held_out, start) if held_out else start


def _known_rows(words: Iterable[WordFit]) -> Iterator[WordFit]:
    """Yield the words with only the rows that a label or a dictionary teaches, if there are any."""
    for word in words:
        if (known := (word.labels >= 0) & ~word.rows["split_off"] | ~word.is_text).any():
            yield replace(word, rows=word.rows[known])


def _hold_out_job(job: Job) -> list[HeldOut]:
    built = Built(job, np.zeros(0))
    tasks = (word.task(built.material(number)) for number, word in enumerate(job.words))
    return [hold_out(task, job.stored.settings) for task in tasks]


def _fit_job(job: Job, weights: Weights, commonest: Array) -> list[WordFit | None]:
    """Return each word as fitted, or None for one that keeps its weights."""
    built = Built(job, commonest)
    return [
        word if built.fit(word, built.material(number), weights) else None
        for number, word in enumerate(job.words)
    ]
