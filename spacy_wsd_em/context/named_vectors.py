"""Word vectors that the user names: a file of them, or a spaCy pipeline that has some."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np
import spacy
from sklearn.utils.extmath import randomized_svd
from spacy.training.initialize import convert_vectors, ensure_shape
from spacy.vocab import Vocab

from ..arrays import Array, unit_rows
from ..errors import WsdError, cause_of
from .vectors import COMMON_WORDS, centre, look_up_vectors

MOST_READ = 500_000  # rows of a file, which has the frequent words first


def load_vectors(name: str) -> Vocab:
    """Return a vocabulary that has the vectors of a word2vec or floret text file, or a pipeline."""
    path = Path(name).expanduser()
    if path.is_file() and not path.stat().st_size:
        raise WsdError(f"{name} is empty, so it has no word vectors.")
    try:
        if path.is_file():
            is_floret = ".floret" in path.suffixes
            mode, rows = ("floret", 0) if is_floret else ("default", _rows_to_read(path))
            convert_vectors(nlp := spacy.blank("xx"), path, truncate=rows, prune=0, mode=mode)
        else:
            nlp = spacy.load(path if path.is_dir() else name)
    except Exception as error:  # a file can fail in any of several parsers
        raise WsdError(
            f"vectors = {name!r} is not auto, learn, pipeline, a text file of vectors, "
            f"or a spaCy pipeline ({cause_of(error)})."
        ) from None
    if not nlp.vocab.vectors.size:
        raise WsdError(f"{name} has no word vectors.")
    return nlp.vocab


def reduced_vectors(vocab: Vocab, words: Sequence[str], dimensions: int) -> Array:
    """Return the words' vectors along their main axes, or zeros. `words` are by frequency."""
    table = centre(look_up_vectors(vocab, words))[0]
    if table.shape[1] <= dimensions:
        return table
    axes = randomized_svd(table[:COMMON_WORDS], dimensions, random_state=0)[2]
    return unit_rows(table @ axes.T).astype(np.float32)


def _rows_to_read(path: Path) -> int:
    """spaCy would pad a file that is shorter than it is told to read, and fail on a blank end."""
    return sum(bool(line.strip()) for line in islice(ensure_shape(path), 1, 1 + MOST_READ))
