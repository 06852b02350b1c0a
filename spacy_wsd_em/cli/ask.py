"""`wsd-em ask`"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..atomic import replacing
from ..errors import WsdError
from .options import OnWorkbench, Processes, output_option
from .paths import check_file


@dataclass(kw_only=True)
class Ask(OnWorkbench):
    """Print the lines whose senses would teach the most, as JSONL labels with no label."""

    targets: Annotated[list[str] | None, Argument(metavar="WORD", help="Default: all.")] = None
    count: Annotated[int, Option("-n", min=1, metavar="N", help="Questions for each word.")] = 10
    output: Annotated[Path | None, output_option("FILE", "Write them there.")] = None
    processes: Processes = None

    def run(self) -> None:
        from ..report.questions import question_records
        from ..training.workers import Workers

        check_file(self.output)
        with self.reading() as opened, Workers(self.processes, None, progress=True) as workers:
            records = question_records(opened, self.targets or [], self.count, workers)
            text = "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in records)
        if not text:
            raise WsdError("There is nothing to ask: no stored line is without a label.")
        if self.output is None:
            return print(text, end="")
        with replacing(self.output) as draft:
            draft.write_text(text, "utf-8")
