"""Compare a word's senses across groups of documents."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array, groups
from ..context.tokens import WORD
from ..corpus.reading import Item
from ..errors import WsdError
from ..model.blocks import WordSample, assign_blocks, select_levels
from ..model.inventory import Word
from ..model.sense_model import Posterior
from ..model.shares import Shares, count_tags, shares_by_group
from ..pipeline.component import SenseTagger
from ..training.workers import Workers
from .batching import Pipeline
from .groups import Grouping, metadata


class Tagged(NamedTuple):
    """Some occurrences of one word."""

    probabilities: Array  # (occurrences, senses)
    documents: Array


def sense_frequencies(
    pipeline: Pipeline,
    items: Iterable[Item],
    by: str | Grouping,
    words: Collection[str],
    workers: Workers,
) -> list[dict[str, Any]]:
    """Return a row for each word, group and sense. `by` may be just the field of the groups."""
    model, min_prob = pipeline.tagger.senses, pipeline.tagger.settings.min_prob
    grouping = Grouping(by, keep_missing=True) if isinstance(by, str) else by
    wanted = {model.index[model.word(lemma).lemma] for lemma in words}
    sizes, found = _gather(pipeline, items, grouping, wanted, workers)
    names = grouping.finish()
    if not found:
        raise WsdError("None of the words occurs in these files.")
    grouping.warn_of_single_documents("so its intervals are wide")
    by_word: dict[int, list[Tagged]] = {}
    for index in sorted({word for word, _ in found}):
        nothing = np.zeros((0, len(model.words[index].senses))), np.zeros(0, np.int64)
        keys = [(index, grouping.numbers[name]) for name in names]
        pieces = (zip(nothing, *found.pop(key, ()), strict=True) for key in keys)
        by_word[index] = [Tagged(*map(np.concatenate, piece)) for piece in pieces]
    positions = grouping.get_positions()
    levels = _select_block_levels(by_word, positions)
    table: list[dict[str, Any]] = []
    for index, tagged in by_word.items():
        word = model.words[index]
        by_group = [
            (probabilities, assign_blocks(positions[documents], levels.get(index, 0)))
            for probabilities, documents in tagged
        ]
        estimates = shares_of(word, by_group, min_prob)
        for name, own, shares in zip(names, tagged, estimates, strict=True):
            size = sizes[grouping.numbers[name]]
            table += _rows(word, name, size, own, shares, min_prob)
    return table


def shares_of(
    word: Word, by_group: Sequence[tuple[Array, Array]], min_prob: float = 0
) -> list[Shares]:
    """Return each group's shares, from its occurrences' probabilities and block ids."""
    prior = np.array([sense.prior or sense.share for sense in word.senses])
    return shares_by_group(by_group, prior, min_prob)


def _select_block_levels(by_word: dict[int, list[Tagged]], positions: Array) -> dict[int, int]:
    """Return the block level of each word that has more than one sense."""

    def load_sample(word: int) -> WordSample:
        probabilities, documents = map(np.concatenate, zip(*by_word[word], strict=True))
        return WordSample(
            feature_sets=[probabilities],
            positions=positions[documents],
            occurrence_count=len(documents),
        )

    sample_sizes = {
        word: sum(len(group.documents) for group in by_group)
        for word, by_group in by_word.items()
        if by_group[0].probabilities.shape[1] > 1
    }
    return select_levels(sample_sizes, load_sample)


def _gather(
    pipeline: Pipeline,
    items: Iterable[Item],
    grouping: Grouping,
    wanted: set[int],
    workers: Workers,
) -> tuple[Counter[int], dict[tuple[int, int], list[Tagged]]]:
    """Return each group's number of words, and each target's probabilities and documents there."""
    sizes: Counter[int] = Counter()
    found = defaultdict(list)
    for metas, lengths, words, owners, posterior in pipeline.map(_count, items, workers):
        in_group, documents = grouping(metas, lengths.tolist())
        sizes.update({group: int(lengths[own].sum()) for group, own in groups(in_group)})
        for key, rows in groups(words.astype(np.int64) << 32 | in_group[owners] + 1):
            word, group = key >> 32, (key & 0xFFFFFFFF) - 1
            if group >= 0 and (not wanted or word in wanted):
                senses = np.arange(len(pipeline.tagger.senses.words[word].senses))
                probabilities = posterior.probabilities[posterior.starts[rows, None] + senses]
                found[word, group].append(Tagged(probabilities, documents[owners[rows]]))
    return sizes, found


def _count(
    tagger: SenseTagger, docs: list[Doc]
) -> tuple[list[dict[str, Any]], Array, Array, Array, Posterior]:
    """Return each text's metadata and number of words; and the occurrences, with their texts."""
    found = tagger.predict(docs, whole=True)
    owners, _ = found.batch.locate(np.flatnonzero(found.batch.tokens.column("kind") >= WORD))
    lengths = np.bincount(owners, minlength=len(docs))
    return list(map(metadata, docs)), lengths, found.words, found.places[0], found.posterior


def _rows(
    word: Word, group: str, size: int, own: Tagged, shares: Shares, min_prob: float
) -> Iterator[dict[str, Any]]:
    total = len(own.documents)
    counts = count_tags(own.probabilities, min_prob).tolist()
    intervals = np.array(shares).T.round(4).tolist()
    for sense, count, (share, low, high) in zip(word.senses, counts, intervals, strict=True):
        yield {
            "word": word.lemma,
            "group": group,
            "sense": sense.name,
            "occurrences": total,
            "tagged": count,
            "share": share if total else None,
            "low": low if total else None,
            "high": high if total else None,
            "per_million": round(1e6 * share * total / max(size, 1), 1),
            "untagged": round(1 - sum(counts) / total, 4) if total else None,
            "documents": len(np.unique(own.documents)),
        }
