"""The one reader of users' tables. Cells of a text file stay text until a command needs numbers."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ..errors import LexpectError
from .atomic import PathLike
from .frames import as_pandas, is_frame, read_parquet, read_rds
from .grids import delimited_grid, is_workbook, workbook_grid
from .headers import Row, check_not_ibex, column_key, has_fields, names_columns
from .text import check_rows, extension, normalise, read_text

type TableSource = pd.DataFrame | PathLike
Columns = Mapping[str, str] | None
"""The user's own name for each column that a command asks for."""

MISSING_NUMBERS = ("", "na", "nan", "n/a", "#n/a", "null", "none", ".")
_ROLES = {"sentence", "position", "prime", "context", "target", "word", "item", "condition"}
_ROLES |= {"verb", "noun", "word1", "word2", "passage", "probe"}
_TABLE_KINDS = (".csv", ".tsv", ".tab", ".xls")
_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]\d+)?"
_LONG_CELL = 1000
READ_AS_TEXT = "lexpect_read_as_text"
"""Key in `DataFrame.attrs`: the type of each column of numbers that are spelt as in their file."""


@dataclass(frozen=True)
class Table:
    """A user's table, with look-up of columns by role whatever their case or spacing."""

    frame: pd.DataFrame
    """Its index numbers the rows of the source from 0."""
    name: str = "the table"
    columns: Mapping[str, str] = field(default_factory=dict)
    read_as_text: bool = False
    index: pd.Index | None = None
    """The source's own row labels, for results. Their named levels are columns of `frame` too."""
    index_columns: Sequence[Any] = ()

    def __len__(self) -> int:
        return len(self.frame)

    def find(self, role: str) -> Any | None:
        """The label of the column with this role or name, if there is one."""
        wanted = self.columns.get(role, role)
        if wanted in self.frame.columns:
            return wanted
        key = column_key(wanted)
        matches = [name for name in self.frame.columns if key and column_key(name) == key]
        if len(matches) > 1:
            raise LexpectError(
                f"In {self.name}, {' and '.join(map(repr, matches))} could both be '{wanted}'. "
                f"Choose one with --column {role}=NAME."
            )
        return matches[0] if matches else None

    def label(self, role: str) -> Any:
        """As `find`, but a missing column is an error that lists those found."""
        label = self.find(role)
        if label is None:
            raise self.lacks(f"a column '{self.columns.get(role, role)}'", role)
        return label

    def lacks(self, what: str, role: str = "") -> LexpectError:
        found = ", ".join(str(name)[:40] for name in self.frame.columns[:40])
        hint = f" To use one of them, give --column {role}=NAME." if role in _ROLES else ""
        return LexpectError(f"{self.name} needs {what}. Its columns are: {found}.{hint}")

    def texts(self, role: str) -> list[str]:
        """A column as text without outer spaces; an empty cell is ''."""
        column = self.frame[self.label(role)]
        cells = zip(column.tolist(), column.isna().tolist(), strict=True)
        return ["" if missing else _cell_text(cell).strip() for cell, missing in cells]

    def numbers(self, role: str) -> NDArray[np.float64]:
        """A column as numbers, with NaN for empty cells and R's NA. Other text is an error."""
        column = self.frame[self.label(role)]
        if pd.api.types.is_numeric_dtype(column):
            return column.to_numpy(dtype=float, na_value=np.nan)
        codes, cells = pd.factorize(np.array(self.texts(role), dtype=object))
        spelt = pd.Series([normalise(cell).lower() for cell in cells], dtype=str)
        missing = spelt.isin(MISSING_NUMBERS).to_numpy()
        if spelt[~missing].str.endswith("%").all():
            spelt = spelt.str.rstrip("% ")
        values = pd.to_numeric(self._decimal_points(spelt, role), errors="coerce").to_numpy(float)
        bad = np.flatnonzero(~np.isfinite(values) & ~missing)
        if len(bad):
            row = int(np.argmax(codes == bad[0])) + 1
            raise LexpectError(
                f"{self.name}, column '{self.label(role)}', data row {row}: "
                f"{cells[bad[0]][:40]!r} is not a number."
            )
        return np.asarray(values[codes])

    def _decimal_points(self, spelt: pd.Series, role: str) -> pd.Series:
        """Read commas as decimal marks, unless the column leaves open what they are."""
        spelt = spelt.str.replace(r"(?<=\d) (?=\d{3}\b)", "", regex=True)
        with_comma = spelt[spelt.str.fullmatch(r"[-+]?[\d.]*,[\d,.]+(e[-+]?\d+)?")]
        if with_comma.empty:
            return spelt
        grouped = with_comma.str.fullmatch(r"[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?").all()
        has_points = spelt.str.contains(r"\.\d").any()
        if grouped and has_points:
            return spelt.str.replace(",", "")
        points_group = not spelt.str.contains(r"\.(?:\d{1,2}|\d{4,})\b").any()
        if not grouped and points_group:
            return spelt.str.replace(".", "").str.replace(",", ".")
        raise LexpectError(
            f"{self.name}, column '{self.label(role)}': cannot tell whether the comma in "
            f"{with_comma.iloc[0]!r} marks decimals or thousands. Save numbers as 1234.5."
        )

    @cached_property
    def _number_types(self) -> dict[Any, str]:
        """The columns that can become numbers with nothing lost: 007 and the word NA stay text."""
        types = {}
        for name, column in self.frame.select_dtypes(["object", "string"]).items():
            cells = pd.Series(column.unique())
            spelt = cells[~cells.isin(["", "NA"])]
            if len(spelt) and spelt.str.fullmatch(_NUMBER).all():
                values = pd.to_numeric(spelt)
                if values.is_unique:
                    types[name] = values.dtype.name if len(spelt) == len(cells) else "float64"
        return types

    def only(self, is_kept: pd.Series) -> Table:
        """The table with some of its columns."""
        return replace(self, frame=self.frame.loc[:, is_kept.to_numpy()])

    def with_results(
        self, results: Mapping[str, Any], rows: NDArray[np.intp] | None = None
    ) -> pd.DataFrame:
        """The table (or these rows of it) and new columns, prefixed where a name is taken."""
        frame = self.frame
        if rows is not None and not np.array_equal(rows, np.arange(len(frame))):
            # Arrow's strings would be copied for each row, however long; Python's are shared.
            long = [name for name in frame.select_dtypes("string") if _is_long(frame[name])]
            frame = frame.astype(dict.fromkeys(long, pd.StringDtype("python", np.nan))).iloc[rows]
        taken = {str(name) for name in frame.columns}
        labels = pd.RangeIndex(len(frame)) if self.index is None else self.index[frame.index]
        frame = frame.drop(columns=list(self.index_columns), errors="ignore")
        frame = frame.reset_index(drop=True)
        added = {}
        for name, values in results.items():
            while name in taken:
                name = f"lexpect_{name}"
            added[name] = values
        joined = pd.concat([frame, pd.DataFrame(added).set_axis(frame.index)], axis=1)
        joined.index = labels
        joined.attrs[READ_AS_TEXT] = self._number_types if self.read_as_text else {}
        return joined


