"""`wsd-em backup`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..errors import WsdError
from .options import OnWorkbench, output_option
from .paths import check_writable


@dataclass(kw_only=True)
class Backup(OnWorkbench):
    """Verify the workbench and copy it to one file, at any time. DIR may be a workbench."""

    output: Annotated[Path, output_option("FILE", "Restore it with `train --from FILE -o DIR`.")]

    def run(self) -> None:
        from ..pipeline.model_directory import get_workbench_paths, list_taggers
        from ..workbench.backup import write_backup
        from ..workbench.store import Workbench

        check_writable(self.output)
        stem = self.output.resolve().with_suffix("")
        for directory in filter(list_taggers, (stem, stem.with_suffix(""))):
            if self.output.resolve() in get_workbench_paths(directory).values():
                raise WsdError(f"{self.output} is the workbench of {directory}. Name another file.")
        if self.model.is_file():
            with (bench := Workbench.open(self.model)).transaction(writing=False):
                write_backup(bench, None, self.output)
        else:
            with self.reading(verify=False) as opened:
                write_backup(opened.require_workbench(), opened.tagger.senses, self.output)
        print(f"Wrote {self.output}")
