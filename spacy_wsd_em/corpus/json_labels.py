"""The labels of a JSON record: our own shape, Prodigy's and doccano's."""

from collections.abc import Iterator
from typing import Any

from ..errors import WsdError
from ..notes import Notes
from ..text import normalise, sense_name
from .offsets import is_between_words, settle
from .records import Label

Span = dict[str, Any]
_DOCCANO_KEYS = ("label", "labels", "entities")
_FARTHEST = 2**40  # an offset beyond this is in no text, and would overflow


def label_keys(values: dict[str, Any]) -> list[str]:
    """Return the keys that hold spans. In a corpus, "label" may as well be a topic."""
    listed = (key for key in _DOCCANO_KEYS if isinstance(values.get(key), list))
    keys = [key for key in listed if all(isinstance(x, list | dict) for x in values[key])]
    return ["spans"] * bool(values.get("spans")) + keys


def read_labels(values: dict[str, Any], place: str, notes: Notes) -> list[Label]:
    """Return the record's labels. Those that cannot be used are noted, with `place`."""
    text, spans = values["text"], list(_spans(values))
    reason = None
    if values.get("answer", "accept") != "accept":
        reason = "the answer was not “accept”"
    elif (chosen := _choices(values, spans)) is not None:  # the span only shows the word
        if len(chosen) != 1:
            reason = "not exactly one option was chosen"
        elif len(spans) != 1:
            reason = "a choice needs exactly one span, to show its word"
        else:
            spans = [spans[0] | {"label": chosen[0]}]
    if reason:
        notes.add(f"labels left out: {reason}", place, count=max(len(spans), 1))
        return []
    if not spans and isinstance(values.get("label"), str | int | list):
        notes.add("labels left out: no span shows their word", place, count=values["label"] != [])
    if not isinstance(values.get("label"), str | int):
        spans = _without_questions(spans, place, notes)
    labels = []
    settled = settle(text, [_label(span, values.get("label")) for span in spans])
    for span, label in zip(spans, settled, strict=True):
        if reason := _fault(span, label, text):
            notes.add(f"labels left out: {reason}", place)
        else:
            labels.append(label._replace(end=min(label.end, len(text))))
    return labels


def _choices(values: dict[str, Any], spans: list[Span]) -> list[Any] | None:
    """Return what was chosen for the record, in Prodigy's choice task or doccano's categories."""
    if "options" in values and ("accept" in values or not any(map(_is_question, spans))):
        chosen = values.get("accept") or []
        if not chosen and spans and all("lemma" in x and "label" in x for x in spans):
            return None  # a question whose span was labelled instead
        return chosen if isinstance(chosen, list) else [chosen]
    for chosen in map(values.get, ("label", "cats")) if any(map(_is_question, spans)) else ():
        if isinstance(chosen, list) and chosen and all(isinstance(x, str) for x in chosen):
            return chosen
    return None


def _is_question(span: Span) -> bool:
    """Return whether a span is as `wsd-em ask` writes it: with a lemma, and no label."""
    return "lemma" in span and not span.keys() & {"label", "sense"}


def _without_questions(spans: list[Span], place: str, notes: Notes) -> list[Span]:
    """Drop the questions. A labelled span at the same place answers one, and takes its lemma."""
    answers = [span for span in spans if not _is_question(span)]
    for question in filter(_is_question, spans):
        start, end = _label(question | {"label": ""}, None)[:2]
        own = [x for x in answers if (y := _label(x, None)).start < end and y.end > start]
        notes.add("questions left out: they have no answer", place, count=not own)
        for answer in own:
            answer.setdefault("lemma", question["lemma"])
    return answers


def _spans(values: dict[str, Any]) -> Iterator[Span]:
    for key in label_keys(values):
        if not isinstance(values[key], list):
            raise WsdError(f'"{key}" must be a list.')
        for span in values[key]:
            if isinstance(span, list) and len(span) == 3:
                span = dict(zip(("start", "end", "label"), span, strict=True))
            if not isinstance(span, dict):
                raise WsdError(f'each of "{key}" must be an object, or [start, end, label].')
            yield {name.removesuffix("_offset"): value for name, value in span.items()}


def _label(span: Span, of_record: Any) -> Label:
    """Return a span as a label. In Prodigy's yes-or-no tasks, the record has the sense."""
    try:
        start, end = (min(max(int(span[key]), -1), _FARTHEST) for key in ("start", "end"))
        named = {"label": of_record} if isinstance(of_record, str | int) else {}
        sense = next(x[key] for x in (span, named) for key in ("label", "sense") if key in x)
    except KeyError, TypeError, ValueError, OverflowError, StopIteration:
        raise WsdError('each span needs a "start" and an "end" (numbers) and a "label".') from None
    if isinstance(sense, float) and sense.is_integer():
        sense = int(sense)
    if isinstance(sense, list | dict):
        raise WsdError(f"the label {sense} must be one string or number.")
    lemma, quoted = (str(span.get(key) or "").strip() for key in ("lemma", "text"))
    name = "" if sense is None else sense_name(str(sense))
    return Label(start, end, name, normalise(lemma), quoted)


def _fault(span: Span, label: Label, text: str) -> str | None:
    """Return why the label is left out. Raises if its offsets are on no word at all."""
    start, end = label[:2]
    if not 0 <= start < end <= len(text) + 1 or not text[start:end].strip():
        raise WsdError(
            f"the span {start}–{end} covers no word of the {len(text)} characters of the text. "
            "Offsets count characters, not bytes or tokens."
        )
    around = normalise(text[max(start - 2, 0) : end + 2])
    faults = {
        "the answer was not “accept”": span.get("answer", "accept") != "accept",
        "the label is empty": not label.sense,
        "the offsets fall between two words": is_between_words(text, label),
        "the span's “text” is not at its offsets": normalise(label.quoted) not in around,
    }
    return next((reason for reason, faulty in faults.items() if faulty), None)
