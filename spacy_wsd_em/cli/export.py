"""`wsd-em export`"""

import json
import sys
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from ..atomic import replacing
from ..errors import WsdError
from ..progress import logger
from .options import Delimiter, Files, MinProb, OnText, OnWorkbench, Processes, output_option
from .paths import check_file


@dataclass(kw_only=True)
class Export(OnText, OnWorkbench):
    """Write the inventory, a dictionary, a concordance, or the decided lines."""

    files: Files = None
    output: Annotated[
        Path,
        output_option(
            "FILE", "A .csv, .tsv, .xlsx or .json; a .jsonl for --labels; an .xml for --format."
        ),
    ]
    format: Annotated[
        Literal["dmlex", "tei-lex0", "wn-lmf"] | None,
        Option(help="Write a dictionary. DMLex is JSON, or XML for a .xml name."),
    ] = None
    concordance: Annotated[
        bool, Option("--concordance", help="Without files: lines from the workbench.")
    ] = False
    labels: Annotated[
        bool, Option("--labels", help="The decided lines, as labels. DIR may be a workbench.")
    ] = False
    min_prob: MinProb = None
    delimiter: Delimiter = ","
    processes: Processes = None

    def run(self) -> None:
        from ..report import export
        from ..report.batching import Pipeline
        from ..report.lines import stored_lines
        from ..training.workers import Workers

        check_file(self.output)
        if self.format:
            return self._export_dictionary(self.format)
        if self.labels:
            return self._export_labels()
        if self.output.suffix.lower() == ".xml":
            raise WsdError(f"{self.output}: for XML, add --format dmlex, tei-lex0 or wn-lmf.")
        export.check_suffix(self.output)
        if self.files:
            pipeline = Pipeline.of(*self.load(self.min_prob))
            with Workers(self.processes, None, progress=True) as workers:
                batches = pipeline.map(export.concordance_rows, self.read(self.files), workers)
                return export.write_rows(chain.from_iterable(batches), self.output, self.delimiter)
        with self.reading(verify=self.concordance) as opened:
            words = opened.tagger.senses.words
            rows = export.inventory_rows(words)
            if self.concordance:
                rows = export.line_rows(words, stored_lines(opened, words))
        export.write_rows(rows, self.output, self.delimiter)

    def _export_dictionary(self, format: str) -> None:
        from ..report.lexica import Dictionary, check_suffix, write_dictionary

        if self.files or self.concordance or self.labels or self.min_prob is not None:
            raise WsdError(
                "--format writes the model's entries, and takes no files, --concordance, --labels "
                "or --min-prob. To draw on more text, train with it first."
            )
        check_suffix(self.output, format)
        with self.reading() as opened:
            dictionary = Dictionary(opened, self.model.resolve().name, self.processes)
        write_dictionary(dictionary, format, self.output)
        # Standard output may be the file itself.
        print(f"Wrote {dictionary.summary} to {self.output}", file=sys.stderr)
        if opened.bench is None and not any(sense.citations for sense in dictionary.senses):
            print("The model has no workbench beside it, so there are no examples", file=sys.stderr)

    def _export_labels(self) -> None:
        from ..report.lines import decided_records
        from ..workbench.database import DamagedWorkbenchError

        if self.files or self.concordance or self.output.suffix.lower() != ".jsonl":
            raise WsdError("--labels writes a .jsonl file, and takes no files or --concordance.")
        bench, in_model = self._open_workbench()
        records: list[dict[str, Any]] = []
        total = in_model
        try:
            with bench.transaction(writing=False):
                total = len(bench.log.stars()) + max(len(bench.log.labels()), in_model)
                records.extend(decided_records(bench))
                bench.verify()
        except DamagedWorkbenchError as error:  # these may be all that is left of the labels
            logger.warning("%s is damaged (%s). Check the labels.", bench.path, error.__cause__)
        if not records:
            raise WsdError("The workbench holds the text of no decided line. Nothing was written.")
        with replacing(self.output) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
        print(f"Wrote {len(records):,} labels to {self.output}")
        if total > len(records):
            print(f"{total - len(records):,} more are known only by a hash, without their text")

    def _open_workbench(self) -> tuple[Any, int]:
        """Return the workbench, and the number of labels that its model holds."""
        from ..pipeline.format_1 import build_workbench
        from ..workbench.store import Workbench

        if self.model.is_file():
            return Workbench.open(self.model, salvage=True), 0
        with self.reading(verify=False) as opened:
            opened.bench = opened.bench or build_workbench(opened.nlp, opened.tagger)
            return opened.require_workbench(), len(opened.tagger.senses.decided)
