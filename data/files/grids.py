"""The header and the rows of a delimited file or a workbook."""

import csv
import io
import re
import zipfile
from collections.abc import Iterable
from itertools import islice
from typing import Any

from ..errors import LexpectError, notice
from .atomic import PathLike
from .headers import SEARCHED_ROWS, IsHeader, Row, column_key, filled, find_header, likeliest_header
from .text import check_size, extension, read_bytes

csv.field_size_limit(2**31 - 1)  # a cell may hold a whole text


def _split(text: str, separator: str, **dialect: Any) -> Any:
    return csv.reader(io.StringIO(text, newline=""), delimiter=separator, **dialect)


def _all_rows(path: PathLike, text: str, separator: str, spaced: bool) -> list[Row]:
    reader = _split(text, separator, strict=True, skipinitialspace=spaced)
    try:
        rows: list[Row] = list(reader)
    except csv.Error:
        if separator != "\t":
            raise LexpectError(
                f"{path}, line {reader.line_num}: a quotation mark is not closed or not doubled. "
                'Write a cell that holds quotes as "She said ""no""".'
            ) from None
    else:
        # Tab-separated files often hold bare quotes, which would swallow the rows between them.
        swallowed = separator == "\t" and reader.line_num > len(rows)
        if not (swallowed and any("\t" in c and "\n" in c for row in rows for c in row)):
            return rows
    return list(_split(text, separator, quoting=csv.QUOTE_NONE))


def delimited_grid(path: PathLike, text: str, is_header: IsHeader) -> list[Row]:
    """The header and the rows below it, under the separator that reveals the needed columns."""
    text = re.sub(r"\A\"?sep=.\"?(?=[\r\n])", "", text)
    candidates = []
    is_from_r = bool(re.match(r'"[^"]*"( "[^"]*")*\r?\n"\d+" ', text))  # write.table's default
    for separator in " " if is_from_r else ",\t;|":
        top = _split(text[:200_000], separator, skipinitialspace=True)
        rows = list(islice(top, SEARCHED_ROWS))
        found = find_header(rows, is_header)
        start = likeliest_header(rows) if found is None else found
        width = len(rows[start]) if rows else 0
        candidates.append((found is not None, width, separator, start))
    _, width, separator, start = max(candidates, key=lambda candidate: candidate[:2])
    if width == 1 and not is_from_r:
        separator = "\t"  # the commas of a lone column belong to its text
    header: Row = next(islice(_split(text[:200_000], separator), start, None), [])
    spaced = any(cell.startswith(" ") for cell in header[1:])
    rows = _all_rows(path, text, separator, spaced)
    return _rectangle(path, rows, start)


def is_workbook(path: PathLike) -> bool:
    """EyeLink's Data Viewer, among others, gives tab-separated text the extension .xls."""
    if extension(path) == ".xls":
        return read_bytes(path).startswith((b"\xd0\xcf\x11\xe0", b"PK"))
    return extension(path) in (".xlsx", ".xlsm", ".ods")


def workbook_grid(path: PathLike, is_header: IsHeader) -> list[Row]:
    """The header and rows of the first sheet that has the needed columns."""
    from python_calamine import CalamineError, CalamineWorkbook

    content = io.BytesIO(read_bytes(path))
    try:
        if zipfile.is_zipfile(content):
            check_size(path, sum(part.file_size for part in zipfile.ZipFile(content).infolist()))
        content.seek(0)
        book = CalamineWorkbook.from_filelike(content)
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise LexpectError(f"{path} is not a readable workbook; save it again.") from error
    starts = {n: find_header(rows[:SEARCHED_ROWS], is_header) for n, rows in sheets.items()}
    if fitting := [(name, start) for name, start in starts.items() if start is not None]:
        (name, start), *others = fitting
        if others:
            notice(f"Only sheet {name!r} of {path} is read, and not {others[0][0]!r}.")
        return _rectangle(path, sheets[name], start)
    rows = max(sheets.values(), key=len, default=[])
    return _rectangle(path, rows, likeliest_header(rows[:SEARCHED_ROWS]))


def _rectangle(path: PathLike, rows: list[Row], start: int) -> list[Row]:
    """Rows of one width from the header on, without empty ones or repeats of the header."""
    if not any(map(filled, rows)):
        raise LexpectError(f"{path} is empty.")
    header = rows[start]
    numbered = [(n, row) for n, row in enumerate(rows[start + 1 :], start + 2) if filled(row)]
    if _has_row_names(header, (row for _, row in numbered)):
        header = ["", *header]
    width = len(header)
    grid = [header]
    for number, row in numbered:
        if len(row) != width:
            if filled(row) > width:
                raise LexpectError(
                    f"{path}, row {number}: {filled(row)} cells under a header of {width}. "
                    "Put quotes around cells that hold the separator."
                )
            row = (row + [""] * width)[:width]
        # Files that were joined end to end each bring the header, and may bring a byte-order mark.
        if not (
            width > 1 and row[1:] == header[1:] and column_key(row[0]) == column_key(header[0])
        ):
            grid.append(row)
    return grid


def _has_row_names(header: Row, rows: Iterable[Row]) -> bool:
    """R's write.table gives every row a name, and the header no cell for it."""
    names = set()
    ends_filled = False
    for row in rows:
        if len(row) != len(header) + 1 or row[0] in names or not str(row[0]).isdigit():
            return False
        names.add(row[0])
        ends_filled |= filled(row) == len(row)
    return ends_filled
