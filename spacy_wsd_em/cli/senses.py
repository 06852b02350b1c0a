"""`wsd-em senses`"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..text import normalise
from .options import Json, OnWorkbench, print_json

if TYPE_CHECKING:
    from ..model.inventory import Word
    from ..pipeline.folders import Opened


@dataclass(kw_only=True)
class Senses(OnWorkbench):
    """List the senses, or show one word's entry: examples, collocations and phrases."""

    word: Annotated[str | None, Argument(metavar="WORD")] = None
    lines: Annotated[int, Option(min=1, metavar="N", help="Examples for each sense.")] = 5
    json: Json = False

    def run(self) -> None:
        from ..report import terminal
        from ..report.export import inventory_rows

        with self.reading(verify=False) as opened:
            model = opened.tagger.senses
            if self.word:
                self._show_entry(opened, model.word(normalise(self.word)))
            elif self.json:
                print_json(list(inventory_rows(model.words)))
            else:
                print(terminal.inventory(model.words))

    def _show_entry(self, opened: Opened, word: Word) -> None:
        from ..report.entries import entries, entry_rows
        from ..report.terminal import entry_text

        [entry] = entries(opened, [word], self.lines)
        if self.json:
            print_json(list(entry_rows(entry)))
        else:
            print(entry_text(entry))
