"""Sort documents into the groups that are compared, by a field of their metadata."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..arrays import Array
from ..errors import WsdError
from ..model.blocks import locate_documents
from ..notes import PLACES_SHOWN, Notes
from ..progress import logger
from ..text import one_line, sense_name

MISSING = "(none)"
_WHOLE_NUMBER = re.compile(r"^(-?\d+)\.0$")
_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_DATE = re.compile(r"\d{4}(?!\d)")  # how 1990s, 1929-1965 and 2021-03-15 begin


class Grouping:
    """Numbers the groups and the documents as it meets them.

    `named` gives each group the patterns of the values that it pools, and leaves out the other
    values. Texts that share the field `document` count as one document, and such documents are
    independent. If `document` is None, the field is `id`, and consecutive ones may be correlated.
    """

    def __init__(
        self,
        field: str,
        named: Mapping[str, Sequence[str]] | None = None,
        document: str | None = None,
        *,
        keep_missing: bool = False,
    ) -> None:
        self.field, self.named, self.document = field, named or {}, document or "id"
        self.has_independent_documents = bool(document)
        self.keep_missing = keep_missing
        self.numbers = {name: number for number, name in enumerate(self.named)}
        self.document_counts: Counter[str] = Counter()
        self.notes = Notes()
        self._documents: dict[object, int] = {}
        self._document_groups: list[int] = []
        self._token_counts: list[int] = []  # of each document
        self._fields: dict[str, Any] = {"id": None}
        self._groups: dict[str, str | None] = {}  # of each value

    def __call__(
        self, metas: Sequence[dict[str, Any]], token_counts: Sequence[int]
    ) -> tuple[Array, Array]:
        """Return each text's group and document by its `metadata`, or -1 if it is left out."""
        groups, documents = np.array(list(map(self._place, metas, token_counts, strict=True))).T
        return groups, documents

    def get_positions(self) -> Array:
        """Return the `blocks.POSITION` of each document, indexed by its number."""
        return locate_documents(
            np.array(self._document_groups, np.int64),
            np.array(self._token_counts, np.int64),
            independent=self.has_independent_documents,
        )

    @property
    def sizes(self) -> dict[str, int]:
        """Each group's number of documents, in the groups' order."""
        are_numbers = all(map(_NUMBER.fullmatch, self.numbers))
        names = self.named or sorted(self.numbers, key=float if are_numbers else _natural)
        return {name: self.document_counts[name] for name in names}

    def finish(self) -> list[str]:
        """Return the groups in order, once all is read. Says what was left out."""
        for field in (self.field, self.document):
            if field not in self._fields:
                fields = ", ".join(self._fields)
                raise WsdError(f"No document has the field {field!r}. They have: {fields}.")
        for name in (name for name in self.named if not self.document_counts[name]):
            listed = _some(self._groups)
            raise WsdError(
                f"No document is in the group {name!r}. Their {self.field} is: {listed}."
            )
        self.notes.log()
        return list(self.sizes)

    def warn_of_single_documents(self, consequence: str) -> None:
        if single := [name for name, count in self.document_counts.items() if count == 1]:
            logger.warning(
                f"A group is only one document ({_some(single)}). Chance is judged by how "
                f"documents differ, {consequence}. In a .txt file, a blank line ends a document."
            )

    def _place(self, meta: dict[str, Any], token_count: int) -> tuple[int, int]:
        self._fields |= meta
        if (value := _value_name(meta.get(self.field))) not in self._groups:
            self._groups[value] = self._group_of(value)
        if (name := self._groups[value]) is None:
            why = f"they have no {self.field}" if value == MISSING else "they are in no group"
            self.notes.add(f"documents left out: {why}", *[str(meta["id"])] * bool(meta["id"]))
            return -1, -1
        group = self.numbers.setdefault(name, len(self.numbers))
        key: object = len(self._documents)
        if (unit := _value_name(meta.get(self.document))) != MISSING:
            key = group, unit, self.document == "id" and str(meta.get("file"))
        if key not in self._documents:
            self._documents[key] = len(self._documents)
            self.document_counts[name] += 1
            self._document_groups.append(group)
            self._token_counts.append(0)
        document = self._documents[key]
        self._token_counts[document] += token_count
        return group, document

    def _group_of(self, value: str) -> str | None:
        if value == MISSING and not (self.keep_missing and not self.named):
            return None
        if not self.named:
            return value
        names = [
            name
            for name, patterns in self.named.items()
            if any(value == x or fnmatchcase(value, x) for x in map(_value_name, patterns))
        ]
        if len(names) > 1:
            raise WsdError(f"{self.field} {value} is in two groups, {names[0]} and {names[1]}.")
        return names[0] if names else None


def metadata(doc: Doc) -> dict[str, Any]:
    data = doc.user_data
    return {"id": data.get("continues", data.get("id"))} | data.get("meta", {})


def places_in_order(names: Sequence[str], ordered: bool | None, *, listed: bool) -> Array | None:
    """Return the groups' places along a trend, or None if they have no order.

    Unless `ordered` says otherwise, numbers and dates have one, and nothing else has. They are
    `listed` if the user has put them in order.
    """
    if len(names) < 3 or ordered is False:
        return None
    if ordered and not (listed or all(re.search(r"\d", name) for name in names)):
        raise WsdError(f"{_some(names)} have no order of their own. Give each a --group, in order.")
    has_order = all(map(_NUMBER.fullmatch, names)) or all(map(_DATE.match, names))
    return spaced(names) if ordered or has_order else None


def spaced(names: Sequence[str]) -> Array:
    """Return the groups' places on an axis. Numbers keep their distances."""
    are_numbers = all(map(_NUMBER.fullmatch, names))
    return np.array(names, float) if are_numbers else np.arange(len(names), dtype=float)


def with_room(places: Array, room: float) -> list[int]:
    """Return the indices of the places that can have a label, if each needs this much room."""
    shown: list[int] = []
    for number in places.argsort().tolist():
        if not shown or places[number] - places[shown[-1]] >= room:
            shown.append(number)
    return shown


def _value_name(value: object) -> str:
    """Return one name for the values that differ only in how a program saved them."""
    if value is None or value != value:  # pandas saves a missing value as NaN
        return MISSING
    return _WHOLE_NUMBER.sub(r"\1", sense_name(str(value))) or MISSING


def _some(names: Iterable[str]) -> str:
    names = sorted(names, key=_natural)
    return one_line(", ".join(names[:PLACES_SHOWN]) + ", …" * (len(names) > PLACES_SHOWN))


def _natural(group: str) -> list[Any]:
    """Return a sort key under which 9 comes before 10."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", group))]
