"""Hide sentences from a spool, so that nothing is learned from the text that will be scored."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import srsly

from ...arrays import Array, mix
from ...context.tokens import DOCUMENT, SENTENCE, SYMBOL, TYPE, WORD, Tokens
from .spool import COUNTS, Chunk, Spool, count_words


def label_sentences(spool: Spool) -> tuple[Array, Array]:
    """Return the hash of each label's sentence, and a number for its document."""
    hashes, documents = [np.zeros(0, np.uint64)], [np.zeros(0, np.int64)]
    for number, (chunk, labels) in enumerate(zip(spool.chunks, spool.labels, strict=True)):
        tokens, positions = chunk.tokens(), np.array([x.position for x in labels], np.int64)
        hashes.append(_hashes(tokens)[tokens.unit_of(positions, SENTENCE)])
        documents.append(tokens.unit_of(positions, DOCUMENT) + (number << 32))
    return np.concatenate(hashes), np.concatenate(documents)


def without(spool: Spool, hidden: Array, folder: Path) -> Spool:
    """Return the spool with the sentences that have these hashes blanked, and their labels gone.

    The chunks that change are written under `folder`.
    """
    result = replace(spool, chunks=[], labels=[])
    for chunk, labels in zip(spool.chunks, spool.labels, strict=True):
        tokens = chunk.tokens()
        sizes = np.diff(tokens.bounds(SENTENCE))
        if (is_hidden := np.isin(_hashes(tokens), hidden).repeat(sizes)).any():
            strings = chunk.strings()
            lost = count_words(tokens, strings["forms"], strings["lemmas"], is_hidden)
            for name in COUNTS:
                setattr(result, name, getattr(result, name) - getattr(lost, name))
            result.size -= lost.size
            chunk = _blanked(chunk, is_hidden, folder / chunk.folder.name)
        result.chunks.append(chunk)
        result.labels.append([label for label in labels if not is_hidden[label.position]])
    return result


def _hashes(tokens: Tokens) -> Array:
    """Return a hash of each sentence's words, which its punctuation and numbers do not change."""
    words = mix(tokens.column("masked"), 0) * (tokens.column("kind") >= WORD)
    return np.add.reduceat(words, tokens.bounds(SENTENCE)[:-1])


def _blanked(chunk: Chunk, is_hidden: Array, folder: Path) -> Chunk:
    """Return a copy of the chunk in which these tokens are symbols that no view reads."""
    shutil.copytree(chunk.folder, folder)
    tokens, strings, blank = chunk.tokens(), chunk.strings(), np.zeros(1, TYPE)
    blank["kind"] = SYMBOL
    np.save(folder / "types.npy", np.append(tokens.types, blank))
    np.save(
        folder / "type_ids.npy", np.where(is_hidden, np.int32(len(tokens.types)), tokens.type_ids)
    )
    strings["forms"], strings["lemmas"] = [*strings["forms"], ""], [*strings["lemmas"], ""]
    srsly.write_msgpack(folder / "strings.msgpack", strings)
    return Chunk(folder)