def _is_long(texts: pd.Series[str]) -> bool:
    return bool((texts.str.len() > _LONG_CELL).any())


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return str(cell)


def read_table(
    source: TableSource,
    needs: Sequence[Sequence[str]],
    columns: Columns = None,
    lines_as: str | None = None,
) -> Table:
    """Read a DataFrame or a csv, tsv, xlsx, parquet or rds file.

    `needs` lists alternative sets of column roles, and serves to find the header. With
    `lines_as`, a text file that has no such header becomes that one column, a row a line.
    """
    if isinstance(columns, str):
        raise LexpectError("Give columns as a dictionary, such as {'sentence': 'Stimulus'}.")
    columns = dict(columns or {})
    if is_frame(source):
        table = _table_of(as_pandas(source), "the table", columns)
    elif isinstance(source, str | os.PathLike):
        table = _read_file(source, needs, columns, lines_as)
    else:
        raise LexpectError(f"Expected a DataFrame or a file name, not {type(source).__name__}.")
    for role, name in columns.items():
        if name in _ROLES and role not in _ROLES:
            raise LexpectError(f"The role comes first: --column {name}={role}.")
        table.label(role)
    check_rows(table.name, len(table))
    if not len(table):
        raise LexpectError(f"{table.name} has no rows.")
    return table


