"""What `collect` tells `fit`, and what both tell the user."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ..model.inventory import Word
from ..model.task import Request
from ..notes import Notes
from ..progress import logger

SKIPPED_SHOWN = 50  # words with a line each; a wordnet may have thousands


@dataclass
class Changes:
    """The words that a change to the workbench has touched. The others keep their weights."""

    new_text: set[str] = field(default_factory=set)  # refitted if they have enough contexts
    required: set[str] = field(default_factory=set)  # refitted, or else the change is refused
    requests: dict[str, list[Request]] = field(default_factory=dict)
    splits: dict[str, str] = field(default_factory=dict)  # for a word, the id of a sense to divide
    asked: set[int] = field(default_factory=set)  # the contexts whose new labels answer questions
    # The log's first row that came from a file of labels, which does not say what was asked
    first_unmarked: int | None = None
    skipped: dict[str, str] = field(default_factory=dict)  # for a word that was left out, why
    notes: Notes = field(default_factory=Notes)
    # With a wordnet at hand: what encodes the concepts that fitted words' induced senses may be
    find_hints: Callable[[list[Word]], None] | None = None

    @property
    def remarks(self) -> list[str]:
        skipped, rest = list(self.skipped.items()), Notes()
        for word, why in skipped[SKIPPED_SHOWN:]:
            rest.add(f"more words skipped: {why}", word)
        shown = [f"Skipped {word}: {why}" for word, why in skipped[:SKIPPED_SHOWN]]
        return shown + rest.lines() + self.notes.lines()

    def log_remarks(self) -> None:
        for remark in self.remarks:
            logger.warning(remark)
