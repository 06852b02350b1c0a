"""Rows for spreadsheets and programs."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from spacy.tokens import Doc

from ..atomic import replacing
from ..errors import WsdError
from ..model.inventory import SenseLine, Word, clearest_first
from ..pipeline.component import SenseTagger
from ..progress import logger
from ..text import one_line
from .hits import hits_in

Row = dict[str, Any]
SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")
_EXCEL_ROWS, _EXCEL_CELL = 1_048_576, 32_767


def inventory_rows(words: Iterable[Word]) -> Iterator[Row]:
    for word in clearest_first(words):
        for sense in word.senses:
            yield {
                "word": word.lemma,
                "sense": sense.name,
                "sense_id": sense.id,
                "share": round(sense.share, 4),
                "gloss": sense.gloss,
                "ili": sense.ili,
                "telling_words": sense.telling_words,
                "collocations": sense.collocations,
                "contexts": word.contexts,
                "unexplained_share": round(word.unexplained_share, 4),
                "clarity": word.clarity,
                "missing": sense in word.missing,
                "suggestions": [f"{hint.words}: {hint.gloss}" for hint in sense.suggestions],
            }


def line_rows(words: Iterable[Word], lines: dict[str, list[SenseLine]]) -> Iterator[Row]:
    for word in words:
        for line in sorted(lines[word.lemma], key=lambda line: (line.sense, -line.prob)):
            yield _line(word.lemma, word.with_id(line.sense).name, line.prob, *line[:4])


def concordance_rows(tagger: SenseTagger, docs: list[Doc]) -> list[Row]:
    rows = []
    for hit in hits_in(tagger, tagger.predict(docs)):
        data, name = docs[hit.doc].user_data, hit.sense.name if hit.sense else None
        row = _line(hit.lemma, name, hit.prob, *hit.line, data["id"])
        rows.append(row | {"meta": data["meta"]})
    return rows


def _line(
    lemma: str, sense: str | None, prob: float, text: str, start: int, end: int, document: str
) -> Row:
    cut = {"left": text[:start], "target": text[start:end], "right": text[end:]}
    return {"word": lemma, "sense": sense, "prob": prob, **cut, "document": document}


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise WsdError(f"{path}: a table's name must end in {', '.join(SUFFIXES)}.")


def write_rows(rows: Iterable[Row], path: Path, delimiter: str = ",") -> None:
    check_suffix(path)
    suffix = path.suffix.lower()
    with replacing(path) as draft:
        if suffix == ".xlsx":
            _write_workbook(_cells(rows), draft)
        elif suffix == ".json":
            with draft.open("w", encoding="utf-8") as file:
                json.dump(list(rows), file, ensure_ascii=False, indent=1, default=str)
        else:
            # The byte order mark is what makes Excel read č, ć, đ, š and ž.
            with draft.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(
                    file,
                    delimiter="\t" if suffix == ".tsv" else delimiter,
                    quoting=csv.QUOTE_NONNUMERIC,
                )
                writer.writerows(map(_defuse, row) for row in _cells(rows))


def _cells(rows: Iterable[Row]) -> Iterator[list[Any]]:
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        logger.warning("No target word was found, so the table is empty.")
        return
    for row in chain([list(first)], (row.values() for row in chain([first], rows))):
        yield [cell if isinstance(cell, int | float) else one_line(_text(cell)) for cell in row]


def _text(cell: object) -> str:
    if isinstance(cell, dict):
        return "; ".join(f"{key}={value}" for key, value in cell.items())
    return ", ".join(cell) if isinstance(cell, list) else "" if cell is None else str(cell)


def _defuse(cell: Any) -> Any:
    """Put an apostrophe before a cell that starts like a formula, so that no program runs it."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@")) else cell


def _write_workbook(rows: Iterable[list[Any]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    try:
        for number, row in enumerate(rows):
            if number == _EXCEL_ROWS or any(len(str(value)) > _EXCEL_CELL for value in row):
                raise WsdError(
                    f"Excel holds at most {_EXCEL_ROWS:,} rows, and {_EXCEL_CELL:,} characters in "
                    "a cell. Export to .csv."
                )
            cells = [WriteOnlyCell(sheet, value) for value in row]
            for cell in cells:
                if isinstance(cell.value, str):
                    cell.data_type = "s"  # never a formula
            sheet.append(cells)
        book.save(content := io.BytesIO())
    finally:
        with suppress(Exception):  # or else an unfinished sheet prints tracebacks at exit
            sheet.close()
    path.write_bytes(content.getvalue())
