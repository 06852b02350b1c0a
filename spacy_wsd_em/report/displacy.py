"""Senses in displaCy."""

from collections.abc import Iterable
from html import escape
from itertools import groupby
from operator import itemgetter
from typing import Any

from spacy import displacy
from spacy.tokens import Doc, Span

_COLOURS = ["#cfe3f5", "#fbdcb9", "#c5e8d8", "#f2d3e5", "#f5efb3", "#dcd6f2", "#f6cfc4", "#dfe3e6"]


def render(docs: Doc | Span | Iterable[Doc | Span], attr: str = "sense", **options: Any) -> Any:
    """Show tagged text in a notebook, or return its HTML. Options go to `displacy.render`."""
    parsed: list[dict[str, Any]] = []
    for doc in [docs] if isinstance(docs, Doc | Span) else docs:
        offset = doc.start_char if isinstance(doc, Span) else 0
        # displaCy escapes the text, but not the labels.
        ents = [
            {"start": start - offset, "end": end - offset, "label": escape(sense)}
            for (start, end), sense in _marked(doc, attr).items()
        ]
        parsed.append({"text": doc.text, "ents": ents, "title": None})
    labels = sorted({ent["label"] for doc in parsed for ent in doc["ents"]})
    colours = {label: _COLOURS[i % len(_COLOURS)] for i, label in enumerate(labels)}
    options["options"] = {"colors": colours} | options.get("options", {})
    return displacy.render(parsed, style="ent", manual=True, **options)


def _marked(doc: Doc | Span, attr: str) -> dict[tuple[int, int], str]:
    """Return the sense of each range. A phrase is one, unless it has another sense inside."""
    tagged = [token for token in doc if token._.get(attr) is not None]
    words = [(token.idx, token.idx + len(token)) for token in tagged]
    wholes = [tuple(t._.get(f"{attr}_phrase") or own) for t, own in zip(tagged, words, strict=True)]
    marked: dict[Any, str] = {}
    for whole, run in groupby(zip(wholes, words, tagged, strict=True), itemgetter(0)):
        _, spans, tokens = zip(*run, strict=True)
        is_whole = (spans[0][0], spans[-1][1]) == whole
        marked |= dict.fromkeys([whole] if is_whole else spans, tokens[0]._.get(attr))
    return marked
