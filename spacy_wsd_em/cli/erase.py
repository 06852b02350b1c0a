"""`wsd-em erase`"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from ..errors import WsdError
from ..text import one_line
from .options import OnWorkbench, Processes

if TYPE_CHECKING:
    from spacy.vocab import Vocab

    from ..workbench.store import Workbench


@dataclass(kw_only=True)
class Erase(OnWorkbench):
    """Erase documents' text from the workbench, and refit without it. DIR may be a workbench."""

    documents: Annotated[
        list[str], Argument(metavar="DOCUMENT", help="A document's id, or the name of its file.")
    ]
    processes: Processes = None

    def run(self) -> None:
        from ..training.erasing import erase_documents, find_copies
        from ..training.workers import Workers

        with (
            self._open_workbench() as (bench, vocab, path),
            Workers(self.processes, None, progress=True) as workers,
        ):
            erasure = erase_documents(bench, self.documents, vocab, workers)
            others = [x for name in self.documents for x in bench.sentences.find_duplicates(name)]
        print(
            f"Erased documents: {erasure.document_count:,}. "
            f"Words that had lines in them: {len(erasure.changes.new_text):,}."
        )
        for remark in erasure.changes.remarks:
            print(remark)
        if others:
            print("Some of the same sentences are still stored under these documents:")
            print(*(f"  {one_line(name)}" for name in dict.fromkeys(others)), sep="\n")
        if copies := list(find_copies(path, self.documents, erasure.texts)):
            print("The text is still in these workbenches. Run `erase` on each, or delete it:")
            print(*(f"  {copy}" for copy in copies), sep="\n")
        if bench.needs_vacuum:
            raise WsdError(f"The erasure is incomplete until {path} is compacted.")

    @contextmanager
    def _open_workbench(self) -> Iterator[tuple[Workbench, Vocab, Path]]:
        """Yield the workbench to change, its pipeline's vocabulary, and its path."""
        from spacy.vocab import Vocab

        from ..atomic import locked
        from ..pipeline.folders import editing
        from ..workbench.store import Workbench

        if not self.model.is_file():
            with editing(self.model, self.component, self.workbench) as opened:
                path = self.workbench or opened.tagger.default_workbench_path
                assert path is not None
                yield opened.require_workbench(), opened.nlp.vocab, path
            return
        bench = Workbench.open(self.model)
        with bench.transaction(writing=False):
            bench.verify()
            if bench.get("pipeline_vectors"):
                raise WsdError(
                    f"A refit of {self.model} needs its pipeline's vectors. Name its model, or "
                    "delete it and make a new backup."
                )
        with locked(self.model), bench.transaction():
            yield bench, Vocab(), self.model
            bench.finish()
