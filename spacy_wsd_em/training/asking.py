"""Find each word's next questions in a workbench."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from ..arrays import Array
from ..workbench.store import Workbench
from .fit import word_jobs
from .fit.contexts import Loader
from .fit.jobs import Built, Job
from .workers import Workers


def next_questions(
    bench: Workbench, lemmas: Sequence[str], count: int, load: Loader, workers: Workers
) -> Iterator[tuple[str, Array]]:
    """Yield each word that has stored lines, with up to `count` of them, best question first."""
    sizes = bench.sample_sizes()
    lemmas = [lemma for lemma in lemmas if lemma in sizes]
    work = word_jobs(bench, lemmas, load, workers)
    with workers.bar("Choosing questions", "words", len(lemmas)) as bar:
        for found in chain.from_iterable(workers.map(partial(_ask, count=count), work)):
            bar.update()
            yield found


def _ask(job: Job, count: int) -> list[tuple[str, Array]]:
    built = Built(job, np.zeros(0))
    return [
        (word.word.lemma, word.rows[word.questions(built.material(number), count)])
        for number, word in enumerate(job.words)
    ]
