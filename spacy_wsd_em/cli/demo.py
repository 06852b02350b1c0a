"""`wsd-em demo`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from .options import output_option
from .paths import check_writable, copy_files

SAMPLE = Path(__file__).parent.parent / "sample"
SAMPLE_WORDS = "grad:2,rak:2,stanica:2,virus:2"


@dataclass(kw_only=True)
class Demo:
    """Train on a small packaged sample, and show its senses."""

    output: Annotated[Path | None, output_option("DIR", "Also save the model.")] = None
    copy: Annotated[
        Path | None, Option(metavar="DIR", help="Only copy the sample's files there.")
    ] = None

    def run(self) -> None:
        if self.copy:
            names = "corpus.txt", "labels.jsonl", "dictionary.csv"
            return copy_files({self.copy / name: SAMPLE / name for name in names})
        from ..api import train
        from ..pipeline.component import find_tagger
        from ..pipeline.folders import Opened, save_new
        from ..report.entries import entries
        from ..report.terminal import entry_text

        tagger = find_tagger(nlp := train(corpus := SAMPLE / "corpus.txt", words=SAMPLE_WORDS))
        if self.output:
            check_writable(self.output)
            save_new(nlp, tagger, self.output, None)
        print(f"Senses learned with no labels from a small model-written sample:\n{corpus}\n")
        for entry in entries(Opened(nlp, tagger, tagger.workbench), tagger.senses.words, 4):
            print(entry_text(entry))
