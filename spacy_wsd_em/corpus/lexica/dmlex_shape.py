"""The parts of DMLex that are read, in the shape of its JSON, and how its XML maps to that."""

from typing import Any
from xml.etree.ElementTree import Element

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

NAMESPACE = "http://docs.oasis-open.org/lexidma/ns/dmlex-1.0"
# Elements that hold a string. Any other string is an attribute.
TEXTS = ("headword", "indicator", "text", "description")
# Elements that are a string in a list, each with the attribute that holds it
VALUES = {"partOfSpeech": "tag", "label": "tag", "sameAs": "uri"}
# The JSON name of each list, where that is not the element's with an s
PLURALS = {
    "entry": "entries",
    "partOfSpeech": "partsOfSpeech",
    "sameAs": "sameAs",
    "etymology": "etymologies",
}


class Part(BaseModel):
    """Keeps the keys that it does not know, so that they can be counted."""

    model_config = ConfigDict(alias_generator=to_camel, extra="allow", coerce_numbers_to_str=True)


class Marker(Part):
    start_index: int
    end_index: int


class Text(Part):
    text: str


class Example(Text):
    source_identity: str = ""
    source_elaboration: str = ""
    labels: list[str] = []
    headword_markers: list[Marker] = []


class Sense(Part):
    id: str = ""
    indicator: str = ""
    labels: list[str] = []
    definitions: list[Text] = []
    examples: list[Example] = []
    headword_explanations: list[Text] = []
    headword_translations: list[Text] = []


class Entry(Part):
    id: str = ""
    headword: str
    homograph_number: str = ""
    placeholder_markers: list[Marker] = []
    parts_of_speech: list[str] = []
    senses: list[Sense] = []


class Tag(Part):
    tag: str
    description: str = ""
    same_as: list[str] = []


class Resource(Part):
    entries: list[Entry] = []
    label_tags: list[Tag] = []
    part_of_speech_tags: list[Tag] = []
    source_identity_tags: list[Tag] = []
    relations: list[Part] = []


def as_json(element: Element) -> dict[str, Any]:
    """Return an element of DMLex as the object that its JSON has."""
    record: dict[str, Any] = dict(element.attrib)
    lists: dict[str, list[Any]] = {}
    for child in element:
        if (name := child.tag) not in TEXTS:
            item = child.get(VALUES[name]) if name in VALUES else as_json(child)
            lists.setdefault(PLURALS.get(name, f"{name}s"), []).append(item)
            continue
        record[name], offset = "".join(child.itertext()), len(child.text or "")
        for marker in child:
            end = offset + len("".join(marker.itertext()))
            lists.setdefault(f"{marker.tag}s", []).append({"startIndex": offset, "endIndex": end})
            offset = end + len(marker.tail or "")
    return record | lists
