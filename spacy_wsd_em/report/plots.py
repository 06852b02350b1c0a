"""Plots of frequencies and of sweeps."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import numpy as np

from ..atomic import replacing
from ..errors import WsdError
from ..progress import logger
from ..text import one_line
from .groups import spaced, with_room

MAX_PANELS = 48  # a taller picture is slow to draw, and to read
_MOST_LABELS = 12  # along an axis
_MARKERS = "os^Dv*PX"


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise WsdError(f"{path}: a plot's name must end in .png, .svg or .pdf.")


def plot_frequencies(rows: Sequence[dict[str, Any]], field: str, path: Path) -> None:
    """Draw a panel for each word. If there are too many, says which are left out."""
    words = sorted(_grouped(rows, ["word"]).values(), key=_precedence)
    shown = words[:MAX_PANELS]
    groups = [group for (group,) in _grouped(rows, ["group"])]  # every word has them all
    places = spaced(groups)
    named = with_room(places, np.ptp(places) / _MOST_LABELS)
    with _panels(len(shown), path) as panels:
        if len(words) > len(shown):
            cut = f"{len(shown)} of {len(words):,} words: the most frequent, ambiguous ones first"
            panels[0].figure.suptitle(cut)
            logger.warning(f"{path} shows {cut}. Choose others with --words.")
        for panel, word in zip(panels, shown, strict=True):
            for (sense, points), marker in zip(_grouped(word, ["sense"]).items(), cycle(_MARKERS)):
                share, low, high = (
                    100 * np.array([p[key] for p in points], float)
                    for key in ("share", "low", "high")
                )
                margins = np.maximum([share - low, high - share], 0)
                panel.errorbar(
                    places, share, margins, marker=marker, capsize=3, label=f" {sense[0]}"
                )
            panel.set_xticks(places[named], [groups[number] for number in named])
            panel.set(
                title=word[0]["word"],
                xlabel=one_line(field),
                ylabel="share, % (95% interval)",
                ylim=(-2, 102),
            )
            panel.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))


def plot_sweep(rows: Sequence[dict[str, Any]], settings: list[str], path: Path) -> None:
    """Draw the first setting along the axis, and a line for each combination of the others."""
    first, *others = settings
    with _panels(2, path) as panels:
        for panel, measure in zip(panels, ("accuracy", "ari"), strict=True):
            for (values, points), marker in zip(_grouped(rows, others).items(), cycle(_MARKERS)):
                label = ", ".join(map("{}={}".format, others, values, strict=True)) or "model"
                places = [one_line(str(point[first])) for point in points]
                panel.plot(places, [point[measure] for point in points], marker=marker, label=label)
            panel.axhline(
                rows[0]["baseline"] * (measure == "accuracy"),
                color="grey",
                linestyle=":",
                label="baseline",
            )
            panel.set(xlabel=first, ylabel={"ari": "ARI"}.get(measure, measure))
            panel.legend(frameon=False)


def _precedence(word: list[dict[str, Any]]) -> tuple[bool, int]:
    return len({row["sense"] for row in word}) == 1, -sum(row["tagged"] for row in word)


def _grouped(rows: Sequence[dict[str, Any]], keys: list[str]) -> dict[tuple[str, ...], list[Any]]:
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(one_line(str(row[key])) for key in keys)].append(row)
    return groups


@contextmanager
def _panels(count: int, path: Path) -> Iterator[list[Any]]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    columns = min(count, 3)
    rows = -(-count // columns)
    # A sense's name is text, even with dollar signs in it.
    with rc_context(
        {"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}
    ):
        figure = Figure(figsize=(5.5 * columns, 3.8 * rows), layout="constrained")
        panels = [figure.add_subplot(rows, columns, number + 1) for number in range(count)]
        yield panels
        for panel in panels:
            panel.tick_params(axis="x", labelrotation=45 * (len(panel.get_xticks()) > 8))
        with replacing(path) as draft:
            figure.savefig(draft, dpi=130)
