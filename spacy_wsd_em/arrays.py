"""Array idioms that the layers share."""

from collections.abc import Callable, Iterable, Iterator
from threading import Lock
from typing import Any

import numpy as np
import scipy
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_WORTH_SORTING = 500  # keys; a search for sorted ones is three times as fast
_WORTH_SCIPY = 100  # terms; fewer are summed sooner than a sparse matrix is imported, or made


def ranges(starts: Array, sizes: Array) -> Array:
    """Return `arange(start, start + size)` for each pair, concatenated."""
    ends = sizes.cumsum()
    return np.arange(ends[-1] if len(ends) else 0) + (starts - ends + sizes).repeat(sizes)


def offsets(sizes: Array | list[int]) -> Array:
    """Return where runs of these sizes start, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.add.accumulate(sizes, dtype=np.int64, out=bounds[1:])
    return bounds


def find(sorted_keys: Array, keys: Array) -> Array:
    """Return the index of each key in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    if len(keys) < _WORTH_SORTING:
        index = sorted_keys.searchsorted(keys)
    else:
        index = np.empty_like(order := keys.argsort())
        index[order] = sorted_keys.searchsorted(keys.take(order))
    return np.where(sorted_keys.take(index, mode="clip") == keys, index, -1)


def is_among(values: Array, few: Array) -> Array:
    """Return `np.isin(values, few)`, which is slow to start."""
    return (np.ascontiguousarray(values) == few[:, None]).any(axis=0)


def pick(values: Array, index: Array) -> Array:
    """Return `values[index]`, with -1 wherever the index is -1."""
    return np.where(index < 0, -1, values[index]) if len(values) else np.full(len(index), -1)


def mix(keys: Array, salt: Array | int) -> Array:
    """Return new 64-bit hashes. Saved models hold these values, so the formula is fixed."""
    mixed = (keys + np.asarray(salt).astype(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return mixed


def unit_rows(matrix: Array) -> Array:
    """Return the rows scaled to length 1. A row of zeros stays so."""
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    return matrix / np.maximum(lengths, np.float32(1e-12))[:, None]


def weighted_sums(table: Array, index: Array, weights: Array, starts: Array) -> Array:
    """Return the sum of `weights * table[index]` over each run between two `starts`."""
    if len(index) > _WORTH_SCIPY:
        shape = len(starts) - 1, len(table)
        return scipy.sparse.csr_array((weights, index, starts), shape) @ table
    sums = np.zeros((len(starts) - 1, table.shape[1]), np.result_type(table, weights))
    np.add.at(sums, np.arange(len(sums)).repeat(np.diff(starts)), weights[:, None] * table[index])
    return sums


def one_hot(labels: Array, size: int) -> Array:
    """Return a (size, labels) matrix of ones and zeros. A label of -1 gives a column of zeros."""
    return (np.arange(size)[:, None] == labels).astype(np.float32)


def groups(values: Array) -> Iterator[tuple[int, Array]]:
    """Yield each distinct value in rising order, with the indices that hold it."""
    order = values.argsort(kind="stable")
    distinct, starts = np.unique(values[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def in_runs[T](items: Iterable[T], cost: Callable[[T], int], limit: int) -> Iterator[list[T]]:
    """Yield the items in lists, each of which ends when its cost reaches `limit`."""
    run: list[T] = []
    total = 0
    for item in items:
        run.append(item)
        if (total := total + cost(item)) >= limit:
            yield run
            run, total = [], 0
    if run:
        yield run


class Memo:
    """A function of a hash, cached in arrays, so that looking up a batch runs no Python.

    Each key has one slot, and takes it from any other key. So the size never grows.
    """

    _SLOTS = 2**20

    def __init__(self, dtype: DTypeLike) -> None:
        self._keys, self._values = np.zeros(self._SLOTS, np.uint64), np.zeros(self._SLOTS, dtype)
        self._lock = Lock()

    def look_up(self, keys: Array, compute: Callable[[Array], Any]) -> Array:
        """`compute` gets the indices of the new keys, one for each, and gives their values."""
        slots = keys.view(np.int64) & (self._SLOTS - 1)
        with self._lock:
            values, held = self._values.take(slots), self._keys.take(slots)
        if len(missed := (held != keys).nonzero()[0]):
            _, firsts, which = np.unique(keys[missed], return_index=True, return_inverse=True)
            found = np.asarray(compute(new := missed[firsts]), values.dtype)
            values[missed] = found[which]
            with self._lock:
                self._keys[slots[new]], self._values[slots[new]] = keys[new], found
        return values
