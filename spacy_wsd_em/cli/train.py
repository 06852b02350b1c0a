"""`wsd-em train`"""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ..errors import WsdError
from .options import WorkbenchFile, output_option
from .paths import check_writable
from .training_options import PIPELINE_OPTIONS, Learning

if TYPE_CHECKING:
    from ..pipeline.folders import Opened


@dataclass(kw_only=True)
class Train(Learning):
    """Learn senses, and write a spaCy pipeline and its workbench."""

    output: Annotated[Path, output_option("DIR", "The model. Its workbench is DIR.workbench.")]
    previous: Annotated[
        Path | None,
        Option(
            "--from", metavar="DIR", help="Retrain this model, or restore one from a workbench."
        ),
    ] = None
    workbench: WorkbenchFile = None

    def run(self) -> None:
        from ..pipeline.learning import learn
        from ..report.terminal import training_summary
        from ..training.encoding import resumable

        for path in filter(None, (self.output, self.workbench)):
            check_writable(path)
        values = self.values(sources := self.sources(), retrain=self.previous is not None)
        with resumable(self.output) as checkpoints, self._open() as opened:
            bench = opened.require_workbench()
            before = list(bench.words().values()) if self.previous else None
            remarks = []
            if values or not (self.previous and self.previous.is_file() and sources.is_empty):
                resources = self.resources(checkpoints)
                remarks = learn(
                    opened.nlp, opened.tagger, bench, sources, values, resources
                ).remarks
        print(training_summary(model := opened.tagger.senses, remarks, before))
        print(f"Saved model {model.id} to {self.output}")

    def _open(self) -> AbstractContextManager[Opened]:
        from ..pipeline.folders import editing, repair_components, restoring, starting
        from ..workbench.store import Workbench

        if self.previous is None:
            return starting(self.make_pipeline(), self.component, self.workbench, self.output)
        if self.previous.is_file():
            if self.workbench:
                raise WsdError("--from names a workbench already. Leave out --workbench.")
            has_options = any(getattr(self, name) for name in PIPELINE_OPTIONS)
            if not has_options and (name := repair_components(self.output, self.previous)):
                return editing(self.output, name, None)
            with (bench := Workbench.open(self.previous)).transaction(writing=False):
                self.lang = self.lang or bench.get("lang")
            return restoring(self.make_pipeline(), self.component, bench, self.output)
        if any(getattr(self, name) for name in PIPELINE_OPTIONS):
            raise WsdError(
                "--from keeps that model's pipeline. Leave out the options that choose one."
            )
        return editing(self.previous, self.component, self.workbench, self.output, rebuilds=True)
