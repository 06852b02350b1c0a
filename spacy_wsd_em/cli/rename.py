"""`wsd-em rename`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument

from ..text import sense_name
from .options import OnSense


@dataclass(kw_only=True)
class Rename(OnSense):
    """Rename a sense. Its id stays."""

    sense: Annotated[str, Argument(metavar="SENSE")]
    name: Annotated[str, Argument(metavar="NAME")]

    def run(self) -> None:
        from ..model.inventory import Edit

        with self.editing() as opened:
            lemma = self.lemma_of(opened, sense := sense_name(self.sense))
            opened.apply(Edit("rename", lemma, sense, sense_name(self.name)))
        self.show(opened, lemma)
