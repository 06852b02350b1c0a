"""Show the rows of a comparison: in a terminal, as a table, and as a page."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from jinja2 import Environment

from ..text import one_line
from .export import Row
from .groups import Grouping, spaced, with_room
from .terminal import keyword_in_context, table

LEVEL = 0.05  # the customary q-value under which a difference is believed
_LEFT, _WIDTH, _LABEL_WIDTH, _LETTER_WIDTH = 50, 360, 45, 6.5  # in a plot
_FIGURES = ("word", "change", "q", "trend", "trend_q")
_SIDES = ("from", "to")


def ranking_text(rows: Sequence[Row], top: int) -> str:
    """Return a table of the first words, and then a line from each side of each.

    Those that may differ only by chance come last, since they are not what the reader is after.
    """
    shown = sorted(rows, key=lambda row: row["q"] >= LEVEL)[:top]
    keys = [key for key in (*_FIGURES, *_SIDES) if key in rows[0]]
    cells = (
        [
            *(_figure(key, row[key]) for key in keys),
            *(", ".join(_moves(row, way)) for way in ("rose", "fell")),
        ]
        for row in shown
    )
    parts = [table([[*keys, "rose", "fell"], *cells])]
    parts += ["\n".join(_evidence(row)) for row in shown]
    rest = f" Here are {top}, those first. -o writes them all." * (len(rows) > top)
    return "\n\n".join([*parts, _tally(rows) + rest])


def flat_row(row: Row) -> Row:
    """Return a row with one value in each cell."""
    flat = {key: row[key] for key in (*_FIGURES, *_SIDES) if key in row}
    flat |= {way: _moves(row, way) for way in ("rose", "fell")}
    for side in _SIDES:
        group, (example, *_) = row["groups"][row[side]], _examples(row, row[side])
        flat |= {
            f"{side}_occurrences": group["occurrences"],
            f"{side}_documents": group["documents"],
            f"{side}_collocates": row["collocates"][row[side]],
            f"{side}_example": example["text"],
            f"{side}_source": example["document"],
        }
    return flat


def ranking_page(title: str, rows: Sequence[Row], grouping: Grouping) -> str:
    """Return a page that has no script, and loads nothing."""
    environment = Environment(
        autoescape=True,
        extensions=["jinja2.ext.do"],
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    template = (files(__package__) / "ranking.html").read_text("utf-8")
    return environment.from_string(template).render(
        title=title,
        rows=rows,
        field=grouping.field,
        documents=grouping.sizes,
        axis=_axis(list(grouping.sizes)),
        level=LEVEL,
        tally=_tally(rows),
        figure=_figure,
        moves=_moves,
        examples=_examples,
    )


class _Axis(NamedTuple):
    places: dict[str, float]  # of each group
    labelled: list[str]  # the groups whose names have room
    letters: int  # that a name has room for
    step: float  # the least distance between two groups


def _axis(names: list[str]) -> _Axis:
    margin, places = _WIDTH / len(names) / 2, spaced(names)
    places = (
        _LEFT + margin + (places - places.min()) / (np.ptp(places) or 1) * (_WIDTH - 2 * margin)
    )
    shown = with_room(places, _LABEL_WIDTH)
    room = np.diff(places[shown]).min(initial=_WIDTH)
    return _Axis(
        dict(zip(names, places.round(1).tolist(), strict=True)),
        [names[number] for number in shown],
        int(room / _LETTER_WIDTH),
        float(np.diff(np.sort(places)).min()),
    )


def _tally(rows: Sequence[Row]) -> str:
    found = sum(row["q"] < LEVEL for row in rows)
    return f"Words that differ by more than chance (q < {LEVEL}): {found:,} of {len(rows):,}."


def _figure(key: str, value: object) -> str:
    if isinstance(value, float):
        return f"{value:.2g}" if key.endswith("q") else f"{value:.2f}"
    return "–" if value is None else str(value)


def _moves(row: Row, way: str) -> list[str]:
    """Return the senses that rose, or that fell, each with its share on the two sides."""
    first, second = (row["groups"][row[side]]["shares"] for side in _SIDES)
    return [f"{sense} {first[sense][0]:.0%} → {second[sense][0]:.0%}" for sense in row[way]]


def _examples(row: Row, group: str) -> list[Row]:
    return [example for example in row["examples"] if example["group"] == group]


def _evidence(row: Row) -> Iterator[str]:
    yield one_line(row["word"])
    for group, collocates in row["collocates"].items():
        count, (example, *_) = row["groups"][group]["occurrences"], _examples(row, group)
        line = keyword_in_context(example["text"], example["start"], example["end"])
        yield one_line(f"  {group} ({count:,}) {', '.join(collocates)}".rstrip())
        yield one_line(f"  {line}  ({example['document']})")
