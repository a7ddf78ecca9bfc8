"""Writing result tables, in the format that the extension names."""

import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, BinaryIO

import pandas as pd

from ..errors import LexpectError
from .atomic import PathLike, atomic_path
from .tables import READ_AS_TEXT

TABLE_FORMATS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet", ".json")
_ROWS_A_WRITE, _CHARACTERS_A_WRITE, _ROWS_MEASURED = 100_000, 30_000_000, 500
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767
# Labels such as "+animate" and "-ed" must survive for R, and on their own they can run nothing.
_FORMULA = r"^\s*(?:=.|[-+@].*[(|]|[-+@].*!.|[-+@][\d.]+[-+*/^&])"


def table_format(path: PathLike) -> str:
    kind = next((kind for kind in TABLE_FORMATS if str(path).lower().endswith(kind)), None)
    if kind is None:
        raise LexpectError(f"Cannot tell the format of {path}; use {', '.join(TABLE_FORMATS)}.")
    return kind


def with_numbers(frame: pd.DataFrame) -> pd.DataFrame:
    """The columns of numbers that were read as text, as numbers."""
    typed = frame.copy(deep=False)
    for name, kind in typed.attrs.pop(READ_AS_TEXT, {}).items():
        if name in frame.columns:
            codes, cells = pd.factorize(frame[name])
            typed[name] = pd.to_numeric(cells, errors="coerce").to_numpy(kind)[codes]
    return typed


def _with_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """A file has no index, so row labels other than plain numbers become its first columns."""
    index = frame.index
    is_plain = index.names == [None] and (index.empty or pd.api.types.is_integer_dtype(index))
    if is_plain or set(index.names) & set(frame.columns):
        return frame
    return frame.reset_index()


def write_delimited(parts: Iterable[pd.DataFrame], file: BinaryIO, separator: str = ",") -> None:
    """UTF-8 text, with an apostrophe before any cell that a spreadsheet would run."""
    for number, frame in enumerate(_slices(map(_with_labels, parts))):
        _as_written(frame).write_csv(file, separator=separator, include_header=not number)


def _slices(parts: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    """Few enough rows at a time that their text is small, even if each repeats a whole story."""
    for frame in parts:
        some = frame.iloc[:: len(frame) // _ROWS_MEASURED + 1].select_dtypes(["object", "string"])
        longest = sum(max(map(len, map(str, cells)), default=0) for _, cells in some.items())
        size = min(_ROWS_A_WRITE, _CHARACTERS_A_WRITE // (longest + 1) + 1)
        yield from (frame.iloc[first : first + size] for first in range(0, len(frame) or 1, size))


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
    write_parts([frame], path)


def write_parts(parts: Iterable[pd.DataFrame], path: PathLike) -> None:
    """One table from parts with the same columns. Only xlsx and json need all in memory."""
    kind = table_format(path)
    typed = (with_numbers(_with_labels(part)).rename(columns=str) for part in parts)
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        if kind == ".xlsx":
            _write_workbook(pd.concat(typed), file)
        elif kind == ".parquet":
            _write_parquet(typed, file)
        elif kind == ".json":
            pd.concat(typed).to_json(file, orient="records", double_precision=15, date_format="iso")
        else:
            write_delimited(parts, file, "," if kind == ".csv" else "\t")


def _write_parquet(parts: Iterable[pd.DataFrame], file: BinaryIO) -> None:
    import pyarrow as pa
    from pyarrow.parquet import ParquetWriter

    def table_of(part: pd.DataFrame) -> Any:
        kinds = {name: pd.api.types.infer_dtype(x) for name, x in part.items() if x.dtype == object}
        mixed = [name for name, kind in kinds.items() if kind in ("mixed", "mixed-integer")]
        as_text = (name for name in mixed if part[name].map(pd.api.types.is_scalar).all())
        return pa.Table.from_pandas(part.astype(dict.fromkeys(as_text, "string")), None, False)

    tables = map(table_of, _slices(parts))
    first = next(tables)
    # A column of text that is empty throughout the first part has no type there.
    fields = [f.with_type(pa.large_string()) if f.type == pa.null() else f for f in first.schema]
    schema = pa.schema(fields, first.schema.metadata)
    with ParquetWriter(file, schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table.cast(schema))


def _write_workbook(frame: pd.DataFrame, file: BinaryIO) -> None:
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetimetz"), "string"))
    texts = frame.select_dtypes(["object", "string"])
    longest = max((column.astype(str).str.len().max() for _, column in texts.items()), default=0)
    if len(frame) > _EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS or longest > _EXCEL_CHARACTERS:
        raise LexpectError("The result is too large for a worksheet; write .csv or .parquet.")
    options = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    book = io.BytesIO()  # XlsxWriter would leave its zip open if the disk filled up
    with pd.ExcelWriter(book, engine="xlsxwriter", engine_kwargs={"options": options}) as writer:
        sheet = writer.book.add_worksheet("lexpect")
        # XlsxWriter takes "{=...}" for an array formula whatever the options say.
        sheet.add_write_handler(
            str, lambda sheet, *cell: sheet.write_string(*cell) if cell[2] else None
        )
        frame.to_excel(writer, sheet_name="lexpect", index=False)
    file.write(book.getbuffer())
