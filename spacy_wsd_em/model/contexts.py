"""The views' matrices for some occurrences."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..arrays import Array, ranges, unit_rows

if TYPE_CHECKING:
    from .view import CountedView, DenseView, View


class Features(NamedTuple):
    """A counted view's sparse matrix, in row order. Its columns are hashes."""

    rows: Array
    keys: Array
    values: Array
    tokens: Array  # the token that each feature came from

    def select(self, index: Array) -> Features:
        return Features(*(column[index] for column in self))


@dataclass
class Contexts:
    """Each view's matrix, with a row for each occurrence."""

    forms: Array  # a hash of each occurrence's own form
    counted: dict[CountedView, Features]
    dense: dict[DenseView, Array]
    # What each context's source adds to the vector of the view of topics, if there are sources
    styles: Array | None = None

    @property
    def size(self) -> int:
        return len(self.forms)

    @property
    def views(self) -> list[View[Any]]:
        return [*self.counted, *self.dense]

    @property
    def at_tagging(self) -> Contexts:
        """The same without the views that only training has."""
        return Contexts(
            self.forms, self.counted, {v: x for v, x in self.dense.items() if v.at_tagging}
        )

    @property
    def topics(self) -> Array | None:
        """The vectors of the view that says what each context is about, if that is on."""
        return next((vectors for view, vectors in self.dense.items() if view.shows_topic), None)

    @property
    def word_counts(self) -> Array:
        """The number of words in each context's window."""
        rows = (x.rows for view, x in self.counted.items() if not view.is_positional)
        return np.bincount(max(rows, key=len, default=np.zeros(0, np.int64)), minlength=self.size)

    @cached_property
    def for_clusters(self) -> Contexts:
        """The views that a graph compares contexts by, without the styles of their sources."""
        counted = {view: x for view, x in self.counted.items() if view.graph_share}
        dense = {view: x for view, x in self.dense.items() if view.graph_share}
        for view, vectors in dense.items() if self.styles is not None else ():
            if view.shows_topic:
                dense[view] = unit_rows(
                    (vectors - self.styles) * vectors.any(axis=1, keepdims=True)
                )
        return Contexts(self.forms, counted, dense)

    def take(self, rows: Array) -> Contexts:
        counted = {}
        for view, features in self.counted.items():
            starts = features.rows.searchsorted(rows)
            sizes = features.rows.searchsorted(rows, side="right") - starts
            chosen = features.select(ranges(starts, sizes))
            counted[view] = chosen._replace(rows=np.arange(len(rows)).repeat(sizes))
        dense = {view: vectors[rows] for view, vectors in self.dense.items()}
        return Contexts(
            self.forms[rows], counted, dense, None if self.styles is None else self.styles[rows]
        )
