"""`wsd-em evaluate`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument

from .options import Json, MinProb, OnModel, OnText, print_json


@dataclass(kw_only=True)
class Evaluate(OnText, OnModel):
    """Score a model against labelled text."""

    gold: Annotated[Path, Argument(metavar="GOLD", help="Labelled text.")]
    min_prob: MinProb = None
    json: Json = False

    def run(self) -> None:
        from ..report.terminal import score_table

        scores = self.score(self.gold, *self.load(self.min_prob))
        if self.json:
            print_json(scores)
        else:
            print(score_table(scores))
