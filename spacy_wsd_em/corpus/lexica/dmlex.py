"""Read OASIS DMLex, as JSON or XML."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from pydantic import ValidationError

from ...errors import WsdError
from ...notes import Notes
from ..files import read_lines
from .dmlex_shape import Entry, Example, Part, Resource, Sense, Tag, as_json
from .ids import sense_id
from .senses import COLLOCATION, CORPUS, Listed, Quote, ili_in, joined, note_unused, pos_of, tidy

OWN_ELEMENTS = ("lexicographicResource", "headword")  # that TEI does not have
_NEXT_VALUE = re.compile(r"\S")


def read_json(path: Path, encoding: str, notes: Notes) -> Iterator[Listed]:
    """Yield the senses of resources or entries: one, a list of them, or one a line."""
    text = "".join(read_lines(path, encoding, "--dictionary-encoding"))
    decoder, records, end = json.JSONDecoder(object_hook=_without_nulls), [], 0
    while found := _NEXT_VALUE.search(text, end):
        try:
            value, end = decoder.raw_decode(text, found.start())
        except ValueError as error:
            raise WsdError(f"{path} is damaged or cut short, or is not JSON ({error}).") from None
        records += value if isinstance(value, list) else [value]
    return _read(records, path, notes)


def _without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if value is not None}


def read_xml(root: Element, path: Path, notes: Notes) -> Iterator[Listed]:
    """Yield the senses of a resource or an entry, or of those in any other element."""
    found = list(root.iter("lexicographicResource")) or list(root.iter("entry"))
    return _read(map(as_json, found), path, notes)


def _read(records: Iterable[Any], path: Path, notes: Notes) -> Iterator[Listed]:
    for record in records:
        resource = _checked(record, path)
        note_unused(notes, "relations", len(resource.relations))
        reader = _Reader(resource, notes)
        for entry in resource.entries:
            yield from reader.senses(entry)


def _checked(record: Any, path: Path) -> Resource:
    if not isinstance(record, dict) or not record.keys() & {"headword", "entries", "langCode"}:
        raise WsdError(f"{path} is not DMLex: it has no entry with a headword, and no langCode.")
    try:
        return Resource.model_validate({"entries": [record]} if "headword" in record else record)
    except ValidationError as error:
        fault = error.errors()[0]
        place = " ".join(f"#{x + 1}" if isinstance(x, int) else x for x in fault["loc"])
        raise WsdError(f"{path} is not valid DMLex at {place}: {fault['msg']}.") from None


class _Reader:
    """Reads entries by the tags that their resource declares."""

    def __init__(self, resource: Resource, notes: Notes) -> None:
        self.notes = notes
        self.ilis = {tag.tag: ili_in(tag.same_as) for tag in resource.label_tags}
        self.pos_names = {tag.tag: _names(tag) for tag in resource.part_of_speech_tags}
        self.sources = {x.tag: x.description or x.tag for x in resource.source_identity_tags}
        self.sources[CORPUS] = ""

    def senses(self, entry: Entry) -> Iterator[Listed]:
        self._note_rest(entry)
        note_unused(self.notes, "entries with no sense", not entry.senses)
        headword = entry.headword
        # "beat sb. up" is found as a phrase with a gap.
        for marker in sorted(entry.placeholder_markers, key=lambda x: -x.start_index):
            headword = f"{headword[: marker.start_index]} {headword[marker.end_index :]}"
            note_unused(self.notes, "placeholders")
        pos = pos_of([self.pos_names.get(tag, [tag]) for tag in entry.parts_of_speech], self.notes)
        id = entry.id or entry.homograph_number
        for sense in entry.senses:
            self._note_rest(sense)
            ili = next(filter(None, map(self.ilis.get, sense.labels)), "")
            note_unused(self.notes, "labels", len(sense.labels) - bool(ili))
            quotes = list(filter(None, map(self._quote, sense.examples)))
            names = sense_id(tidy(sense.id)), sense.indicator
            yield Listed(headword, id, pos, *names, self._gloss(sense), quotes, ili)

    def _gloss(self, sense: Sense) -> str:
        """Return its definitions or, in a bilingual dictionary, what stands for them."""
        kinds = sense.definitions, sense.headword_explanations, sense.headword_translations
        first, *others = [texts for texts in kinds if texts] or [[]]
        note_unused(self.notes, "translations", sum(map(len, others)))
        return joined(part.text for part in first)

    def _quote(self, example: Example) -> Quote | None:
        if example.source_identity == CORPUS and COLLOCATION in example.labels:
            note_unused(self.notes, "collocations")
            return None
        self._note_rest(example)
        note_unused(self.notes, "labels", len(example.labels))
        identity = self.sources.get(example.source_identity, example.source_identity)
        source = joined([identity, example.source_elaboration], ", ")
        spans = ((marker.start_index, marker.end_index) for marker in example.headword_markers)
        start, end = next((x for x in spans if 0 <= x[0] < x[1] <= len(example.text)), (0, 0))
        return Quote(example.text, start, end, source)

    def _note_rest(self, part: Part) -> None:
        for key, value in (part.model_extra or {}).items():
            note_unused(self.notes, key, len(value) if isinstance(value, list) else 1)


def _names(tag: Tag) -> list[str]:
    """Return what a part of speech is called, the most standard first: LexInfo's #noun."""
    return [*(re.split("[#/]", uri)[-1] for uri in tag.same_as), tag.description, tag.tag]
