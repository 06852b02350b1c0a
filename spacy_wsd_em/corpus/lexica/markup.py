"""Read XML. The parser fetches no file or entity, and stops one that expands too far."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Literal
from xml.etree.ElementTree import Element, ParseError, iterparse

from ...errors import WsdError
from ..files import opened
from .senses import Quote


def elements(path: Path, event: Literal["start", "end"] = "end") -> Iterator[Element]:
    """Yield each element as it ends or starts. Its name and its attributes lose their namespace."""
    with opened(path) as stream:
        try:
            for _, element in iterparse(stream, [event]):
                element.tag = _local(element.tag)
                element.attrib = {_local(key): value for key, value in element.items()}
                yield element
        except (ParseError, LookupError, ValueError) as error:  # the last two are of encodings
            raise WsdError(f"{path} is damaged or cut short, or is not XML ({error}).") from None


def root_name(path: Path) -> str:
    return next(elements(path, "start")).tag


def parse(path: Path) -> Element:
    *_, root = elements(path)
    return root


def marked_text(
    element: Element, is_marker: Callable[[Element], bool], skipped: Collection[str] = ()
) -> Quote:
    """Return an element's text, with the offsets of the first marker in it."""
    text, span = element.text or "", (0, 0)
    for child in element:
        if child.tag not in skipped:
            inner = marked_text(child, is_marker, skipped)
            start, end = (0, len(inner.text)) if is_marker(child) else inner[1:3]
            if start < end and not any(span):
                span = len(text) + start, len(text) + end
            text += inner.text
        text += child.tail or ""
    return Quote(text, *span)


def _local(name: str) -> str:
    return name.rpartition("}")[2]
