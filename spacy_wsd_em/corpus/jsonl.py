"""JSON lines: a text, its metadata and its labels."""

import json
from collections.abc import Iterator
from typing import Any

from ..errors import WsdError
from ..model.inventory import Edit
from ..notes import Notes
from ..text import normalise, sense_name
from .files import File, read_lines
from .json_labels import label_keys, read_labels
from .records import ReadOptions, Record, SavedStep
from .steps import LINE_ACTIONS, Step, read_step

# Not metadata: our own keys, and what Prodigy and doccano add to each task
_OWN_KEYS = {
    *"text id spans meta model lineage".split(),
    *"tokens answer options accept config relations Comments".split(),
}
_UNUSED_EDIT = "renames or merges not used: `train --from --labels` takes them"
_UNUSED_STEP = "decisions that are no labels not used: `train --from --labels` takes them"
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # pandas writes NaN for no value


def read_jsonl(file: File, options: ReadOptions) -> Iterator[Record]:
    for number, line in enumerate(read_lines(file.path, options.encoding), 1):
        if not line.strip():
            continue
        try:
            item = _read_line(line, f"{file.name}:{number}", file.name, options)
        except json.JSONDecodeError as error:
            raise WsdError(
                f"{file.path}:{number}: not JSON ({error.msg}, column {error.colno}). "
                "Each line must be one whole object."
            ) from None
        except (WsdError, RecursionError) as error:
            raise WsdError(f"{file.path}:{number}: {error}") from None
        if item is not None:
            yield item


def _read_line(line: str, place: str, file: str, options: ReadOptions) -> Record | None:
    values = _DECODER.decode(line)
    if not isinstance(values, dict):
        raise WsdError('each line must be an object, such as {"text": "…"}.')
    if "\\ud" in line.lower():
        try:
            json.dumps(values, ensure_ascii=False).encode()
        except UnicodeError:
            raise WsdError("it holds half of a surrogate pair, such as a cut emoji.") from None
    if isinstance(values.get("lineage"), str):
        options.lineages.setdefault(values["lineage"], file)
    if "text" not in values and values.keys() & {"rename", "merge"}:
        options.edits.append((_read_edit(values), place))
        options.edited.add(file)
        options.notes.add(_UNUSED_EDIT, place, count=not options.retraining)
        return None
    if "lineage" in values and isinstance(values.get("step"), dict):
        step = read_step(values["step"])
        if step.action not in (None, *LINE_ACTIONS, "add"):
            options.edited.add(file)
        if options.retraining:
            _keep_step(step, values, place, file, options)
            return None
        if step.action not in (None, "label", "add", "clear"):
            options.notes.add(_UNUSED_STEP, place)
        if "text" not in values or step.action not in ("label", "add"):
            return None
        del values["step"]
    if "text" not in values and isinstance(values.get("data"), str):  # as older doccano has it
        values["text"] = values.pop("data")
    if "text" not in values:
        raise WsdError(f'no "text" string. The line has: {", ".join(values) or "nothing"}.')
    if values["text"] is None:
        options.notes.add('lines left out: their "text" is null', place)
        return None
    if not isinstance(values["text"], str):
        raise WsdError('"text" must be a string.')

    keys = label_keys(values)
    others = (key for key in values if key not in _OWN_KEYS and key[:1] != "_")
    meta, nested = {key: values[key] for key in others if key not in keys}, values.get("meta")
    nested = nested if isinstance(nested, dict) else {"meta": nested} if nested else {}
    for key in (key for key in meta if nested.get(key, meta[key]) != meta[key]):
        options.notes.add('values not used: "meta" gives their key another', f"{place} {key}")
    meta = {"file": file} | meta | nested
    record = Record(place if values.get("id") is None else str(values["id"]), meta, values["text"])
    if options.labels:
        record.labels, record.place = read_labels(values, place, options.notes), place
    else:
        spans = [span for key in keys if isinstance(values[key], list) for span in values[key]]
        options.unread_labels[file] += len(spans)
        if any(isinstance(span, dict) and {"label", "lemma"} <= span.keys() for span in spans):
            options.reviews.add(file)
    return record


def _keep_step(
    step: Step, values: dict[str, Any], place: str, file: str, options: ReadOptions
) -> None:
    """Add a line of a review to `options.steps`. A step on several lines of text has several."""
    if options.steps and (last := options.steps[-1]).step.key == step.key and step.lines:
        last.step.lines += step.lines
    else:
        options.steps.append(SavedStep(step, place, []))
    if step.lines:
        text, meta = values.get("text"), values.get("meta")
        meta = meta if isinstance(meta, dict) else {"file": file}
        record = Record(str(values.get("id", place)), meta, text if isinstance(text, str) else "")
        record.labels = read_labels(values | {"label": "?"}, place, Notes()) if record.text else []
        options.steps[-1].records.append(record)


def _read_edit(values: dict[str, Any]) -> Edit:
    if "rename" in values and "merge" in values:
        raise WsdError('a line holds either a "rename" or a "merge".')
    action: Any = "rename" if "rename" in values else "merge"
    parts: Any = [values.get(key) for key in ("word", action, "to")]
    if not all(isinstance(part, str) for part in parts):
        raise WsdError(f'a {action} needs the strings "word", "{action}" and "to".')
    return Edit(action, normalise(parts[0]), *map(sense_name, parts[1:]))
