"""`wsd-em sweep`"""

from dataclasses import dataclass
from typing import Annotated

from typer import Option

from .options import Gold, ToTable
from .training_options import Learning, assignments, check_assignments, typed


@dataclass(kw_only=True)
class Sweep(ToTable, Learning):
    """Compare settings. Scores are against --gold, or by cross-validation on --labels."""

    vary: Annotated[
        list[str],
        Option(metavar="NAME=A,B,C", callback=check_assignments, help="Values to try. Repeatable."),
    ]
    gold: Gold = None
    folds: Annotated[int, Option(min=1, metavar="N", help="Without --gold.")] = 5

    def run(self) -> None:
        from ..pipeline.assembly import ensure_tagger
        from ..pipeline.sweep import sweep
        from ..report.plots import plot_sweep

        self.check_outputs()
        sources, nlp = self.sources(), self.make_pipeline()
        tagger, values = ensure_tagger(nlp, self.component), self.values(sources)
        grid = {
            name: list(map(typed, text.split(","))) for name, text in assignments(self.vary).items()
        }
        rows = sweep(nlp, tagger, values, grid, sources, self.resources(), self.gold, self.folds)
        if self.plot:
            plot_sweep(rows, list(grid), self.plot)
        self.show(rows)  # last, since its reader may close the pipe
