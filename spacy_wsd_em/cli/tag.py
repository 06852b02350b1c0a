"""`wsd-em tag`"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ..corpus.files import STDIN
from ..errors import WsdError
from .options import Files, MinProb, OnModel, OnText, Processes, Quiet, output_option
from .paths import check_file

_FORMATS = {".jsonl": "jsonl", ".json": "jsonl", ".conllu": "conllu", ".spacy": "spacy"}


@dataclass(kw_only=True)
class Tag(OnText, OnModel):
    """Tag files, or standard input."""

    files: Files = None
    output: Annotated[Path | None, output_option("FILE", "Default: standard output.")] = None
    format: Annotated[
        Literal["text", "jsonl", "conllu", "spacy"] | None,
        Option(help="Default: by the output's name, else text."),
    ] = None
    input_format: Annotated[
        Literal["text", "jsonl", "conllu", "vertical"] | None,
        Option(help="Default: by each file's name."),
    ] = None
    min_prob: MinProb = None
    processes: Processes = None
    quiet: Quiet = False

    def run(self) -> None:
        from ..corpus.records import Record
        from ..report.batching import Pipeline
        from ..report.tagging import tag_items, write_tagged
        from ..training.workers import Workers

        check_file(self.output)
        kind = self._kind()
        items = self.read(self.files or [STDIN], format=self.input_format)
        pipeline = Pipeline.of(*self.load(self.min_prob))
        if typed := not self.files and sys.stdin.isatty():  # answer each line at once
            items = (Record("-", {}, line.rstrip("\n")) for line in sys.stdin)
        with Workers(
            self.processes, None, progress=bool(self.output) and not self.quiet
        ) as workers:
            parts = tag_items(pipeline, items, kind, workers, one_by_one=typed)
            if self.output:
                return write_tagged(parts, kind, self.output)
            for part in parts:
                print(part, end="", flush=True)

    def _kind(self) -> str:
        """Return the output's format. A name that promises another is refused."""
        suffix = self.output.suffix.lower() if self.output else ""
        if suffix in (".gz", ".xz", ".bz2", ".zip"):
            raise WsdError("`tag` does not compress. Pipe its output to gzip, with --format.")
        if suffix in (".csv", ".tsv", ".xlsx") and not self.format:
            raise WsdError("`tag` writes no table. `wsd-em export DIR FILE -o TABLE` does.")
        if self.format == "spacy" and self.output is None:
            raise WsdError("A .spacy file is binary. Name it with -o.")
        return self.format or _FORMATS.get(suffix, "text")
