"""Contrast each word's groups, and test the difference, on the workers."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from ..arrays import Array, in_runs
from ..model.blocks import WordSample, assign_blocks, select_levels
from ..model.common_ground import CommonGround
from ..model.permutation import Round, Test, q_values
from ..model.sense_model import SenseModel
from ..training.workers import Workers
from .context_vectors import Measured
from .contrast import Contrast, Uses
from .export import Row
from .sampled import Sample

# A job is about a second's work: so many occurrences to contrast, or documents to deal out.
CONTRASTED, DEALT = 40_000, 20_000_000


def contrast_words(
    model: SenseModel,
    sample: Sample,
    evidence: Measured,
    words: dict[int, Array],
    names: list[str],
    places: Array | None,
    workers: Workers,
) -> tuple[list[Row], list[Array]]:
    """Return each word's row, and its examples. `words` has each one's rows of the sample."""
    with threadpool_limits(1, "blas"):  # the matrices are small
        vectors = ((evidence.vectors[x], sample.rows["group"][x]) for x in words.values())
        common = CommonGround(vectors, len(names))
        levels = _select_block_levels(sample, evidence, words, len(names))

    def uses(word: int) -> Uses:
        rows = sample.rows[words[word]]
        return Uses(
            word=model.words[word],
            rows=rows,
            evidence=evidence.take(words[word]),
            occurrences=[sample.occurrences[word, group] for group in range(len(names))],
            blocks=assign_blocks(sample.positions[rows["document"]], levels[word]),
        )

    contrast = partial(_contrast, names=names, places=places, common=common)
    with workers.bar("Comparing", "words", len(words)) as bar:
        done = _in_jobs(contrast, map(uses, words), lambda x: len(x.rows), CONTRASTED, workers, bar)
        rows, shown, tests = map(list, zip(*done, strict=True))
    _add_q_values(rows, tests, workers)
    return rows, shown


def _select_block_levels(
    sample: Sample, evidence: Measured, words: dict[int, Array], group_count: int
) -> dict[int, int]:
    """Return each word's block level, from its context vectors and sense probabilities."""

    def load_sample(word: int) -> WordSample:
        rows = words[word]
        measured = evidence.take(rows)
        return WordSample(
            feature_sets=[measured.vectors, measured.probabilities.reshape(len(rows), -1)],
            positions=sample.positions[sample.rows["document"][rows]],
            occurrence_count=sum(sample.occurrences[word, group] for group in range(group_count)),
        )

    return select_levels({word: len(rows) for word, rows in words.items()}, load_sample)


def _contrast(
    uses: Uses, names: list[str], places: Array | None, common: CommonGround
) -> tuple[Row, Array, dict[str, Test]]:
    """Return a word's row, its examples, and the test of each q-value that the row lacks."""
    contrast = Contrast(uses, names, places, common)
    tests = {"q": Test(contrast.block_kinds, contrast.places)}
    if contrast.places is not None:
        tests["trend_q"] = tests["q"].of_trend()
    return contrast.row(), contrast.examples, tests


def _add_q_values(rows: list[Row], tests: list[dict[str, Test]], workers: Workers) -> None:
    def play(rounds: list[Round]) -> Iterator[int]:
        return _in_jobs(
            Round.hits, rounds, lambda x: x.deals * len(x.test.groups), DEALT, workers, bar
        )

    with workers.bar("Permuting documents", "rounds") as bar:
        for key in ("q", "trend_q"):
            tested = [number for number, own in enumerate(tests) if key in own]
            found = q_values([tests[number][key] for number in tested], play)
            for number, q in zip(tested, found, strict=True):
                rows[number][key] = float(f"{q:.3g}")


def _in_jobs[T, R](
    work: Callable[[T], R],
    items: Iterable[T],
    cost: Callable[[T], int],
    limit: int,
    workers: Workers,
    bar: tqdm[Any],
) -> Iterator[R]:
    """Yield each item's result. A job has as many items as cost `limit`."""
    for results in workers.map(partial(_each, work), in_runs(items, cost, limit)):
        bar.update(len(results))
        yield from results


def _each[T, R](work: Callable[[T], R], items: list[T]) -> list[R]:
    return list(map(work, items))
