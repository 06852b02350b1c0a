"""What was left out of the user's input: why, how often, and where."""

from collections import Counter
from dataclasses import dataclass, field

from .progress import logger
from .text import one_line

PLACES_SHOWN = 10  # for each reason


@dataclass
class Notes:
    counts: Counter[str] = field(default_factory=Counter)  # by reason
    places: dict[str, list[str]] = field(default_factory=dict)  # the first few of each reason

    def add(self, reason: str, *places: str, count: int = 1) -> None:
        """Count a reason, which reads on from a number: "labels left out: …"."""
        if not count:
            return
        self.counts[reason] += count
        if len(known := self.places.setdefault(reason, [])) <= PLACES_SHOWN:
            known[:] = dict.fromkeys([*known, *places])

    def update(self, other: Notes) -> None:
        for reason, count in other.counts.items():
            self.add(reason, *other.places[reason], count=count)

    def lines(self) -> list[str]:
        lines = []
        for reason, count in self.counts.items():
            places = self.places[reason]
            listed = ", ".join(places[:PLACES_SHOWN]) + ", …" * (len(places) > PLACES_SHOWN)
            lines.append(one_line(f"{count:,} {reason}" + f" ({listed})" * bool(places)))
        return lines

    def log(self) -> None:
        for line in self.lines():
            logger.warning(line)
