"""The arguments that several commands share."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from ..errors import WsdError
from ..notes import Notes
from .paths import check_file

if TYPE_CHECKING:
    from spacy.language import Language

    from ..corpus.reading import Item
    from ..pipeline.component import SenseTagger
    from ..pipeline.folders import Opened
    from ..report.groups import Grouping
    from ..training.workers import Workers

Files = Annotated[list[Path] | None, Argument(metavar="FILE", help="Text files or folders.")]
Component = Annotated[
    str | None, Option(metavar="NAME", help="Which wsd_em component, if there are several.")
]
WorkbenchFile = Annotated[
    Path | None, Option(metavar="FILE", help="The workbench, if it is not DIR.workbench.")
]
Words = Annotated[
    str | None,
    Option("--words", metavar="WORDS", help="Such as vatra:3,trag,kosa/NOUN, or a file of them."),
]
MinProb = Annotated[
    float | None, Option(metavar="P", help="Leave less certain tokens without a sense.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Gold = Annotated[Path | None, Option(metavar="FILE", help="Labelled text to score against.")]
Delimiter = Annotated[Literal[",", ";"], Option(help="Of a .csv. Croatian Excel wants ;")]
Processes = Annotated[int | None, Option(min=1, metavar="N", help="Default: all cores.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster at this address.")
]
WorkDir = Annotated[
    Path | None, Option(metavar="DIR", help="For temporary files; shared storage on a cluster.")
]
Quiet = Annotated[bool, Option("--quiet", help="Show no progress.")]


def output_option(metavar: str, about: str) -> Any:
    return Option("-o", "--output", metavar=metavar, help=about)


def print_json(value: Any) -> None:
    print(json.dumps(value, ensure_ascii=False, indent=1))


@dataclass(kw_only=True)
class OnModel:
    model: Annotated[Path, Argument(metavar="DIR", help="A model folder.")]
    component: Component = None

    def load(self, min_prob: float | None = None) -> tuple[Language, SenseTagger]:
        from ..pipeline.folders import load_model

        nlp, tagger = load_model(self.model, self.component)
        tagger.set_min_prob(min_prob)
        return nlp, tagger


@dataclass(kw_only=True)
class OnWorkbench(OnModel):
    workbench: WorkbenchFile = None

    def reading(self, *, verify: bool = True) -> AbstractContextManager[Opened]:
        from ..pipeline.folders import reading

        return reading(self.model, self.component, self.workbench, verify=verify)


@dataclass(kw_only=True)
class OnSense(OnWorkbench):
    """A change to the senses of one word."""

    output: Annotated[Path | None, output_option("DIR", "Save there, and leave DIR as it is.")] = (
        None
    )
    word: Annotated[
        str | None, Option(metavar="LEMMA", help="The word, if several have a sense of that name.")
    ] = None

    def editing(self) -> AbstractContextManager[Opened]:
        from ..pipeline.folders import editing

        return editing(self.model, self.component, self.workbench, self.output)

    def lemma_of(self, opened: Opened, sense: str) -> str:
        """Return the word that has this sense."""
        from ..text import normalise

        model = opened.tagger.senses
        words = opened.bench.words() if opened.bench else {w.lemma: w for w in model.words}
        if self.word:
            lemmas = [model.word(normalise(self.word)).lemma]
        elif not (lemmas := [lemma for lemma, word in words.items() if word.find(sense)]):
            raise WsdError(f"The model has no sense {sense!r}. `wsd-em senses` lists them.")
        if len(lemmas) > 1:
            raise WsdError(
                f"{', '.join(lemmas[:5])} each have a sense {sense!r}. Choose with --word."
            )
        if sense in (word := words[lemmas[0]]).retired and word.sense(sense).name != sense:
            raise WsdError(f"{sense} was merged into {word.sense(sense).name}. Name that sense.")
        return word.lemma

    def show(self, opened: Opened, lemma: str) -> None:
        from ..report.terminal import inventory

        print(inventory([opened.tagger.senses.word(lemma)]))


@dataclass(kw_only=True)
class OnText:
    encoding: Annotated[str, Option(metavar="NAME", help="Of text files.")] = "utf-8"
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="Of a vertical file, such as word,tag,lemma.")
    ] = None
    gpu: Annotated[bool, Option("--gpu", help="Run the encoder and classla on a CUDA GPU.")] = False

    def read(self, files: Sequence[Path], **how: Any) -> Iterator[Item]:
        """Check the files now, and return their documents. After the last, says what was left out.

        `how` has more fields of `ReadOptions`.
        """
        from ..corpus.files import check_encoding, list_files
        from ..corpus.reading import read_items
        from ..corpus.records import ReadOptions

        check_encoding(self.encoding, "--encoding")
        options = ReadOptions(self.encoding, self.columns, **how)
        list_files(files, Notes(), options.format)

        def items() -> Iterator[Item]:
            yield from read_items(files, options)
            options.notes.log()

        return items()

    def score(self, gold: Path, nlp: Language, tagger: SenseTagger) -> dict[str, Any]:
        from ..api import evaluate
        from ..corpus.files import check_encoding

        check_encoding(self.encoding, "--encoding")
        return evaluate(nlp, gold, name=tagger.name, encoding=self.encoding, columns=self.columns)


@dataclass(kw_only=True)
class OnGroups(OnText, OnModel):
    """A corpus whose documents fall into groups."""

    files: Files = None
    by: Annotated[str, Option(metavar="FIELD", help="A metadata field, or file.")]
    group: Annotated[
        list[str] | None,
        Option(metavar="[NAME=]VALUES", help="Such as old=198*,199*. Repeat it for each group."),
    ] = None
    document: Annotated[
        str | None,
        Option(metavar="FIELD", help="The independent unit, such as author. Default: estimated."),
    ] = None
    words: Words = None
    processes: Processes = None
    scheduler: Scheduler = None
    work_dir: WorkDir = None

    def grouping(self, *, keep_missing: bool = False) -> Grouping:
        from ..report.groups import Grouping

        if not self.files:
            raise WsdError("Name the files to count in.")
        named: dict[str, list[str]] = {}
        for text in self.group or ():
            name, has_values, values = text.partition("=")
            named.setdefault(name, []).extend(values.split(",") if has_values else [name])
        return Grouping(self.by, named, self.document, keep_missing=keep_missing)

    def lemmas(self, nlp: Language) -> list[str]:
        from ..corpus.headwords import read_targets

        targets = read_targets(self.words, nlp.lang or "", self.encoding) if self.words else []
        return [target.lemma for target in targets]

    def documents(self) -> Iterator[Item]:
        return self.read(self.files or (), group_by=self.by)

    def workers(self, *, quiet: bool = False) -> Workers:
        from ..training.workers import Workers

        return Workers(self.processes, self.scheduler, self.work_dir, progress=not quiet)


@dataclass(kw_only=True)
class ToTable:
    """A result that is rows."""

    output: Annotated[Path | None, output_option("TABLE", "Also write a .csv, .xlsx or .json.")] = (
        None
    )
    plot: Annotated[Path | None, Option(metavar="FILE", help="Also draw a .png, .svg or .pdf.")] = (
        None
    )
    delimiter: Delimiter = ","
    json: Json = False

    def check_outputs(self) -> None:
        from ..report import export, plots

        for path, kind in ((self.output, export), (self.plot, plots)):
            if path is not None:
                kind.check_suffix(path)
                check_file(path)

    def show(self, rows: list[dict[str, Any]]) -> None:
        from ..report.export import write_rows
        from ..report.terminal import table

        if self.output:
            write_rows(rows, self.output, self.delimiter)
        if self.json:
            return print_json(rows)
        cells = (["–" if cell is None else cell for cell in row.values()] for row in rows)
        print(table([list(rows[0]), *cells]))
