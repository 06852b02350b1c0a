"""`wsd-em split`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument

from ..text import sense_name
from .options import OnSense


@dataclass(kw_only=True)
class Split(OnSense):
    """Divide a sense in two. One half keeps its id, and the other gets a new one."""

    sense: Annotated[str, Argument(metavar="SENSE")]

    def run(self) -> None:
        from ..training.changes import Changes
        from ..training.fit import fit
        from ..training.workers import Workers

        with self.editing() as opened, Workers(1, None, progress=True) as workers:
            lemma = self.lemma_of(opened, name := sense_name(self.sense))
            bench = opened.require_workbench()
            changes = Changes(required={lemma}, splits={lemma: bench.word(lemma).sense(name).id})
            fit(bench, changes, opened.nlp.vocab, workers)
        self.show(opened, lemma)
