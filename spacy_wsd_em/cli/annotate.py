"""`wsd-em annotate`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..corpus.files import list_files
from ..errors import WsdError
from ..notes import Notes
from .options import output_option
from .training_options import PIPELINE_OPTIONS, Lemmatizing


@dataclass(kw_only=True)
class Annotate(Lemmatizing):
    """Lemmatize a corpus once, into shards. Run it again to resume."""

    output: Annotated[Path, output_option("DIR", "The folder of shards.")]

    def run(self) -> None:
        from ..corpus.reading import Annotator
        from ..pipeline.shards import write_shards
        from ..training.workers import Workers

        if not self.files:
            raise WsdError("Name the files to annotate.")
        inputs = [file.path for file in list_files(self.files, Notes())]
        if any(self.output.resolve().is_relative_to(path.resolve()) for path in self.files):
            raise WsdError(f"{self.output} is inside the input, and would be read as part of it.")
        annotator = Annotator.before(self.make_pipeline(), None)
        options = *PIPELINE_OPTIONS, "gpu", "words", "encoding", "columns"
        manifest = {
            "files": [
                [file.name, file.stat().st_size, int(file.stat().st_mtime)] for file in inputs
            ],
            "options": {name: getattr(self, name) for name in options},
        }
        with Workers(self.processes, self.scheduler, progress=not self.quiet) as workers:
            written, kept = write_shards(
                self.read(self.files), annotator, self.output, manifest, workers
            )
        resumed = f"; {kept:,} were there already" if kept else ""
        print(f"Wrote {written:,} shards to {self.output}{resumed}")
