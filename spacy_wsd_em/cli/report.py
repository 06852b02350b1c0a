"""`wsd-em report`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from ..atomic import replacing
from .options import Files, Gold, OnText, OnWorkbench, Processes, output_option
from .paths import check_file


@dataclass(kw_only=True)
class Report(OnText, OnWorkbench):
    """Write the review page as one file, which needs no server and no Python."""

    files: Files = None
    output: Annotated[Path, output_option("PAGE.html", "The page.")]
    gold: Gold = None
    lines: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Lines for each word. Default: 200, or `examples`."),
    ] = None
    processes: Processes = None

    def run(self) -> None:
        from ..review.describing import describe_model, reviewable
        from ..review.page import standalone_page
        from ..review.sampling import describe_words, sample_of
        from ..settings import Settings
        from ..training.sources import Resources, Sources
        from ..training.workers import Workers

        check_file(self.output)
        with self.reading() as opened, Workers(self.processes, None, progress=True) as workers:
            log = text = opened.level_workbench()
            examples = opened.tagger.senses.settings.examples
            lines = min(self.lines or examples, examples)
            if self.files:
                lines = self.lines or Settings.examples
                sources = Sources(self.files, encoding=self.encoding, columns=self.columns)
                text = sample_of(opened, sources, lines, Resources(self.processes))
            model = describe_model(log, reviewable(text))
            words = list(describe_words(opened, log, text, lines, workers))
        scores = self.score(self.gold, opened.nlp, opened.tagger) if self.gold else None
        page = standalone_page(self.model.resolve().name, model, words, scores)
        with replacing(self.output) as draft:
            draft.write_text(page, "utf-8", newline="")
        print(f"Wrote {self.output}")
