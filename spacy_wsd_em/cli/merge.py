"""`wsd-em merge`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument

from ..text import sense_name
from .options import OnSense


@dataclass(kw_only=True)
class Merge(OnSense):
    """Merge senses into the first one, and retire their ids."""

    kept: Annotated[str, Argument(metavar="KEPT")]
    others: Annotated[list[str], Argument(metavar="SENSE")]

    def run(self) -> None:
        from ..model.inventory import Edit

        with self.editing() as opened:
            lemma = self.lemma_of(opened, kept := sense_name(self.kept))
            for other in self.others:
                opened.apply(Edit("merge", lemma, sense_name(other), kept))
        self.show(opened, lemma)
