"""Rows of CSV, TSV and Excel files."""

import csv
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

from ..errors import WsdError
from .files import read_lines, suffix_of


class Rows(list[tuple[int, list[str]]]):
    """Rows with their line or row numbers."""

    fault = ""  # why they end early. It matters only if this is the right way to read the file.
    sheet = ""  # its name, in a workbook

    @property
    def has_text(self) -> bool:
        return any(any(cells) for _, cells in self)

    def whole(self) -> Rows:
        if self.fault:
            raise WsdError(self.fault)
        return self


DELIMITERS = "\t;,"


def read_tables(path: Path, encoding: str, flag: str) -> list[Rows]:
    """Return the ways to read the file as a table: one for each sheet, or for each delimiter."""
    if not path.is_file():
        raise WsdError(f"{path} does not exist, or is not a file.")
    if suffix_of(path) in (".xls", ".ods", ".numbers"):
        raise WsdError(f"{path}: save it as .xlsx or .csv.")
    if suffix_of(path) == ".xlsx":
        return _read_sheets(path)
    lines = list(read_lines(path, encoding, flag))
    return [_split(path, lines, delimiter) for delimiter in DELIMITERS]


def _split(path: Path, lines: list[str], delimiter: str) -> Rows:
    rows = Rows()
    # TSV is often written with no quoting, so that a cell may well start with a quotation.
    for quote in ['"', None] if delimiter == "\t" else ['"']:
        rows = Rows()
        reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, strict=True)
        try:
            rows.extend((reader.line_num, _cells(row)) for row in reader)
            break
        except csv.Error as error:
            line = rows[-1][0] + 1 if rows else 1
            rows.fault = f"{path}:{line}: a double quote is not closed or not doubled ({error})."
    return rows


def _read_sheets(path: Path) -> list[Rows]:
    import openpyxl
    from openpyxl.cell.cell import ERROR_CODES

    try:
        book = openpyxl.load_workbook(path, data_only=True)
    except zipfile.BadZipFile, KeyError, SyntaxError, EOFError, zlib.error:
        raise WsdError(f"{path} is damaged, or is not an Excel workbook.") from None
    tables = []
    for sheet in book.worksheets:
        rows = [list(row) for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)]
        rows = [[None if cell in ERROR_CODES else cell for cell in row] for row in rows]
        for merged in sheet.merged_cells.ranges:
            for row in rows[merged.min_row : merged.max_row]:
                row[merged.min_col - 1] = rows[merged.min_row - 1][merged.min_col - 1]
        tables.append(Rows(enumerate(map(_cells, rows), 1)))
        tables[-1].sheet = sheet.title
    return tables


def _cells(row: Iterable[object]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]
