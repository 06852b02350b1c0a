"""Encode many lines in parts. Each part is kept until training ends, so a killed run goes on."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Array
from ..atomic import clear_abandoned, replacing
from ..context.views.encoder import Reader
from ..text import Line
from .workers import Workers

PART = 1000  # lines; few enough to show progress, and to lose little
SUFFIX = ".encoded"


class Part(NamedTuple):
    content: object  # its `repr` says which vectors these are
    build: Callable[[], Array]


def in_parts(items: Any) -> list[Any]:
    return [items[start : start + PART] for start in range(0, len(items), PART)]


def encoded(parts: Iterable[Part], total: int, what: str, workers: Workers) -> Iterator[Array]:
    """Yield each part's vectors, as float16. `what` names the `total` lines in the progress bar."""
    folder = workers.checkpoints if total > PART and not workers.on_cluster else None
    with workers.bar("Encoding", what, total) as bar:
        # Away from a cluster, an encoder uses all cores, or the GPU, by itself.
        for vectors in workers.map(partial(_build, folder), parts, here=not workers.on_cluster):
            bar.update(len(vectors))
            yield vectors


def vector_sums(
    groups: Sequence[Iterable[tuple[Line, float]]], read: Reader, what: str, workers: Workers
) -> Array:
    """Return (groups, dimensions): the sum of the vectors of each group's weighted lines."""
    # Lines of one length fill a batch, and those of one sentence are encoded together.
    owned = sorted((len(x.text), x, n, w) for n, own in enumerate(groups) for x, w in own)
    runs = in_parts(owned)
    Random(0).shuffle(runs)  # or the short ones, coming first, would promise too early an end
    lines = ([row[1] for row in run] for run in runs)
    parts = (Part((read, own), partial(read.vectors, own)) for own in lines)
    sums = np.zeros((len(groups), 0), np.float32)
    for run, vectors in zip(runs, encoded(parts, len(owned), what, workers), strict=True):
        sums = sums if sums.size else np.zeros((len(groups), vectors.shape[1]), np.float32)
        for (*_, number, weight), vector in zip(run, vectors.astype(np.float32), strict=True):
            sums[number] += weight * vector
    return sums


@contextmanager
def resumable(output: Path | None) -> Iterator[Path | None]:
    """Yield the folder of checkpoints for the run that writes `output`. Success deletes it."""
    folder = output and Path(f"{output.resolve()}{SUFFIX}")
    yield folder
    if folder and folder.is_dir():
        for file in folder.glob("[0-9a-f]" * 64 + ".npy"):
            file.unlink()
        clear_abandoned(folder)
        if not any(folder.iterdir()):
            folder.rmdir()


def _build(folder: Path | None, part: Part) -> Array:
    file = folder and folder / f"{hashlib.sha256(repr(part.content).encode()).hexdigest()}.npy"
    if file and file.exists():
        return np.load(file)
    vectors = part.build().astype(np.float16)
    if file:
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        with replacing(file) as draft, draft.open("wb") as stream:
            np.save(stream, vectors)
    return vectors