def _table_of(frame: pd.DataFrame, name: str, columns: dict[str, str]) -> Table:
    index = frame.index
    frame = frame.set_axis(_distinct(frame.columns), axis=1).reset_index(drop=True)
    if index.names == [None] and index.equals(frame.index):
        return Table(frame, name, columns)
    levels = [level for level in index.names if level is not None and level not in frame.columns]
    for level in levels:
        frame[level] = index.get_level_values(level)
    return Table(frame, name, columns, index=index, index_columns=levels)


def _read_file(
    path: PathLike, needs: Sequence[Sequence[str]], columns: dict[str, str], lines_as: str | None
) -> Table:
    keys = [{column_key(columns.get(role, role)) for role in roles} for roles in needs]

    def is_header(found: set[str]) -> bool:
        return any(wanted <= found for wanted in keys)

    kind = extension(path)
    if kind in (".parquet", ".pq"):
        return _table_of(read_parquet(path), str(path), columns)
    if kind == ".rds":
        return _table_of(read_rds(path), str(path), columns)
    if is_workbook(path):
        return Table(_workbook_frame(workbook_grid(path, is_header)), str(path), columns)
    text = read_text(path)
    check_rows(str(path), text.count("\n") - 1)
    check_not_ibex(path, text)
    may_be_lines = lines_as and kind not in _TABLE_KINDS and not names_columns(text, is_header)
    if may_be_lines and not has_fields(text):
        lines = [line for line in re.split(r"[\r\n]+", text) if line.strip()]
        return Table(pd.DataFrame({lines_as: lines}, dtype=str), str(path), columns)
    frame = _frame(delimited_grid(path, text, is_header), str)
    if may_be_lines and not is_header(set(map(column_key, frame.columns))):
        raise LexpectError(
            f"{path} is a table without a header that names a column '{lines_as}'; it begins "
            f"{text.strip().splitlines()[0][:60]!r}. Put the columns' names on its first line, "
            f"between commas or tabs, and give --column {lines_as}=NAME if yours differs."
        )
    return Table(frame, str(path), columns, read_as_text=True)


def _workbook_frame(grid: list[Row]) -> pd.DataFrame:
    frame = _frame(grid, object)
    for name in frame.columns:
        cells = [None if cell == "" else cell for cell in frame[name]]
        if all(cell is None or type(cell) in (int, float) for cell in cells):
            frame[name] = pd.Series(cells, dtype=float).convert_dtypes()
        elif any(isinstance(cell, str) for cell in cells):
            frame[name] = pd.Series([_cell_text(cell) for cell in frame[name]], dtype=str)
        else:
            frame[name] = pd.Series(cells)
    return frame


def _frame(grid: list[Row], dtype: type) -> pd.DataFrame:
    header, *rows = grid
    names = [_cell_text(name).strip() for name in header]
    kept = [i for i, name in enumerate(names) if name or any(str(row[i]).strip() for row in rows)]
    frame = pd.DataFrame(rows, columns=range(len(names)), dtype=dtype)[kept]
    return frame.set_axis(_distinct([names[i] for i in kept]), axis=1)


def _distinct(names: Sequence[Any]) -> list[Any]:
    """A repeated name gets a number, as in R."""
    distinct: dict[str, Any] = {}
    for name in names:
        label, copy = name, 0
        while str(label) in distinct:
            copy += 1
            label = f"{name}.{copy}"
        distinct[str(label)] = label
    return list(distinct.values())
