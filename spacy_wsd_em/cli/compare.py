"""`wsd-em compare`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Option

from ..atomic import replacing
from ..errors import WsdError
from .options import Delimiter, Json, OnGroups, Quiet, output_option, print_json
from .paths import check_file

_PAGE = ".html"


@dataclass(kw_only=True)
class Compare(OnGroups):
    """Rank words by how much their use differs between periods, parties or genres."""

    ordered: Annotated[
        bool | None, Option(help="Whether to look for a trend. Default: over numbers and dates.")
    ] = None
    sample: Annotated[
        int, Option(min=1, metavar="N", help="The most occurrences of a word in a group.")
    ] = 200
    min_count: Annotated[
        int, Option(min=1, metavar="N", help="That a word needs outside its largest group.")
    ] = 5
    light: Annotated[bool, Option("--light", help="Do without the teacher's vectors.")] = False
    top: Annotated[int, Option(min=1, metavar="N", help="Words to print.")] = 20
    output: Annotated[
        Path | None, output_option("FILE", "Also write a .html page, or a .csv, .xlsx or .json.")
    ] = None
    delimiter: Delimiter = ","
    json: Json = False
    quiet: Quiet = False

    def run(self) -> None:
        from ..report.batching import Pipeline
        from ..report.comparison import Choices, ranked_words
        from ..report.export import SUFFIXES, write_rows
        from ..report.ranking import flat_row, ranking_page, ranking_text

        suffix, allowed = self.output and self.output.suffix.lower(), (_PAGE, *SUFFIXES)
        if self.output and suffix not in allowed:
            raise WsdError(f"{self.output}: the name must end in {', '.join(allowed)}.")
        check_file(self.output)
        grouping, (nlp, tagger) = self.grouping(), self.load()
        choices = Choices(self.lemmas(nlp), self.ordered, self.sample, self.min_count, self.light)
        with self.workers(quiet=self.quiet) as workers:
            rows = ranked_words(
                Pipeline.of(nlp, tagger), self.documents(), grouping, choices, workers
            )
        if self.output and suffix == _PAGE:
            page = ranking_page(self.model.resolve().name, rows, grouping)
            with replacing(self.output) as draft:
                draft.write_text(page, "utf-8", newline="")
        elif self.output:
            table = rows if suffix == ".json" else map(flat_row, rows)
            write_rows(table, self.output, self.delimiter)
        if self.json:
            print_json(rows)
        else:
            print(ranking_text(rows, self.top))
