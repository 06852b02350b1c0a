"""Remove text from a workbench. Its decisions stay, since they hold only hashes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

import numpy as np
from spacy.vocab import Vocab

from ..errors import WsdError
from ..workbench.pairing import forget_anchors
from ..workbench.schema import SENTENCE_BITS
from ..workbench.sentences import hash_name
from ..workbench.store import Workbench
from .changes import Changes
from .fit import fit
from .workers import Workers


class Erasure(NamedTuple):
    document_count: int
    texts: list[str]  # of the sentences that were removed
    changes: Changes


def erase_documents(
    bench: Workbench, names: Sequence[str], vocab: Vocab, workers: Workers
) -> Erasure:
    """Erase the documents with these ids or from these files, and refit the words that used them.

    A name that was erased earlier is accepted, so that an interrupted run can be repeated.
    """
    sentences, erased_hashes = bench.sentences, set(bench.get("erased", ()))
    documents, texts = set(), []
    for name in names:
        found = sentences.find_documents(name)
        if not (found or hash_name(name) in erased_hashes or sentences.find_duplicates(name)):
            raise _not_stored(name, bench)
        documents.update(found)
        texts += (own_texts := sentences.get_texts(found))
        sentences.add_duplicates((id, name) for id in sentences.find_texts(own_texts))
    bench.put("erased", sorted(erased_hashes.union(map(hash_name, names))))
    changes, words = Changes(), bench.words()
    for lemma in words:
        rows = bench.occurrences(lemma)
        if (erased := np.isin(rows["sentence"] >> SENTENCE_BITS, list(documents))).any():
            bench.put_occurrences(lemma, rows[~erased])
            forget_anchors(bench, lemma)  # a sense that only these lines taught must live on
            changes.new_text.add(lemma)
            words[lemma].occurrences = max(words[lemma].occurrences - int(erased.sum()), 0)
            bench.put_word(words[lemma])
    bench.sentences.keep_only(map(bench.occurrences, words))
    for lemma in changes.new_text - fit(bench, changes, vocab, workers):
        for sense in words[lemma].senses:  # they may spell out what was erased
            sense.telling_words, sense.collocations = [], []
        bench.put_word(words[lemma])
    return Erasure(len(documents), texts, changes)


def find_copies(path: Path, names: Sequence[str], texts: Sequence[str]) -> Iterator[Path]:
    """Yield the other workbenches that have one of these documents or sentences.

    It searches beside the workbench at `path`, and beside those that it was forked from.
    """
    with (bench := Workbench.open(path)).transaction(writing=False):
        relatives = [path.resolve(), *map(Path, bench.get("ancestors", ()))]
    candidates = {
        other
        for relative in relatives
        for pattern in ("*.workbench", "*/*.workbench", "*.replaced-*")
        for other in (relative, *relative.parent.glob(pattern))
    }
    for other in sorted(candidates - {path.resolve()}):
        with suppress(WsdError), (bench := Workbench.open(other)).transaction(writing=False):
            if any(map(bench.sentences.find_documents, names)) or bench.sentences.find_texts(texts):
                yield other


def _not_stored(name: str, bench: Workbench) -> WsdError:
    # A file is stored under the end of its path, which another file may share.
    parts = PurePath(name).parts
    ends = ("/".join(parts[first:]) for first in range(len(parts)))
    if end := next(filter(bench.sentences.find_documents, ends), None):
        return WsdError(f"The workbench has {end!r}, not {name!r}. If it is the same, name it so.")
    return WsdError(
        f"The workbench has no text from {name!r}. Give a document's id, as "
        "`wsd-em export --concordance` shows it, or the name of its file."
    )


def erase_all_text(bench: Workbench) -> None:
    if bench.sentences:
        for lemma in bench.sample_sizes():
            bench.put_occurrences(lemma, bench.occurrences(lemma)[:0])
        bench.sentences.keep_only([])
