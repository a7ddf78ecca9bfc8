"""Writing result tables, in the format that the extension names."""

import re
from typing import Any, BinaryIO

import pandas as pd

from .atomic import PathLike, atomic_path
from .errors import LexpectError
from .tables import READ_AS_TEXT

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".json")
_ROWS_A_WRITE = 100_000
_EXCEL_ROWS, _EXCEL_CHARACTERS = 1_048_575, 32_767
# Labels such as "+animate" and "-ed" must survive for R, and on their own they can run nothing.
_FORMULA = r"^\s*(?:=.|[-+@].*[(|]|[-+@].*!.|[-+@][\d.]+[-+*/^&])"
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d+)?"


def table_format(path: PathLike) -> str:
    kind = next((kind for kind in TABLE_FORMATS if str(path).lower().endswith(kind)), None)
    if kind is None:
        raise LexpectError(f"Cannot tell the format of {path}; use {', '.join(TABLE_FORMATS)}.")
    return kind


def with_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns read as text become numbers where nothing is lost: 007 and the word NA stay text."""
    typed = frame.copy(deep=False)
    for name in typed.attrs.pop(READ_AS_TEXT, []):
        cells = pd.Series(frame[name].unique())
        spelt = cells[~cells.isin(["", "NA"])]
        if len(spelt) and spelt.str.fullmatch(_NUMBER).all():
            values = pd.to_numeric(spelt)
            if values.is_unique:
                typed[name] = frame[name].map(dict(zip(spelt, values, strict=True)))
    return typed


def write_delimited(frame: pd.DataFrame, file: BinaryIO, separator: str = ",") -> None:
    """UTF-8 text, with an apostrophe before any cell that a spreadsheet would run."""
    for first in range(0, max(len(frame), 1), _ROWS_A_WRITE):
        part = _as_written(frame.iloc[first : first + _ROWS_A_WRITE])
        part.write_csv(file, separator=separator, include_header=not first)


def _as_written(frame: pd.DataFrame) -> Any:
    import polars as pl

    columns: dict[str, Any] = {}
    for name, column in frame.items():
        label = re.sub(f"({_FORMULA})", r"'\1", str(name), flags=re.DOTALL)
        if column.dtype == object or column.dtype.kind not in "biuf":
            cells = pl.Series(column.astype("string")).replace("", None)
            columns[label] = cells.str.replace(f"(?s)({_FORMULA})", "'$1")
        elif column.dtype.kind == "b":  # spelt so that both R and pandas read booleans
            columns[label] = pl.Series(column).cast(pl.String).str.to_uppercase()
        else:
            columns[label] = pl.from_pandas(column)
    return pl.DataFrame(columns)


def write_table(frame: pd.DataFrame, path: PathLike) -> None:
    kind = table_format(path)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        if kind == ".xlsx":
            _write_workbook(with_numbers(frame), file)
        elif kind == ".parquet":
            with_numbers(frame).rename(columns=str).to_parquet(file, index=False)
        elif kind == ".json":
            with_numbers(frame).to_json(file, orient="records", double_precision=15)
        else:
            write_delimited(frame, file, "," if kind == ".csv" else "\t")


def _write_workbook(frame: pd.DataFrame, file: BinaryIO) -> None:
    texts = frame.select_dtypes(["object", "string"])
    longest = max((column.astype(str).str.len().max() for _, column in texts.items()), default=0)
    if len(frame) > _EXCEL_ROWS or longest > _EXCEL_CHARACTERS:
        raise LexpectError("The result is too large for a worksheet; write .csv or .parquet.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with pd.ExcelWriter(file, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        sheet = writer.book.add_worksheet("lexpect")
        # XlsxWriter takes "{=...}" for an array formula whatever the options say.
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
        )
        frame.to_excel(writer, sheet_name="lexpect", index=False)
